"""This module finds stretches in which one or two lines of progress repeat with nothing but other numbers.

Only the end of such a stretch has to be read. A NaN or any other word ends it, and so cannot be missed.
"""

import string
from typing import NamedTuple

LEAST_LINES = 8
_MOST_BYTES = 8192
_NOT_LETTERS = bytes(
    set(range(256)) - set(string.ascii_letters.encode()) | set(b"eE")
)  # `1e-05` is a number.


class Stretch(NamedTuple):
    skipped: int  # So many lines come before its last two.
    start: int  # The first of those two starts here.
    last_two: list[bytes]


def stretch_after(
    flat: bytes, position: int, limit: int, pair: list[bytes], most_lines: int
) -> Stretch | None:
    """Find a stretch of at most so many lines that goes on from a pair of lines, which ends at `position`."""
    first, second = (each.translate(None, _NOT_LETTERS) for each in pair)
    size = min(most_lines * (len(pair[0]) + len(pair[1])) // 2, _MOST_BYTES)
    end = flat.rfind(10, position, min(position + size, limit))
    letters = flat[position : max(end, position)].translate(None, _NOT_LETTERS)
    if not (first and second):
        return None
    pairs, rest = divmod(len(letters), len(first) + len(second))
    lines = 2 * pairs + bool(rest)
    if not LEAST_LINES // 2 <= lines <= most_lines or letters != (first + second) * pairs + first * bool(
        rest
    ):
        return None
    last_two: list[bytes] = []
    while len(last_two) < 2:
        start = flat.rfind(10, 0, end) + 1
        if flat[start:end].translate(None, _NOT_LETTERS):
            last_two.insert(0, flat[start:end])
        if (end := start - 1) < position:
            return None
    return Stretch(lines - 2, end + 1, last_two)
