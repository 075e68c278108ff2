"""This module follows how far a failed job had come, and how it gets back there."""

from msgspec import Struct

from traintail.diagnose.checkpoints import LogTime, seconds_between
from traintail.diagnose.job import FLUSH_SECONDS
from traintail.model import Progress, Reading
from traintail.parse.trend import trend_of


class Point(Struct, omit_defaults=True):
    """A point is a report of progress, with its place in the log."""

    progress: Progress
    at: LogTime

    @classmethod
    def of(cls, progress: Progress, reading: Reading, now: float) -> "Point":
        return cls(progress, LogTime.of(progress.time, progress.clock, progress.line, reading, now))


class Setback(Struct, omit_defaults=True):
    reached: Point | None = None  # This is the last progress before the failure.
    usual_pause: float = 0.0  # The longest wait between two reports had been this until then.
    ended: LogTime | None = None  # This is the failure's last evidence that is more than a hint.
    resumed: Point | None = None  # This is the next attempt's first progress.
    redo_seconds: float | None = None  # From there it took so long to be back at the step it had reached.

    def follow(self, point: Point, restarted_at: float | None) -> bool:
        """Take progress that came before any later failure, and tell whether it has added anything."""
        waited = seconds_between(self.ended, point.at) if self.ended else None
        if waited is None or waited <= 0 or self.redo_seconds is not None:
            return False
        trend = trend_of(self.reached.progress, point.progress, may_wrap=False) if self.reached else None
        if self.resumed is None:
            is_restarted = restarted_at is not None and restarted_at <= point.at.time
            if not (trend == "earlier" or is_restarted or waited > FLUSH_SECONDS):
                return False  # A dying process flushes its last steps.
            self.resumed = point
            self.redo_seconds = 0.0 if trend == "later" else None
            return True
        if self.reached and trend in ("same", "later"):
            self.redo_seconds = _time_to(self.reached.progress, self.resumed, point)
        return self.redo_seconds is not None


def _time_to(goal: Progress, first: Point, last: Point) -> float | None:
    """Return the time from the first point to the goal. In an old log the last may lie well past it."""
    seconds, start, end = seconds_between(first.at, last.at), first.progress, last.progress
    has_steps_per_epoch = start.epoch != end.epoch and all(
        float(x.epoch or 0).is_integer() for x in (start, end)
    )
    if seconds is None or goal.step is None or start.step is None or end.step is None:
        return None
    if has_steps_per_epoch:
        return seconds if end.epoch == goal.epoch else None
    return seconds * (goal.step - start.step) / (end.step - start.step) if end.step > start.step else None
