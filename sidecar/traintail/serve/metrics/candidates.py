"""This module lists the gauges that a scrape could export, with the most deserving of each kind first."""

import sqlite3
from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

from traintail.store.database import fetch_as_one_row
from traintail.store.limits import DAY, RECENT_SECONDS
from traintail.store.series import count_job_series
from traintail.store.triage import STATUS

INCIDENTS_PER_JOB = 20
COST_DAYS, COSTLIEST = 7, 20
_NEEDS_TRIAGE = ("open", "regressed")
PROGRESS_FIELDS = ("step", "total_steps", "epoch", "loss", "steps_per_second", "time")
# Runs with one name share their series, and the latest run stands for them.
LATEST_RUN = """(SELECT rowid FROM jobs WHERE namespace = series.namespace AND name = series.name
                 ORDER BY last_time DESC LIMIT 1)"""

_INCIDENTS = """
    SELECT incidents.id, jobs.namespace, name, jobs.owner, family, class, node, blame, backlog,
           reported_at, time, gpu_hours_lost IS NOT NULL AS has_cost
    FROM incidents CROSS JOIN jobs ON jobs.id = job_id WHERE reported_at >= :since
    ORDER BY reported_at DESC, time DESC, incidents.rowid DESC"""
# Namesakes can run side by side, and one that is well must not hide one that is not.
_TROUBLED_JOBS = """
    SELECT id, namespace, name, owner, family, max({0}) AS at FROM jobs INDEXED BY {1}
    WHERE {0} IS NOT NULL AND {0} >= {2} GROUP BY namespace, name, owner ORDER BY at DESC"""
_TROUBLED_JOB = "id, namespace, name, owner, family, at"
# A job that has ended keeps its condition for as long as other trouble is recent, so that its alert fires.
_CONDITIONS = f"""
    SELECT id, namespace, name, owner, family, kind, max(seen_at) AS at
    FROM job_conditions CROSS JOIN jobs ON id = job_id
    WHERE seen_at IS NOT NULL
    AND (state = 'running' OR seen_at > (SELECT clock FROM ledger) - {RECENT_SECONDS})
    GROUP BY namespace, name, owner, kind ORDER BY at DESC"""
# Each owner's latest run of a name has its worst trouble, if any. The newest come first.
_TROUBLES = """
    SELECT id, namespace, family, trouble, min(rank) FROM (
      SELECT DISTINCT job_id, 'failed' AS trouble, 0 AS rank FROM incidents
      WHERE reported_at >= :since AND time >= :since
      UNION ALL SELECT id, 'stalled', 1 FROM jobs INDEXED BY jobs_stalled WHERE stalled_at IS NOT NULL
      UNION ALL SELECT job_id, kind, 2 + (kind != 'nan_loss') + (kind = 'slow') FROM job_conditions)
    CROSS JOIN jobs AS run ON id = job_id
    WHERE (trouble != 'failed' OR state = 'failed') AND (state IN ('running', 'stalled') OR (
      touched >= :since AND id = (SELECT id FROM jobs WHERE (namespace, name) = (run.namespace, run.name)
                                  AND owner = run.owner ORDER BY last_time DESC LIMIT 1)))
    GROUP BY namespace, name, owner ORDER BY last_time DESC"""
_COSTS = f"""
    SELECT {{0}} AS name, sum(gpu_hours_lost) * 3600 AS lost
    FROM incidents INDEXED BY incidents_with_cost
    WHERE gpu_hours_lost IS NOT NULL AND time >= (SELECT clock FROM ledger) - {COST_DAYS * DAY}
    AND reported_at IS NOT NULL GROUP BY 1 ORDER BY lost DESC, 1 LIMIT {COSTLIEST}"""
_NODES = "SELECT node, class, fault_at FROM node_alerts WHERE fault_at >= :since ORDER BY fault_at DESC"
_CLASSES = f"""
    SELECT id, 4 + has_failed + by_rule + is_secondary + 2 * (returned_at IS NOT NULL)
               + 2 * (status_at IS NOT NULL OR id IN (SELECT class FROM mutes)) AS cost,
           max(coalesce(new_at, 0), coalesce(returned_at, 0), coalesce(status_at, 0)) AS at,
           {STATUS} AS status
    FROM classes LEFT JOIN triage ON class = id ORDER BY max(last_seen, at) DESC, id"""
# Running jobs come first, and the oldest of them, so that the choice stays the same from scrape to scrape.
_PROGRESS = f"""
    SELECT series.id, series.namespace, series.family,
           (SELECT count(*) FROM json_each(CAST(record AS TEXT), '$.progress')
            WHERE key IN {PROGRESS_FIELDS} AND value IS NOT NULL)
           + (owner != '') + (goodput IS NOT NULL) AS cost
    FROM series CROSS JOIN jobs ON jobs.rowid = {LATEST_RUN}
    ORDER BY state NOT IN ('running', 'stalled'), series.id"""
_TOTALS = """
    SELECT max_series, clock, series_since,
           (SELECT count(*) FROM series_classes) + (SELECT count(*) FROM series_nodes),
           (SELECT count(*) FROM jobs WHERE state IN ('starting', 'running', 'stalled') AND NOT EXISTS (
              SELECT 1 FROM series WHERE (namespace, name) = (jobs.namespace, jobs.name)))
    FROM ledger"""


