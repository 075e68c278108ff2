"""This module tells which text was not read, or was read and not understood. Such a log is never healthy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from traintail.errors import UserError
from traintail.reader.log_reader import LogReader

_HEADER = re.compile(rb"most\s{1,9}recent\s{1,9}call\s{1,9}last")  # A ticket may have wrapped the line.
_ENCODED_MAIL = re.compile(rb"\nContent-Transfer-Encoding: *base64")
_PYTHON_FRAME = re.compile(rb"(?s)File\W.{1,600}?line\W{1,6}\d")
_FRAME = re.compile(_PYTHON_FRAME.pattern + rb"|\.py:\d|\bIn ?\[\d")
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
        self._start = self._start or block[:_END_BYTES]
        self._end = (self._end + block[-_END_BYTES:])[-_END_BYTES:]

    def doubts(self, reader: LogReader) -> Iterator[str]:
        """Yield the reasons not to trust a reader that has finished this file and found no failure."""
        start, end = self._start, self._end
        first = start[:8192]
        if len(first) - len(first.translate(None, _CONTROL)) > len(first) / 25 and first[:1] < b"\xfe":
            yield "it is not text"
        if _ENCODED_MAIL.search(first):
            yield "it is a mail with encoded parts, so save its text or its attachment"
        if any(_is_upside_down(start, header) for header in _headers_in(start)[-1:]):
            yield "its traceback is upside down, so export it with the oldest line first"
        for header in _headers_in(end)[-1:]:
            line = reader.line - end.count(b"\n", header) + 1
            has_frames = _FRAME.search(end, max(header - _NEAR_BYTES, 0), header + _NEAR_BYTES)
            if has_frames and not reader.has_understood_from(line):
                yield f"line {line} holds a traceback in a form that traintail cannot parse"


def _headers_in(text: bytes) -> list[int]:
    return [match.start() for match in _HEADER.finditer(text)]


def _is_upside_down(text: bytes, header: int) -> bool:
    """Tell whether frames come before this first line of a traceback, and none after it."""
    if len(text) == _END_BYTES and header + _NEAR_BYTES > len(text):  # They may lie beyond the sample.
        return False
    before = _PYTHON_FRAME.search(text, max(header - _NEAR_BYTES, 0), header)
    return bool(before) and not _FRAME.search(text, header, header + _NEAR_BYTES)
