"""This module renders the pages that sum up a period: what is wrong, the noise, and what failures cost."""

import math
import sqlite3
import time
from typing import get_args

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from traintail.model import Blame
from traintail.serve.page.charts import TimeAxis, bar_chart
from traintail.serve.page.rendering import render
from traintail.serve.parameters import parse_ranking
from traintail.store import conditions, summaries
from traintail.store.costs import Grouping, costs_by, total_cost
from traintail.store.noise import loudest
from traintail.store.queries import class_json, job_summary
from traintail.store.search import CLASSES, JOBS, NODES, READERS, Search, find
from traintail.store.triage import triaged_since

RANGES = {
    "15m": (900, "15 minutes"),
    "1h": (3600, "hour"),
    "6h": (6 * 3600, "6 hours"),
    "24h": (86400, "24 hours"),
    "7d": (7 * 86400, "7 days"),
    "30d": (30 * 86400, "30 days"),
}
CHARTED_SEVERITIES = ("error", "warning", "notice")
_ROWS, _INBOX_ROWS, _NOISE_ROWS = 6, 5, 50
_CONFIRM_SECONDS = 120


def overview(request: Request, db: sqlite3.Connection) -> Response:
    now = time.time()
    first = summaries.first_activity(db)
    if first is None:
        return render(request, "welcome.html")
    chosen = _chosen_range(request, _fitting_range(now - first))
    seconds, period = RANGES[chosen]
    since = now - seconds
    axis = TimeAxis.over(since, now)
    failures = summaries.latest_failures(db, since, _ROWS)
    new = find(db, CLASSES, Search({"inbox": True}, sort="harm", limit=_INBOX_ROWS), now)
    return render(
        request,
        "overview.html",
        ranges=RANGES,
        chosen=chosen,
        period=period,
        states=summaries.job_states(db, since),
        totals=summaries.incident_totals(db, since),
        failures=failures,
        earlier=[] if failures else summaries.latest_failures(db, float("-inf"), 3),
        stalled=find(db, JOBS, Search({"state": "stalled"}, sort="recent", limit=3), now),
        unwell=[job_summary(record) for record in conditions.jobs_with_conditions(db)],
        faults=conditions.faulty_nodes(db, since),
        faulty_total=find(db, NODES, Search({"faulty_since": since}, limit=1), now).total,
        silent=find(db, READERS, Search({"state": "silent"}, limit=3), now),
        blames=summaries.incidents_by_blame(db, since),
        nodes=summaries.suspect_nodes(db, since, 4),
        inbox=[class_json(db, row, now) for row in new.rows],
        inbox_total=new.total,
        just_triaged=just_triaged(db),
        noise=loudest(db, since, "events", 5),
        incident_chart=bar_chart(
            axis, summaries.incidents_over_time(db, axis.start, axis.step), get_args(Blame)
        ),
        event_chart=bar_chart(
            axis, summaries.events_over_time(db, axis.start, axis.step), CHARTED_SEVERITIES
        ),
    )


def costs(request: Request, db: sqlite3.Connection) -> Response:
    chosen = _chosen_range(request, "7d")
    seconds, period = RANGES[chosen]
    sums = {by: costs_by(db, by, time.time() - seconds, math.inf) for by in get_args(Grouping)}
    total = total_cost(sums["class"])
    return render(request, "costs.html", ranges=RANGES, chosen=chosen, period=period, sums=sums, total=total)


def noise(request: Request, db: sqlite3.Connection) -> Response:
    chosen, order = _chosen_range(request, "24h"), request.query_params.get("sort") or "events"
    ranking = parse_ranking({"since": chosen, "sort": order, "limit": str(_NOISE_ROWS)}.items(), time.time())
    ranges = {name: each for name, each in RANGES.items() if each[0] >= 3600 or name == chosen}
    return render(
        request, "noise.html", ranges=ranges, chosen=chosen, order=order, rows=loudest(db, *ranking)
    )


def just_triaged(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """An edit takes its row out of the inbox, so the page confirms it and leads back to the class."""
    return triaged_since(db, time.time() - _CONFIRM_SECONDS, _ROWS)


def _chosen_range(request: Request, default: str) -> str:
    chosen = request.query_params.get("since") or default
    if chosen not in RANGES:
        raise HTTPException(400, f"since: should be one of {', '.join(RANGES)}, not {chosen[:80]!r}")
    return chosen


def _fitting_range(age: float) -> str:
    """Choose a range of one day, unless all that is known fits in a shorter one."""
    return next((name for name in ("15m", "1h", "6h") if age <= RANGES[name][0]), "24h")
