"""This module renders the pages of one job, one incident and one class."""

import sqlite3
import time

from starlette.requests import Request
from starlette.responses import Response

from traintail.model import SEVERITY_ORDER
from traintail.report.formats import epoch
from traintail.serve.api import required
from traintail.serve.page.charts import TimeAxis, bar_chart, line_chart
from traintail.serve.page.overview import CHARTED_SEVERITIES
from traintail.serve.page.rendering import render
from traintail.store import summaries
from traintail.store.queries import Json, class_json, incident_json, job_json
from traintail.store.search import CLASSES, INCIDENTS, JOBS, Search, find, find_by_id
from traintail.store.variants import stored_examples

_TIMELINE_ROWS = 20
_ROWS, _JOBS_TO_MUTE = 8, 200
_LEAST_AXIS_SECONDS = 300


def job(request: Request, db: sqlite3.Connection) -> Response:
    now = time.time()
    job = job_json(db, required(request, db, JOBS)["record"])
    found = find(db, INCIDENTS, Search({"job_id": job["id"]}, limit=_TIMELINE_ROWS), now)
    incidents = [incident_json(row["record"]) for row in found.rows]
    timeline = _timeline(db, job["id"], incidents)
    losses = _losses(db, job)
    # A backlog is read at one time, but its lines may carry times of their own.
    times = [epoch(job["first_seen"]), epoch(job["last_seen"]), *summaries.event_span(db, job["id"])]
    times += [entry["time"] for entry in timeline] + [time for time, _ in losses]
    axis = TimeAxis.over(min(*times, max(times) - _LEAST_AXIS_SECONDS), max(times))
    events = summaries.events_over_time(db, axis.start, axis.step, job["id"])
    same_name = Search({"namespace": job["namespace"], "name": job["name"]}, limit=1)
    return render(
        request,
        "job.html",
        job=job,
        incidents=incidents,
        incident_total=found.total,
        timeline=timeline,
        began=min(times),
        runs=find(db, JOBS, same_name, now).total,
        loss_chart=line_chart(axis, losses),
        event_chart=bar_chart(axis, events, CHARTED_SEVERITIES),
    )


def incident(request: Request, db: sqlite3.Connection) -> Response:
    incident = incident_json(required(request, db, INCIDENTS)["record"])
    return render(
        request,
        "incident.html",
        incident=incident,
        kind=(row := find_by_id(db, CLASSES, incident["class"])) and class_json(db, row, time.time()),
        of_class=summaries.spread(db, "class", incident["class"]),
        on_node=summaries.spread(db, "node", incident["node"]) if incident["node"] else None,
    )


def message_class(request: Request, db: sqlite3.Connection) -> Response:
    now = time.time()
    kind = class_json(db, required(request, db, CLASSES), now)
    found = find(db, INCIDENTS, Search({"class": kind["class"]}, limit=_ROWS), now)
    jobs = summaries.jobs_with_class(db, kind["class"], _JOBS_TO_MUTE)
    return render(
        request,
        "class.html",
        kind=kind,
        suggestion=None if kind["by_rule"] or kind["replaced_by"] else _suggestion(db, kind),
        namespaces=summaries.namespaces_with_class(db, kind["class"]),
        incidents=[incident_json(row["record"]) for row in found.rows],
        incident_total=found.total,
        jobs=jobs[:_ROWS],
        job_names=sorted({job["name"] for job in jobs}),
    )


def _losses(db: sqlite3.Connection, job: Json) -> list[tuple[float, float | None]]:
    """Return the stored curve, and then the latest loss, which may lie between two of its points."""
    losses = summaries.loss_curve(db, job["id"])
    if losses and (progress := job["progress"]) and (time := epoch(progress["time"])) >= int(losses[-1][0]):
        losses.append((max(time, losses[-1][0]), progress["loss"]))
    return losses


def _suggestion(db: sqlite3.Connection, kind: Json) -> object:
    from traintail.classify.suggest import suggest_rule  # A hub needs the classifier only here.

    traits = (kind["category"], kind["severity"], kind["blame"])
    return suggest_rule(kind["class"], kind["example"], *traits, stored=stored_examples(db))


def _timeline(db: sqlite3.Connection, job_id: str, incidents: list[Json]) -> list[Json]:
    """Return a job's incidents and classes, newest first. A class within an incident is not repeated."""
    explained = {part["class"] for incident in incidents for part in [incident, *incident["symptoms"]]}
    entries = [{"time": epoch(incident["time"]), "incident": incident} for incident in incidents]
    entries += [
        {**row, "time": row["first_seen"], "severity": list(SEVERITY_ORDER)[row["severity"]]}
        for row in summaries.first_occurrences(db, job_id, _TIMELINE_ROWS)
        if row["class"] not in explained
    ]
    return sorted(entries, key=lambda entry: -entry["time"])
