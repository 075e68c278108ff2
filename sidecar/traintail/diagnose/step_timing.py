"""This module tracks a job's step rate and pauses, and how near the job is to its planned end."""

import math

from msgspec import Struct, structs

from traintail.model import Progress, Reading

# A long pause, as for evaluation, is remembered for one to two spans of this many times its length.
_PAUSES_A_SPAN = 100
_LEAST_SPAN_SECONDS = 12 * 3600.0
_RATE_SECONDS = 10.0


class StepTiming(Struct, omit_defaults=True):
    # This is when progress last moved, by the ledger's clock except in old logs. Each attempt starts at None.
    moved_at: float | None = None
    old_read_at: float | None = None  # This is when that progress was read, if it was in an old log.
    pauses: int = 0
    shortest: float = 0.0
    longest: float = 0.0
    longest_before: float = 0.0  # This is the longest pause of the previous span.
    span_start: float = 0.0
    stride: int = 1  # This is the number of steps between the last two reports.
    counts_anew: bool = False  # The step has gone back, so it probably restarts with each epoch.
    rate_base: tuple[float, int] | None = None
    rate: float | None = None

    @property
    def longest_pause(self) -> float:
        return max(self.longest, self.longest_before)

    def begin_again(self) -> None:
        self.moved_at = self.rate_base = None

    def take(self, earlier: Progress | None, progress: Progress, reading: Reading, now: float) -> Progress:
        """Record new progress, and return it with a measured rate if it had none of its own."""
        last = earlier if self.moved_at is not None else None
        for point in (*reading.findings.earlier_progress, progress):
            if last and point.time > last.time:
                # Reports may lie between two points, so the reader tells how long a pause really was.
                self._note_pause(min(point.time - last.time, progress.longest_pause or math.inf), point.time)
            if reading.is_timed(point.time, now):
                self._measure_rate(point)
            last = point
        if earlier and self.moved_at is not None and earlier.step is not None and progress.step is not None:
            self.counts_anew |= progress.step < earlier.step - self.stride
            self.stride = progress.step - earlier.step if progress.step > earlier.step else self.stride
        self.stride = progress.stride or self.stride
        self.moved_at, self.old_read_at = (progress.time, now) if reading.backlog else (now, None)
        return structs.replace(progress, steps_per_second=progress.steps_per_second or self.rate)

    def is_at_total(self, progress: Progress) -> bool:
        """Tell whether the step is at its total, given that steps may count from 0 and not all are logged."""
        step, total = progress.step, progress.total_steps
        if step is None or not total:
            return False
        return total - step <= max(1, min(self.stride, total // 10))

    def is_at_end(self, progress: Progress) -> bool:
        if progress.is_last:
            return True
        if progress.total_epochs and progress.epoch is not None:
            is_in_last = progress.epoch >= progress.total_epochs
            return is_in_last and (not progress.total_steps or self.is_at_total(progress))
        return self.is_at_total(progress) and progress.epoch is None and not self.counts_anew

    def is_short_of_end(self, progress: Progress) -> bool:
        """Tell whether the job is clearly before its last step or epoch. Both may count from 0."""
        if progress.total_epochs and (progress.epoch or 0) < progress.total_epochs - 1:
            return True
        step, total = progress.step, progress.total_steps
        return step is not None and total is not None and total - step > 1 and not self.is_at_total(progress)

    def _note_pause(self, seconds: float, time: float) -> None:
        if time - self.span_start > max(_LEAST_SPAN_SECONDS, _PAUSES_A_SPAN * min(self.longest, 3600.0)):
            self.longest, self.longest_before, self.span_start = 0.0, self.longest, time
        self.shortest = min(self.shortest, seconds) if self.pauses else seconds
        self.pauses += 1
        self.longest = max(self.longest, seconds)

    def _measure_rate(self, point: Progress) -> None:
        if point.step is None:
            return
        since, step = self.rate_base or (point.time, point.step + 1)
        if point.step > step and point.time - since >= _RATE_SECONDS:
            self.rate = (point.step - step) / (point.time - since)
        elif point.step >= step:
            return
        self.rate_base = (point.time, point.step)
