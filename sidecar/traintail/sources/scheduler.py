"""A scheduler tells whether the job that writes a log is running, and how it ended."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from traintail.model import Origin, Outcome


@dataclass(frozen=True)
class ProcessEnd:
    key: str  # An end is reported once for each key and log, also across our restarts.
    outcome: Outcome
    time: float


@dataclass(frozen=True)
class ProcessStatus:
    origin: Origin  # This is the log's origin, with what the scheduler adds to it.
    is_running: bool
    ends: tuple[ProcessEnd, ...] = ()  # The oldest comes first. A job that was requeued has several.
    is_suspended: bool = False  # It counts as running, but its silence is no stall.


class Scheduler(Protocol):
    """A scheduler asks its cluster in a thread of its own, so these calls answer from memory at once."""

    @property
    def version(self) -> int:
        """Return a number that changes whenever a status may have."""

    def status_of(self, path: str, origin: Origin) -> ProcessStatus | None:
        """Return None for a log that it does not know, or while its knowledge is out of date."""

    def ask_early(self) -> None:
        """Ask the cluster soon, since a log that it does not know yet has had an error."""

    def failures(self) -> Iterable[tuple[str, ProcessStatus]]:
        """Yield failures that may have left no log, each with the path that its log would have had."""

    def reported(self, path: str, status: ProcessStatus, end: ProcessEnd) -> None:
        """Learn that an end has been committed, after all the text of its log."""
