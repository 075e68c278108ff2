"""This module updates each job's counters in /metrics, and keeps them within their part of the budget.

No alert reads them. Past the budget they count under the job `overflow`, so that sums stay right.
"""

import sqlite3
from collections import Counter

from traintail.diagnose.incident import Incident
from traintail.diagnose.job import Job
from traintail.model import Tally
from traintail.store.database import fetch_as_one_row
from traintail.store.fair_shares import Claim, FairShares, family_of
from traintail.store.limits import RECENT_SECONDS, Limits, SeriesBudget
from traintail.store.reader_state import add_to_counters

OVERFLOW_JOB = "overflow"
_NAME_COST = 3  # A name exports its lines, its state and when it was first counted.
_IS_OVERFLOW = f"(namespace = '' AND name = '{OVERFLOW_JOB}')"
_CLAIMS = f"""
      SELECT id, namespace, family,
             CASE WHEN troubled_at > :recent THEN 'troubled' WHEN heard_at > :recent THEN 'healthy'
             ELSE (SELECT CASE WHEN max(state = 'stalled') THEN 'troubled'
                               WHEN max(state = 'running') THEN 'healthy' ELSE 'silent' END
                   FROM jobs WHERE (namespace, name) = (series.namespace, series.name)) END AS status
      FROM series WHERE NOT {_IS_OVERFLOW} ORDER BY id"""


def count_job_series(db: sqlite3.Connection, condition: str = "1", *values: object) -> int:
    """Count the series of the names that meet an SQL condition."""
    query = f"""SELECT total({_NAME_COST} + (SELECT count(*) FROM series_events WHERE series_id = id)
                             + (SELECT count(*) FROM series_incidents WHERE series_id = id))
                FROM series WHERE {condition}"""
    return int(db.execute(query, values).fetchone()[0])


