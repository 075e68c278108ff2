"""Remembering what holds for a text whatever its numbers are. Most of a log repeats a few forms.

A text's shape is itself with every digit a zero. Its outline also forgets how long each number is.
"""

import itertools
import re
from collections.abc import Callable, Collection
from typing import Generic, TypeVar

ZERO_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
KnownT = TypeVar("KnownT")

# An outline tells numbers of up to six digits, such as ranks, from longer ones.
_LONG = 7
_DIGITS = re.compile(rb"\d+")
# `split` is by far the quickest way to close up runs, so digits become blanks, and blanks bytes that no
# UTF-8 holds.
_DIGITS_AS_BLANKS = bytes.maketrans(
    b"0123456789 \t\v\f\n\r\xf8\xf9\xfa\xfb\xfc\xfd\xfe",
    b" " * 10 + b"\xf8\xf9\xfa\xfb\xfc\xfd" + b"\xff" * 7,
)
_BLANKS_BACK = bytes.maketrans(b"\xf8\xf9\xfa\xfb\xfc\xfd", b" \t\v\f\n\r")
_LONG_BLANK = b" " * _LONG

_MAX_TEXT_BYTES = 2000
_ENTRY_BYTES = 400
_MOST_MET = 4096
# An outline is studied at so many shapes. That costs several readings, which two ranks do not repay.
_SHAPES_OF_AN_OUTLINE = 4


def outline_of(text: bytes) -> bytes:
    blanked = (b"^%b$" % text).translate(_DIGITS_AS_BLANKS)
    return b"0".join(blanked.replace(_LONG_BLANK, b"\xfe").split())


def bare(text: bytes) -> bytes:
    """With each number a single zero."""
    blanked = (b"^%b$" % text).translate(_DIGITS_AS_BLANKS)
    return b"0".join(blanked.split())[1:-1].translate(_BLANKS_BACK)


def extremes(text: bytes) -> tuple[bytes, bytes]:
    """The shortest and the longest text of its outline."""

    def resized(number: re.Match[bytes], digit: bytes, loose_digits: int) -> bytes:
        long, loose = divmod(len(number[0]), _LONG)
        return digit * (long * _LONG + (loose and loose_digits))

    return (
        _DIGITS.sub(lambda number: resized(number, b"1", 1), text),
        _DIGITS.sub(lambda number: resized(number, b"9", _LONG - 1), text),
    )


def divider(text: bytes, *cuts: int) -> re.Pattern[bytes]:
    """Matches a start with the outline of `text`, in one group for each piece between the cuts."""
    pieces = (_DIGITS.split(text[start:end]) for start, end in itertools.pairwise([0, *cuts, len(text)]))
    return re.compile(b"".join(rb"((?:\D*+\d++){%d}.{%d})" % (len(p) - 1, len(p[-1])) for p in pieces))


class ShapeMemory(Generic[KnownT]):
    """What `study` says of recent texts, in bounded memory.

    `study` must give only what holds for every text of the same shape. That is taken to hold for the
    whole outline where its shortest and longest texts give the same. So `study` may have limits on a
    length, but must not single out lengths that lie between two others.
    """

    def __init__(self, study: Callable[[bytes], KnownT], *, most_bytes: int = 1 << 20) -> None:
        self._study, self._most_bytes, self._bytes = study, most_bytes, 0
        self._by_shape: dict[bytes, KnownT] = {}
        self._by_outline: dict[bytes, KnownT] = {}
        self._shapes_met: set[int] = set()
        self._outlines_met: dict[int, int] = {}  # In how many shapes.

    def recall(self, text: bytes) -> KnownT | None:
        """None the first time, so that nothing is spent on text that never repeats."""
        if len(text) > _MAX_TEXT_BYTES:
            return None
        shape = text.translate(ZERO_DIGITS)
        if (known := self._by_shape.get(shape)) is not None:
            return known
        outline = outline_of(shape)
        if (known := self._by_outline.get(outline)) is not None:
            return known
        return self._learn(text, shape, outline)

    def known_of(self, shapes: Collection[bytes]) -> list[KnownT | None]:
        """For many lines at once. It learns nothing."""
        outlines = outline_of(b"$\n^".join(shapes)).split(b"\n".translate(_DIGITS_AS_BLANKS))
        return [
            self._by_outline.get(outline) or self._by_shape.get(shape)
            for shape, outline in zip(shapes, outlines, strict=False)
        ]

    def _learn(self, text: bytes, shape: bytes, outline: bytes) -> KnownT | None:
        if hash(shape) in self._shapes_met:
            return self._keep(self._by_shape, shape, self._study(text))
        if len(self._shapes_met) >= _MOST_MET:
            self._shapes_met.clear()
            self._outlines_met.clear()
        self._shapes_met.add(hash(shape))
        self._outlines_met[hash(outline)] = shapes = self._outlines_met.get(hash(outline), 0) + 1
        if shapes != _SHAPES_OF_AN_OUTLINE:
            return None
        known = self._study(text)
        if all(self._study(extreme) == known for extreme in extremes(text)):
            return self._keep(self._by_outline, outline, known)
        return self._keep(self._by_shape, shape, known)

    def _keep(self, table: dict[bytes, KnownT], key: bytes, known: KnownT) -> KnownT:
        self._bytes += len(key) + _ENTRY_BYTES
        if self._bytes > self._most_bytes:
            self._by_shape.clear()
            self._by_outline.clear()
            self._outlines_met.clear()
            self._bytes = 0
        table[key] = known
        return known
