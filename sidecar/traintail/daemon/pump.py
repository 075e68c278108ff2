"""From a harvest to a commit. One at a time, whichever thread it comes from."""

import sqlite3
import threading
import time
from collections.abc import Iterator

from traintail.classify.classifier import Classifier
from traintail.daemon.endings import Endings
from traintail.daemon.readers import Readers
from traintail.daemon.storing import Sink, store
from traintail.errors import UserError
from traintail.health import Health
from traintail.model import Batch
from traintail.notes import note
from traintail.sources.feed import Harvest
from traintail.store.database import Database
from traintail.store.state_folder import is_the_disks, stop_if_damaged

_RETRY_SECONDS = 1.0
_STOP_SECONDS = 20.0


class StoppedError(Exception):
    """The harvest was not committed, and the next start reads it again."""


class Pump:
    def __init__(self, database: Database, sink: Sink, classifier: Classifier, health: Health) -> None:
        self._database, self._sink, self._health = database, sink, health
        self.endings: Endings | None = None
        self.readers = Readers(database, classifier)
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def take(self, harvest: Harvest, now: float) -> None:
        """Waits for as long as the state cannot be written. The logs hold the text meanwhile."""
        with self._lock:
            if self._stopped.is_set():
                raise StoppedError
            while not self._commit(harvest, now):
                if self._stopped.wait(_RETRY_SECONDS):
                    raise StoppedError
                now = self._health.heartbeat = time.time()
            if self.endings:
                self.endings.see(harvest)

    def tick(self, now: float) -> None:
        if not self._lock.acquire(timeout=_RETRY_SECONDS):
            return
        try:
            self._sink.tick(now)
        except sqlite3.Error as error:
            self._fail_unless_passing(error)
        finally:
            self._lock.release()
        self._health.heartbeat = time.time()

    def stop(self) -> None:
        """After this, no harvest is taken."""
        self._stopped.set()
        if not self._lock.acquire(timeout=_STOP_SECONDS):
            raise UserError("reading is stuck, and was left; the next start goes on from the last commit")
        self._lock.release()

    def give_endings(self) -> None:
        """After `stop`, and so in one try."""
        with self._lock:
            if self.endings:
                self._commit(self.endings.harvest(), time.time())

    def _commit(self, harvest: Harvest, now: float) -> bool:
        try:
            store(self._database, self._sink, self._batches(harvest), now)
        except Exception as error:
            self.readers.forget()  # They ran ahead of what is stored.
            self._fail_unless_passing(error)
            if not self._health.paused:
                note(f"reading is paused: cannot write {self._database.path}: {error}")
            self._health.paused = True
            return False
        if self._health.paused:
            note("the state can be written again; reading goes on")
        self._health.paused = False
        return True

    def _batches(self, harvest: Harvest) -> Iterator[Batch]:
        for batch in self.readers.read(harvest):
            self._health.heartbeat = time.time()
            yield batch

    def _fail_unless_passing(self, error: Exception) -> None:
        if not is_the_disks(error):
            raise error
        if isinstance(error, sqlite3.Error):
            stop_if_damaged(error, self._database)
