"""This module counts nodes' kernel events, and stores the faults that may explain a job's failure."""

import sqlite3

from msgspec import json, structs

from traintail.diagnose.faults import AFTER_SECONDS, BEFORE_SECONDS, BEFORE_TIMEOUT_SECONDS, host_of, is_fault
from traintail.diagnose.incident import Incident
from traintail.diagnose.incident_tracker import IncidentTracker
from traintail.diagnose.open_incident import Observation
from traintail.model import Device, Evidence, Findings, Mark, Origin, Reading, Tally
from traintail.store.changes import add_change
from traintail.store.cluster_series import ClusterSeries

_STORM_SECONDS = 600.0
_LATELY_SECONDS = 86400.0


def only_kernel_events(reading: Reading) -> Reading:
    """Keep only the kernel's events. A system log also has daemons' errors, which must not become classes."""
    findings = reading.findings
    tallies = [tally for tally in findings.tallies if tally.device]
    timeline: list[Evidence | Mark] = [
        entry for entry in findings.timeline if isinstance(entry, Evidence) and entry.kind.has("kernel_event")
    ]
    return structs.replace(reading, findings=Findings(findings.lines, tallies, timeline))


def count_on_node(
    db: sqlite3.Connection, series: ClusterSeries, tally: Tally, reading: Reading, now: float
) -> None:
    device = tally.device or Device()
    node = reading.origin.node or device.node or ""
    series.add_node_events(node, "" if device.xid is None else str(device.xid), tally)
    if not is_fault(tally.kind, tally.severity) or reading.backlog:
        return
    # One fault sets off others, so only the first one pages.
    query = "SELECT class FROM node_alerts WHERE node = ? AND fault_at > ?"
    recent = {row["class"] for row in db.execute(query, (node, now - _STORM_SECONDS))}
    if not recent:
        details = {"node": node, "gpu": device.gpu, "title": tally.kind.title, "message": tally.example}
        add_change(db, now, "node_fault_logged", details, class_id=tally.kind.id)
    if recent <= {tally.kind.id}:
        db.execute("INSERT OR REPLACE INTO node_alerts VALUES (?, ?, ?)", (node, tally.kind.id, now))


def record_faults(db: sqlite3.Connection, reading: Reading, now: float) -> set[str]:
    """Store a kernel log's faults, and return the jobs whose open incidents they may explain."""
    jobs: set[str] = set()
    for entry in reading.findings.timeline:
        if not isinstance(entry, Evidence) or not is_fault(entry.kind, entry.kind.severity):
            continue
        if not reading.is_timed(entry.time, now):  # It may be days older than its file.
            continue
        observation = Observation.of(structs.replace(entry, role="cause", strength="deadly"), reading)
        row = (host_of(observation.node), int(entry.time // 60), entry.time, json.encode(observation))
        if db.execute(
            """INSERT INTO node_faults VALUES (?, ?, ?, ?)
               ON CONFLICT (host, minute) DO UPDATE
               SET time = excluded.time, record = excluded.record WHERE excluded.time < time""",
            row,
        ).rowcount:
            query = "SELECT job_id FROM incidents JOIN episodes USING (id, job_id) WHERE time BETWEEN ? AND ?"
            window = (entry.time - AFTER_SECONDS, entry.time + BEFORE_TIMEOUT_SECONDS)
            jobs |= {job_id for (job_id,) in db.execute(query, window)}
    return jobs


def attach_faults(db: sqlite3.Connection, tracker: IncidentTracker) -> None:
    """Give each incident the first fault that came just before it on a node of its job."""
    for incident in tracker.incidents:
        if incident.began is None:
            continue
        nodes = tracker.job.nodes | {
            candidate.best.node for candidate in incident.candidates.values() if candidate.best.node
        }
        # A saved kernel log may name no node, and then it is taken for that of jobs that name none.
        hosts = [*map(host_of, nodes), *([] if tracker.job.nodes else [""])]
        before = BEFORE_TIMEOUT_SECONDS if incident.with_trait("peer_timeout") else BEFORE_SECONDS
        earliest = max(incident.began.time - before, incident.previous_failure or 0)
        row = db.execute(
            """SELECT record FROM node_faults WHERE host IN (SELECT value FROM json_each(?))
               AND minute BETWEEN ?2 / 60 - 1 AND ?3 / 60 AND time BETWEEN ?2 AND ?3 ORDER BY time LIMIT 1""",
            (json.encode(hosts).decode(), earliest, incident.began.time + AFTER_SECONDS),
        ).fetchone()
        if row and (fault := json.decode(row["record"], type=Observation)) != incident.fault:
            incident.fault = fault
            tracker.changed[incident.id] = incident


def jobs_failed_only_on_node(db: sqlite3.Connection, incident: Incident) -> int:
    """Count the other jobs that this class failed in the last day, if all were on this node.

    An array or a sweep counts once, since its jobs share their bugs.
    """
    query = """SELECT count(DISTINCT family), max(node != :node)
               FROM incidents CROSS JOIN jobs ON jobs.id = job_id
               WHERE class = :class AND time BETWEEN :since AND :time AND reported_at IS NOT NULL
               AND node != '' AND family != (SELECT family FROM jobs WHERE id = :job_id)"""
    values = {"node": incident.node, "class": incident.class_id, "job_id": incident.job_id}
    count, is_elsewhere = db.execute(
        query, values | {"since": incident.time - _LATELY_SECONDS, "time": incident.time}
    ).fetchone()
    return 0 if is_elsewhere else int(count)


def add_job_nodes(db: sqlite3.Connection, job_id: str, origin: Origin) -> None:
    rows = [(job_id, node) for node in (origin.node, *origin.nodes) if node]
    db.executemany("INSERT OR IGNORE INTO job_nodes VALUES (?, ?)", rows)
