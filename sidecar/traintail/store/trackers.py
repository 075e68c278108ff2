"""This module loads and saves a tracker, which is a job with its open incidents, and records what changed."""

import functools
import sqlite3

from msgspec import json

from traintail.diagnose.incident import Incident, incident_of
from traintail.diagnose.incident_tracker import IncidentTracker
from traintail.diagnose.job import Job
from traintail.diagnose.lifecycle import Timeouts
from traintail.diagnose.open_incident import OpenIncident
from traintail.store.changes import add_change
from traintail.store.conditions import save_conditions
from traintail.store.fair_shares import family_of
from traintail.store.nodes import jobs_failed_only_on_node

_NOTABLE_STATES = {"stalled", "failed", "finished"}
_CHANGE_DETAILS = (
    "job", "namespace", "owner", "attempt", "title", "category", "blame", "rank", "node", "backlog",
)  # fmt: skip
_NAN_AGAIN_SECONDS = 6 * 3600.0  # A diverged job logs NaN at every step, and that is one change.


def load_tracker(db: sqlite3.Connection, job_id: str, timeouts: Timeouts) -> IncidentTracker | None:
    row = db.execute("SELECT record FROM jobs WHERE id = ?", (job_id,)).fetchone()
    if row is None:
        return None
    rows = db.execute("SELECT record FROM episodes WHERE job_id = ? ORDER BY rowid", (job_id,))
    return IncidentTracker(
        json.decode(row["record"], type=Job),
        [json.decode(each["record"], type=OpenIncident) for each in rows],
        timeouts,
    )


def save_job(db: sqlite3.Connection, tracker: IncidentTracker, now: float) -> None:
    job = tracker.job
    _note_job_changes(db, job, now)
    db.execute(
        """INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET state = excluded.state,
           last_time = excluded.last_time, touched = excluded.touched, due = excluded.due,
           record = excluded.record, family = excluded.family, stalled_at = excluded.stalled_at,
           nan_loss_at = excluded.nan_loss_at, owner = excluded.owner, goodput = excluded.goodput""",
        (job.id, job.namespace, job.name, job.state, job.last_time, now, tracker.due(), json.encode(job),
         family_of(job.name, job.owner), job.stalled_at, job.nan_loss_at, job.owner or "", job.goodput),
    )  # fmt: skip
    save_conditions(db, job, now)


def describe_incidents(db: sqlite3.Connection, tracker: IncidentTracker) -> dict[str, Incident]:
    """Describe the incidents that have changed. Each depends on the earlier ones, so the order matters."""
    changed = sorted(tracker.changed.values(), key=lambda each: (each.rerun, each.last_time))
    count = functools.partial(jobs_failed_only_on_node, db)
    return {each.id: incident_of(each, tracker.job, count) for each in changed if each.is_reportable}


def save_incidents(
    db: sqlite3.Connection, tracker: IncidentTracker, incidents: dict[str, Incident], now: float
) -> list[Incident]:
    """Save what has changed, and return the incidents that are now to be counted."""
    retired = {each.id for each in tracker.retired}
    for each in tracker.changed.values():
        if each.id not in retired:
            db.execute(
                """INSERT INTO episodes VALUES (?, ?, ?)
                   ON CONFLICT (id) DO UPDATE SET record = excluded.record""",
                (each.id, tracker.job.id, json.encode(each)),
            )
        if each.is_reportable:
            _note_incident_change(db, incidents[each.id], now)
            _save_incident(db, incidents[each.id])
    for each in tracker.retired:
        db.execute("DELETE FROM episodes WHERE id = ?", (each.id,))
        db.execute("DELETE FROM incidents WHERE id = ? AND reported_at IS NULL", (each.id,))
    return [incidents[each.id] for each in tracker.to_count]


def _note_job_changes(db: sqlite3.Connection, job: Job, now: float) -> None:
    query = "SELECT state, nan_loss_at, owner FROM jobs WHERE id = ?"
    before, nan_loss_at, owner = db.execute(query, (job.id,)).fetchone() or (job.state, None, job.owner)
    if job.owner and job.owner != owner:  # A scheduler may name the owner only after the job has failed.
        query = "UPDATE incidents SET owner = ?1, words = words || ' ' || lower(?1) WHERE job_id = ?2"
        db.execute(query, (job.owner, job.id))
    names = {"job": job.name, "namespace": job.namespace, "owner": job.owner}
    if before != job.state and not _NOTABLE_STATES.isdisjoint((before, job.state)):
        details = {**names, "from": before, "to": job.state, "reason": job.state_reason}
        add_change(db, now, "job_state_changed", details, job_id=job.id)
    if job.nan_loss_at and (nan_loss_at is None or job.nan_loss_at - nan_loss_at > _NAN_AGAIN_SECONDS):
        add_change(db, now, "nan_loss_logged", names, job_id=job.id)


def _note_incident_change(db: sqlite3.Connection, incident: Incident, now: float) -> None:
    """Add a change when an incident is counted, and whenever its cause changes after that."""
    query = "SELECT class FROM incidents WHERE id = ? AND reported_at IS NOT NULL"
    (before,) = db.execute(query, (incident.id,)).fetchone() or (None,)
    if incident.reported_at is not None and before != incident.class_id:
        details = {key: getattr(incident, key) for key in _CHANGE_DETAILS}
        details |= {"message": incident.message[:300], "previous_class": before}
        add_change(
            db, now, "incident_revised" if before else "incident_confirmed", details,
            job_id=incident.job_id, incident_id=incident.id, class_id=incident.class_id,
        )  # fmt: skip


def _save_incident(db: sqlite3.Connection, incident: Incident) -> None:
    title = "" if incident.title in incident.message else incident.title
    node, owner = incident.node or "", incident.owner or ""
    name = f"{incident.namespace}/{incident.job}"
    words = " ".join([name, incident.class_id, incident.category, node, incident.message, owner, title])
    values = (
        incident.job_id, incident.time, incident.state, incident.class_id, incident.category, incident.blame,
        node, incident.message, incident.backlog, incident.reported_at, json.encode(incident),
        incident.variant, incident.fault or "", incident.gpu_hours_lost, incident.namespace, owner, words,
    )  # fmt: skip
    columns = """job_id, time, state, class, category, blame, node, message, backlog, reported_at, record,
                 variant, fault, gpu_hours_lost, namespace, owner, words"""
    marks = "?, " * (len(values) - 1) + "lower(?)"
    query = f"""INSERT INTO incidents (id, {columns}) VALUES (?, {marks})
                ON CONFLICT (id) DO UPDATE SET ({columns}) = ({marks})"""
    db.execute(query, (incident.id, *values, *values))