class JobSeries:
    """This updates series for one transaction, which must end with `flush`."""

    def __init__(self, db: sqlite3.Connection, limits: Limits, now: float) -> None:
        self._db, self._now, self._budget = db, now, SeriesBudget.of(limits.series).job_counters
        self._held: int | None = None  # This and the shares are read only when they are needed.
        self._shares: FairShares | None = None
        self._shed: Counter[str] = Counter()

    def add_reading(self, job: Job, lines: int, tallies: list[Tally]) -> None:
        series_id, claim = self._add_lines(job, lines, is_troubled=False)
        counts: Counter[tuple[str, str, str]] = Counter()
        for tally in tallies:
            counts[tally.kind.id, tally.kind.category, tally.severity] += tally.count
        for (class_id, category, severity), count in counts.items():
            labels = {"class": class_id, "category": category, "severity": severity}
            self._add("series_events", series_id, claim, labels, count)

    def add_incident(self, job: Job, incident: Incident) -> None:
        labels = {
            "node": incident.node or "",
            "class": incident.class_id,
            "category": incident.category,
            "blame": incident.blame,
        }
        series_id, claim = self._add_lines(job, 0, is_troubled=not incident.backlog)
        self._add("series_incidents", series_id, claim, labels, 1)

    def note_trouble(self, job: Job) -> None:
        """Keep the job's state in the scrape, since that is how Prometheus sees a stall end."""
        self._add_lines(job, 0, is_troubled=True)

    def shrink_to_budget(self) -> None:
        """Remove what a lower limit, or an upgrade, has left no room for."""
        while self._count() > self._budget:
            if not self._displace(Claim("\0", "", "troubled"), None):
                return

    def flush(self) -> None:
        add_to_counters(self._db, self._shed)
        self._shed.clear()

    def _add_lines(self, job: Job, lines: int, *, is_troubled: bool) -> tuple[int | None, Claim]:
        """Count the job's lines. Return its series id, or None if it has no room, and its claim to room."""
        query = "SELECT id, troubled_at FROM series WHERE namespace = ? AND name = ?"
        series_id, troubled_at = self._db.execute(query, (job.namespace, job.name)).fetchone() or (None, 0.0)
        troubled_at, recent = self._now if is_troubled else troubled_at, self._now - RECENT_SECONDS
        is_live = job.heard_at > recent or job.state in ("running", "stalled")
        claim = Claim(
            job.namespace,
            family_of(job.name, job.owner),
            "troubled" if troubled_at > recent else "healthy" if is_live else "silent",
        )
        if series_id is None and not self._make_room(claim, None, _NAME_COST):
            self._add_overflow_lines(lines)
            return None, claim
        inserted = self._db.execute(
            """INSERT INTO series VALUES (NULL, ?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7)
               ON CONFLICT (namespace, name) DO UPDATE SET lines = lines + ?3, touched = ?4, family = ?5,
               heard_at = max(heard_at, ?6), troubled_at = ?7""",
            (job.namespace, job.name, lines, self._now, claim.family, job.heard_at, troubled_at),
        )
        is_new, series_id = series_id is None, series_id or inserted.lastrowid or 0
        if self._shares and (is_new or claim.status != "silent"):  # A silent job may have a live namesake.
            self._shares.put(series_id, claim)
        return series_id, claim

    def _add_overflow_lines(self, lines: int) -> None:
        self._db.execute(
            """INSERT INTO series (namespace, name, lines, created, touched) VALUES ('', ?1, ?2, ?3, ?3)
               ON CONFLICT (namespace, name) DO UPDATE SET lines = lines + ?2, touched = ?3""",
            (OVERFLOW_JOB, lines, self._now),
        )

    def _add(
        self, table: str, series_id: int | None, claim: Claim, labels: dict[str, str], count: int
    ) -> None:
        names, marks = ", ".join(labels), ", ".join("?" * len(labels))
        query = f"SELECT 1 FROM {table} WHERE (series_id, {names}) = (?, {marks})"
        if series_id is None or not (
            self._db.execute(query, (series_id, *labels.values())).fetchone()
            or self._make_room(claim, series_id, 1)
        ):
            self._add_overflow_lines(0)
            (series_id,) = self._db.execute(f"SELECT id FROM series WHERE {_IS_OVERFLOW}").fetchone()
            labels = labels | {"class": "overflow"} | ({"node": ""} if "node" in labels else {})
        self._db.execute(
            f"""INSERT INTO {table} (series_id, {names}, count, touched) VALUES (?, {marks}, ?, ?)
                ON CONFLICT (series_id, {names}) DO UPDATE
                SET count = count + excluded.count, touched = excluded.touched""",
            (series_id, *labels.values(), count, self._now),
        )

    def _make_room(self, claim: Claim, own_id: int | None, cost: int) -> bool:
        while self._count() + cost > self._budget:
            if not self._displace(claim, own_id):
                self._shed["series_overflow"] += 1
                return False
        self._held = self._count() + cost
        return True

    def _count(self) -> int:
        if self._held is None:
            self._held = count_job_series(self._db, f"NOT {_IS_OVERFLOW}")
        return self._held

    def _displace(self, claim: Claim, own_id: int | None) -> bool:
        if self._shares is None:
            self._shares = FairShares()
            columns, values = "id, namespace, family, status", {"recent": self._now - RECENT_SECONDS}
            for series_id, *fields in fetch_as_one_row(self._db, columns, _CLAIMS, values):
                self._shares.put(series_id, Claim(*fields))
        displaced = self._shares.displaced_by(claim)
        if displaced is None or displaced == own_id:
            return False
        freed = count_job_series(self._db, "id = ?", displaced)
        # Its counts go too. Were they to come back whole, queries would take them for new events.
        self._db.execute("DELETE FROM series WHERE id = ?", (displaced,))
        self._shares.remove(displaced)
        self._held = self._count() - freed
        self._shed["series_evicted"] += freed
        return True
