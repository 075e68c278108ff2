"""This module works out how long before a failure the job last saved a checkpoint."""

from collections.abc import Iterable

from msgspec import Struct

from traintail.model import Checkpoint, Reading


class LogTime(Struct, omit_defaults=True):
    """A log time says when a line was written, as far as that can be told."""

    time: float
    is_timed: bool  # Otherwise `time` is only when its file was last written.
    clock: float | None
    source: str
    line: int
    saved: Checkpoint | None = None  # A checkpoint's line has this.

    @classmethod
    def of(cls, time: float, clock: float | None, line: int, reading: Reading, now: float) -> "LogTime":
        return cls(time, reading.is_timed(time, now), clock, reading.source, line)

    def precedes(self, other: "LogTime") -> bool:
        if self.source == other.source and self.time == other.time:
            return self.line <= other.line
        if not (self.is_timed and other.is_timed) and self.clock and other.clock:
            return self.clock <= other.clock
        return self.time <= other.time or not self.is_timed


def last_before(checkpoints: Iterable[LogTime], failure: LogTime) -> LogTime | None:
    earlier = (checkpoint for checkpoint in checkpoints if checkpoint.precedes(failure))
    return max(earlier, key=lambda each: (each.time, each.clock or 0, each.line), default=None)


def seconds_between(first: LogTime, second: LogTime) -> float | None:
    if first.is_timed and second.is_timed:
        return second.time - first.time
    if first.clock and second.clock and second.clock > first.clock:
        return second.clock - first.clock
    return None
