"""The batch applier applies each reader's batches exactly once, and tracks which readers are still there."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Sequence

from traintail.hub.wire import Delivery
from traintail.model import Batch
from traintail.store.ledger import Ledger
from traintail.store.reader_state import add_to_counters
from traintail.store.requests import apply_requests

logger = logging.getLogger(__name__)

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
        # Every state has this random id, whether or not it is a reader's.
        with ledger.database.writer() as db:
            self.hub_id: str = db.execute("SELECT reader_id FROM outbox_state").fetchone()[0]

    def apply(self, deliveries: Sequence[Delivery], now: float) -> list[int]:
        """Apply all deliveries or none. For each, return its reader's highest applied batch number."""
        with self.ledger.database.durable_transaction() as db:
            batch, numbers, counts = Batch(), [], Counter[str]()
            for delivery in deliveries:
                applied = self._applied_before(db, delivery, now)
                missing = self._missing_batches(delivery, applied)
                counts["hub_missing_batches"] += missing
                # A batch waits while earlier ones are missing, or while the reader takes us for another hub.
                last = delivery.acknowledged
                must_wait = last is not None and (missing > 0 or last.hub not in ("", self.hub_id))
                if delivery.number > applied and not must_wait:
                    batch.readings += delivery.readings
                    counts["hub_batches"] += 1
                    applied = delivery.number
                elif 0 < delivery.number <= applied:
                    counts["hub_repeated_batches"] += 1
                _note_reader(db, delivery, applied, now)
                numbers.append(applied)
            # They are committed as one batch, so that a job is loaded and saved once for all its readers.
            batch.counters = dict(+counts)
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

    def _applied_before(self, db: sqlite3.Connection, delivery: Delivery, now: float) -> int:
        if row := db.execute("SELECT applied FROM readers WHERE id = ?", (delivery.reader.id,)).fetchone():
            return int(row["applied"])
        # The row of a reader that was away for long has been deleted, and that is no loss of batches.
        last = delivery.acknowledged
        has_expired = last and last.hub == self.hub_id and last.time < now - self.ledger.limits.retention
        return last.number if last and has_expired else 0

    def _missing_batches(self, delivery: Delivery, applied: int) -> int:
        """Count and report the batches that this state lacks although the reader has delivered them."""
        if last := delivery.acknowledged:
            missing = last.number - applied if last.hub == self.hub_id else 0
            remedy = "it sends again what it has kept"
        else:  # A reader of an earlier release shows a gap only by its numbers.
            missing = delivery.number - applied - 1 if applied else 0
            remedy = "its release cannot send them again"
        if missing > 0:
            logger.warning(
                f"batches {applied + 1} to {applied + missing} of the reader {delivery.reader.name!r} are "
                f"missing, as after a restore from an older copy; {remedy}"
            )
        return max(missing, 0)

    def _delete_old_readers(self, db: sqlite3.Connection, now: float) -> None:
        self._expired_at = now
        db.execute(
            """DELETE FROM readers WHERE state != 'active' AND (last_seen < ? OR rowid IN (
                 SELECT rowid FROM readers ORDER BY last_seen DESC LIMIT -1 OFFSET ?))""",
            (now - self.ledger.limits.retention, _MAX_READERS),
        )


def _note_reader(db: sqlite3.Connection, delivery: Delivery, applied: int, now: float) -> None:
    reader, nodes = delivery.reader, {each.origin.node for each in delivery.readings}
    db.execute(
        """INSERT INTO readers VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?)
           ON CONFLICT (id) DO UPDATE SET
           name = excluded.name, version = excluded.version, state = excluded.state,
           applied = excluded.applied, clock_offset = excluded.clock_offset,
           last_seen = excluded.last_seen, silent_at = NULL, node = coalesce(excluded.node, node)""",
        (reader.id, reader.name, reader.version, "left" if delivery.goodbye else "active", applied,
         delivery.clock_offset, now, nodes.pop() if len(nodes) == 1 else None),
    )  # fmt: skip
