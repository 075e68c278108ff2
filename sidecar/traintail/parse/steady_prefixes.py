"""This module learns a prefix that no format declares, from a traceback that has it on every line.

Text before a traceback's header may be a prefix, or only an unended line. It is a prefix if text of the same
form stands before a frame. From then on it is stripped from each line that has it.
"""

import functools
import re
from typing import NamedTuple

from msgspec import Struct, structs

from traintail.model import Severity
from traintail.parse.formats.prefixes import STAMP
from traintail.parse.formats.records import FRAMES, TRACEBACK_HEADERS
from traintail.parse.headers import strip_header
from traintail.parse.prefixes import Stream, strip_prefixes

_MOST_PREFIXES, _MOST_CHARS = 8, 600
_WORD = r"[^\W_]"
_TOKEN = re.compile(rf"{_WORD}+| +|.", re.DOTALL)
_CALENDAR = re.compile("Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun|[AP]M")
# Words that begin with a letter tell writers apart, as in `worker-3`. Times and counters begin with a digit.
_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.\[=-]*")
_STAMP = re.compile(STAMP)
_WORD_START = re.compile(r"(?<=\s)\S")


class Prefix(Struct, omit_defaults=True, gc=False):
    example: str
    names_writer: bool = True  # Otherwise its words change from line to line, as an id of each line does.


class Stripped(NamedTuple):
    text: str
    stream: Stream
    stamp: str | None
    level: Severity | None  # The prefix may include a logger's header.
    header_stream: Stream | None  # The prefix is newly learned, so its traceback began in this stream.


class SteadyPrefixes(Struct, omit_defaults=True, gc=False):
    known: list[Prefix] = []
    candidates: list[str] = []  # These stood before the latest headers.

    def note_header(self, segment: str) -> None:
        """Remember what stands before the traceback's header in this segment."""
        text = strip_prefixes(segment)[0]
        header = TRACEBACK_HEADERS.formats[0].regex.search(text, 1, _MOST_CHARS)
        if header is None:
            return
        end = header.start()
        for word in _WORD_START.finditer(text, 0, end):
            rest, stream, _ = strip_prefixes(text[word.start() :])
            if stream.likely_rank is not None and len(text) - len(rest) == end:
                end = word.start()  # A launcher's prefix follows, and is left to its own format.
                break
        if text[:end].strip():
            self.candidates = [*self.candidates[1 - _MOST_PREFIXES :], text[:end]]

    def is_on(self, segment: str) -> bool:
        text = strip_prefixes(segment)[0]
        return any(_pattern_of(prefix.example).match(text) for prefix in self.known)

    def strip(self, segment: str) -> Stripped | None:
        """Return None if the segment has none of the prefixes."""
        text, outer, stamp = strip_prefixes(segment)
        header_stream = self._learn_from(text, outer) if self.candidates else None
        for prefix in self.known:
            if match := _pattern_of(prefix.example).match(text):
                writer = _writer(match[0] if prefix.names_writer else prefix.example)
                stream = structs.replace(outer, process=outer.process + writer)
                own_stamp = _STAMP.search(match[0])
                stamp = own_stamp[0] if own_stamp else stamp
                level = strip_header(match[0], stamp is not None)[1]
                return Stripped(text[match.end() :], stream, stamp, level, header_stream)
        return None

    def _learn_from(self, text: str, outer: Stream) -> Stream | None:
        """Learn the candidate that stands before a frame in this text, and return its header's stream."""
        for candidate in reversed(self.candidates):
            if not (match := _pattern_of(candidate).match(text)):
                continue
            rest, stream, _ = strip_prefixes(text[match.end() :], outer)
            if FRAMES.any.match(rest.lstrip()):
                prefix = Prefix(candidate, _writer(match[0]) in map(_writer, self.candidates))
                self.known, self.candidates = [prefix, *self.known[: _MOST_PREFIXES - 1]], []
                return stream
        return None


@functools.lru_cache(maxsize=128)
def _writer(prefix: str) -> str:
    return " ".join(name for name in _NAME.findall(prefix) if not _CALENDAR.fullmatch(name))


@functools.lru_cache(maxsize=64)
def _pattern_of(example: str) -> re.Pattern[str]:
    """Return a pattern for the same text with other numbers, dates and padding."""
    body = example.strip()
    parts = [r"\s*+"]
    for token in _TOKEN.findall(body):
        if any(map(str.isdigit, token)) or _CALENDAR.fullmatch(token):
            parts.append(f" *+{_WORD}++")
        else:
            parts.append(" ++" if token[0] == " " else re.escape(token))
    # The indentation after the prefix stays. A blank line may have lost the prefix's last spaces.
    gap = len(example) - len(example.rstrip())
    return re.compile("".join(parts) + (rf"(?:\s{{1,{gap}}}|$)" if gap else ""))
