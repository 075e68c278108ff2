"""This module builds the queries on incidents that the alerts about jobs and about the cluster share."""

from traintail.grafana.alerts.alert import Record, label_of
from traintail.grafana.options import AlertOptions
from traintail.grafana.promql import JOB, span

# Alerts use the time of reporting, which incidents in old logs lack.
REPORTED = "traintail_recent_incident_reported_timestamp_seconds"
PEERS_TIME_OUT_SECONDS = 45 * 60
_INFO = "incident:traintail_recent_incident:info"
_INCIDENT = f"{JOB}, incident, class"


def incident_info(options: AlertOptions) -> Record:
    """Record each incident's info. Release 0.1.0 exports none, and its category stands in for `fault`."""
    failed = options.alert_duration + PEERS_TIME_OUT_SECONDS
    window = span(max(failed, options.suspect_node_window, options.spread_window, options.crash_loop_window))
    info = f"last_over_time(traintail_recent_incident_info[{window}])"
    reported = f"group by ({_INCIDENT}, category) (last_over_time({REPORTED}[{window}]))"
    return Record(
        _INFO,
        f"topk by ({_INCIDENT}) (1, group by ({_INCIDENT}, owner, variant, fault) ({info}))\n"
        f"or on ({_INCIDENT}) topk by ({_INCIDENT}) (1,\n"
        f'  label_replace({reported}, "fault", "node", "category", "hardware"))',
    )


def with_info(query: str, labels: str, matchers: str = "") -> str:
    """Add labels of their info to a query's incidents, and keep only those whose info fits the matchers."""
    return f"({query})\n* on ({_INCIDENT}) group_left ({labels}) {_INFO}{matchers and f'{{{matchers}}}'}"


def reported_within(name: str, window: float) -> Record:
    """Record one series per incident in the window. Prefer a cause to symptoms, then a current series."""
    choices = []
    for selector in (f'{REPORTED}{{only_symptoms="false"}}', REPORTED):
        choices += [selector, f"last_over_time({selector}[{span(window)}])"]
    union = f"\n  or on ({JOB}, incident) ".join(choices)
    expr = f"bottomk by ({JOB}, incident) (1,\n  {union}\n) > time() - {window:.0f}"
    return Record(f"incident:traintail_reported:{name}", expr)


def message(matchers: str, labels: str, window: float) -> str:
    """Return a template for the masked message of an incident. Each %q takes one of the alert's `labels`."""
    query = f"last_over_time({REPORTED}{{{matchers}}}[{span(window)}])"
    return label_of(query, labels.split(", "), "template")
