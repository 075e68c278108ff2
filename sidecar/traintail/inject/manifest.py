"""This module reads and writes manifests. A document that needs no change is kept byte for byte."""

import io
import json
import re
import warnings
from collections.abc import Callable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from traintail.errors import UserError
from traintail.inject.comments import restore_comments
from traintail.inject.editing import YamlPath
from traintail.inject.kubeflow_trainer import wrap_train_job
from traintail.inject.options import SidecarOptions
from traintail.inject.pod import add_sidecar
from traintail.inject.templates import SkippedTemplate
from traintail.inject.workloads import KINDS, is_required, is_train_job, pod_templates, workloads

# YAML allows these markers at the start of a line nowhere but between documents.
_SEPARATOR = re.compile(r"^((?:---|\.\.\.)(?:[ \t]+#.*|[ \t]*)\r?\n)", re.MULTILINE)


def inject(text: str, name: str, options: SidecarOptions, report: Callable[[str], None]) -> str:
    """Return the text with sidecars added, and report what was skipped and what the user has yet to do."""
    pieces = _SEPARATOR.split(text)  # Documents alternate with their separators.
    line, documents = 1, {}
    found: list[tuple[YamlPath, YamlPath]] = []
    for index, piece in enumerate(pieces):
        if index % 2 == 0 and (targets := _workloads(document := _load(piece, name, line), name)):
            documents[index] = document, _dump(document, piece)
            found += zip(targets, _workloads(_load(piece, name, line), name), strict=True)
        line += piece.count("\n")
    if not found:
        raise UserError(f"{name}: holds no {', '.join(KINDS[:-1])} or {KINDS[-1]}")
    _inject_all(found, name, options, report)
    for index, (document, before) in documents.items():
        if (after := _dump(document, pieces[index])) != before:
            pieces[index] = restore_comments(before, after)
    return "".join(pieces)


def _workloads(document: Any, file: str) -> list[YamlPath]:
    try:
        return workloads(YamlPath(document))
    except UserError as error:
        raise UserError(f"{file}: {error}") from None


def _inject_all(
    found: list[tuple[YamlPath, YamlPath]], file: str, options: SidecarOptions, report: Callable[[str], None]
) -> None:
    """Inject each workload. It is tried on its copy first, so that a skipped one is not left half changed."""
    everything, messages, injected = [workload for workload, _ in found], [], 0
    for workload, copy in sorted(found, key=lambda pair: is_train_job(pair[0])):  # Runtimes come first.
        try:
            notes = _inject_workload(copy, everything, options)
        except UserError as error:
            if is_required(workload):
                raise UserError(f"{file}: {_title(workload)}: {error}") from None
            messages.append(f"skipped {_title(workload)}: {error}")
        else:
            _inject_workload(workload, everything, options)
            messages += [f"{_title(workload)}: {note}" for note in notes]
            injected += 1
    for message in messages:
        report(f"{file}: {message}")
    if not injected:
        raise UserError(f"{file}: every workload was skipped")


def _inject_workload(workload: YamlPath, everything: list[YamlPath], options: SidecarOptions) -> list[str]:
    notes: list[str] = []
    if is_train_job(workload):
        wrap_train_job(workload, everything, options, notes.append)
        return notes
    for template in pod_templates(workload, options.container):
        if isinstance(template, SkippedTemplate):
            notes.append(f"skipped the {template.role} pods: {template.reason}")
        else:
            add_sidecar(template, options, notes.append)
    return notes


def _title(workload: YamlPath) -> str:
    metadata = (workload / "metadata").get()
    name = (metadata.get("name") or metadata.get("generateName")) if isinstance(metadata, dict) else None
    return f"{(workload / 'kind').get() or 'an object'} {name or 'without a name'}"


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 1 << 20
    return yaml


def _load(text: str, name: str, first_line: int) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _yaml().load(text.replace("\r\n", "\n"))
    except MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise UserError(f"{name}:{line}: not valid YAML: {error.problem}") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise UserError(f"{name}:{first_line}: not valid YAML: {error}") from None


def _dump(document: Any, original: str) -> str:
    """Serialise the document in the original's format, with its indentation and line ends."""
    if re.match(r'\s*\{\s*"', original):
        return json.dumps(document, indent=2, default=str) + "\n"
    step = re.search(r"^( *)\w+:\s*\n\1( +)\w", original, re.MULTILINE)
    dash = re.search(r"^( *)containers:.*\n(?:\s*#.*\n)*\1( *)- ", original, re.MULTILINE)
    dash = dash or re.search(r"^( *)\w+:.*\n(?:\s*#.*\n)*\1( *)- ", original, re.MULTILINE)
    offset = len(dash[2]) if dash else 0
    yaml, output = _yaml(), io.StringIO()
    yaml.indent(mapping=len(step[2]) if step else 2, sequence=offset + 2, offset=offset)
    yaml.dump(document, output)
    return output.getvalue().replace("\n", "\r\n" if "\r\n" in original else "\n")
