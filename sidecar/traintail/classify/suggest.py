"""This module drafts a rule from one example message, and tries it on the other examples."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from traintail.classify.classifier import Classifier
from traintail.classify.fingerprint import fingerprint
from traintail.classify.rule import compiled
from traintail.phrases import listed

_MASK = re.compile(r"'?<(?:\*|path|url)>'?|\[REDACTED\]|'")
_SPECIAL = re.compile(r"([\\.^$*+?()\[\]{}|])")
_MAX_PIECES = 4
_MOST_NAMED = 5


class Example(NamedTuple):
    class_id: str
    by_rule: bool
    text: str


class Suggestion(NamedTuple):
    text: str  # This is a whole rule file.
    matches: list[Example]  # The rule would match these stored examples, of which each class has one.
    warnings: list[str]


def suggest_rule(
    class_id: str,
    example: str,
    category: str,
    severity: str,
    blame: str,
    stored: Iterable[tuple[str, bool, str]] = (),
) -> Suggestion:
    """Draft a rule that keeps the class's id, so that its series and history go on."""
    import yaml

    template, examples = fingerprint(example)[1], [Example(*each) for each in stored]
    # A short pattern outlasts changes of wording, so a longer one is taken only if it matches less.
    drafts = [(pattern, _matches(pattern, examples)) for pattern in _patterns(example, template)]
    pattern, matches = min(drafts, key=lambda draft: sum(each.class_id != class_id for each in draft[1]))
    rule = {
        "id": class_id,
        "title": template[:80],
        "category": category,
        "severity": severity,
        "blame": blame,
        "patterns": [pattern],
        "advice": "Say what happened, and what to do about it.",
        "examples": [example],
    }
    text = yaml.safe_dump({"rules": [rule]}, sort_keys=False, allow_unicode=True, width=10_000)
    return Suggestion(text, matches, _warnings([each for each in matches if each.class_id != class_id]))


def takeovers(classifier: Classifier, stored: Iterable[tuple[str, bool, str]]) -> list[str]:
    """Return a warning for each of the user's rules that takes stored examples from a built-in rule."""
    is_own = {rule.kind.id: rule.is_users_own for rule in classifier.rulebook.rules}
    taken: defaultdict[str, set[str]] = defaultdict(set)
    for class_id, _, text in stored if any(is_own.values()) else ():
        if is_own.get(class_id) is False and (kind := classifier.rule_for(text, True)) and is_own[kind.id]:
            taken[kind.id].add(class_id)
    return [
        f"the rule {own} takes messages away from {listed(sorted(ids), _MOST_NAMED)}"
        for own, ids in taken.items()
    ]


def _patterns(example: str, template: str) -> list[str]:
    squeezed = " ".join(example.split())
    pieces, position = [], 0
    for piece in map(str.strip, _MASK.split(template)):
        if re.search(r"\w\w", piece) and (found := squeezed.find(piece, position)) >= 0:
            pieces.append(_SPECIAL.sub(r"\\\1", piece))
            position = found + len(piece)
    short = ".*".join(pieces[:_MAX_PIECES]) or _SPECIAL.sub(r"\\\1", squeezed[:80])
    whole = ".*".join(pieces) or short
    patterns = [each if squeezed == example.strip() else each.replace(" ", r"\s+") for each in (short, whole)]
    stricter = (f"^{patterns[1]}", f"{patterns[1]}$", f"^{patterns[1]}$")
    return patterns + [each for each in stricter if compiled(each).search(example.encode(errors="replace"))]


def _matches(pattern: str, examples: list[Example]) -> list[Example]:
    found = (each for each in examples if compiled(pattern).search(each.text.encode(errors="replace")))
    return list({each.class_id: each for each in found}.values())


def _warnings(others: list[Example]) -> list[str]:
    known, unknown = ([x.class_id for x in others if x.by_rule == by_rule] for by_rule in (True, False))
    warnings = []
    if known:
        warnings.append(
            f"It would take messages away from the rules {listed(known, _MOST_NAMED)}, "
            "since your rules go first."
        )
    if unknown:
        warnings.append(
            f"It may be too broad, since it also matches the classes {listed(unknown, _MOST_NAMED)}."
        )
    return warnings
