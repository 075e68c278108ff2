"""The committer parses each poll result and commits it. It takes one at a time, from any thread."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator

from traintail.classify.classifier import Classifier
from traintail.classify.suggest import takeovers
from traintail.daemon.readers import Readers
from traintail.daemon.shutdown_flush import ShutdownFlush
from traintail.daemon.sink import Sink, store
from traintail.errors import UserError
from traintail.health import Health
from traintail.model import Batch
from traintail.sources.source import PollResult
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.requests import apply_requests
from traintail.store.state_folder import is_storage_error, stop_if_damaged
from traintail.store.variants import stored_examples

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_STOP_SECONDS = 20.0


class StoppedError(Exception):
    """The committer has stopped. The poll result was not committed, so the next start reads it again."""


class Committer:
    def __init__(self, database: Database, sink: Sink, classifier: Classifier, health: Health) -> None:
        self._database, self._sink, self._health = database, sink, health
        self.shutdown_flush: ShutdownFlush | None = None
        self.on_batch: Callable[[Batch], None] = lambda _: None  # It is called just before the commit.
        self.readers = Readers(database, classifier)
        self._adopted: Classifier | None = None
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def take(self, polled: PollResult, now: float) -> None:
        """Commit a poll result, retrying while the state cannot be written. The logs hold the text."""
        with self._lock:
            if self._stopped.is_set():
                raise StoppedError
            while not self._commit(polled, now):
                if self._stopped.wait(_RETRY_SECONDS):
                    raise StoppedError
                now = self._health.heartbeat = time.time()
            if self.shutdown_flush:
                self.shutdown_flush.see(polled)

    def tick(self, now: float) -> None:
        if not self._lock.acquire(timeout=_RETRY_SECONDS):
            return
        try:
            self._sink.tick(now)
            self._adopt_new_rules(now)
            apply_requests(self._sink if isinstance(self._sink, Ledger) else Ledger(self._database), now)
        except sqlite3.Error as error:
            self._raise_unless_transient(error)
        finally:
            self._lock.release()
        self._health.heartbeat = time.time()

    def stop(self) -> None:
        """Refuse further poll results, and wait for the commit in progress."""
        self._stopped.set()
        if not self._lock.acquire(timeout=_STOP_SECONDS):
            raise UserError("reading is stuck, and was left; the next start goes on from the last commit")
        self._lock.release()

    def flush_open_records(self) -> None:
        """Commit the records that are still open. This runs after `stop`, so it tries only once."""
        with self._lock:
            if self.shutdown_flush:
                self._commit(self.shutdown_flush.final_result(), time.time())

    def _adopt_new_rules(self, now: float) -> None:
        classifier = self.readers.classifier
        if classifier is not self._adopted and isinstance(self._sink, Ledger):
            self._sink.adopt_rules(classifier.rule_for, now)
            with self._database.snapshot() as db:
                for warning in takeovers(classifier, stored_examples(db)):
                    logger.warning(warning)
            self._adopted = classifier

    def _commit(self, polled: PollResult, now: float) -> bool:
        try:
            store(self._database, self._sink, self._batches(polled), now, durably=polled.is_acknowledged)
        except Exception as error:
            self.readers.clear_memory()  # They have read past what is stored.
            self._raise_unless_transient(error)
            if not self._health.paused:
                logger.error(f"reading is paused: cannot write {self._database.path}: {error}")
            self._health.paused = True
            return False
        if self._health.paused:
            logger.info("the state can be written again; reading goes on")
        self._health.paused = False
        return True

    def _batches(self, polled: PollResult) -> Iterator[Batch]:
        for batch in self.readers.read(polled):
            self._health.heartbeat = time.time()
            self.on_batch(batch)
            yield batch

    def _raise_unless_transient(self, error: Exception) -> None:
        if not is_storage_error(error):
            raise error
        if isinstance(error, sqlite3.Error):
            stop_if_damaged(error, self._database)
