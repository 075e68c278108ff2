"""This module splits a line where another begins: after a progress bar, or between two ranks' output."""

import functools
import itertools
import re
from collections.abc import Sequence

from traintail.parse.formats import ALL_FORMATS
from traintail.parse.formats.format import Format, Table
from traintail.parse.formats.records import EXCEPTION_TYPE, FRAMES, IS_A_TYPE

_MAX_PIECES = 2000
_SPLITS = Table(
    *[Format(f"{x.split_before}(?P<cut>)(?:{x.pattern})") for x in ALL_FORMATS if x.split_before is not None],
    *[Format(f"(?:{x.pattern})(?P<cut>){x.split_after}") for x in ALL_FORMATS if x.split_after is not None],
    scanned=False,
)
# In a log that lost its newlines, the exception follows the last frame's source line.
_EXCEPTION_AFTER_FRAME = re.compile(
    rf" {IS_A_TYPE}(?=(?:{EXCEPTION_TYPE})(?:\(\w+\))?(?:: |:?$))(?<!except )(?<!raise )(?<!in )"
)


@functools.lru_cache(maxsize=128)  # Each rank, and each repeat of an error, prints the same frames.
def split_line(text: str) -> Sequence[str]:
    start = len(text) - len(text.lstrip(" |+│")) + 1  # The line's own beginning is no place to split.
    cuts: set[int] = set()
    for index in _SPLITS.candidates(text[start:]):
        cuts.update([match.start("cut") for match in _SPLITS.formats[index].regex.finditer(text, start)])
    pieces = []
    for begin, end in itertools.pairwise([0, *sorted(cuts)[-_MAX_PIECES:], len(text)]):
        piece = text[begin:end].rstrip()
        frame = FRAMES.any.match(piece, len(piece) - len(piece.lstrip()))
        if frame and (exception := _EXCEPTION_AFTER_FRAME.search(piece, frame.end() - 1)):
            pieces += [piece[: exception.start()], piece[exception.end() :]]
        else:
            pieces.append(piece)
    return pieces
