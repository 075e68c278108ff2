"""A reader keeps the readings that its hub has acknowledged, to send them again if the hub is restored."""

import sqlite3
from typing import NamedTuple

from traintail.hub.merging import Priority
from traintail.hub.wire import Acknowledgement
from traintail.store.reader_state import add_to_counters

_GOAL = 0.75  # Shrinking to this share of the limit saves doing the work again at the next batch.
# The latest readings are all kept. Of the earlier ones, those that hold only counts go first.
_BEYOND_THE_GOAL = f"""
    SELECT id, number FROM (
      SELECT id, number, sum(size) OVER (ORDER BY later < :goal / 2 DESC, tells_more DESC, id DESC) AS total
      FROM (SELECT id, number, length(reading) AS size, worth >= {Priority.HINTS:d} AS tells_more,
                   sum(length(reading)) OVER (ORDER BY id DESC) AS later
            FROM sent))
    WHERE total > :goal"""


class Resent(NamedTuple):
    readings: int
    is_everything: bool


def last_acknowledgement(db: sqlite3.Connection) -> Acknowledgement:
    return Acknowledgement(*db.execute("SELECT hub, number, time FROM sent_state").fetchone())


def keep_sealed(db: sqlite3.Connection, acknowledgement: Acknowledgement, max_bytes: int) -> None:
    db.execute(
        "INSERT INTO sent SELECT id, source, worth, reading, job_id, ? FROM outbox WHERE is_sealed",
        (acknowledgement.number,),
    )
    db.execute("UPDATE sent_state SET number = ?, time = ?", (acknowledgement.number, acknowledgement.time))
    if db.execute("SELECT bytes FROM sent_state").fetchone()[0] > max_bytes:
        rows = db.execute(_BEYOND_THE_GOAL, {"goal": max_bytes * _GOAL}).fetchall()
        db.executemany("DELETE FROM sent WHERE id = ?", ((row["id"],) for row in rows))
        db.execute("UPDATE sent_state SET forgotten = max(forgotten, ?)", (max(x["number"] for x in rows),))


def queue_again(db: sqlite3.Connection, applied: int, now: float) -> Resent:
    """Put back the readings of the batches after `applied`. Their old ids place them before newer ones."""
    readings = db.execute(
        "INSERT INTO outbox SELECT id, source, worth, ?, reading, job_id, 0 FROM sent WHERE number > ?",
        (now, applied),
    ).rowcount
    db.execute("DELETE FROM sent WHERE number > ?", (applied,))
    (forgotten,) = db.execute("SELECT forgotten FROM sent_state").fetchone()
    db.execute("UPDATE sent_state SET number = ?1, forgotten = min(forgotten, ?1)", (applied,))
    add_to_counters(db, {"outbox_resent": readings})
    return Resent(readings, is_everything=forgotten <= applied)


def begin_anew(db: sqlite3.Connection, hub: str) -> None:
    db.execute("DELETE FROM sent")
    db.execute("UPDATE sent_state SET hub = ?, number = 0, time = 0, forgotten = 0", (hub,))
