"""This module reads lines of progress quickly. Most differ from an earlier one only in their digits."""

import functools
import re
from collections.abc import Iterator
from typing import Literal

from traintail.classify.classifier import Classifier
from traintail.classify.scanner import Scanner
from traintail.parse.digits import digit_mask, with_any_digits
from traintail.parse.prefixes import has_zone, strip_prefixes
from traintail.parse.progress import Layout, ProgressLine

MAX_BYTES = 4000  # The rest of a longer line is not read.
# The caller may soon jump ahead, so a block is scanned in windows that grow.
_FIRST_WINDOW_BYTES, _LARGEST_WINDOW_BYTES = 512, 16 << 10
_CACHE_BYTES, _ENTRY_BYTES = 1 << 20, 600
_ELAPSED = re.compile(r"\[(\d+:\d\d(?::\d\d)?)[<,]")
_TIME_OF_DAY = re.compile(r"(?<![\d:])\d\d:\d\d:\d\d(?:\.\d+)?")
_HEADER_CHARS = 32

# A step's length is measured by the first of these that its line has, and last by when the line came.
Timer = Literal["stamp", "elapsed", "time_of_day", "rate", "arrival"]
Plan = dict[str, int]


def candidates(scanner: Scanner, flat: bytes, start: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each segment that may hold progress. In `flat`, all end in a line feed."""
    size = _FIRST_WINDOW_BYTES
    while start < len(flat):
        end = flat.find(10, start + size) + 1 or len(flat)
        for stop in scanner.line_ends(flat[start:end]):
            yield flat.rfind(10, 0, start + stop) + 1, start + stop
        start, size = end, min(4 * size, _LARGEST_WINDOW_BYTES)


class Template:
    """A template tells where a whole segment has its progress and its times."""

    def __init__(self, text: str, line: ProgressLine, layout: Layout, offset: int, stamp: str | None) -> None:
        self.layout = layout
        self.timer: Timer = "arrival"
        self.start = self.end = 0  # The timer's reading lies between these.
        if stamp and has_zone(stamp):
            self.timer, self.start = "stamp", text.index(stamp)
            self.end = self.start + len(stamp)
        elif elapsed := _ELAPSED.search(text):
            self.timer, (self.start, self.end) = "elapsed", elapsed.span(1)
        elif time := _TIME_OF_DAY.search(text, 0, max(offset + line.message_start, _HEADER_CHARS)):
            self.timer, (self.start, self.end) = "time_of_day", time.span()


class Templates:
    def __init__(self, classifier: Classifier) -> None:
        self._patterns = classifier.rulebook.progress_patterns
        self._may_cache = not classifier.progress_scanner.hits_every_line and all(
            with_any_digits(pattern) == pattern for pattern in self._patterns
        )
        self._cache: dict[bytes, Template | None] = {}
        self._bytes = 0

    def of(self, segment: bytes) -> Template | Plan | None:
        """Return None if the segment holds neither progress nor a plan."""
        key = digit_mask(segment)
        if (template := self._cache.get(key)) is not None or key in self._cache:
            return template
        text = segment.decode(errors="replace")
        rest, _, stamp = strip_prefixes(text)
        line, offset = ProgressLine(rest, self._patterns), len(text) - len(rest)
        layout = line.layout(offset)
        if layout is None and (plan := line.plan()):
            return plan
        template = Template(text, line, layout, offset, stamp) if layout else None
        if self._may_cache and not line.digits_matter:
            self._bytes += len(key) + _ENTRY_BYTES
            if self._bytes > _CACHE_BYTES:
                self._cache, self._bytes = {}, 0
            self._cache[key] = template
        return template


@functools.lru_cache(maxsize=1)
def templates_for(classifier: Classifier) -> Templates:
    """Return the cache that all sources share until the rules are loaded again."""
    return Templates(classifier)
