"""`traintail rules list` prints the catalog as text, JSON or Markdown."""

import itertools
import json
from typing import Literal

import msgspec
from pydantic import Field

from traintail.classify.rule import Rule
from traintail.cli.options import RuleOptions
from traintail.model import FAILING


class Options(RuleOptions):
    """Lists the catalog, with your rules merged in."""

    format: Literal["text", "json", "markdown"] = Field("text", description="How to write the list.")


def main(options: Options) -> int:
    rules = sorted(options.classifier().rulebook.rules, key=lambda rule: (rule.kind.category, rule.kind.id))
    print({"text": _text, "json": _json, "markdown": _markdown}[options.format](rules))
    return 0


def _text(rules: list[Rule]) -> str:
    width = max(len(rule.kind.id) for rule in rules) + 2
    lines = [f"{'CLASS':{width}}{'CATEGORY':13}{'SEVERITY':10}{'ROLE':9}TITLE"]
    for rule in rules:
        kind, origin = rule.kind, f" ({rule.file})" if rule.file else ""
        severity = "muted" if rule.mute else kind.severity
        lines.append(f"{kind.id:{width}}{kind.category:13}{severity:10}{kind.role:9}{kind.title}{origin}")
    return "\n".join(lines)


def _json(rules: list[Rule]) -> str:
    keys = ("priority", "patterns", "exception_patterns", "unless", "frames", "mute")
    listed = [
        msgspec.structs.asdict(rule.kind)
        | {key: getattr(rule, key) for key in keys}
        | {"file": rule.file or None, "retry": rule.kind.retry_default}
        for rule in rules
    ]
    return json.dumps({"rules": listed}, indent=2)


def _markdown(rules: list[Rule]) -> str:
    lines = [
        "# Catalog",
        "",
        f"The {len(rules)} rules, by category. `make generate` writes this page; [rules.md](rules.md)",
        "explains the columns, and how to add your own.",
    ]
    for category, members in itertools.groupby(rules, lambda rule: rule.kind.category):
        lines += [
            "",
            f"## {category}",
            "",
            "| Class | Severity | Role | Blame | Retry | Meaning |",
            "|---|---|---|---|---|---|",
        ]
        for kind in (rule.kind for rule in members):
            meaning = f"**{_plain(kind.title)}.** {_plain(kind.advice)}"
            retry = kind.retry_default if kind.severity in FAILING else ""
            lines.append(
                f"| `{kind.id}` | {kind.severity} | {kind.role} | {kind.blame} | {retry} | {meaning} |"
            )
    return "\n".join(lines)


def _plain(text: str) -> str:
    return text.replace("|", r"\|").replace("<", r"\<").replace("*", r"\*").replace("__", r"\_\_")
