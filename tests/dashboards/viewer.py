"""Asks a real Prometheus what Grafana would ask for a dashboard, with no browser."""

import re
import time

from tests.dashboards.libraries import BOARDS


class Viewer:
    def __init__(self, prometheus, name, seconds=6 * 3600, end=None, **chosen):
        self.prometheus, self.board = prometheus, BOARDS[name]
        self.seconds, self.end = seconds, round(end or time.time(), 3)
        self.variables = {each["name"]: each.get("allValue") for each in self.board["templating"]["list"]}
        self.variables |= {name: re.escape(value).replace("\\", "\\\\") for name, value in chosen.items()}
        self.variables |= {"__range": f"{seconds}s", "__range_s": seconds, "__to:date:seconds": self.end}

    def load(self):
        """Ask for all that Grafana does as it opens the dashboard. A closed row asks for nothing."""
        for variable in self.board["templating"]["list"]:
            if asked := re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]):
                period = {"start": self.end - self.seconds, "end": self.end}
                self.prometheus.get(
                    f"label/{asked[2]}/values", **{"match[]": self._filled(asked[1])}, **period
                )
        for marks in self.board["annotations"]["list"]:
            self._run(marks["expr"], points=1500)
        return {panel["title"]: self.values(panel["title"]) for panel in self.board["panels"]}

    def values(self, title):
        """Return a number for each series of a tile or a table, and a list for each of a chart."""
        (panel,) = (panel for panel in self.board["panels"] if panel["title"] == title)
        return [
            value
            for target in panel.get("targets", [])
            for value in self._run(target["expr"], None if target["instant"] else panel["maxDataPoints"])
        ]

    def _run(self, expression, points):
        if points is None:
            rows = self.prometheus.get("query", query=self._filled(expression), time=self.end)["result"]
            return [float(row["value"][1]) for row in rows]
        step = max(self.seconds // points, 1)
        self.variables |= {"__interval": f"{step}s", "__interval_ms": 1000 * step}
        self.variables["__rate_interval"] = f"{step + 60}s"
        span = {"start": f"{self.end - self.seconds:.3f}", "end": self.end, "step": step}
        rows = self.prometheus.get("query_range", query=self._filled(expression), **span)["result"]
        return [[float(value) for _, value in row["values"]] for row in rows]

    def _filled(self, text):
        return re.sub(r"\$\{([\w:]+)\}|\$([a-z_]+)", lambda x: str(self.variables[x[1] or x[2]]), text)
