"""This dashboard shows whether one job is advancing, and what stopped it."""

from grafanalib.core import Dashboard, Panel

from traintail.grafana.dashboards import figures, tables
from traintail.grafana.dashboards.board import board
from traintail.grafana.dashboards.figures import in_range, job_gauge, of_jobs, or_zero
from traintail.grafana.dashboards.panels import DATASOURCE, columns_over_time, lines, stat
from traintail.grafana.dashboards.style import STATE_COLOURS, Json
from traintail.grafana.promql import JOB

_NAME = "{{training_job}}"
_NO_PROGRESS = "The job logs no progress that traintail can read"


def dashboard(page_url: str) -> Dashboard:
    rows = [_headlines(), _curves(), [figures.incident_table("Incidents and their causes")], _events()]
    description = "One job: is it advancing, and what stopped it?"
    return board("job", "Job", description, page_url, rows, all_jobs=False, annotations=[_incident_marks()])


def _last(name: str) -> str:
    return f"({job_gauge(name)} or max by ({JOB}) ({in_range(of_jobs(f'traintail_job_{name}'))}))"


def _incident_marks() -> Json:
    seen = f"last_over_time({of_jobs(figures.INCIDENT)}[$__interval])"
    return {
        "name": "Incidents",
        "datasource": DATASOURCE,
        "enable": True,
        "iconColor": "red",
        "expr": f"1000 * max by ({JOB}, incident, class, blame) ({seen})",
        "step": "1m",
        "useValueForTime": True,
        "titleFormat": "{{class}}",
        # The message template is left out, since Grafana shows an annotation's text as HTML.
        "textFormat": "Incident {{incident}}",
        "tagKeys": "training_job,blame",
    }


def _headlines() -> list[Panel]:
    return [
        stat(
            "State",
            "Of the job's latest run.",
            {"{{state}}": figures.job_states()},
            colours=STATE_COLOURS,
            text="name",
        ),
        stat(
            "Incidents",
            "Failures in the time range.",
            or_zero(f"count{figures.incidents()}"),
            above_zero="red",
        ),
        stat(
            "Last progress",
            "When the job last logged a step.",
            {_NAME: f"1000 * {_last('last_progress_timestamp_seconds')}"},
            unit="dateTimeFromNow",
        ),
        stat(
            "Done",
            "Steps taken, of those planned.",
            {_NAME: f"{_last('step')} / ({_last('planned_steps')} > 0)"},
            unit="percentunit",
        ),
        stat("Latest loss", "The last finite loss that the job logged.", {_NAME: _last("loss")}, unit="none"),
        stat(
            "GPU-hours lost",
            "The unsaved work, the hang and the restart of each failure, as far as they are known.",
            or_zero(f"sum{figures.lost_gpu_hours()}"),
            above_zero="orange",
        ),
    ]


def _curves() -> list[Panel]:
    curves = [
        ("Loss", "As the job logs it. Red lines are incidents.", "loss", "none", 12),
        ("Step", "Flat is a stall; a drop is a restart from a checkpoint.", "step", "short", 6),
        (
            "Steps per second",
            "A lasting fall points to a slow rank or input.",
            "steps_per_second",
            "short",
            6,
        ),
    ]
    return [
        lines(title, text, {_NAME: job_gauge(name)}, unit=unit, width=width, empty=_NO_PROGRESS)
        for title, text, name, unit, width in curves
    ]


def _events() -> list[Panel]:
    counts = f"sum by (class, severity) ({figures.events()}) > 0"
    described = f"({counts}){figures.class_labels('template')}"
    return [
        tables.table(
            "Events by class",
            "Warnings and errors read in the time range. Every printing counts, in every rank.",
            [
                tables.CLASS,
                tables.SEVERITY,
                tables.number("Events", f"{described} or on (class) {counts}"),
                tables.MESSAGE,
            ],
            sort_by="Events",
            width=14,
            height=8,
        ),
        columns_over_time(
            "Events over time",
            "Warnings and errors, at the time when they were read.",
            {"{{class}}": figures.events_over_time("class")},
            width=10,
        ),
    ]
