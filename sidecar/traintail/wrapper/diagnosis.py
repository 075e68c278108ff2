"""This module explains a command's ending. It is slow to import, so that waits until the command ends."""

import contextlib
import os
import re
import sys
from collections.abc import Sequence

from msgspec import DecodeError, json

from traintail.classify.classifier import Classifier
from traintail.classify.loading import cached_classifier, load_classifier
from traintail.diagnose.history import Failure
from traintail.logging_setup import PREFIX
from traintail.model import Outcome
from traintail.parse.formats.wrapper import WRAPPER_LINES
from traintail.reader.outcomes import outcome_of_line
from traintail.reader.state import WrapperState
from traintail.report.terminal import wants_colour
from traintail.report.text import TextReport
from traintail.store.queries import Json
from traintail.tail_diagnosis import diagnose_tail
from traintail.wrapper.explanation import Explanation

# Compiling the rules takes seconds, which a command that succeeded waits for only if it printed one of these.
_SIGN_OF_A_CRASH = re.compile(rb"traceback|error|exception|fatal|killed|abort|segmentation|core dumped|panic")


def explanation(
    log: list[tuple[float, bytes]],
    wrapper_lines: Sequence[tuple[float, str]],
    rules: Sequence[str],
    *,
    program: str,
    lines_before: int,
    history: str,
) -> str:
    """Return an `Explanation` as JSON. The last of the wrapper's lines is the exit line."""
    outcome = _outcome(wrapper_lines)
    if outcome is None or not (classifier := _classifier(outcome, log, rules)):
        return "{}"
    notes, earlier = "", []
    try:
        earlier = json.decode(history or "[]", type=list[Failure])
    except DecodeError as error:
        notes = f"\nthe file of --history is not one that traintail wrote, so it is not used: {error}"
    ended_at = wrapper_lines[-1][0]
    found = diagnose_tail(
        log, outcome, ended_at, classifier, name="output", lines_before=lines_before, earlier=earlier
    )
    if outcome.result == "success" and found.job["state"] != "failed":
        return "{}"
    history = "" if notes else json.encode(found.failures).decode()
    job = found.job | {"incidents": found.job["incidents"][-1:]}
    return json.encode(Explanation(_report(found.job, program) + notes, job, history)).decode()


def _report(job: Json, program: str) -> str:
    columns = 110
    with contextlib.suppress(OSError):
        columns = min(os.get_terminal_size(2).columns or columns, 140)
    report = TextReport(colour=bool(sys.stderr) and wants_colour(sys.stderr), width=columns - len(PREFIX))
    return report.render([job | {"name": program, "namespace": ""}])


def _outcome(wrapper_lines: Sequence[tuple[float, str]]) -> Outcome | None:
    """Read our own lines as a daemon will, so that both agree on what was a cancellation."""
    state, outcome = WrapperState(), None
    for time, line in wrapper_lines:
        if match := WRAPPER_LINES.match(line):
            outcome = outcome_of_line(state, match, time)
    return outcome


def _classifier(outcome: Outcome, log: list[tuple[float, bytes]], rules: Sequence[str]) -> Classifier | None:
    if outcome.result == "cancelled":
        return None
    if outcome.result == "failure":
        return load_classifier(rules)
    if classifier := cached_classifier(rules):
        return classifier
    is_needed = _SIGN_OF_A_CRASH.search(b"".join(text for _, text in log).lower())
    return load_classifier(rules) if is_needed else None
