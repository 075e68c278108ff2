"""Remembering what holds for a text whatever its numbers are. Most of a log repeats a few forms.

A text's shape is itself with every digit a zero. Its outline also forgets how long each number is.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from traintail import compiled
from traintail.parse.numbers import LONG

if compiled.IS_BUILT and not TYPE_CHECKING:
    from traintail.compiled.shapes import Tables, bare, shape_of
else:
    from traintail.parse.numbers import Tables, bare, shape_of

__all__ = ["ShapeMemory", "bare", "shape_of"]
KnownT = TypeVar("KnownT")

_DIGITS = re.compile(rb"\d+")
_ENTRY_BYTES = 400
_MOST_MET = 4096
# An outline is studied at so many shapes. That costs several readings, which two ranks do not repay.
_SHAPES_OF_AN_OUTLINE = 4


def extremes(text: bytes) -> tuple[bytes, bytes]:
    """The shortest and the longest text of its outline."""

    def resized(number: re.Match[bytes], digit: bytes, loose_digits: int) -> bytes:
        long, loose = divmod(len(number[0]), LONG)
        return digit * (long * LONG + (loose and loose_digits))

    return (
        _DIGITS.sub(lambda number: resized(number, b"1", 1), text),
        _DIGITS.sub(lambda number: resized(number, b"9", LONG - 1), text),
    )


class ShapeMemory(Tables, Generic[KnownT]):
    """What `study` says of recent texts, in bounded memory.

    `study` must give only what holds for every text of the same shape. That is taken to hold for the
    whole outline where its shortest and longest texts give the same. So `study` may have limits on a
    length, but must not single out lengths that lie between two others.
    """

    def __init__(self, study: Callable[[bytes], KnownT], *, most_bytes: int = 1 << 20) -> None:
        super().__init__()
        self._study, self._most_bytes, self._bytes = study, most_bytes, 0
        self._shapes_met: set[int] = set()
        self._outlines_met: dict[int, int] = {}  # In how many shapes.

    def learn(self, text: bytes, shape: bytes, outline: bytes) -> KnownT | None:
        if hash(shape) in self._shapes_met:
            return self._keep(self.by_shape, shape, self._study(text))
        if len(self._shapes_met) >= _MOST_MET:
            self._shapes_met.clear()
            self._outlines_met.clear()
        self._shapes_met.add(hash(shape))
        self._outlines_met[hash(outline)] = shapes = self._outlines_met.get(hash(outline), 0) + 1
        if shapes != _SHAPES_OF_AN_OUTLINE:
            return None
        known = self._study(text)
        if all(self._study(extreme) == known for extreme in extremes(text)):
            return self._keep(self.by_outline, outline, known)
        return self._keep(self.by_shape, shape, known)

    def _keep(self, table: dict[bytes, KnownT], key: bytes, known: KnownT) -> KnownT:
        self._bytes += len(key) + _ENTRY_BYTES
        if self._bytes > self._most_bytes:
            self.by_shape.clear()
            self.by_outline.clear()
            self._outlines_met.clear()
            self._bytes = 0
        table[key] = known
        return known
