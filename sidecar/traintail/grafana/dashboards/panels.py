"""This module gives grafanalib's panels common settings. Widths are in 24ths, and `board` places them."""

from collections.abc import Sequence
from typing import NamedTuple

from grafanalib.core import GridPos, Panel, RowPanel, Stat, Target, TimeSeries

from traintail.grafana.dashboards.style import GREY, Json, Words, mappings, steps

DATASOURCE = {"type": "prometheus", "uid": "${ds}"}
Queries = str | dict[str, str]  # It is one query, or several by their legends.


def common(title: str, description: str, queries: Queries, width: int, height: int, **target: object) -> Json:
    named = {"": queries} if isinstance(queries, str) else queries
    return {
        "title": title,
        "description": description,
        "dataSource": DATASOURCE,
        "gridPos": GridPos(h=height, w=width, x=0, y=0),
        "targets": [
            Target(expr=query, legendFormat=legend, refId=chr(ord("A") + index), **target)
            for index, (legend, query) in enumerate(named.items())
        ],
    }


def stat(
    title: str,
    description: str,
    query: str,
    *,
    width: int = 4,
    unit: str = "locale",
    decimals: int | None = None,
    above_zero: str | None = None,
    words: Words | None = None,
    empty: str = "No data",
    links: Sequence[Json] = (),
) -> Panel:
    return Stat(
        **common(title, description, query, width, 3, instant=True),
        format=unit,
        decimals=decimals,
        reduceCalc="lastNotNull",
        noValue=empty,
        graphMode="none",
        thresholds=steps(above_zero),
        mappings=mappings(words or {}),
        color={"mode": "thresholds"},
        extraJson={
            "fieldConfig": {"defaults": {"links": list(links)}},
            "options": {"text": {"valueSize": 26}},
        },
    )


class Finding(NamedTuple):
    text: str
    colour: str
    query: str  # The finding holds if this gives any series.


def first_of(
    title: str,
    description: str,
    findings: list[Finding],
    *,
    empty: str,
    width: int,
    height: int,
    size: int,
    links: Sequence[Json] = (),
) -> Panel:
    """Build a coloured tile with the first finding that holds. Each has its own query, to keep them short."""
    # A query with no rows would make Grafana take the reduced values for text.
    queries = {
        x.text: f"{rank} * group({x.query}) or vector({len(findings)})" for rank, x in enumerate(findings)
    }
    words: Words = {str(rank): (each.text, each.colour) for rank, each in enumerate(findings)}
    words[str(len(findings))] = (empty, GREY)
    return Stat(
        **common(title, description, queries, width, height, instant=True),
        transformations=[{"id": "reduce", "options": {"reducers": ["min"]}}],
        reduceCalc="min",
        noValue=empty,
        colorMode="background_solid",
        graphMode="none",
        textMode="value",
        thresholds=[{"color": GREY, "value": None}],
        mappings=mappings(words),
        color={"mode": "thresholds"},
        extraJson={
            "fieldConfig": {"defaults": {"links": list(links)}},
            "options": {"text": {"valueSize": size}},
        },
    )


def lines(
    title: str,
    description: str,
    queries: Queries,
    *,
    unit: str,
    width: int = 8,
    empty: str = "No data",
    has_legend: bool = True,
) -> Panel:
    one_colour = {} if has_legend else {"color": {"mode": "fixed", "fixedColor": "blue"}}
    return TimeSeries(
        **common(title, description, queries, width, 8),
        unit=unit,
        lineWidth=2,
        tooltipMode="multi",
        tooltipSort="desc",
        maxDataPoints=500,
        extraJson={
            "fieldConfig": {"defaults": {"noValue": empty, **one_colour}},
            "options": {"legend": {"showLegend": has_legend}},
        },
    )


def columns_over_time(title: str, description: str, query: str, *, width: int = 24) -> Panel:
    """Build columns, each of which counts the `$__interval` that begins at its time."""
    defaults = {
        "noValue": "None was recorded in this time range",
        "color": {"mode": "fixed", "fixedColor": "red"},
    }
    return TimeSeries(
        **common(title, description, {title: query}, width, 6),
        unit="short",
        drawStyle="bars",
        barAlignment=1,
        fillOpacity=80,
        showPoints="never",
        valueMin=0,
        valueDecimals=0,
        interval="1m",
        maxDataPoints=80,
        extraJson={"fieldConfig": {"defaults": defaults}, "options": {"legend": {"showLegend": False}}},
    )


def folded(title: str, panels: list[Panel]) -> Panel:
    """Build a row that is closed at first, so that its queries run only when someone asks for them."""
    return RowPanel(title=title, collapsed=True, panels=panels, gridPos=GridPos(h=1, w=24, x=0, y=0))
