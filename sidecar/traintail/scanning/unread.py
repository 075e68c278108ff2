"""This module tells which text was not read, or was read and not understood. Such a log is never healthy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from traintail.errors import UserError
from traintail.reader.log_reader import LogReader

_HEADER = b"most recent call last"
_FRAME = re.compile(rb"(?s)File\W.{1,600}?line\W{1,6}\d|\.py:\d|\bIn ?\[\d")
_NEAR_BYTES, _END_BYTES = 4000, 64 << 10
_CONTROL = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_MOST_NAMED = 20


@dataclass(frozen=True)
class Unread:
    path: str
    reason: str
    # A doubt is about text that was read. It does not matter once the job's outcome is known.
    is_a_doubt: bool = False

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class UnreadTextError(UserError):
    """The readings lack some text, so they cannot show that a job is healthy."""

    def __init__(self, unread: Sequence[Unread]) -> None:
        more = f"; and {len(unread) - _MOST_NAMED:,} more" if len(unread) > _MOST_NAMED else ""
        super().__init__("; ".join(map(str, unread[:_MOST_NAMED])) + more)
        self.unread = list(unread)


class Sample:
    """A sample holds the start and the end of a file's text, to check what the reader made of them."""

    def __init__(self) -> None:
        self._start = self._end = b""

    def add(self, block: bytes) -> None:
        self._start = self._start or block[:8192]
        self._end = (self._end + block[-_END_BYTES:])[-_END_BYTES:]

    def doubts(self, reader: LogReader) -> Iterator[str]:
        """Yield the reasons not to trust a reader that has finished this file and found no failure."""
        start, end = self._start, self._end
        if len(start) - len(start.translate(None, _CONTROL)) > len(start) / 25 and start[:1] < b"\xfe":
            yield "it is not text"
        if (header := end.rfind(_HEADER)) >= 0 and _FRAME.search(
            end, max(header - _NEAR_BYTES, 0), header + _NEAR_BYTES
        ):
            line = reader.line - end.count(b"\n", header) + 1
            if not reader.has_passed(line):
                yield f"line {line} holds a traceback in a form that traintail cannot parse"
