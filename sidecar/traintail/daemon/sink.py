"""A sink is the ledger or the outbox. This module writes one poll's batches to it in one transaction."""

import itertools
import logging
import sqlite3
from collections.abc import Iterator
from typing import Protocol

from msgspec.structs import replace

from traintail.model import Batch
from traintail.store.database import Database
from traintail.store.reader_state import add_to_counters
from traintail.store.state_folder import is_storage_error

logger = logging.getLogger(__name__)


class Sink(Protocol):
    """A sink is where batches go: a ledger, or an outbox."""

    def commit(self, batch: Batch, now: float) -> None:
        """Store the batch with its positions and counters, in a new transaction or in the open one."""

    def tick(self, now: float) -> None: ...


def store(
    database: Database, sink: Sink, batches: Iterator[Batch], now: float, *, durably: bool = False
) -> None:
    """Commit the batches. Skip a reading that the sink fails on, since retrying would stop all reading."""
    # The first batch is usually the only one, and is parsed before the lock is taken.
    batches = itertools.chain([next(batches)], batches)
    with database.durable_transaction() if durably else database.transaction() as db:
        for batch in batches:
            if not _try_commit(db, sink, batch, now):
                continue
            for reading in batch.readings:
                if failure := _try_commit(db, sink, Batch([reading]), now):
                    logger.error(f"passed over some text of {reading.path}: internal error: {failure}")
                    add_to_counters(db, {"parse_errors": 1})
            sink.commit(replace(batch, readings=[]), now)


def _try_commit(db: sqlite3.Connection, sink: Sink, batch: Batch, now: float) -> str | None:
    db.execute("SAVEPOINT batch")
    try:
        sink.commit(batch, now)
    except Exception as error:
        if is_storage_error(error):
            raise
        db.execute("ROLLBACK TO batch")
        return type(error).__name__
    db.execute("RELEASE batch")
    return None
