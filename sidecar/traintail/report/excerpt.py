"""This module excerpts the log around an incident's cause, and marks the lines that matter."""

import re
from typing import Literal

from traintail.parse.formats.records import FRAMES
from traintail.store.queries import Json

Kind = Literal["context", "record", "library", "frame", "cause"]
Lines = list[tuple[Kind, str]]

_LINES_ABOVE_CAUSE = 24
_ENVELOPE = re.compile(r"^\d{4}-\d\d-\d\dT\S+ std(?:out|err) F ?")  # A container runtime adds this.
_LIBRARY = re.compile(r"(?:site|dist)-packages/|/lib/python[\d.]+/|^<frozen ")


def excerpt(incident: Json) -> tuple[Lines, Lines]:
    """Return the lines to fold away and those to show, which include the cause and the user's frame."""
    record = _mark_frames((incident["record"] or incident["message"]).split("\n"), incident["user_frame"])
    opening = incident["message"].split("\n")[0].strip()[:60]
    cause = max((n for n, (_, line) in enumerate(record) if opening and opening in line), default=None)
    if cause is not None:
        record[cause] = ("cause", record[cause][1])
    context: Lines = [("context", _ENVELOPE.sub("", line)) for line in incident["before"]]
    frames = [n - 2 for n, (kind, _) in enumerate(record) if kind == "frame"]
    fold = min([(cause or 0) - _LINES_ABOVE_CAUSE, *frames])
    record += [("context", _ENVELOPE.sub("", line)) for line in incident["after"]]
    return (context + record[:fold], record[fold:]) if fold > 4 else ([], context + record)


def _mark_frames(record: list[str], user_frame: str | None) -> Lines:
    place = (user_frame or "").rsplit(" in ", 1)[0]
    marked: Lines = []
    kind: Kind = "record"
    depth = 0
    for line in record:
        indent = len(line) - len(line.lstrip())
        if frame := FRAMES.match(line.lstrip()):
            is_users = f"{frame['file']}:{frame['line']}" == place
            kind, depth = (
                "frame" if is_users else "library" if _LIBRARY.search(frame["file"]) else "record",
                indent,
            )
        elif indent <= depth:  # Deeper lines are the frame's source.
            kind = "record"
        marked.append((kind, line))
    return marked
