"""This module parses a query string into a search, or raises a 400 that names the wrong parameter."""

import math
import re
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import get_args

from pydantic import TypeAdapter
from starlette.exceptions import HTTPException

from traintail.classify.pasted import Paste, PasteReader
from traintail.config import Duration, suggestion
from traintail.diagnose.job import JobState
from traintail.model import Blame, Category, ConditionKind, Fault, Severity
from traintail.store.changes import ChangeKind
from traintail.store.noise import Order
from traintail.store.search import JOBS, READERS, Listing, Search, Value
from traintail.store.triage import Status

MAX_LIMIT = 1000
_MAX_OFFSET = 10**9
_MAX_ID = 2**53
_MAX_QUERY_CHARS = 20_000
_SWITCHES = ("new", "by_rule", "inbox", "has_condition")
_CHOICES = {
    "category": get_args(Category),
    "blame": get_args(Blame),
    "severity": get_args(Severity),
    "kind": get_args(ChangeKind),
    "status": get_args(Status),
    "fault": get_args(Fault),
    "condition": get_args(ConditionKind),
}


def choices(listing: Listing, name: str) -> Collection[str]:
    """Return the values that a parameter allows, or nothing if it takes any value."""
    if name == "state" and listing is READERS:
        return ("active", "silent", "left")
    if name == "state":
        return get_args(JobState) if listing is JOBS else ("suspected", "confirmed")
    if name in _SWITCHES:
        return ("true", "false")
    return listing.orders if name == "sort" else _CHOICES.get(name, ())


def parse_search(
    listing: Listing, parameters: Iterable[tuple[str, str]], now: float, pastes: PasteReader
) -> Search:
    known = [*listing.filters, "q", "sort", "limit", "offset"]
    given: dict[str, str] = {}
    for name, text in parameters:
        if name not in known:
            hint = suggestion(name, known) or f" (known: {', '.join(known)})"
            raise HTTPException(400, f"unknown parameter {name!r}{hint}")
        if name in given:
            raise HTTPException(400, f"{name}: given twice")
        if (allowed := choices(listing, name)) and text not in allowed:
            raise _bad_value(name, f"one of {', '.join(allowed)}", text)
        given[name] = text
    if len(q := given.get("q", "")) > _MAX_QUERY_CHARS:
        raise HTTPException(400, f"q: should be at most {_MAX_QUERY_CHARS:,} characters; paste the end of it")
    paste = pastes.read(q) if q.split()[1:] else Paste("", [], [])
    return Search(
        filters={name: _value(name, text, now) for name, text in given.items() if name in listing.filters},
        q=q,
        pasted_text=paste.text,
        fingerprints=paste.fingerprints,
        classes=paste.classes,
        sort=given.get("sort"),
        limit=_whole_number("limit", given.get("limit", str(Search.limit)), 1, MAX_LIMIT),
        offset=_whole_number("offset", given.get("offset", "0"), 0, _MAX_OFFSET),
    )


def parse_period(parameters: Iterable[tuple[str, str]], now: float) -> tuple[float, float]:
    period = {"since": -math.inf, "until": math.inf}
    for name, text in parameters:
        if name not in period:
            raise HTTPException(400, f"unknown parameter {name!r} (known: since, until)")
        period[name] = _time(name, text, now)
    return period["since"], period["until"]


def parse_ranking(parameters: Iterable[tuple[str, str]], now: float) -> tuple[float, Order, int]:
    given = {"since": "24h", "sort": "events", "limit": "50"}
    for name, text in parameters:
        if name not in given:
            raise HTTPException(400, f"unknown parameter {name!r} (known: {', '.join(given)})")
        given[name] = text
    if given["sort"] not in get_args(Order):
        raise _bad_value("sort", f"one of {', '.join(get_args(Order))}", given["sort"])
    order: Order = "jobs" if given["sort"] == "jobs" else "events"
    return _time("since", given["since"], now), order, _whole_number("limit", given["limit"], 1, MAX_LIMIT)


def _value(name: str, text: str, now: float) -> Value:
    if name == "after":
        return _whole_number(name, text, 0, _MAX_ID)
    if name.endswith(("since", "until")):
        return _time(name, text, now)
    return text == "true" if name in _SWITCHES else text


def _time(name: str, text: str, now: float) -> float:
    try:
        if re.fullmatch(r"[0-9]{1,11}(\.[0-9]+)?", text):
            return float(text)
        if re.fullmatch(r"[0-9.]+[a-z]+", text):
            return now - float(TypeAdapter(Duration).validate_python(text))
        # The plus of a zone arrives as a space unless it was escaped.
        time = datetime.fromisoformat(re.sub(r"(T\S+) (?=\d\d:?\d\d$)", r"\1+", text))
        if time.tzinfo:
            return time.timestamp()
    except (ValueError, OverflowError):
        pass
    raise _bad_value(
        name, "a time such as 2026-01-31T12:00:00Z, Unix seconds, or an age such as 15m or 7d", text
    )


def _whole_number(name: str, text: str, least: int, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,16}", text) or not least <= int(text) <= most:
        raise _bad_value(name, f"a whole number from {least} to {most}", text)
    return int(text)


def _bad_value(name: str, wanted: str, text: str) -> HTTPException:
    return HTTPException(400, f"{name}: should be {wanted}, not {text[:80]!r}")
