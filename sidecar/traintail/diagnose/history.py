"""A job's history holds its latest failures, for the retry verdict, and the times that its goodput needs."""

from msgspec import Struct

from traintail.diagnose.checkpoints import LogTime

MOST_FAILURES = 20


class Failure(Struct, omit_defaults=True):
    id: str
    class_id: str
    variant: str
    # These are None if its attempt logged no progress.
    step: int | None = None
    epoch: float | None = None
    node: str | None = None  # The cause itself, and no mere symptom, was logged on this node.
    was_doubtful: bool = False  # Its class allows one more try.
    progress_key: str = ""  # This tells its last line of progress from any other.
    resumed: LogTime | None = None  # The next attempt logged its first step then.
    lost_seconds: float | None = None
    waited_seconds: float = 0.0  # The job then held no GPUs for so long.


class History(Struct, omit_defaults=True):
    failures: list[Failure] = []
    # These two sum the failures that no longer fit in the list.
    earlier_lost_seconds: float | None = 0.0
    earlier_waited_seconds: float = 0.0
    # These are the first and last known times of its lines, and the same for dates that have no zone.
    times: tuple[float, float] | None = None
    clocks: tuple[float, float] | None = None

    def before(self, incident_id: str) -> list[Failure]:
        ids = [each.id for each in self.failures]
        return self.failures[: ids.index(incident_id)] if incident_id in ids else list(self.failures)

    def add(self, failure: Failure) -> None:
        """Add a failure, or replace what was known of it."""
        index = len(self.before(failure.id))
        self.failures[index : index + 1] = [failure]
        if len(self.failures) > MOST_FAILURES:
            oldest = self.failures.pop(0)
            self.earlier_lost_seconds = _sum([self.earlier_lost_seconds, oldest.lost_seconds])
            self.earlier_waited_seconds += oldest.waited_seconds

    def remove(self, incident_id: str) -> None:
        self.failures = [each for each in self.failures if each.id != incident_id]

    def note_time(self, time: float | None, clock: float | None = None) -> None:
        self.times, self.clocks = _widened(self.times, time), _widened(self.clocks, clock)

    @property
    def goodput(self) -> float | None:
        """Return the share of the job's time that no failure cost it, or None if any part is unknown."""
        lost = _sum([self.earlier_lost_seconds, *(each.lost_seconds for each in self.failures)])
        span = _length(self.times) or _length(self.clocks)
        held = span - self.earlier_waited_seconds - sum(each.waited_seconds for each in self.failures)
        return None if lost is None or held <= 0 else round(max(1 - lost / held, 0.0), 4)


def _sum(values: list[float | None]) -> float | None:
    return None if None in values else sum(value or 0.0 for value in values)


def _widened(span: tuple[float, float] | None, time: float | None) -> tuple[float, float] | None:
    if time is None:
        return span
    return (time, time) if span is None else (min(span[0], time), max(span[1], time))


def _length(span: tuple[float, float] | None) -> float:
    return span[1] - span[0] if span else 0.0
