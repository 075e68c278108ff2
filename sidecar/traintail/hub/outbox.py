"""The outbox holds readings for the hub. It replaces the ledger, in the same transaction as read positions.

Each job's oldest readings are sealed into one numbered batch. That never changes again, since the hub may
have applied it even if its answer was lost. Only unsealed readings are ever merged or dropped.
"""

import sqlite3
import threading
from typing import NamedTuple

from msgspec import json

from traintail.hub import sent_readings
from traintail.hub.bounds import fit
from traintail.hub.merging import Priority, merge_readings, split_reading
from traintail.hub.shedding import held_bytes, make_room, queue
from traintail.hub.wire import Acknowledgement
from traintail.model import Batch, Reading
from traintail.store.database import Database, give_back_free_pages
from traintail.store.reader_state import add_to_counters, save_reader_state

DEFAULT_BYTES = 16 << 20
# Jobs take turns, so that one job's flood does not hold up another's failure. The first reading always fits.
_SEAL = """
    UPDATE outbox SET is_sealed = 1 WHERE id IN (
      SELECT id FROM (
        SELECT id, size, sum(size) OVER (ORDER BY ahead, id) AS total FROM (
          SELECT id, length(reading) AS size,
                 sum(length(reading)) OVER (PARTITION BY job_id ORDER BY id) - length(reading) AS ahead
          FROM outbox))
      WHERE total <= ? OR total = size ORDER BY total LIMIT 2000)"""


class SealedBatch(NamedTuple):
    number: int
    readings: list[bytes]  # Each is encoded as JSON.


class Outbox:
    """An outbox is a queue in the database. One thread may commit while another seals and settles."""

    def __init__(self, database: Database, max_bytes: int = DEFAULT_BYTES) -> None:
        self.database = database
        self.changed = threading.Event()
        self._max_bytes = max_bytes

    def commit(self, batch: Batch, now: float) -> None:
        with self.database.transaction() as db:
            save_reader_state(db, batch)
            for reading in batch.readings:
                fit(reading)
                _add(db, reading, now)
            if batch.readings and held_bytes(db) > self._max_bytes:
                make_room(db, self._max_bytes)
        if batch.readings:
            self.changed.set()

    def tick(self, now: float) -> None:
        """Do nothing, since incidents settle at the hub."""

    def identity(self) -> tuple[str, int]:
        """Return the reader id under which batches are numbered, and the last number given."""
        with self.database.writer() as db:
            reader_id, number = db.execute("SELECT reader_id, number FROM outbox_state").fetchone()
        return reader_id, number

    def renew_identity(self) -> None:
        with self.database.transaction() as db:
            db.execute("UPDATE outbox_state SET reader_id = lower(hex(randomblob(12)))")
            sent_readings.forget_all(db)

    def acknowledged(self) -> Acknowledgement:
        with self.database.writer() as db:
            return sent_readings.last_acknowledgement(db)

    def change_hub(self, hub: str) -> None:
        with self.database.transaction() as db:
            sent_readings.change_hub(db, hub)

    def queue_again(self, applied: int, now: float) -> sent_readings.Resent:
        """Queue what a restored hub lacks. Such a hub has not applied the sealed batch either."""
        with self.database.transaction() as db:
            self.unseal()
            return sent_readings.queue_again(db, applied, now)

    def waiting(self) -> Priority | None:
        """Return the highest priority among the waiting readings, or None if the outbox is empty."""
        with self.database.writer() as db:
            (priority,) = db.execute("SELECT max(worth) FROM outbox").fetchone()
        return None if priority is None else Priority(priority)

    def seal(self, max_bytes: int) -> SealedBatch | None:
        """Return the batch to send, or None if nothing waits. It stays the same until it is settled."""
        with self.database.durable_transaction() as db:
            if not db.execute("SELECT 1 FROM outbox WHERE is_sealed").fetchone():
                if not db.execute(_SEAL, (max_bytes,)).rowcount:
                    return None
                db.execute("UPDATE outbox_state SET number = number + 1")
            (number,) = db.execute("SELECT number FROM outbox_state").fetchone()
            rows = db.execute("SELECT reading FROM outbox WHERE is_sealed ORDER BY id").fetchall()
        return SealedBatch(number, [row["reading"] for row in rows])

    def settle(self, acknowledgement: Acknowledgement | None = None, *, dropped: bool = False) -> None:
        """Take the sealed batch out of the queue, because the hub has it or will never accept it."""
        with self.database.transaction() as db:
            if acknowledgement:
                sent_readings.keep_sealed(db, acknowledgement, self._max_bytes // 2)
            readings = db.execute("DELETE FROM outbox WHERE is_sealed").rowcount
            add_to_counters(db, {"outbox_dropped": readings} if dropped else {"outbox_delivered": 1})
            give_back_free_pages(db)

    def unseal(self) -> None:
        """Put the sealed readings back in the queue. Call this only if the hub is known not to have them."""
        with self.database.transaction() as db:
            db.execute("UPDATE outbox SET is_sealed = 0 WHERE is_sealed")

    def count_failure(self) -> None:
        with self.database.transaction() as db:
            add_to_counters(db, {"outbox_failures": 1})


def _add(db: sqlite3.Connection, reading: Reading, now: float) -> None:
    """Queue a reading. Merge counts into the source's last reading of that minute, the hub's resolution."""
    last = db.execute("SELECT * FROM outbox WHERE source = ? ORDER BY id DESC LIMIT 1", (reading.source,))
    if (row := last.fetchone()) and not row["is_sealed"] and row["worth"] < Priority.HINTS:
        earlier = json.decode(row["reading"], type=Reading)
        is_plain = not reading.findings.timeline and earlier.time // 60 == reading.time // 60
        if is_plain and (both := merge_readings(earlier, reading)):
            db.execute("DELETE FROM outbox WHERE id = ?", (row["id"],))
            reading, now = both, row["queued_at"]
            fit(reading)
    for part, text in split_reading(reading):
        queue(db, part, text, now)
