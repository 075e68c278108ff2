"""A reader keeps the readings that its hub has acknowledged, to send them again if the hub is restored."""

import sqlite3
from typing import NamedTuple

from traintail.hub.merging import Priority
from traintail.hub.wire import Acknowledgement
from traintail.store.reader_state import add_to_counters

_GOAL = 0.75  # Shrinking to this share of the limit saves doing the work again at the next batch.
# The latest readings are all kept. Of the earlier ones, those that hold only counts go first.
_BEYOND_THE_GOAL = f"""
    SELECT number, hub, id FROM sent WHERE id IN (SELECT id FROM (
      SELECT id, sum(size) OVER (ORDER BY later < :goal / 2 DESC, tells_more DESC, id DESC) AS total
      FROM (SELECT id, length(reading) AS size, worth >= {Priority.HINTS:d} AS tells_more,
                   sum(length(reading)) OVER (ORDER BY id DESC) AS later
            FROM sent))
    WHERE total > :goal)"""


class Resent(NamedTuple):
    readings: int
    is_everything: bool


def last_acknowledgement(db: sqlite3.Connection) -> Acknowledgement:
    query = "SELECT hub, number, time FROM sent_state LEFT JOIN acknowledgements USING (hub)"
    hub, number, time = db.execute(query).fetchone()
    return Acknowledgement(hub, number or 0, time or 0.0)


def change_hub(db: sqlite3.Connection, hub: str) -> None:
    """Keep each hub's readings apart. The last one may still run, or may come back from a backup."""
    db.execute("UPDATE sent_state SET hub = ?", (hub,))


def keep_sealed(db: sqlite3.Connection, taken: Acknowledgement, max_bytes: int) -> None:
    db.execute(
        "INSERT INTO sent SELECT id, source, worth, reading, job_id, ?, ? FROM outbox WHERE is_sealed",
        (taken.hub, taken.number),
    )
    db.execute(
        """INSERT INTO acknowledgements (hub, number, time) VALUES (?, ?, ?)
           ON CONFLICT (hub) DO UPDATE SET number = excluded.number, time = excluded.time""",
        (taken.hub, taken.number, taken.time),
    )
    if db.execute("SELECT bytes FROM sent_state").fetchone()[0] > max_bytes:
        rows = db.execute(_BEYOND_THE_GOAL, {"goal": max_bytes * _GOAL}).fetchall()
        db.executemany("DELETE FROM sent WHERE id = ?", (row[2:] for row in rows))
        db.executemany(
            "UPDATE acknowledgements SET forgotten = max(forgotten, ?) WHERE hub = ?",
            (row[:2] for row in rows),
        )


def queue_again(db: sqlite3.Connection, applied: int, now: float) -> Resent:
    """Put back the readings that the hub took after `applied`. Their old ids place them before newer ones."""
    values = {"hub": last_acknowledgement(db).hub, "applied": applied, "now": now}
    lacking = "FROM sent WHERE hub = :hub AND number > :applied"
    readings = db.execute(
        f"INSERT INTO outbox SELECT id, source, worth, :now, reading, job_id, 0 {lacking}", values
    ).rowcount
    db.execute(f"DELETE {lacking}", values)
    (forgotten,) = db.execute("SELECT forgotten FROM acknowledgements WHERE hub = :hub", values).fetchone()
    db.execute(
        """UPDATE acknowledgements SET number = :applied, forgotten = min(forgotten, :applied)
           WHERE hub = :hub""",
        values,
    )
    add_to_counters(db, {"outbox_resent": readings})
    return Resent(readings, is_everything=forgotten <= applied)


def forget_all(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM sent")
    db.execute("DELETE FROM acknowledgements")
