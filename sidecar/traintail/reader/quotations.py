"""A launcher may quote a job's last lines after its death. The steps in them are no sign of life."""

import re
from collections.abc import Sequence

from traintail.parse.formats.records import BEFORE_A_QUOTATION, EXCEPTIONS, QUOTED_LINES
from traintail.parse.prefixes import strip_prefixes
from traintail.parse.progress import ProgressLine
from traintail.reader.state import BlockState

_SEGMENT = re.compile(rb"[^\r\n]+")


def without_quoted_progress(text: bytes, state: BlockState, patterns: Sequence[str]) -> bytes:
    """Empty the quoted lines that hold progress. The others stay, since the log may have nothing else."""

    def unless_progress(segment: re.Match[bytes]) -> bytes:
        line = strip_prefixes(segment[0].decode(errors="replace"))[0]
        is_progress = ProgressLine(line, patterns).progress() and not EXCEPTIONS.any.match(line)
        return b"" if is_progress else segment[0]

    pieces, position = [], 0
    while position < len(text):
        start = position
        if state.quoted_lines:
            position = text.find(10, start) + 1 or len(text)
            pieces.append(_SEGMENT.sub(unless_progress, text[start:position]))
            state.quoted_lines -= text[position - 1] == 10
        else:
            found = text.find(BEFORE_A_QUOTATION, start)
            position = len(text) if found < 0 else text.find(10, found) + 1 or len(text)
            pieces.append(text[start:position])
            state.quoted_lines = 0 if found < 0 else QUOTED_LINES + (text[position - 1] != 10)
    return b"".join(pieces)
