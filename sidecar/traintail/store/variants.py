"""This module keeps the most frequent variants of each class, by namespace. A variant is a fingerprint."""

import heapq
import sqlite3
from collections.abc import Iterable

from traintail.model import Tally
from traintail.store.limits import DAY

MAX_VARIANTS = 20
_CURRENT_SECONDS = 7 * DAY  # An older variant goes first, or a once frequent one would stay for ever.


def add_variants(db: sqlite3.Connection, class_id: str, namespace: str, tallies: Iterable[Tally]) -> None:
    """Count tallies with different fingerprints. A variant that was removed begins again from 0."""
    update = """UPDATE variants SET count = count + ?, last_seen = max(last_seen, ?)
                WHERE class = ? AND namespace = ? AND fingerprint = ?"""
    unmet = [
        x
        for x in tallies
        if not db.execute(update, (x.count, x.last_time, class_id, namespace, x.fingerprint)).rowcount
    ]
    if not unmet:
        return
    db.executemany(
        "INSERT INTO variants SELECT id, ?, ?, ?, ?, ?, ? FROM classes WHERE id = ?",
        [
            (
                namespace,
                tally.fingerprint,
                tally.template,
                tally.example,
                tally.count,
                tally.last_time,
                class_id,
            )
            for tally in heapq.nlargest(MAX_VARIANTS, unmet, key=lambda tally: tally.count)
        ],
    )
    db.execute(
        """DELETE FROM variants WHERE rowid IN (
             SELECT rowid FROM variants WHERE class = ? AND namespace = ?
             ORDER BY last_seen > ? DESC, count DESC, last_seen DESC LIMIT -1 OFFSET ?)""",
        (class_id, namespace, max(tally.last_time for tally in unmet) - _CURRENT_SECONDS, MAX_VARIANTS),
    )


def variants_of(db: sqlite3.Connection, class_id: str) -> list[dict[str, object]]:
    query = """SELECT fingerprint, template, example, sum(count) AS count FROM variants WHERE class = ?
               GROUP BY fingerprint ORDER BY 4 DESC, max(last_seen) DESC, fingerprint LIMIT ?"""
    return [dict(row) for row in db.execute(query, (class_id, MAX_VARIANTS))]


def stored_examples(db: sqlite3.Connection) -> list[tuple[str, bool, str]]:
    """Return each stored example, after its class's id and whether a rule knows that."""
    query = """SELECT id, by_rule, variants.example FROM variants JOIN classes ON id = class
               WHERE id NOT IN ('overflow', 'survived_errors') UNION SELECT id, by_rule, example FROM classes
               WHERE id NOT IN ('overflow', 'survived_errors')"""
    return [(class_id, bool(by_rule), example) for class_id, by_rule, example in db.execute(query)]
