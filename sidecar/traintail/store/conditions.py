"""This module stores which conditions hold, and finds the jobs that have one and the nodes with a fault."""

import sqlite3

from msgspec import json

from traintail.diagnose.job import Job
from traintail.diagnose.open_incident import Observation
from traintail.store.changes import add_change


def save_conditions(db: sqlite3.Connection, job: Job, now: float) -> None:
    """Record the job's conditions, with a change for each that has begun or ended outside an old log."""
    if not (job.conditions.all or job.is_sweep):
        return
    rows = db.execute("SELECT kind, seen_at FROM job_conditions WHERE job_id = ?", (job.id,))
    before = {row["kind"]: row["seen_at"] for row in rows}
    after = {kind: each.seen_at for kind, each in job.conditions.holding.items()}
    if after == before:
        return
    db.execute("DELETE FROM job_conditions WHERE job_id = ?", (job.id,))
    db.executemany("INSERT INTO job_conditions VALUES (?, ?, ?)", [(job.id, *each) for each in after.items()])
    for kind in sorted(before.keys() | after.keys()):
        if bool(before.get(kind)) != bool(after.get(kind)):
            details = {"job": job.name, "namespace": job.namespace, "owner": job.owner, "condition": kind}
            add_change(
                db, now, "condition_began" if after.get(kind) else "condition_ended", details, job_id=job.id
            )


def jobs_with_conditions(db: sqlite3.Connection) -> list[bytes]:
    """Return the records of the running jobs that have a condition, with the latest first."""
    query = """SELECT record FROM jobs WHERE id IN (SELECT job_id FROM job_conditions) AND state = 'running'
               ORDER BY last_time DESC, id"""
    return [row["record"] for row in db.execute(query)]


def faulty_nodes(db: sqlite3.Connection, since: float) -> list[Observation]:
    """Return each node's first hardware fault since then, latest first. Others tend to follow from it."""
    query = """SELECT record, min(time) AS first FROM node_faults WHERE time >= ?
               GROUP BY host ORDER BY first DESC, host"""
    return [json.decode(row["record"], type=Observation) for row in db.execute(query, (since,))]
