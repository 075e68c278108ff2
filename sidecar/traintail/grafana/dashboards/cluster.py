"""This dashboard shows what needs action now, whose it is, and what failures cost."""

from dataclasses import replace

from grafanalib.core import Dashboard, Panel

from traintail.grafana.dashboards import classes, nodes, queries, tables
from traintail.grafana.dashboards.board import board
from traintail.grafana.dashboards.panels import columns_over_time, stat
from traintail.grafana.dashboards.queries import OWNERS, of_jobs, or_zero, troubles
from traintail.grafana.dashboards.style import page_link
from traintail.grafana.promql import JOB

_OWNER_INFO = "traintail_job_owner_info"
_OF_THE_OWNERS = f"and on ({JOB}) ({_OWNER_INFO}{{{OWNERS}}} or traintail_job_state{{{OWNERS}}})"
_RUNNING = of_jobs("traintail_job_state", 'state="running"') + f" {_OF_THE_OWNERS}"


def dashboard(page_url: str) -> Dashboard:
    rows = [
        _headlines(),
        [_needing_action()],
        [
            _by_cause(),
            _by_owner(),
            columns_over_time(
                "Failures over time",
                "Each at the time when it happened. A tall column points to something that jobs share.",
                queries.incidents_over_time(),
                width=8,
            ),
        ],
        [tables.incident_table("Latest incidents")],
        [_running()],
    ]
    return board("cluster", "What needs action now, whose is it, and what did failures cost?", page_url, rows)


def lost_hours(*, width: int) -> Panel:
    return stat(
        "GPU-hours lost",
        "The unsaved work, the hang and the restart of each failure in the time range, as far as known.",
        f"sum({queries.LOST_HOURS} and on (incident) {queries.incidents()})",
        width=width,
        unit="none",
        decimals=1,
        empty="None known",
        links=[page_link("Costs", "/costs")],
    )


def _headlines() -> list[Panel]:
    def jobs(title: str, description: str, kinds: str, colour: str) -> Panel:
        chosen = troubles(f'trouble=~"{kinds}"')
        return stat(title, description, or_zero(f"count({chosen})"), above_zero=colour, width=3)

    return [
        jobs("Failed jobs", "Jobs whose latest run has failed lately, and has not gone on.", "failed", "red"),
        jobs("Stalled", "Jobs that hold their GPUs and make no progress.", "stalled", "orange"),
        jobs(
            "Diverged or slow",
            "A NaN loss, a loss spike or a slowdown.",
            "nan_loss|loss_spike|slow",
            "orange",
        ),
        nodes.to_drain(width=3),
        classes.spreading(width=3),
        classes.in_inbox("Errors to triage", "new|regressed", width=3),
        lost_hours(width=3),
        stat(
            "Running", "Jobs that make progress.", or_zero(f"count(group by ({JOB}) ({_RUNNING}))"), width=3
        ),
    ]


def _needing_action() -> Panel:
    cause = tables.Column("Cause", "title", links=[tables.JOB_PAGE])
    shown = [
        tables.TROUBLE,
        tables.NAMESPACE,
        replace(tables.JOB, width=None),
        cause,
        tables.NODE,
        tables.WHO_ACTS,
        tables.OWNER,
        tables.RETRY,
    ]
    return tables.table(
        "Jobs that need action",
        "Each job that has failed, stalled, diverged or slowed down and has not recovered, the newest first.",
        tables.dated("Since", troubles(), shown),
        sort_by="Since",
        height=9,
    )


def _hours(shown: list[tables.Column]) -> tables.Column:
    by = tables.labels_of(shown)
    each = f"{queries.LOST_HOURS} * on (incident) group_left ({by}) sgn({queries.described_incidents()})"
    return tables.number("GPU-hours", f"sum by ({by}) ({each})", "none", 1)


def _by_cause() -> Panel:
    shown = [tables.class_title("Cause"), tables.CLASS_ID]
    jobs = tables.number("Jobs", queries.failed_jobs("class, title", queries.incidents()))
    return tables.table(
        "Losses by cause",
        "The jobs that failed in the time range, and their GPU-hours as far as those are known.",
        [*shown, jobs, _hours(shown)],
        sort_by="GPU-hours",
        then_by="Jobs",
        width=10,
        height=6,
    )


def _by_owner() -> Panel:
    owner = replace(tables.OWNER, width=None)
    return tables.table(
        "Losses by owner",
        "Of the failures in the time range whose cost is known.",
        [owner, _hours([owner])],
        sort_by="GPU-hours",
        width=6,
        height=6,
        empty="No failure's cost is known.",
    )


def _running() -> Panel:
    def gauge(name: str, divisor: str = "") -> str:
        return f"max by ({JOB}) (traintail_job_{name}{divisor}) and on ({JOB}) ({_RUNNING})"

    owners = f"topk by ({JOB}) (1, {_OWNER_INFO} or on ({JOB}) traintail_job_state)"
    owned = f"group by ({JOB}, owner) ({owners}) and on ({JOB}) ({_RUNNING})"
    return tables.table(
        "Running jobs",
        "Those with the latest progress come first.",
        [
            tables.NAMESPACE,
            replace(tables.JOB, width=None),
            tables.OWNER,
            tables.Column("Row", query=owned, width=0),
            tables.number("Step", gauge("step")),
            tables.number("Done", gauge("step", " / traintail_job_planned_steps"), "percentunit", 0),
            tables.number("Loss", gauge("loss"), "none", 3),
            tables.number("Steps/s", gauge("steps_per_second"), "none", 2),
            tables.ago("Last progress", gauge("last_progress_timestamp_seconds")),
        ],
        sort_by="Last progress",
        empty="No job is known to be running.",
    )
