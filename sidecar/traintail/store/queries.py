"""These queries return jobs, classes and incidents in the form that `scan` and the API show."""

import sqlite3
from datetime import UTC, datetime
from typing import Any

import msgspec

from traintail.diagnose.conditions import details_of
from traintail.diagnose.incident import Incident, retry_without_history
from traintail.diagnose.job import Job
from traintail.diagnose.open_incident import Observation
from traintail.model import SEVERITY_ORDER
from traintail.store.search import IS_NEW
from traintail.store.triage import IS_IN_INBOX, STATUS
from traintail.store.variants import variants_of

Json = dict[str, Any]
_SEVERITIES = list(SEVERITY_ORDER)
_FAULTS, _READERS = 10, 10  # A node shows so many of its latest.
_OUTCOME_FIELDS = ("source", "exit_code", "reason")
_PROGRESS_FIELDS = ("step", "total_steps", "epoch", "total_epochs", "loss", "steps_per_second")


def rfc3339(time: float | None) -> str | None:
    if time is None:
        return None
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def incident_json(record: bytes) -> Json:
    incident = msgspec.json.decode(record, type=Incident)
    incident.retry = incident.retry or retry_without_history(incident)
    times = {"time": rfc3339(incident.time), "reported_at": rfc3339(incident.reported_at)}
    return {**msgspec.to_builtins(incident), **times}


def job_summary(record: bytes) -> Json:
    job = msgspec.json.decode(record, type=Job)
    progress = job.progress and {
        "time": rfc3339(job.progress.time),
        **{field: getattr(job.progress, field) for field in _PROGRESS_FIELDS},
    }
    return {
        "id": job.id,
        "name": job.name,
        "namespace": job.namespace,
        "state": job.state,
        "state_reason": job.state_reason,
        "outcome": job.outcome and {field: getattr(job.outcome, field) for field in _OUTCOME_FIELDS},
        "owner": job.owner,
        "attempt": max(job.attempt, job.reruns),
        "first_seen": rfc3339(job.first_time),
        "last_seen": rfc3339(job.last_time),
        "lines": job.lines,
        "progress": progress,
        "conditions": list(job.conditions.holding),
        "condition_details": [
            each | {"time": rfc3339(each["time"])} for each in map(details_of, job.conditions.all)
        ],
        "goodput": job.goodput,
        "kernel": job.kernel,
        "kernel_events": [
            events | {key: rfc3339(events[key]) for key in ("first_seen", "last_seen")}
            for events in msgspec.to_builtins(job.kernel_events)
        ],
    }


def job_json(db: sqlite3.Connection, record: bytes) -> Json:
    job = job_summary(record)
    files = db.execute("SELECT path FROM job_files WHERE job_id = ? ORDER BY path", (job["id"],))
    return job | {"files": [row["path"] for row in files], "classes": _classes_of(db, job["id"])}


def class_json(db: sqlite3.Connection, row: sqlite3.Row, now: float) -> Json:
    more = db.execute(
        f"""SELECT {STATUS} AS status, {IS_IN_INBOX} AS inbox, {IS_NEW} AS new, coalesce(note, '') AS note,
                   replaced_by, (SELECT count(*) FROM job_classes WHERE class = :id) AS job_count
            FROM (SELECT :id AS id, :new_at AS new_at) AS classes LEFT JOIN triage ON class = id""",
        {"id": row["id"], "new_at": row["new_at"], "now": now},
    ).fetchone()
    query = """SELECT count(DISTINCT job_id) AS failed_jobs, round(sum(gpu_hours_lost), 4) AS gpu_hours_lost
               FROM incidents WHERE class = ? AND state = 'confirmed'"""
    as_stored = ("title", "category", "severity", "blame", "role", "advice", "template", "example", "count")
    mutes = db.execute("SELECT namespace, job, until FROM mutes WHERE class = ?", (row["id"],))
    history = db.execute("SELECT * FROM triage_history WHERE class = ? ORDER BY id DESC", (row["id"],))
    return {
        "class": row["id"],
        **{key: row[key] for key in as_stored},
        **more,
        **db.execute(query, (row["id"],)).fetchone(),
        "variants": variants_of(db, row["id"]),
        "by_rule": bool(row["by_rule"]),
        "learned": bool(row["learned"]),
        "new": bool(more["new"]),
        "inbox": bool(more["inbox"]),
        "shared": bool(dict(row).get("is_shared")),  # Only a team's view has this column.
        **{key: rfc3339(row[key]) for key in ("first_seen", "last_seen", "new_at", "returned_at")},
        "mutes": [_mute_json(dict(mute)) for mute in mutes],
        "history": list(map(_history_json, history)),
    }


