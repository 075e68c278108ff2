"""This module picks a message from a log's first lines. A rerun prints it again after a crash."""

import re

from traintail.logging_setup import PREFIX
from traintail.model import FAILING
from traintail.parse.formats.records import BEFORE_A_QUOTATION, OTHER_WRITERS, TRACEBACK_HEADERS
from traintail.parse.lines import lines_of
from traintail.parse.progress import ProgressLine

_MOST_LINES, _MOST_CHARS = 10, 120
_WORDS = re.compile(r"[A-Za-z][ A-Za-z_./:-]{6,60}[A-Za-z]")


def opening_of(text: bytes, lines_before: int, progress_patterns: list[str]) -> bytes | None:
    """Return the first message in words, an empty text if the log has none, or None if later lines may."""
    room = max(_MOST_LINES - lines_before, 0)
    *segments, _ = text.split(b"\n", room)
    for segment in segments:
        if BEFORE_A_QUOTATION in segment:  # The log begins only after the job's death.
            return b""
        for line in lines_of(segment[:500].decode(errors="replace"), 0):
            message = line.text.strip()
            if TRACEBACK_HEADERS.any.match(message) or ProgressLine(message, progress_patterns).position():
                return b""
            is_the_jobs = not (message.startswith(PREFIX) or OTHER_WRITERS.any.match(message))
            if is_the_jobs and line.level not in FAILING and _WORDS.search(message):
                return message[:_MOST_CHARS].encode()
    return b"" if len(segments) == room else None
