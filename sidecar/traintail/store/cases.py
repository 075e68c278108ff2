"""Loading and saving a job with its episodes and incidents."""

import sqlite3

from msgspec import json

from traintail.diagnose.case import Case, Patience
from traintail.diagnose.episode import Episode
from traintail.diagnose.incident import Incident, incident_of
from traintail.diagnose.job import Job


def load_case(db: sqlite3.Connection, job_id: str, patience: Patience) -> Case | None:
    row = db.execute("SELECT record FROM jobs WHERE id = ?", (job_id,)).fetchone()
    if row is None:
        return None
    episodes = db.execute("SELECT record FROM episodes WHERE job_id = ? ORDER BY rowid", (job_id,))
    return Case(
        json.decode(row["record"], type=Job),
        [json.decode(episode["record"], type=Episode) for episode in episodes],
        patience,
    )


def save_job(db: sqlite3.Connection, case: Case, now: float) -> None:
    job = case.job
    db.execute(
        """INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET state = excluded.state,
           last_time = excluded.last_time, touched = excluded.touched, due = excluded.due,
           record = excluded.record""",
        (job.id, job.namespace, job.name, job.state, job.last_time, now, case.due(), json.encode(job)),
    )


def save_episodes(db: sqlite3.Connection, case: Case) -> list[Incident]:
    """Returns the incidents that are now to be counted."""
    incidents, retired = {}, {episode.id for episode in case.retired}
    for episode in case.changed.values():
        if episode.id not in retired:
            db.execute(
                "INSERT INTO episodes VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
                (episode.id, case.job.id, json.encode(episode)),
            )
        if episode.is_incident:
            incidents[episode.id] = incident_of(episode, case.job)
            _save_incident(db, incidents[episode.id])
    for episode in case.retired:
        db.execute("DELETE FROM episodes WHERE id = ?", (episode.id,))
        db.execute("DELETE FROM incidents WHERE id = ? AND reported_at IS NULL", (episode.id,))
    return [incidents[episode.id] for episode in case.to_count]


def _save_incident(db: sqlite3.Connection, incident: Incident) -> None:
    db.execute(
        """INSERT INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
           time = excluded.time, state = excluded.state, class = excluded.class, category = excluded.category,
           blame = excluded.blame, node = excluded.node, message = excluded.message,
           backlog = excluded.backlog, reported_at = excluded.reported_at, record = excluded.record""",
        (incident.id, incident.job_id, incident.time, incident.state, incident.class_id, incident.category,
         incident.blame, incident.node or "", incident.message, incident.backlog, incident.reported_at,
         json.encode(incident)),
    )  # fmt: skip
