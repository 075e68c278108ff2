"""A block is a run of whole segments. It also gives the line start and the text before any place in it."""

import re

from traintail.logging_setup import PREFIX

_CONTEXT_BYTES, _DIAGNOSIS_BYTES = 1600, 16_000
_OWN_PREFIX = PREFIX.encode()
_OWN_LINE = re.compile(rb"(?m)^(?: *\d+: )?" + _OWN_PREFIX + rb".*\n")  # srun may put its label first.
_PREFIX_BYTES = 200


class Block:
    """A block is read in one pass. `lines`, `line_start` and `context` carry over from earlier blocks."""

    def __init__(self, text: bytes, at: float, lines: int, line_start: bytes | None, context: bytes) -> None:
        self.text, self.at, self.lines = text, at, lines
        self.flat = text.replace(b"\r", b"\n")  # Here every segment ends with a line feed.
        self.begins_a_line = line_start is None
        self._line_start, self._context = line_start, context

    def line_start(self, position: int) -> bytes:
        """Return the start of the line that holds this byte, long enough to include its prefixes."""
        start = self.text.rfind(10, 0, position) + 1
        if not start and self._line_start is not None:
            return self._line_start
        return self.start_of_segment(start)

    def start_of_segment(self, start: int) -> bytes:
        return self.flat[start : start + _PREFIX_BYTES].partition(b"\n")[0]

    def before(self, position: int) -> bytes:
        """Return whole lines before this byte. Half a line may have lost the word that marks a secret."""
        text = self._lines_before(position, _CONTEXT_BYTES)
        if _OWN_PREFIX not in text:
            return text
        # A wrapper's diagnosis would push out the job's own last lines, and an earlier run's are not its.
        text = self._lines_before(position, _DIAGNOSIS_BYTES).rpartition(_OWN_PREFIX + b"start\n")[2]
        return _last_lines(_OWN_LINE.sub(b"", text), _CONTEXT_BYTES)

    def _lines_before(self, position: int, most: int) -> bytes:
        if position > most:
            return self.flat[position - most : position].partition(b"\n")[2]
        return _last_lines(self._context + self.flat[:position], most)


NO_BLOCK = Block(b"", 0.0, 0, None, b"")


def _last_lines(text: bytes, most: int) -> bytes:
    return text if len(text) <= most else text[-most:].partition(b"\n")[2]
