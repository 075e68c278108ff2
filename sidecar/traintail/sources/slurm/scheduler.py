"""This module asks Slurm about all jobs once a minute, and answers the daemon's questions from memory."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from traintail.model import Origin
from traintail.sources.origins import Origins
from traintail.sources.scheduler import ProcessEnd, ProcessStatus
from traintail.sources.slurm.file_names import log_paths
from traintail.sources.slurm.jobs import SlurmJob, job_of
from traintail.sources.slurm.log_finder import LogFinder, LogName
from traintail.sources.slurm.resources import nodes_in
from traintail.sources.slurm.squeue import Row, SqueueError

logger = logging.getLogger(__name__)

_CALLS_TO_MISS = 3  # An answer is out of date after so many calls in a row have failed.
_MOST_EARLY_CALLS = 3  # At most so many calls in one interval come before their time.
_HOLD_SECONDS = 30.0  # A log that waits is asked about every few seconds, unless it has been deleted.


class _Log(NamedTuple):
    job: SlurmJob
    main_path: str  # This is the job's standard output, or its standard error if only that is read.
    error_path: str


class SlurmScheduler:
    def __init__(
        self, ask: Callable[[], Iterable[Row]], finder: LogFinder, origins: Origins, interval: float = 60.0
    ) -> None:
        self._ask, self._finder, self._origins, self._interval = ask, finder, origins, interval
        self._logs: dict[str, _Log] = {}  # Other threads read this, so it is replaced and never changed.
        self._reported: set[tuple[str, str]] = set()
        self._unread: dict[str, float] = {}
        self._failed_calls = 0
        self._wants_early_call, self._early_call_at = threading.Event(), 0.0
        self.version = 0
        self.asked_at = 0.0  # The last call that is over, well or badly, began at this time.

    @contextlib.contextmanager
    def polling(self) -> Iterator[None]:
        stopped = threading.Event()

        def poll_until_stopped() -> None:
            while not stopped.is_set():
                began = time.monotonic()
                self._wants_early_call.clear()
                self.poll()
                pause = max(began + self._interval - time.monotonic(), self._interval / 4)
                if self._wants_early_call.wait(pause):
                    stopped.wait(self._early_call_at + self._interval / _MOST_EARLY_CALLS - time.monotonic())
                    self._early_call_at = time.monotonic()

        threading.Thread(target=poll_until_stopped, name="squeue", daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            self._wants_early_call.set()  # This wakes the thread, which then sees that it is stopped.

    def ask_early(self) -> None:
        self._wants_early_call.set()

    def poll(self) -> None:
        now = time.time()
        try:
            self._logs = self._logs_of(self._ask(), now)
        except Exception as error:  # A thread that died would leave its last answer standing for good.
            self._note_failure(str(error) if isinstance(error, SqueueError) else type(error).__name__)
        else:
            if self._failed_calls:
                logger.info("squeue answers again")
            self._failed_calls = 0
            self._reported = {each for each in self._reported.copy() if each[0] in self._logs}
        self.version, self.asked_at = self.version + 1, now

    def status_of(self, path: str, origin: Origin) -> ProcessStatus | None:
        log = self._logs.get(path)
        if log is None or not log.job.has_run:
            return None
        if self._is_held(log):
            return _status(replace(log.job, is_running=True, end=None), origin)
        is_apart = log.main_path != path and origin.job_id != self._origins.of(log.main_path).job_id
        # A standard error that counts as a job of its own would page a second time.
        return None if is_apart and _has_failed(log.job) else _status(log.job, origin)

    def failures(self) -> Iterator[tuple[str, ProcessStatus]]:
        for path, log in self._logs.items():
            job, is_ready = log.job, path == log.main_path and not self._is_held(log)
            if is_ready and job.end and _has_failed(job) and (path, job.end.key) not in self._reported:
                yield path, _status(job, self._origins.of(path))

    def reported(self, path: str, status: ProcessStatus, end: ProcessEnd) -> None:
        self._reported.add((path, end.key))

    def main_path_of(self, path: str) -> str | None:
        """Return the path of the log that names the job which writes this one."""
        log = self._logs.get(path)
        return log.main_path if log and log.job.has_run else None

    def hold(self, path: str) -> None:
        """Keep back the end of this log's job, or the incident would be counted before its cause is read."""
        self._unread[path] = time.monotonic() + _HOLD_SECONDS

    def release(self, path: str) -> None:
        if self._unread.pop(path, None):
            self.version += 1

    def _is_held(self, log: _Log) -> bool:
        return time.monotonic() < self._unread.get(log.error_path, 0.0)

    def _logs_of(self, rows: Iterable[Row], now: float) -> dict[str, _Log]:
        jobs = [
            (job, [LogName(job.id, path, row.batch_host) for path in log_paths(row)])
            for row in rows
            if (job := job_of(row, now))
        ]
        found = self._finder.find([name for _, names in jobs for name in names])
        logs = {}
        # Successive jobs may use one file name. It belongs to the last that has run.
        for job, names in sorted(jobs, key=lambda each: (each[0].has_run, each[0].started_at, each[0].id)):
            if paths := [found[name] for name in names if name in found]:
                logs.update(dict.fromkeys(paths, _Log(job, paths[0], paths[-1])))
        return logs

    def _note_failure(self, reason: str) -> None:
        self._failed_calls += 1
        if self._failed_calls == 1:
            logger.warning(f"squeue failed, and is called again every {self._interval:g} s: {reason}")
        if self._failed_calls >= _CALLS_TO_MISS:
            self._logs = {}


def _has_failed(job: SlurmJob) -> bool:
    return job.end is not None and job.end.outcome.result == "failure"


def _status(job: SlurmJob, origin: Origin) -> ProcessStatus:
    """What the options say of a log stands, since its text is read with that origin too."""
    nodes = nodes_in(job.node_list)
    origin = structs.replace(
        origin,
        owner=origin.owner or job.owner or None,
        nodes=nodes,
        node=origin.node or (nodes[0] if len(nodes) == 1 else None),
        gpus=job.gpus if origin.gpus is None else origin.gpus,
    )
    return ProcessStatus(origin, job.is_running, (job.end,) if job.end else (), job.is_suspended)
