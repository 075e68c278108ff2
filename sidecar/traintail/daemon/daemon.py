"""The daemon starts a worker for each source and the HTTP server, runs the main loop, and shuts down."""

import contextlib
import functools
import logging
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from starlette.routing import BaseRoute

from traintail.classify.classifier import Classifier
from traintail.daemon.committer import Committer
from traintail.daemon.files import descriptors_for_logs, open_files
from traintail.daemon.options import DaemonOptions
from traintail.daemon.paths import groups_by_filesystem
from traintail.daemon.process_probe import ProcessProbe
from traintail.daemon.rules import Rules
from traintail.daemon.shutdown_flush import ShutdownFlush
from traintail.daemon.sink import Sink
from traintail.daemon.source_worker import SourceOpener, SourceWorker
from traintail.health import Health
from traintail.phrases import counted, listed
from traintail.serve.metrics.metric import Metric
from traintail.serve.server import serving
from traintail.sources.follow.policy import Policy, Refine
from traintail.sources.follow.watch import Watch
from traintail.sources.names import printable
from traintail.sources.origins import STANDARD_INPUT, Origins
from traintail.sources.scheduler import Scheduler
from traintail.sources.source import Source
from traintail.sources.standard_input import StandardInput
from traintail.store.database import Database
from traintail.store.ledger import Ledger

logger = logging.getLogger(__name__)

_TICK_SECONDS = 1.0
_OPEN_SECONDS = 3.0
_DRAIN_SECONDS = 5.0
_TRAINER_HEAD_START_SECONDS = 600.0  # A pod's trainer does not wait for its sidecar.
_MAX_SHOWN_PATHS = 5
_WRITERS = "the logs' writers"


class Daemon:
    """A daemon follows logs until it is stopped. A caller may change its public fields before `run`."""

    def __init__(self, options: DaemonOptions, rule_paths: Sequence[str], database: Database) -> None:
        self.options, self.database = options, database
        self.health = Health(time.time())
        self.sink: Sink = Ledger(database, options.limits(), options.timeouts())
        self.refine: Refine = lambda _, origin: origin
        self.sources: dict[str, SourceOpener] = {}  # These add to the paths. The key is shown to users.
        self.scheduler: Scheduler | None = None
        self.metrics: list[Metric] = []
        self.routes: list[BaseRoute] = []
        self.shutdown_flush: ShutdownFlush | None = None
        self.banner: str | None = None
        self.when_ready: list[Callable[[str], None]] = []  # Each is called with the page's URL.
        self.when_drained: list[Callable[[], None]] = []  # These run after the last commit, while serving.
        self._signals: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._groups = groups_by_filesystem(
            [path for path in options.paths if path != STANDARD_INPUT], wait=options.wait_for_paths
        )
        self.rules = Rules(rule_paths)

    def stop(self) -> None:
        """Ask the daemon to stop. Any thread may call this."""
        self._signals.put(signal.SIGTERM)

    def run(self) -> None:
        """Follow the logs and serve until SIGTERM, SIGINT or `stop`."""
        health, has_ledger = self.health, isinstance(self.sink, Ledger)
        committer = Committer(self.database, self.sink, self.rules.classifier, health)
        committer.shutdown_flush = self.shutdown_flush
        workers = [
            SourceWorker(name, open_source, committer)
            for name, open_source in self._all_sources(committer).items()
        ]

        def use(classifier: Classifier) -> None:
            committer.readers.classifier = classifier

        with (
            self._queueing_signals(),
            serving(
                self.options,
                self.database,
                health,
                has_ledger,
                self.routes,
                self.metrics,
                self.banner,
                lambda: self.rules.classifier.rulebook,
            ) as url,
            contextlib.closing(self.rules),
        ):
            self.rules.start_reloading(health, use)
            try:
                self._start(workers, url)
                self._run_main_loop(committer, workers)
                _drain(workers, health)
            finally:
                committer.stop()
            committer.flush_open_records()
            for callback in self.when_drained:
                callback()

    def _all_sources(self, committer: Committer) -> dict[str, SourceOpener]:
        options, origins = self.options, Origins(self.options)
        policy = Policy(
            options.selection(),
            origins,
            skip_before=float("-inf") if options.since is None else time.time() - options.since,
            max_open=descriptors_for_logs() // max(len(self._groups), 1),
            head_start=_TRAINER_HEAD_START_SECONDS if options.pod else 0.0,
            refine=self.refine,
        )

        def files(paths: list[str], wake: Callable[[], None]) -> Source:
            alone = len(self._groups) == 1
            return open_files(paths, policy, self.database, time.time(), Watch(wake), alone=alone)

        sources: dict[str, SourceOpener] = {
            listed(map(printable, group), _MAX_SHOWN_PATHS): functools.partial(files, group)
            for group in self._groups
        }
        if STANDARD_INPUT in options.paths:
            sources["standard input"] = lambda _: StandardInput(origins)
        probe = ProcessProbe(self.database, origins, options.stall_after, self.scheduler)
        sources[_WRITERS], committer.on_batch = lambda _: probe, probe.see
        return sources | self.sources

    def _start(self, workers: list[SourceWorker], url: str) -> None:
        for worker in workers:
            worker.thread.start()
        deadline = time.monotonic() + _OPEN_SECONDS
        for worker in workers:
            worker.opened.wait(max(deadline - time.monotonic(), 0))
        self._check_workers(workers)
        files = counted(self.health.files, "file")
        names = ", ".join(worker.name for worker in workers if worker.name != _WRITERS)
        logger.info(f"watching {names} ({files} so far)")
        logger.info(f"state is in {printable(str(self.options.state_folder()))}")
        logger.info(f"serving {url}/ and {url}/metrics")
        self.health.ready = True
        for callback in self.when_ready:
            callback(url)

    def _run_main_loop(self, committer: Committer, workers: list[SourceWorker]) -> None:
        while True:
            committer.tick(time.time())
            self._check_workers(workers)
            with contextlib.suppress(queue.Empty):
                if self._signals.get(timeout=_TICK_SECONDS) != signal.SIGHUP:
                    return
                self.rules.reload()

    def _check_workers(self, workers: list[SourceWorker]) -> None:
        for worker in workers:
            if worker.failure:
                raise worker.failure
        health, stuck = self.health, [worker.name for worker in workers if worker.is_stuck]
        if len(stuck) > health.stuck_paths:
            logger.warning(f"no answer from {', '.join(stuck)}; other paths are still read")
        health.stuck_paths = len(stuck)
        health.files = sum(worker.files for worker in workers)
        health.unreadable_files = sum(worker.unreadable_files for worker in workers)
        health.unread_bytes = sum(worker.unread_bytes for worker in workers)

    @contextlib.contextmanager
    def _queueing_signals(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                    before = signal.signal(number, lambda received, _: self._signals.put(received))
                    stack.callback(signal.signal, number, before)
            yield


def _drain(workers: list[SourceWorker], health: Health) -> None:
    """Let the workers read what is left. The probe goes last, since an outcome follows a log's text."""
    deadline = time.monotonic() + _DRAIN_SECONDS
    for worker in workers:
        if worker.name != _WRITERS:
            worker.drain()
    for worker in sorted(workers, key=lambda worker: worker.name == _WRITERS):
        worker.drain()
        while (
            worker.thread.is_alive()
            and time.monotonic() < deadline
            and not (worker.is_stuck or health.paused)
        ):
            worker.thread.join(0.1)
