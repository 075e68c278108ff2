"""This module renders the pages that list, filter and search. They take the API's parameters."""

import sqlite3
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from traintail.serve.page.overview import just_triaged
from traintail.serve.page.rendering import redirect, render, url
from traintail.serve.parameters import choices, parse_search
from traintail.store.queries import Json, class_json, incident_json, job_summary, node_json, reader_json
from traintail.store.search import CLASSES, INCIDENTS, JOBS, NODES, READERS, Listing, Search, find
from traintail.store.summaries import latest_incident

_PAGE_SIZE = 50
_HITS_OF_EACH = 8
_ROWS: dict[str, Callable[[sqlite3.Connection, sqlite3.Row], Json]] = {
    "incidents": lambda _, row: incident_json(row["record"]),
    "jobs": lambda db, row: job_summary(row["record"]) | {"incident": latest_incident(db, row["id"])},
    "classes": lambda db, row: class_json(db, row, time.time()),
    "nodes": node_json,
    "readers": lambda _, row: reader_json(row),
}


def jobs(request: Request, db: sqlite3.Connection) -> Response:
    """List jobs. A name alone, as in a dashboard's or an alert's link, leads to the latest such job."""
    given = _given(request, JOBS)
    if "name" in given and given.keys() <= {"namespace", "name", "owner"}:
        for filters in ({"namespace": ""} | given, given):
            if rows := find(db, JOBS, Search(filters, sort="recent", limit=1), time.time()).rows:
                return redirect(url(request, "jobs", rows[0]["id"]))
    return _list(JOBS, request, db)


def incidents(request: Request, db: sqlite3.Connection) -> Response:
    return _list(INCIDENTS, request, db)


def classes(request: Request, db: sqlite3.Connection) -> Response:
    return _list(CLASSES, request, db, just_triaged=just_triaged(db))


def nodes(request: Request, db: sqlite3.Connection) -> Response:
    return _list(NODES, request, db)


def node(request: Request, _: sqlite3.Connection) -> Response:
    return redirect(url(request, "nodes", None, {"name": request.path_params["id"]}))


def readers(request: Request, db: sqlite3.Connection) -> Response:
    return _list(READERS, request, db)


def search(request: Request, db: sqlite3.Connection) -> Response:
    words = {"q": request.query_params.get("q", "").strip()}
    hits = {x.table: _found(request, db, x, words, _HITS_OF_EACH) for x in (CLASSES, INCIDENTS, JOBS, NODES)}
    return render(request, "search.html", hits=hits, q=words["q"])


def _list(listing: Listing, request: Request, db: sqlite3.Connection, **more: Any) -> Response:
    given = _given(request, listing)
    found = _found(request, db, listing, given, _PAGE_SIZE) | more
    given.pop("offset", None)
    return render(request, f"{listing.table}.html", given=given, choices=partial(choices, listing), **found)


def _found(
    request: Request, db: sqlite3.Connection, listing: Listing, given: Mapping[str, str], limit: int
) -> Json:
    now = time.time()
    defaults = {"limit": str(limit), "sort": "attention" if "attention" in listing.orders else "recent"}
    defaults |= {"sort": "harm"} if given.get("inbox") == "true" else {}
    search = parse_search(listing, {**defaults, **given}.items(), now, request.app.state.site.pastes)
    found = find(db, listing, search, now)
    rows = [_ROWS[listing.table](db, row) for row in found.rows]
    return {"rows": rows, "total": found.total, "offset": search.offset, "limit": search.limit}


def _given(request: Request, listing: Listing) -> dict[str, str]:
    """Return the known, non-empty parameters. Forms send empty fields, and other programs add their own."""
    known = {*listing.filters, "q", "sort", "offset"}
    return {name: text for name, text in request.query_params.items() if text and name in known}