def node_json(db: sqlite3.Connection, row: sqlite3.Row) -> Json:
    query = "SELECT record FROM node_faults WHERE host = ? ORDER BY time DESC LIMIT ?"
    faults = [
        msgspec.json.decode(x, type=Observation).evidence
        for (x,) in db.execute(query, (row["host"], _FAULTS))
    ]
    query = (
        "SELECT * FROM readers WHERE coalesce(node, name) = ? ORDER BY state = 'left', last_seen DESC LIMIT ?"
    )
    readers = db.execute(query, (row["name"], _READERS))
    (jobs,) = db.execute("SELECT count(*) FROM job_nodes WHERE node = ?", (row["name"],)).fetchone()
    return {
        "name": row["name"],
        "job_count": jobs,
        **{key: row[key] for key in ("incidents", "failed_jobs", "job_faults")},
        "faults": [
            {"time": rfc3339(x.time), "class": x.kind.id, "title": x.kind.title, "message": x.message}
            for x in faults
        ],
        "readers": list(map(reader_json, readers)),
    }


def change_json(row: sqlite3.Row) -> Json:
    details = msgspec.json.decode(row["details"])
    details |= {"mute": _mute_json(details["mute"])} if details.get("mute") else {}
    as_stored = {key: row[key] for key in ("id", "time", "kind", "job_id", "incident_id", "class")}
    return as_stored | {"time": rfc3339(row["time"]), "details": details}


def reader_json(row: sqlite3.Row) -> Json:
    as_stored = {key: row[key] for key in ("id", "name", "node", "version", "state", "clock_offset")}
    return as_stored | {key: rfc3339(row[key]) for key in ("last_seen", "silent_at")}


def incidents_of(db: sqlite3.Connection, job_id: str) -> list[Json]:
    rows = db.execute("SELECT record FROM incidents WHERE job_id = ? ORDER BY time, rowid", (job_id,))
    return [incident_json(row["record"]) for row in rows]


def explained_jobs(db: sqlite3.Connection) -> list[Json]:
    """Return every job with its incidents, as `scan` prints them."""
    rows = db.execute("SELECT id, record FROM jobs ORDER BY namespace, name, id").fetchall()
    return [job_json(db, row["record"]) | {"incidents": incidents_of(db, row["id"])} for row in rows]


def _mute_json(mute: Json) -> Json:
    return mute | {"until": rfc3339(mute["until"])}


def _history_json(row: sqlite3.Row) -> Json:
    entry = dict.fromkeys(("status", "note", "mute", "replaces", "replaced_by")) | msgspec.json.decode(
        row["entry"]
    )
    return {"time": rfc3339(row["time"]), **entry, "mute": entry["mute"] and _mute_json(entry["mute"])}


def _classes_of(db: sqlite3.Connection, job_id: str) -> list[Json]:
    rows = db.execute(
        """SELECT seen.*, coalesce(classes.advice, '') AS advice FROM job_classes AS seen
           LEFT JOIN classes ON classes.id = seen.class
           WHERE job_id = ? ORDER BY seen.severity DESC, seen.count DESC, class""",
        (job_id,),
    )
    return [
        {
            "class": row["class"],
            "title": row["title"],
            "category": row["category"],
            "severity": _SEVERITIES[row["severity"]],
            "count": row["count"],
            "template": row["template"],
            "by_rule": bool(row["by_rule"]),
            "advice": row["advice"],
        }
        for row in rows
    ]
