"""The batch applier applies each reader's batches exactly once, and tracks which readers are still there."""

import sqlite3
from collections.abc import Sequence

from traintail.hub.wire import Delivery
from traintail.model import Batch
from traintail.store.learn_requests import apply_requests
from traintail.store.ledger import Ledger
from traintail.store.reader_state import add_to_counters

_MAX_READERS = 200_000
_EXPIRE_EVERY_SECONDS = 600.0


class BatchApplier:
    def __init__(self, ledger: Ledger, settle: float, reader_timeout: float, started_at: float) -> None:
        self.ledger = ledger
        self.reader_timeout = reader_timeout
        self.active_readers = 0
        self._settle = settle
        self._listening_since = started_at
        self._expired_at = float("-inf")

    def apply(self, deliveries: Sequence[Delivery], now: float) -> list[int]:
        """Apply all deliveries or none. For each, return its reader's highest applied batch number."""
        with self.ledger.database.durable_transaction() as db:
            batch, numbers, batches, repeats = Batch(), [], 0, 0
            for delivery in deliveries:
                applied = _note_reader(db, delivery, now)
                if delivery.number > applied:
                    batch.readings += delivery.readings
                    batches += 1
                elif delivery.number:
                    repeats += 1
                numbers.append(max(applied, delivery.number))
            # They are committed as one batch, so that a job is loaded and saved once for all its readers.
            batch.counters = {"hub_batches": batches, "hub_repeated_batches": repeats}
            self.ledger.commit(batch, now)
        return numbers

    def tick(self, now: float) -> None:
        """Do the periodic work. No incident settles just after a start, as its cause may be in an outbox."""
        apply_requests(self.ledger, now)
        listened = abs(now - self._listening_since)
        if listened >= 2 * self._settle:
            self.ledger.tick(now)
        with self.ledger.database.transaction() as db:
            if listened >= self.reader_timeout:
                db.execute(
                    """UPDATE readers SET state = 'silent', silent_at = ?
                       WHERE state = 'active' AND last_seen < ?""",
                    (now, now - self.reader_timeout),
                )
            (self.active_readers,) = db.execute(
                "SELECT count(*) FROM readers WHERE state = 'active'"
            ).fetchone()
            if abs(now - self._expired_at) >= _EXPIRE_EVERY_SECONDS:
                self._delete_old_readers(db, now)

    def restart_timeouts(self, now: float) -> None:
        """Restart the timeouts, because it is no reader's fault that the hub could not listen until now."""
        self._listening_since = now

    def add_to_counters(self, additions: dict[str, int]) -> None:
        with self.ledger.database.transaction() as db:
            add_to_counters(db, additions)

    def _delete_old_readers(self, db: sqlite3.Connection, now: float) -> None:
        self._expired_at = now
        db.execute(
            """DELETE FROM readers WHERE state != 'active' AND (last_seen < ? OR rowid IN (
                 SELECT rowid FROM readers ORDER BY last_seen DESC LIMIT -1 OFFSET ?))""",
            (now - self.ledger.limits.retention, _MAX_READERS),
        )


def _note_reader(db: sqlite3.Connection, delivery: Delivery, now: float) -> int:
    """Record that the reader was heard from, and return its highest batch number applied before."""
    reader, nodes = delivery.reader, {each.origin.node for each in delivery.readings}
    row = db.execute("SELECT applied FROM readers WHERE id = ?", (reader.id,)).fetchone()
    db.execute(
        """INSERT INTO readers VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?)
           ON CONFLICT (id) DO UPDATE SET
           name = excluded.name, version = excluded.version, state = excluded.state,
           applied = max(applied, excluded.applied), clock_offset = excluded.clock_offset,
           last_seen = excluded.last_seen, silent_at = NULL, node = coalesce(excluded.node, node)""",
        (reader.id, reader.name, reader.version, "left" if delivery.goodbye else "active", delivery.number,
         delivery.clock_offset, now, nodes.pop() if len(nodes) == 1 else None),
    )  # fmt: skip
    return row["applied"] if row else 0
