"""The recovery detector reads what a source prints after an error, to tell whether the job survived it."""

from collections.abc import Iterator
from typing import Literal

from traintail.classify.classifier import Classifier
from traintail.model import MarkDetail, Progress
from traintail.parse.prefixes import strip_prefixes
from traintail.parse.progress import ProgressLine
from traintail.parse.trend import trend_of
from traintail.reader import progress_lines
from traintail.reader.block import Block
from traintail.reader.cursor import Cursor
from traintail.reader.progress_tracker import ProgressTracker
from traintail.reader.state import RecoveryState

Sign = tuple[Literal["resumed", "carried_on", "launched"], MarkDetail]

# A bar is drawn once more as its process exits, so one step proves little.
_STEPS_TO_RESUME = 3
_LINES_TO_CARRY_ON = 200
_RESCAN_BYTES = 4096  # Past this, scanning anew is quicker than skipping the candidates in between.
_NEVER = 1 << 60


class RecoveryDetector:
    """A detector serves one block. Its state carries over to the next."""

    def __init__(
        self,
        state: RecoveryState,
        classifier: Classifier,
        block: Block,
        cursor: Cursor,
        tracker: ProgressTracker,
    ) -> None:
        self._state, self._classifier, self._block, self._cursor = state, classifier, block, cursor
        self._tracker = tracker
        self._position = 0
        self._candidates: Iterator[tuple[int, int]] | None = None
        self._candidate = (-1, -1)  # The next segment that may hold a counter starts and ends here.
        self._opening = -1  # The log's opening words next come here.
        self._due_position = self._due_line = 0  # No recovery can come before this position or this line.

    def begin(self, position: int, number: int) -> None:
        """Start again after an error, at the start of a segment in the line with this number or the next."""
        state = self._state
        if state.steps is None:
            state.after_a_death = state.has_reopened = state.precedes_flush = False
            state.steps_gone_on = 0
        state.steps, state.lines_left, state.has_new_epoch = [], _LINES_TO_CARRY_ON, False
        state.steps_gone_on = None if state.precedes_flush else 0
        self._position = max(self._position, position)
        self._due_line = number + _LINES_TO_CARRY_ON
        self._due_position = max(min(self._candidate[1], self._opening), position) + 1

    def note_death(self, *, is_native: bool, precedes_flush: bool = False) -> None:
        """Note that the error looks deadly. With `precedes_flush`, buffered steps may still follow it."""
        state = self._state
        state.after_a_death, state.was_native, state.has_reopened = True, is_native, False
        if precedes_flush:
            state.steps_gone_on, state.precedes_flush = None, True
        self._due_position = min(self._due_position, self._position + 1)

    def is_due(self, position: int, number: int) -> bool:
        """Tell cheaply whether `detect` has anything to do before the block's end."""
        return number >= self._due_line or position >= self._due_position

    def detect(self, end: int) -> tuple[Sign, int] | None:
        """Read on to the first sign of recovery before `end`, and return it with its position."""
        state, began = self._state, self._position
        lines, limit = self._cursor.first_lines(began, end, state.lines_left)
        if found := self._find_sign(limit):
            if state.steps is None:
                state.lines_left = _LINES_TO_CARRY_ON
            elif state.lines_left:
                state.lines_left = max(
                    state.lines_left - self._block.text.count(b"\n", began, self._position), 1
                )
            return found, self._position
        self._position = limit
        state.lines_left -= lines
        if lines and not state.lines_left:
            return ("carried_on", ""), limit
        self._due_line = self._cursor.number_at(end) + (state.lines_left or _NEVER)
        self._due_position = (
            _NEVER if state.steps is None else min(self._candidate[1], self._next_opening()) + 1
        )
        return None

    def _find_sign(self, limit: int) -> Sign | None:
        while self._state.steps is not None:
            start, stop = self._next_candidate()
            if self._next_opening() < min(stop, limit):
                self._position, self._state.has_reopened = self._block.flat.find(10, self._opening) + 1, True
                return "launched", "opening_repeated"
            if stop >= limit:
                break
            self._position = stop + 1
            if (detail := self._read_counters(start, stop)) is not None:
                if detail != "went_on":
                    self._state.steps = None
                return "resumed", detail
        return None

    def _read_counters(self, start: int, stop: int) -> MarkDetail | None:
        """Return what this segment shows of the job's recovery, if anything."""
        state, block = self._state, self._block
        text = strip_prefixes(block.text[start:stop].decode(errors="replace"))[0]
        line = ProgressLine(text, self._classifier.rulebook.progress_patterns)
        if state.steps is None or not (position := line.position().encode()) or position in state.steps:
            return None
        state.steps = [*state.steps[1 - _STEPS_TO_RESUME :], position]
        if state.steps_gone_on is not None and (progress := line.progress()):
            is_bar = block.text[start - 1] == 13 if start else not block.begins_a_line
            if (detail := self._follow(progress, start, is_bar, line.is_logged)) is not None:
                return detail
        if len(state.steps) < _STEPS_TO_RESUME:
            return None
        if state.after_a_death and state.steps_gone_on is not None:
            # A rerun shows other counters too as it loads, so only the training's own can tell.
            known = self._tracker.before(start)
            if known and (known.step is not None or known.epoch is not None):
                return None
        return "may_be_flushed" if state.precedes_flush else ""

    def _follow(self, progress: Progress, start: int, is_bar: bool, is_logged: bool) -> MarkDetail | None:
        state = self._state
        if (progress.step is None and progress.epoch is None) or state.steps_gone_on is None:
            return None
        before = self._tracker.before(start) or Progress(0.0)
        trend = trend_of(before, progress, may_wrap=not state.has_reopened)
        if before.step is None and before.epoch is None:
            if state.after_a_death and state.was_native:
                return "fell_back"
            if (is_bar or is_logged) and not state.has_reopened:
                trend = "later"  # Bars and loggers have no buffer, so this first step came after the error.
        if progress.step is None:
            state.has_new_epoch |= trend == "later"
        elif state.has_new_epoch:
            state.has_new_epoch, trend = False, "later"
        if trend == "earlier" or (trend == "same" and state.has_reopened):
            return "fell_back"
        if trend == "unrelated" and not state.steps_gone_on:
            state.steps_gone_on = None
        elif trend != "same":
            state.steps_gone_on += 1
            if state.steps_gone_on >= _STEPS_TO_RESUME:
                return "kept_going"
            if state.steps_gone_on == 1 and not is_bar:
                return "went_on"
        return None

    def _next_opening(self) -> int:
        state = self._state
        if not (state.opening and state.after_a_death and state.lines_left) or state.has_reopened:
            return _NEVER
        if self._opening < self._position:
            found = self._block.text.find(state.opening, self._position)
            self._opening = _NEVER if found < 0 else found
        return self._opening

    def _next_candidate(self) -> tuple[int, int]:
        if self._candidates is None or self._candidate[1] + _RESCAN_BYTES < self._position:
            scanner = self._classifier.progress_scanner
            self._candidates = progress_lines.candidates(scanner, self._block.flat, self._position)
        while self._candidate[0] < self._position:
            self._candidate = next(self._candidates, (_NEVER, _NEVER))
        return self._candidate
