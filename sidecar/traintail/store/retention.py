"""This module deletes old rows, so that the state and the scrape stay bounded."""

import sqlite3

from traintail.store.class_limits import remove_surplus_classes
from traintail.store.cluster_series import ClusterSeries
from traintail.store.database import give_back_free_pages
from traintail.store.limits import DAY, RECENT_SECONDS, Limits
from traintail.store.reader_state import add_to_counters
from traintail.store.series import JobSeries

_HISTORY_SECONDS = 7 * DAY
_CLASS_SERIES_SECONDS = 90 * DAY
_MAX_HISTORY_ROWS = 500_000
_MAX_NOISE_ROWS = 200_000
_MAX_FINGERPRINTS = 200_000
_MAX_NODE_FAULTS = 10_000
# An alert may rest on these rows now or later, so no limit removes them.
_INCIDENT_MAY_PAGE = "(NOT backlog AND coalesce(reported_at > :recent, 1))"
_JOB_MAY_PAGE = f"""(state IN ('starting', 'running', 'stalled') OR coalesce(nan_loss_at > :recent, 0)
                     OR EXISTS (SELECT 1 FROM job_conditions WHERE job_id = jobs.id AND seen_at > :recent)
                     OR EXISTS (SELECT 1 FROM incidents WHERE job_id = jobs.id AND {_INCIDENT_MAY_PAGE}))"""


def apply_retention(db: sqlite3.Connection, limits: Limits, now: float) -> None:
    _expire_series(db, limits, now)
    db.execute("DELETE FROM jobs WHERE touched < ?", (now - limits.retention,))
    db.execute("DELETE FROM changes WHERE time < ?", (now - limits.retention,))
    db.execute("DELETE FROM history WHERE minute < ?", ((now - _HISTORY_SECONDS) / 60,))
    remove_surplus_classes(db, limits, now)
    recent = now - RECENT_SECONDS
    evicted = {
        "jobs_evicted": _keep_latest(db, "jobs", "id", "last_time", limits.jobs, _JOB_MAY_PAGE, recent),
        "incidents_evicted": _keep_latest(
            db, "incidents", "id", "time", limits.incidents, _INCIDENT_MAY_PAGE, recent
        ),
    }
    add_to_counters(db, {name: count for name, count in evicted.items() if count})
    _keep_latest(db, "history", "job_id, minute, severity", "minute", _MAX_HISTORY_ROWS)
    _keep_latest(db, "noise", "class, job_id, hour", "hour", _MAX_NOISE_ROWS)
    _keep_latest(db, "fingerprints", "fingerprint", "last_seen", _MAX_FINGERPRINTS)
    _keep_latest(db, "node_faults", "host, minute", "minute", _MAX_NODE_FAULTS)
    give_back_free_pages(db)


def _expire_series(db: sqlite3.Connection, limits: Limits, now: float) -> None:
    since = now - limits.series_retention
    db.execute("UPDATE ledger SET max_series = ?, clock = ?, series_since = ?", (limits.series, now, since))
    for table in ("series", "series_events", "series_incidents", "series_nodes"):
        db.execute(f"DELETE FROM {table} WHERE touched < ?", (since,))
    db.execute("DELETE FROM series_classes WHERE touched < ?", (now - _CLASS_SERIES_SECONDS,))
    db.execute("DELETE FROM node_alerts WHERE fault_at < ?", (min(since, now - RECENT_SECONDS),))
    ClusterSeries(db, limits, now).shrink_to_budget()
    series = JobSeries(db, limits, now)
    series.shrink_to_budget()
    series.flush()


def _keep_latest(
    db: sqlite3.Connection, table: str, key: str, time: str, most: int, spared: str = "0", recent: float = 0
) -> int:
    (held,) = db.execute(f"SELECT count(*) FROM {table}").fetchone()
    if held <= most:
        return 0
    oldest = f"SELECT {key} FROM {table} WHERE NOT {spared} ORDER BY {time} LIMIT :surplus"
    query = f"DELETE FROM {table} WHERE ({key}) IN ({oldest})"
    return db.execute(query, {"surplus": held - most, "recent": recent}).rowcount
