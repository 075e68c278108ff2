"""This module converts grafanalib's JSON, which has Grafana 4's schema, to that of Grafana 10 and later.

Declaring the newer schema stops Grafana's own migrations, so their work is done here.
"""

import json
from typing import Any

from grafanalib._gen import DashboardEncoder
from grafanalib.core import Dashboard

from traintail.grafana.dashboards.style import Json

SCHEMA_VERSION = 39


def modern_json(dashboard: Dashboard) -> Json:
    board: Json = _without_nulls(json.loads(json.dumps(dashboard, cls=DashboardEncoder)))
    _drop(board, "__inputs rows style hideControls sharedCrosshair")
    _drop(board["timepicker"], "time_options")
    for variable in board["templating"]["list"]:
        _drop(variable, "auto auto_min auto_count useTags")
        _drop(variable["current"], "tags")
        if "value" not in variable["current"]:
            _drop(variable, "current")
    for panel in board["panels"]:
        _modernise(panel)
    return board


def _modernise(panel: Json) -> None:
    _drop(panel, "editable error")
    if panel["type"] == "row":
        for key in panel.keys() - {"type", "id", "title", "collapsed", "gridPos", "panels"}:
            del panel[key]
        for inner in panel["panels"]:
            _modernise(inner)
        return
    for target in panel["targets"]:
        _drop(target, "query target metric step interval intervalFactor")
        target["range"] = not target["instant"]
    defaults, options = panel["fieldConfig"]["defaults"], panel["options"]
    first, *others = defaults["thresholds"]["steps"] or [{"color": "green"}]
    defaults["thresholds"]["steps"] = [first | {"value": None}, *others]
    if panel["type"] == "timeseries":
        options["legend"].setdefault("showLegend", True)
    elif panel["type"] == "table":
        defaults["color"] = panel.pop("color")
        _drop(panel, "columns fontSize mappings")
        defaults["custom"]["cellOptions"] = {"type": defaults["custom"].pop("displayMode")}


def _drop(holder: Json, keys: str) -> None:
    for key in keys.split():
        del holder[key]


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value