class Candidate(NamedTuple):
    """A candidate is a set of gauges that are exported together or not at all."""

    kind: str
    key: Hashable  # The metrics' SQL finds its row by this.
    cost: int  # It takes so many series.
    subject: Hashable  # This is the job, node or class that it is about.
    namespace: str = ""
    family: str = ""
    class_id: str = ""
    is_recent: bool = False


class Candidates(NamedTuple):
    max_series: int
    counters: int  # These series are exported in any case.
    jobs_without_series: int
    alerts: list[Candidate]
    incidents: list[Candidate]
    classes: list[Candidate]
    progress: list[Candidate]
    costs: list[Candidate]
    troubles: list[Candidate]


class _Incident(NamedTuple):
    id: str
    namespace: str
    name: str
    owner: str
    family: str
    class_id: str
    node: str
    blame: str
    backlog: int
    reported_at: float
    time: float
    has_cost: int

    @property
    def job(self) -> tuple[str, str, str]:
        return self.namespace, self.name, self.owner


def find_candidates(db: sqlite3.Connection) -> Candidates:
    max_series, clock, since, counters, jobs_without_series = db.execute(_TOTALS).fetchone()
    recent = clock - RECENT_SECONDS

    def rows(query: str, columns: str) -> list[Any]:
        return fetch_as_one_row(db, columns, query, {"since": since})

    columns = ", ".join(_Incident._fields).replace("class_id", "class")
    incidents = _latest_of_each_job([_Incident(*row) for row in rows(_INCIDENTS, columns)])
    alerts = [_failure(incident, recent) for incident in incidents if not incident.backlog]
    for kind, query in (
        ("stalled", _TROUBLED_JOBS.format("stalled_at", "jobs_stalled", 0)),
        ("nan_logged", _TROUBLED_JOBS.format("nan_loss_at", "jobs_at_nan", ":since")),
    ):
        alerts += [
            Candidate(
                kind, job_id, 1 + bool(owner), (namespace, name, owner), namespace, family,
                is_recent=kind == "stalled",  # No alert reads the other, but it keeps its reserved room.
            )
            for job_id, namespace, name, owner, family, _ in rows(query, _TROUBLED_JOB)
        ]  # fmt: skip
    alerts += [
        Candidate(kind, job_id, 1, (namespace, name, owner), namespace, family, is_recent=True)
        for job_id, namespace, name, owner, family, _, kind in rows(_CONDITIONS, f"{_TROUBLED_JOB}, kind")
    ]
    alerts += [
        Candidate("node_fault", (node, class_id), 1, node, class_id=class_id, is_recent=at > recent)
        for node, class_id, at in rows(_NODES, "node, class, fault_at")
    ]
    classes = rows(_CLASSES, "id, cost, at, status")
    alerts += [
        Candidate("new_class", class_id, cost, class_id, is_recent=at > recent and status in _NEEDS_TRIAGE)
        for class_id, cost, at, status in sorted(classes, key=lambda row: -row[2])
        if (at and at >= since) or status == "muted"  # Alerts read a mute too.
    ]
    return Candidates(
        max_series,
        counters + count_job_series(db),
        jobs_without_series,
        alerts,
        _incident_details(incidents),
        [Candidate("class", class_id, cost, class_id) for class_id, cost, *_ in classes],
        [
            Candidate("progress", series_id, cost, series_id, namespace, family)
            for series_id, namespace, family, cost in rows(_PROGRESS, "id, namespace, family, cost")
            if cost
        ],
        [
            Candidate("cost", (by, name, lost), 1, name)
            for by in ("class", "owner", "node")
            for name, lost in rows(_COSTS.format(by), "name, lost")
        ],
        [
            Candidate("trouble", (job_id, trouble), 1, job_id, namespace, family)
            for job_id, namespace, family, trouble in rows(_TROUBLES, "id, namespace, family, trouble")
        ],
    )


def _latest_of_each_job(incidents: list[_Incident]) -> list[_Incident]:
    counts: Counter[tuple[str, str, str]] = Counter()
    kept = []
    for incident in incidents:
        counts[incident.job] += 1
        if counts[incident.job] <= INCIDENTS_PER_JOB:
            kept.append(incident)
    return kept


def _failure(incident: _Incident, recent: float) -> Candidate:
    # A node is suspected from its own failures, so those take turns by node.
    family = incident.node if incident.blame == "infrastructure" and incident.node else incident.family
    job, is_recent = incident.job, incident.reported_at > recent
    return Candidate("failed", incident.id, 2, job, incident.namespace, family, incident.class_id, is_recent)


def _incident_details(incidents: list[_Incident]) -> list[Candidate]:
    details, seen = [], set()
    for each in sorted(incidents, key=lambda each: -each.time):
        job = (each.namespace, each.name)
        kind, cost = ("earlier_incident", 3) if job in seen else ("latest_incident", 4)
        details.append(Candidate(kind, each.id, cost + each.has_cost, job, each.namespace, each.family))
        seen.add(job)
    return details
