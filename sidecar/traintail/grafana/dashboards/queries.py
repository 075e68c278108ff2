"""This module holds the queries that several dashboards share.

A metric that lacks a label fits a variable's matcher only at the choice All. Several filters rely on that.
"""

from traintail.grafana.promql import JOB, JOB_FILTER, select

LEDGERS = "traintail_shed"  # Every hub exports this, and so does `run` without one.
INCIDENT = "traintail_incident_details_timestamp_seconds"
TROUBLE = "traintail_job_trouble_timestamp_seconds"
CLASS = "traintail_class_details_timestamp_seconds"
OWNERS = 'owner=~"$owner"'
CHOSEN = f"{JOB_FILTER}, {OWNERS}"


def of_jobs(metric: str, *matchers: str) -> str:
    return select(metric, JOB_FILTER, *matchers)


def in_range(selector: str) -> str:
    return f"last_over_time({selector}[$__range])"


def known_at_end(selector: str) -> str:
    """Query the last values of the whole time range, at every step of a chart."""
    return f"last_over_time({selector}[$__range] @ ${{__to:date:seconds}})"


def or_zero(query: str) -> str:
    """Fall back to 0, but only while traintail is scraped."""
    return f"{query} or 0 * group({LEDGERS})"


def troubles(*matchers: str) -> str:
    """Query one series for each job in trouble. Without a hub, the pod that failed first tells the cause."""
    series = select(TROUBLE, CHOSEN, *matchers)
    return f"bottomk by ({JOB}, owner) (1, {series})"


def incidents(*matchers: str, window: str = "$__range", seconds: str = "$__range_s") -> str:
    """Query the incidents of the time range. Each may have several series, so count them by `incident`."""
    return f"last_over_time({select(INCIDENT, CHOSEN, *matchers)}[{window}]) > time() - {seconds}"


def described_incidents(*matchers: str) -> str:
    """Query one series for each incident, with its cause as now understood."""
    series = select(INCIDENT, CHOSEN, *matchers)
    return f"bottomk by (incident) (1, {series} or on (incident) {in_range(series)}) > time() - $__range_s"


def failed_jobs(by: str, query: str) -> str:
    return f"count by ({by}) (group by ({by}, {JOB}, owner) ({query}))"


def incidents_over_time(*matchers: str) -> str:
    """Count each incident in the column of its own time, however late it was read."""
    known = known_at_end(select(INCIDENT, CHOSEN, *matchers))
    return f"count(min by (incident) ({known}) >= time() < time() + $__interval_ms / 1000)"


def with_titles(query: str) -> str:
    """Add the label `title` to a query by class. A class with a counter and no title keeps its id."""
    ids = 'label_join(group by (class) (traintail_class_events_total), "title", "", "class")'
    titles = f"topk by (class) (1, group by (class, title) ({CLASS} or on (class) {ids}))"
    return f"({query}) * on (class) group_left (title) {titles}"


LOST_HOURS = f"max by (incident) ({in_range('traintail_recent_incident_lost_gpu_seconds')}) / 3600"
