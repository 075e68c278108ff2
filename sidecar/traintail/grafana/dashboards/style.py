"""This module defines the words, colours and links that mean the same on every dashboard."""

from typing import Any

from traintail.report.formats import CONDITIONS, RETRY

Json = dict[str, Any]
# This gives a value its words and its colour. Only a state has a colour.
Words = dict[str, tuple[str, str | None]]

GREY = "#8e8e99"
STATES: Words = {
    "failed": ("Failed", "red"),
    "stalled": ("Stalled", "orange"),
    **{kind: (name, "orange") for kind, name in CONDITIONS.items()},
    "running": ("Running", "green"),
    "starting": ("Starting", "blue"),
    "finished": ("Finished", "blue"),
    "unknown": ("Unknown", GREY),
}
AUDIENCES: Words = {"operators": ("Cluster operators", None), "owner": ("Job owner", None)}
VERDICTS: Words = {verdict: (words, None) for verdict, words in RETRY.items()}


def mappings(words: Words) -> list[Json]:
    options = {value: {"text": text, "color": colour} for value, (text, colour) in words.items()}
    return [{"type": "value", "options": options}] if options else []


def cell(column: str) -> str:
    """Return a Grafana variable for a value of the clicked row, encoded for a URL."""
    return f"${{__data.fields.{column}:percentencode}}"


def page_link(title: str, path: str) -> Json:
    return {"title": title, "url": "${page:raw}" + path, "targetBlank": True}


def dashboard_link(title: str, name: str, variables: str) -> Json:
    kept = "${__url_time_range}&${ds:queryparam}&${page:queryparam}"
    return {"title": title, "url": f"/d/traintail-{name}?{variables}&{kept}"}


def steps(above_zero: str | None = None) -> list[Json]:
    """A zero is not green, since only the status bar can say that all is well."""
    return [{"color": "text", "value": None}] + [{"color": above_zero, "value": 0.001}] * bool(above_zero)
