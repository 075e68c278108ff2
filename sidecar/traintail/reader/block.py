"""Finding one's way in a block: the number of a line, its start, and the text before it."""

_CONTEXT_BYTES = 1200
_PREFIX_BYTES = 200
_FAR_BYTES = 2000


class Block:
    """`lines`, `line_start` and `context` are as the blocks before it left them."""

    def __init__(self, text: bytes, at: float, lines: int, line_start: bytes | None, context: bytes) -> None:
        self.text, self.at = text, at
        self.flat = text.replace(b"\r", b"\n")  # With one kind of end for segments.
        self._line_start, self._context = line_start, context
        self._numbered, self._number = 0, lines + 1  # A position, and the number of its line.

    def number_at(self, position: int) -> int:
        """Of the line that holds this byte. Few are ever asked for, and each is near the one before."""
        distance = position - self._numbered
        if distance > _FAR_BYTES:  # `replace` skips to each line feed, where `count` looks at every byte.
            self._number += distance - len(self.text[self._numbered : position].replace(b"\n", b""))
        elif distance >= 0:
            self._number += self.text.count(10, self._numbered, position)
        else:
            self._number -= self.text.count(10, position, self._numbered)
        self._numbered = position
        return self._number

    def begins_a_line(self, position: int) -> bool:
        return self.text[position - 1] == 10 if position else self._line_start is None

    def line_start(self, position: int) -> bytes:
        """As much of the line that holds this byte as its prefixes may take."""
        start = self.text.rfind(10, 0, position) + 1
        if not start and self._line_start is not None:
            return self._line_start
        return self.flat[start : start + _PREFIX_BYTES].partition(b"\n")[0]

    def start_of_segment(self, start: int) -> bytes:
        return self.text[start : start + _PREFIX_BYTES].partition(b"\n")[0]

    def before(self, position: int) -> bytes:
        """Whole lines only, since half a line may have lost the word that marks a secret."""
        if position > _CONTEXT_BYTES:
            return self.flat[position - _CONTEXT_BYTES : position].partition(b"\n")[2]
        text = self._context + self.flat[:position]
        return text if len(text) <= _CONTEXT_BYTES else text[-_CONTEXT_BYTES:].partition(b"\n")[2]
