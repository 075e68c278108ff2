"""A misspelt metric or label is no error to Prometheus: the panel is empty, and the alert never fires."""

import re
from pathlib import Path

import yaml

from tests.dashboards.libraries import BOARDS, panels_of
from tests.support.needs import REPOSITORY
from traintail.serve.metrics.reference import ALL_METRICS

LABELS = {metric.name: set(metric.labels) for metrics in ALL_METRICS.values() for metric in metrics}
SCRAPERS_LABELS = {"job", "instance"}
GROUPS = yaml.safe_load((REPOSITORY / "deploy/prometheus/alerts.yaml").read_text())["groups"]
RULES = [rule for group in GROUPS for rule in group["rules"]]
QUERIES = [
    *(rule["expr"] for rule in RULES),
    *(rule["annotations"]["summary"] for rule in RULES if "alert" in rule),
    *(target["expr"] for b in BOARDS.values() for panel in panels_of(b) for target in panel["targets"]),
    *(variable["query"] for b in BOARDS.values() for variable in b["templating"]["list"]),
    *(marks["expr"] for b in BOARDS.values() for marks in b["annotations"]["list"]),
]


def test_no_query_is_too_long_to_adapt():
    summaries = {rule["annotations"]["summary"] for rule in RULES if "alert" in rule}
    assert [query for query in set(QUERIES) - summaries if len(query) > 600] == []


def test_every_metric_and_matched_label_is_exported():
    selectors = {
        found for q in QUERIES for found in re.findall(r"(?<![\w:])(traintail_[a-z]\w*)(\{.*?\})?", q)
    }
    assert len(selectors) > 50
    assert {name for name, _ in selectors} - set(LABELS) == set()
    for name, matchers in selectors:
        # The owner filter relies on a metric's lack of that label, to keep what has no owner.
        matched = set(re.findall(r"(\w+)(?:=|!=|!~)", matchers.replace('owner=~"$owner"', "")))
        assert matched <= LABELS[name] | SCRAPERS_LABELS, name


def test_every_label_that_groups_or_joins_is_exported():
    clauses = r"\b(?:by|without|on|ignoring|group_left) \(([^)]*)\)"
    used = {
        label for q in QUERIES for clause in re.findall(clauses, q) for label in re.findall(r"\w+", clause)
    }
    assert used - set().union(SCRAPERS_LABELS, *LABELS.values()) == {"Hostname", "hostname"}  # DCGM's.


def test_every_recorded_series_that_is_used_is_recorded():
    used = {name for query in QUERIES for name in re.findall(r"\w+:traintail[\w:]+", query)}
    assert used == {rule["record"] for rule in RULES if "record" in rule}


def test_every_alert_has_promtool_cases():
    cases = "".join(file.read_text() for file in Path(__file__).parents[1].glob("alerts/test_*_alerts.py"))
    assert [rule["alert"] for rule in RULES if "alert" in rule and f'"{rule["alert"]}"' not in cases] == []
