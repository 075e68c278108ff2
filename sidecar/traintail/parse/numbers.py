"""Forms of a text that forget its numbers. traintail.compiled has the same, for where it could be built."""

import re
from typing import Any

LONG = 7  # An outline tells numbers of up to six digits, such as ranks, from longer ones.
_MAX_TEXT_BYTES = 2000
_ZERO_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_ZEROS = re.compile(rb"00+")


class Tables:
    def __init__(self) -> None:
        self.by_shape: dict[bytes, Any] = {}
        self.by_outline: dict[bytes, Any] = {}

    def recall(self, text: bytes) -> Any:
        """None the first time, so that nothing is spent on text that never repeats."""
        if len(text) > _MAX_TEXT_BYTES:
            return None
        shape = shape_of(text)
        if (known := self.by_shape.get(shape)) is not None:
            return known
        outline = outline_of(shape)
        if (known := self.by_outline.get(outline)) is not None:
            return known
        return self.learn(text, shape, outline)

    def learn(self, text: bytes, shape: bytes, outline: bytes) -> Any:
        raise NotImplementedError


def shape_of(text: bytes) -> bytes:
    """With every digit a zero."""
    return text.translate(_ZERO_DIGITS)


def outline_of(text: bytes) -> bytes:
    """It also forgets how long each number is, but for a byte that no UTF-8 holds for each `LONG` digits."""
    return _ZEROS.sub(b"0", shape_of(text).replace(b"\xfe", b"\xff").replace(b"0" * LONG, b"\xfe"))


def bare(text: bytes) -> bytes:
    """With each number a single zero."""
    return _ZEROS.sub(b"0", shape_of(text))
