"""This module serves the JSON API, which docs/api.md describes."""

import sqlite3
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import get_args
from urllib.parse import urlencode

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from traintail.serve.parameters import parse_period, parse_ranking, parse_search
from traintail.store.costs import Grouping, costs_by, total_cost
from traintail.store.noise import loudest
from traintail.store.queries import (
    Json,
    change_json,
    class_json,
    incident_json,
    job_json,
    node_json,
    reader_json,
)
from traintail.store.search import (
    CHANGES,
    CLASSES,
    INCIDENTS,
    JOBS,
    NODES,
    READERS,
    Listing,
    find,
    find_by_id,
)

PREFIX = "/api/v1"
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
ToJson = Callable[[sqlite3.Connection, sqlite3.Row], Json]


def refusal(error: HTTPException) -> Response:
    return _respond({"error": error.detail}, error.status_code, error.headers)


def required(request: Request, db: sqlite3.Connection, listing: Listing) -> sqlite3.Row:
    """Return the row that the request's path names, or raise a 404."""
    row_id = request.path_params["id"]
    if row := find_by_id(db, listing, row_id):
        return row
    raise HTTPException(404, f"None of the {listing.table} has the id {row_id[:200]!r}. It may have expired.")


def _list_view(listing: Listing, to_json: ToJson, request: Request, db: sqlite3.Connection) -> Response:
    now = time.time()
    search = parse_search(listing, request.query_params.multi_items(), now, request.app.state.site.pastes)
    found = find(db, listing, search, now)
    end = search.offset + len(found.rows)
    parameters: dict[str, object] = {**request.query_params, "offset": end}
    if listing is CHANGES and found.rows and search.sort != "recent":
        # The oldest changes may go between two pages, which would shift an offset.
        parameters |= {"after": found.rows[-1]["id"], "offset": 0}
    following = f"{PREFIX}/{listing.table}?{urlencode(parameters)}"
    return _respond(
        {
            listing.table: [to_json(db, row) for row in found.rows],
            "total": found.total,
            "limit": search.limit,
            "offset": search.offset,
            "next": following if end < found.total else None,
        }
    )


def _item_view(listing: Listing, to_json: ToJson, request: Request, db: sqlite3.Connection) -> Response:
    return _respond(to_json(db, required(request, db, listing)))


def _costs(request: Request, db: sqlite3.Connection) -> Response:
    since, until = parse_period(request.query_params.multi_items(), time.time())
    sums = {f"by_{by}": costs_by(db, by, since, until) for by in get_args(Grouping)}
    return _respond({"total": total_cost(sums["by_class"]), **sums})


def _noise(request: Request, db: sqlite3.Connection) -> Response:
    return _respond({"noise": loudest(db, *parse_ranking(request.query_params.multi_items(), time.time()))})


def _job(db: sqlite3.Connection, row: sqlite3.Row) -> Json:
    count, latest, _ = db.execute(
        "SELECT count(*), id, max(time) FROM incidents WHERE job_id = ?", (row["id"],)
    ).fetchone()
    return job_json(db, row["record"]) | {"incident_count": count, "latest_incident_id": latest}


def _respond(content: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    body = msgspec.json.encode(content) + b"\n"
    return Response(body, status, {**_HEADERS, **(headers or {})}, "application/json")


_RESOURCES: list[tuple[Listing, ToJson]] = [
    (JOBS, _job),
    (INCIDENTS, lambda _, row: incident_json(row["record"])),
    (CLASSES, lambda db, row: class_json(db, row, time.time())),
    (CHANGES, lambda _, row: change_json(row)),
    (NODES, node_json),
    (READERS, lambda _, row: reader_json(row)),
]
VIEWS: dict[str, Callable[[Request, sqlite3.Connection], Response]] = {
    f"{PREFIX}/{listing.table}{suffix}": partial(view, listing, to_json)
    for listing, to_json in _RESOURCES
    for suffix, view in (("", _list_view), ("/{id:path}", _item_view))
}
VIEWS |= {f"{PREFIX}/costs": _costs, f"{PREFIX}/noise": _noise}
CLASS = f"{PREFIX}/classes/{{id:path}}"
