"""The line cache holds the result of reading a line, for all lines that differ from it only in their digits.

A job may print one warning a million times, with other ranks and times in it. Parsing and classifying each
costs tens of microseconds, and finding it here costs about one.
"""

import functools
import re
from collections import Counter
from dataclasses import dataclass

from traintail.classify.classifier import Classification, Classifier
from traintail.logging_setup import PREFIX
from traintail.parse.assembler import Assembler, may_be_quoted
from traintail.parse.digits import digit_mask, with_any_digits
from traintail.parse.formats import ALL_FORMATS
from traintail.parse.formats.format import Format, Table
from traintail.parse.formats.prefixes import STAMP
from traintail.parse.lines import Line, lines_of
from traintail.parse.milestones import Milestone, milestone_of
from traintail.parse.prefixes import has_zone, strip_prefixes, time_of
from traintail.parse.record import ChainedException
from traintail.parse.state import AssemblerState
from traintail.reader.collector import TallyKey, tally_key
from traintail.reader.conditions import bears_on_conditions

_MAX_LINE_BYTES = 8000
_MAX_BYTES, _ENTRY_BYTES = 2 << 20, 400
_MAX_SEEN_ONCE = 4096
_STAMP = re.compile(rf"(?<!\d){STAMP}".encode())
_DEPEND_ON_DIGITS = Table(
    *[
        Format(with_any_digits(each.pattern))
        for each in ALL_FORMATS
        if each.digits_matter or with_any_digits(each.pattern) != each.pattern
    ],
    scanned=False,
)


@dataclass
class CachedLine:
    """This is all that comes of a whole line while no record is open."""

    event: TallyKey | None = None
    # A line that may be part of a failure or a condition has this, and no `event`.
    evidence: Classification | None = None
    milestone: Milestone | None = None
    lead_in: str = ""  # The assembler notes this for the lines that follow.
    has_time: bool = False  # The line's first stamp is its own, and has a zone.
    message_start: int | None = None  # This is set where only the message and the prefixes need reading.

    def line_in(self, segment: bytes, number: int) -> Line:
        text = segment.decode("utf-8", "replace").rstrip()
        if self.message_start is None:
            return lines_of(text, number)[0]
        return Line(number, text[self.message_start :], strip_prefixes(text)[1], None, None)

    def time_in(self, segment: bytes, fallback: float) -> float:
        stamp = _STAMP.search(segment) if self.has_time else None
        return time_of(stamp[0].decode(), fallback) if stamp else fallback


class LineCache:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier, self._bytes = classifier, 0
        self._lines: dict[bytes, CachedLine | None] = {}
        self._seen_once: set[int] = set()

    def get(self, segment: bytes) -> CachedLine | None:
        """Return None if the line has to be read. A line is cached only when it comes a second time."""
        if len(segment) > _MAX_LINE_BYTES:
            return None
        key = digit_mask(segment)
        if (cached := self._lines.get(key)) is not None or key in self._lines:
            return cached
        if hash(key) not in self._seen_once:
            if len(self._seen_once) >= _MAX_SEEN_ONCE:
                self._seen_once.clear()
            self._seen_once.add(hash(key))
            return None
        self._bytes += len(key) + _ENTRY_BYTES
        if self._bytes > _MAX_BYTES:
            self._lines, self._bytes = {}, 0
        cached = self._lines[key] = _read_alone(self._classifier, segment)
        return cached


@functools.lru_cache(maxsize=1)
def cache_for(classifier: Classifier) -> LineCache:
    """Return the cache that all sources share until the rules are loaded again."""
    return LineCache(classifier)


def _read_alone(classifier: Classifier, segment: bytes) -> CachedLine | None:
    """Return None if the result depends on the line's digits, or on the lines around it."""
    text, state = segment.decode("utf-8", "replace").rstrip(), AssemblerState()
    lines, assembler = lines_of(text, 0), Assembler(state, Counter())
    if (
        len(lines) != 1
        or _DEPEND_ON_DIGITS.is_in(text)
        or assembler.begin(lines[0], 0.0, str, classifier)
        or state.summary
        or assembler.is_in_a_sample(0)
        or lines[0].text.startswith(PREFIX)
    ):
        return None
    line = lines[0]
    cached = CachedLine(lead_in=state.lead_in[2] if state.lead_in else "", milestone=milestone_of(line.text))
    if line.rank is None and text.endswith(line.text) and strip_prefixes(text)[1] == line.stream:
        cached.message_start = len(text) - len(line.text)
    for record in assembler.records:
        if not classifier.ignores_digits(record):
            return None
        if classification := classifier.classify(record):
            if not (classification.strength or bears_on_conditions(classification.kind)):
                cached.event = tally_key(classification)
            elif record.links[0].head == line.text and not cached.milestone:
                cached.evidence = classification.about(ChainedException(0, ""))
            else:
                return None
    if (cached.event or cached.evidence or cached.lead_in) and may_be_quoted(line):
        return None
    if line.stamp and has_zone(line.stamp):
        first = _STAMP.search(segment)
        if not (first and first[0] == line.stamp.encode() and segment.count(first[0]) == 1):
            return None
        cached.has_time = True
    return cached
