"""This source tells the ledger what the text cannot: whether each log's writer is alive, and how it ended."""

import queue

from traintail.daemon.end_reporter import EndReporter
from traintail.daemon.watched_logs import WatchedLog, WatchedLogs
from traintail.model import Batch, Evidence, Findings, Reading
from traintail.mounts import Mount, mount_table
from traintail.sources.follow.registry import POSITION_PREFIX
from traintail.sources.names import printable
from traintail.sources.origins import Origins
from traintail.sources.scheduler import ProcessStatus, Scheduler
from traintail.sources.source import PollResult
from traintail.store.database import Database
from traintail.store.reader_state import positions

_HELD_PREFIX = "held:"  # A position under this prefix lets us see a writer go while we are down.
_CHECK_SECONDS = 10.0
_AFTER_ERROR_SECONDS = 120.0  # A log is checked at every poll for so long after an error.
_REMIND_SECONDS = 60.0
_RECHECK_SECONDS = 300.0  # A file that grows though nobody holds it open is checked this often.
_READ_SECONDS = 30.0  # A scheduler's outcome waits this long at most for the log's last text.


class ProcessProbe:
    """A probe learns of logs from the committed batches, so it also finds hung jobs after a restart."""

    def __init__(self, database: Database, origins: Origins, stall_after: float, scheduler: Scheduler | None):
        self._database, self._origins, self._scheduler = database, origins, scheduler
        self._every = min(_CHECK_SECONDS, stall_after / 4)
        self._news: queue.SimpleQueue[tuple[dict[str, bytes | None], set[str]]] = queue.SimpleQueue()
        self.close()

    def close(self) -> None:
        """Forget all that is not committed. The next poll starts from the database."""
        self._logs, self._is_loaded = WatchedLogs(), False
        self._ends: EndReporter | None = None
        self._due: dict[str, float] = {}
        self._mounts: list[Mount] = []
        self._mounts_at, self._tidied_at, self._version = 0.0, 0.0, -1

    def see(self, batch: Batch) -> None:
        """Note the files that moved and the sources with errors. Any thread may call this."""
        failing = {each.source for each in batch.readings if any(map(_is_an_error, each.findings.timeline))}
        moved = {key: value for key, value in batch.positions.items() if key.startswith(POSITION_PREFIX)}
        if moved or failing:
            self._news.put((moved, failing))

    def poll(self, now: float, budget: int, *, final: bool = False) -> PollResult:
        result = PollResult()
        if not self._is_loaded:
            self._load(now, result)
        while not self._news.empty():
            self._take(*self._news.get(), now)
        if self._scheduler and self._ends:
            self._hear(self._scheduler, self._ends, now, result)
        if abs(now - self._tidied_at) > _RECHECK_SECONDS:
            self._tidy(now, result)
        # A check that lies further ahead than any pause is due too, since the clock has been set back.
        due = [source for source, at in self._due.items() if final or not 0 < at - now <= _RECHECK_SECONDS]
        for source in due:
            del self._due[source]
            if source in self._logs and (pause := self._check(source, now, final, result)) is not None:
                self._due[source] = now + pause
        return result

    def _load(self, now: float, result: PollResult) -> None:
        self._take(dict(positions(self._database, POSITION_PREFIX)), set(), now)
        for key, _ in positions(self._database, _HELD_PREFIX):
            if log := self._logs.get(key.removeprefix(_HELD_PREFIX)):
                log.was_held = True
            else:
                result.positions[key] = None
        if self._scheduler:
            self._ends = EndReporter(self._scheduler, self._database, self._origins, now, result)
        self._is_loaded = True

    def _take(self, moved: dict[str, bytes | None], failing: set[str], now: float) -> None:
        by_key = {key.removeprefix(POSITION_PREFIX): value for key, value in moved.items()}
        for source in self._logs.follow(by_key, now) & self._logs.keys():
            self._due.setdefault(source, now + _RECHECK_SECONDS * self._logs[source].is_never_held)
        for source in failing & self._logs.keys():
            self._logs[source].error_at, self._logs[source].is_asked, self._due[source] = now, True, now

    def _hear(self, scheduler: Scheduler, ends: EndReporter, now: float, result: PollResult) -> None:
        ends.note_commit()
        if (version := scheduler.version) != self._version:
            self._version = version
            self._due |= {source: now for source, log in self._logs.items() if self._status_of(log)}
            ends.report_unlogged(self._logs, result)

    def _tidy(self, now: float, result: PollResult) -> None:
        self._tidied_at = now
        self._logs.forget_old(now)
        if self._ends:
            self._ends.forget_old(now, result)

    def _status_of(self, log: WatchedLog) -> ProcessStatus | None:
        return self._scheduler.status_of(log.path, log.file.origin) if self._scheduler else None

    def _check(self, source: str, now: float, final: bool, result: PollResult) -> float | None:
        """Report what has changed, and return the seconds to the next check, or None if none is needed."""
        if abs(now - self._mounts_at) > _CHECK_SECONDS:
            self._mounts, self._mounts_at = mount_table(), now
        log = self._logs[source]
        status, held = self._status_of(log), log.is_held(self._mounts)
        is_running, has_gone = bool(status and status.is_running), held is False and log.was_held
        has_ends = bool(status and self._ends and self._ends.has_news(log.path, status))
        if (has_ends or has_gone) and not log.is_read():
            log.waiting_since = log.waiting_since or now
            if not has_ends or (now - log.waiting_since < _READ_SECONDS and not final):
                return 0.0
        log.waiting_since = None
        if status and self._ends:
            self._ends.report(log.path, status, log, result)
        if held and not log.was_held:
            result.positions[_HELD_PREFIX + source], log.was_held = b"", True
        elif has_gone and not is_running:
            result.positions[_HELD_PREFIX + source], log.was_held = None, False
            result.chunks.append(chunk := log.chunk(status.origin if status else log.file.origin, now))
            chunk.writer_gone = True
        alive = False if has_gone else self._is_alive(log, held, status, final)
        if reading := self._reading(log, alive, status, now):
            result.readings.append(reading)
        if not (alive or is_running):
            return None
        return 0.0 if now < log.error_at + _AFTER_ERROR_SECONDS else self._every

    def _is_alive(
        self, log: WatchedLog, held: bool | None, status: ProcessStatus | None, final: bool
    ) -> bool | None:
        if held or (status and status.is_running):
            return True
        if status and status.ends:
            return False
        if held is None and self._origins.in_allocation(log.path):
            return not final  # We run within the job, so it has its GPUs for as long as we do.
        return held

    def _reading(
        self, log: WatchedLog, alive: bool | None, status: ProcessStatus | None, now: float
    ) -> Reading | None:
        """Return a reading after an error, on a change, and once a minute while a training job runs."""
        origin, is_running = status.origin if status else log.file.origin, bool(status and status.is_running)
        # A scheduler that is polled has not heard yet of a job that is cancelled in its first minute.
        may_be_new = log.is_asked and self._scheduler is not None and status is None and not origin.pod
        if may_be_new and self._scheduler and not log.was_asked_early:
            log.was_asked_early = True
            self._scheduler.ask_early()
        is_stale = abs(now - log.reported_at) >= _REMIND_SECONDS and origin.workload != "notebook"
        has_changed = (bool(alive), is_running) != (log.alive, log.awaits_outcome)
        is_wanted = log.is_asked or has_changed or (is_stale and (alive or is_running))
        if not log.file.has_text:
            return None
        log.alive, log.awaits_outcome, log.is_asked = bool(alive), is_running, False
        if not is_wanted or (alive is None and not may_be_new):
            return None
        log.reported_at = now
        reading = Reading(log.file.source, printable(log.path), origin, min(log.written_at, now), Findings())
        reading.alive, reading.awaits_outcome = alive, is_running or may_be_new
        reading.behind = bool(status and status.is_suspended)  # Its silence means nothing.
        return reading


def _is_an_error(entry: object) -> bool:
    return isinstance(entry, Evidence) and entry.strength != "hint"
