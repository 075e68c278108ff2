"""This module keeps the end of a command's output, and puts its two streams back in order."""

import bisect
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_KEPT_BYTES = 4 << 20
_PIECE_OVERHEAD = 160  # Python needs about so many bytes to hold a piece, however short.
_LINE_END = re.compile(rb"\r?\n|\r")


class Piece(NamedTuple):
    position: int  # The command had written so many bytes of standard output before this.
    time: float
    text: bytes


class Tail:
    def __init__(self, kept_bytes: int = _KEPT_BYTES) -> None:
        self.pieces: deque[Piece] = deque()
        self.dropped_lines = 0
        self._room = kept_bytes

    def add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self._room -= len(piece.text) + _PIECE_OVERHEAD
        while self._room < 0:
            text = self.pieces.popleft().text
            self._room += len(text) + _PIECE_OVERHEAD
            self.dropped_lines += text.count(b"\n")


def in_order(errors: Tail, output: Tail | None = None) -> list[tuple[float, bytes]]:
    """Return the text with its times, as one log. No line of one stream is cut by the other.

    A line of standard output stands where it began, and one of standard error where it ended. A step that
    was printed before a traceback then never follows it, which would show that the job went on.
    """
    if output is None:
        return [(piece.time, piece.text) for piece in errors.pieces]
    cut = _cut_at(output.pieces, sorted({piece.position for piece in errors.pieces}))
    pieces = [*_lines(errors.pieces, at_start=False), *_lines(cut, at_start=True)]
    log, time = [], 0.0
    for piece in sorted(pieces, key=lambda piece: piece.position):
        time = max(time, piece.time)
        log.append((time, piece.text))
    return log


def _cut_at(pieces: Iterable[Piece], positions: list[int]) -> Iterator[Piece]:
    """One late read of standard output may hold text from both before and after an error."""
    for start, time, text in pieces:
        end = start + len(text)
        within = positions[bisect.bisect_right(positions, start) : bisect.bisect_left(positions, end)]
        for first, last in itertools.pairwise([start, *within, end]):
            yield Piece(first, time, text[first - start : last - start])


def _lines(pieces: Iterable[Piece], *, at_start: bool) -> Iterator[Piece]:
    """Cut the pieces again at the ends of lines. A line that spans pieces goes with its first or its last."""
    unended, place = bytearray(), Piece(0, 0.0, b"")
    for piece in pieces:
        if not (unended and at_start):
            place = piece
        text = piece.text
        if not (first := _LINE_END.search(text)):
            unended += text
            continue
        yield place._replace(text=bytes(unended) + text[: first.end()])
        end = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
        if end > first.end():
            yield piece._replace(text=text[first.end() : end])
        unended, place = bytearray(text[end:]), piece
    if unended:
        yield place._replace(text=bytes(unended) + b"\n")
