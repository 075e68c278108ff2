"""This dashboard is the cluster's overview. It shows what failed, why, and who should act."""

from grafanalib.core import Dashboard, Panel

from traintail.grafana.dashboards import figures, tables
from traintail.grafana.dashboards.board import board
from traintail.grafana.dashboards.figures import job_gauge, or_zero
from traintail.grafana.dashboards.panels import bars, columns_over_time, stat
from traintail.grafana.dashboards.style import BLAME_COLOURS, STATE_COLOURS
from traintail.grafana.promql import JOB


def dashboard(page_url: str) -> Dashboard:
    rows = [_headlines(), [figures.incident_table("Latest incidents")], _breakdown(), [_jobs()]]
    return board("cluster", "Cluster", "What failed, why, and who should act.", page_url, rows)


def _count_in(state: str) -> str:
    worse = "|".join(list(STATE_COLOURS)[: list(STATE_COLOURS).index(state)])
    jobs = f"group by ({JOB}) ({figures.jobs_in(state)})"
    if worse:
        jobs += f" unless on ({JOB}) {figures.jobs_in(worse)}"
    return or_zero(f"count({jobs})")


def _headlines() -> list[Panel]:
    return [
        stat(
            "Incidents",
            "Failures in the time range. One failure is one incident, however many ranks print it.",
            or_zero(f"count{figures.incidents()}"),
            above_zero="red",
        ),
        stat(
            "New error classes",
            "Kinds of error first met in the time range. Those of old logs and `learn` are not new.",
            or_zero(f"count{figures.new_classes()}"),
            above_zero="orange",
        ),
        stat(
            "GPU-hours lost",
            "The unsaved work, the hang and the restart of each failure, as far as they are known.",
            or_zero(f"sum{figures.lost_gpu_hours()}"),
            above_zero="orange",
        ),
        stat(
            "Jobs by state",
            "The latest run of each job name, at the end of the time range.",
            {state: _count_in(state) for state in STATE_COLOURS},
            width=12,
            colours=STATE_COLOURS,
            text="value_and_name",
        ),
    ]


def _breakdown() -> list[Panel]:
    return [
        columns_over_time(
            "Failures by category",
            "Each incident at the time when it happened. A tall column points to something that jobs share.",
            {"{{category}}": figures.incidents_over_time("category")},
        ),
        bars(
            "Who should act",
            "Incidents in the time range, by blame.",
            f"sort_desc(count by (blame) {figures.incidents()})",
            "blame",
            colours=BLAME_COLOURS,
        ),
        bars(
            "GPU-hours lost by job",
            "The ten jobs that lost most in the time range. More frequent checkpoints lower it.",
            f"sort_desc(topk(10, sum by (training_job) {figures.lost_gpu_hours()}))",
            "training_job",
        ),
    ]


def _jobs() -> Panel:
    states = figures.job_states()
    return tables.table(
        "Jobs",
        "Every job that has logged lately, those with most incidents in the time range first.",
        [
            tables.NAMESPACE,
            tables.JOB,
            tables.OWNER,
            tables.Column("State", "state", colours=STATE_COLOURS),
            tables.number(
                "Incidents",
                f"{states} * on ({JOB}) group_left () count by ({JOB}) {figures.incidents()} or 0 * {states}",
            ),
            tables.number("Step", job_gauge("step"), "locale"),
            tables.number("Done", f"{job_gauge('step')} / ({job_gauge('planned_steps')} > 0)", "percentunit"),
            tables.number("Loss", job_gauge("loss"), "none"),
            tables.ago("NaN loss", job_gauge("nan_loss_timestamp_seconds")),
            tables.ago("Last progress", job_gauge("last_progress_timestamp_seconds")),
        ],
        sort_by="Incidents",
        height=12,
    )
