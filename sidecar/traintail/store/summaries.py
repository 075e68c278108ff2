"""These queries count across jobs and over time, for the page."""

import itertools
import sqlite3
from typing import Literal

from traintail.store.database import fetch_as_one_row
from traintail.store.queries import Json, incident_json

Buckets = dict[tuple[int, str], int]  # The key is the bucket's number and a series.


def first_activity(db: sqlite3.Connection) -> float | None:
    """Return the earliest time that the ledger knows of, or None until a job is known."""
    time: float | None = db.execute(
        """SELECT min(time) FROM (SELECT min(last_time) AS time FROM jobs UNION ALL
           SELECT min(time) FROM incidents UNION ALL SELECT min(minute) * 60 FROM history)"""
    ).fetchone()[0]
    return time


def job_states(db: sqlite3.Connection, since: float) -> dict[str, int]:
    """Count jobs by state. A job that has not ended counts however long it has been silent."""
    query = """SELECT state, count(*) FROM jobs
               WHERE last_time >= ? OR state IN ('starting', 'running', 'stalled') GROUP BY state"""
    return dict(map(tuple, db.execute(query, (since,))))


def incident_totals(db: sqlite3.Connection, since: float) -> Json:
    row = db.execute(
        """SELECT count(*) AS incidents,
                  count(DISTINCT CASE WHEN state = 'confirmed' THEN job_id END) AS failed_jobs,
                  count(DISTINCT CASE WHEN state = 'suspected' THEN job_id END) AS suspected_jobs,
                  sum(CASE WHEN state = 'confirmed' THEN gpu_hours_lost END) AS gpu_hours_lost
           FROM incidents WHERE time >= ?""",
        (since,),
    ).fetchone()
    return dict(row)


def latest_failures(db: sqlite3.Connection, since: float, most: int) -> list[Json]:
    """Return the latest incident of each job and class, so that a crash loop hides nothing else."""
    alike = (
        "FROM incidents WHERE job_id = one.job_id AND +class = one.class"  # The plus picks the job's index.
    )
    query = f"""SELECT record, (SELECT count(*) {alike} AND time >= :since) FROM incidents AS one
                WHERE time >= :since AND rowid = (SELECT rowid {alike} ORDER BY time DESC, rowid DESC LIMIT 1)
                ORDER BY time DESC LIMIT :most"""
    rows = db.execute(query, {"since": since, "most": most})
    return [incident_json(record) | {"repeats": repeats} for record, repeats in rows]


def latest_incident(db: sqlite3.Connection, job_id: str) -> Json | None:
    query = "SELECT record FROM incidents WHERE job_id = ? ORDER BY time DESC, rowid DESC LIMIT 1"
    row = db.execute(query, (job_id,)).fetchone()
    return incident_json(row["record"]) if row else None


def incidents_by_blame(db: sqlite3.Connection, since: float) -> dict[str, int]:
    query = "SELECT blame, count(*) FROM incidents WHERE time >= ? GROUP BY blame ORDER BY 2 DESC, blame"
    return dict(map(tuple, db.execute(query, (since,))))


def suspect_nodes(db: sqlite3.Connection, since: float, most: int) -> dict[str, int]:
    """Return the nodes whose own faults ended several jobs, each with its number of such incidents."""
    query = """SELECT node, count(*) FROM incidents WHERE time >= ? AND fault = 'node' AND node != ''
               GROUP BY node HAVING count(DISTINCT job_id) > 1 ORDER BY 2 DESC, node LIMIT ?"""
    return dict(map(tuple, db.execute(query, (since, most))))


def spread(db: sqlite3.Connection, column: Literal["class", "node"], value: str) -> Json:
    query = f"SELECT count(*) AS incidents, count(DISTINCT job_id) AS jobs FROM incidents WHERE {column} = ?"
    return dict(db.execute(query, (value,)).fetchone())


def jobs_with_class(db: sqlite3.Connection, class_id: str, most: int) -> list[sqlite3.Row]:
    query = """SELECT id, namespace, name, state, count, last_seen FROM job_classes JOIN jobs ON id = job_id
               WHERE class = ? ORDER BY last_seen DESC, id LIMIT ?"""
    return db.execute(query, (class_id, most)).fetchall()


def namespaces_with_class(db: sqlite3.Connection, class_id: str) -> list[str]:
    query = "SELECT DISTINCT namespace FROM job_classes JOIN jobs ON id = job_id WHERE class = ? ORDER BY 1"
    return [namespace for (namespace,) in db.execute(query, (class_id,)) if namespace]


def first_occurrences(db: sqlite3.Connection, job_id: str, most: int) -> list[sqlite3.Row]:
    """Return the job's classes above notices, with the one that began latest first."""
    query = """SELECT class, title, severity, count, first_seen FROM job_classes
               WHERE job_id = ? AND severity > 0 ORDER BY first_seen DESC, class LIMIT ?"""
    return db.execute(query, (job_id, most)).fetchall()


def incidents_over_time(db: sqlite3.Connection, start: int, step: int) -> Buckets:
    query = """SELECT CAST((time - :start) / :step AS INTEGER) AS bucket, blame AS series, count(*) AS count
               FROM incidents WHERE time >= :start GROUP BY 1, 2"""
    return _buckets(db, query, {"start": start, "step": step})


def events_over_time(db: sqlite3.Connection, start: int, step: int, job_id: str | None = None) -> Buckets:
    """Count events by time bucket and severity. `start` and `step` are whole minutes, in seconds."""
    # The inner sum follows an index, which leaves little to sort.
    query = f"""SELECT (minute * 60 - :start) / :step AS bucket,
                       CASE WHEN severity = 'fatal' THEN 'error' ELSE severity END AS series,
                       sum(count) AS count
                FROM (SELECT minute, severity, sum(count) AS count FROM history
                      WHERE minute >= :start / 60 {"AND job_id = :job_id" if job_id else ""} GROUP BY 1, 2)
                GROUP BY 1, 2"""
    return _buckets(db, query, {"start": start, "step": step, "job_id": job_id})


def event_span(db: sqlite3.Connection, job_id: str) -> list[float]:
    """Return the times of the job's first and last event, or an empty list if it has none."""
    query = "SELECT min(first_seen), max(last_seen) FROM job_classes WHERE job_id = ?"
    return [time for time in db.execute(query, (job_id,)).fetchone() if time is not None]


def loss_curve(db: sqlite3.Connection, job_id: str) -> list[tuple[float, float | None]]:
    """Return the time and loss of each point, in the order of the log."""
    query = """SELECT time, source, number, CASE WHEN abs(loss) < 1e300 THEN loss END AS loss
               FROM progress_points WHERE job_id = :id"""
    points = fetch_as_one_row(db, "time, source, number, loss", query, {"id": job_id})
    ordered = ((time, loss) for time, _, _, loss in sorted(points, key=lambda point: point[:3]))
    return [point for point, _ in itertools.groupby(ordered)]  # A point repeats while another loop runs.


def _buckets(db: sqlite3.Connection, query: str, values: Json) -> Buckets:
    return {
        (bucket, name): count
        for bucket, name, count in fetch_as_one_row(db, "bucket, series, count", query, values)
    }
