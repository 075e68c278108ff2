"""This module builds the PromQL that alerts and dashboards share.

A hub or reader may come back under another `instance`, and each pod of a job may have its own ledger. So no
query here relies on a target's labels to tell one job or incident from another.
"""

JOB = "training_namespace, training_job"
OWNED_JOB = f"{JOB}, owner"  # Two people may give their jobs one name.
JOB_FILTER = 'training_namespace=~"$namespace", training_job=~"$job"'  # Grafana fills these in.
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def span(seconds: float) -> str:
    """Format a duration as PromQL writes it."""
    whole = round(seconds)
    unit = next(unit for unit, size in _UNITS.items() if whole % size == 0)
    return f"{whole // _UNITS[unit]}{unit}" if whole else "0s"


def select(metric: str, *matchers: str) -> str:
    inside = ", ".join(matcher for matcher in matchers if matcher)
    return f"{metric}{{{inside}}}" if inside else metric
