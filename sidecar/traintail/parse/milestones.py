"""This module tells whether a message reports a restart, a launch, a trial, a checkpoint or an end."""

import re
from typing import Literal

from traintail.parse.formats import milestones as formats
from traintail.parse.formats.format import Table

Milestone = Literal["restarted", "launched", "carried_on", "finished", "checkpoint"]

TABLES: dict[Milestone, Table] = {
    "restarted": formats.RESTARTED,
    "launched": formats.LAUNCHED,
    "carried_on": formats.CARRIED_ON,
    "finished": formats.FINISHED,
    "checkpoint": formats.CHECKPOINT,
}
_ALL = Table(*[each for table in TABLES.values() for each in table.formats], scanned=False)
_KINDS = [kind for kind, table in TABLES.items() for _ in table.formats]
_NEGATED = re.compile(r"(?i)\b(?:not|failed|error|skip\w*|will|when|once|until|if)\b|^\++ |print\(")
_OF_A_PART = re.compile(r"(?i)\w*[ :]+(?:for |of |on )?(?:epoch|step|round|batch|fold)\b")
_CHECKPOINT_STEP = re.compile(r"(?i)(?:checkpoint-|step[-_ =:]{0,3}|iter(?:ation)?[-_ =:]{1,12})(\d{1,12})\b")


def milestone_of(message: str) -> Milestone | None:
    message = message[:500]
    matches = [(_ALL.formats[index].regex.search(message), index) for index in _ALL.candidates(message)]
    places = [(match.start(), index, match.end()) for match, index in matches if match]
    if not places:
        return None
    start, index, end = min(places)
    kind = _KINDS[index]
    sentence = message.rfind(". ", 0, start) + 1
    if kind in ("finished", "checkpoint") and _NEGATED.search(message, sentence, start):
        return None
    if kind == "finished" and _OF_A_PART.match(message, end) and "stopping" not in message[start:end]:
        return None
    return kind


def checkpoint_of(line: str) -> tuple[str, int | None]:
    """Return the message of a line that reports a checkpoint, and the step that it names, if any."""
    match = formats.CHECKPOINT.any.search(line)
    # The line may be glued to a progress bar, and have a logger's header.
    message = line[match.start() :] if match else line
    step = _CHECKPOINT_STEP.search(message)
    return message.strip(), int(step[1]) if step else None
