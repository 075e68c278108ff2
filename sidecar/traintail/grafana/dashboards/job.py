"""This dashboard shows whether one job is healthy, why not, and whether it should be retried."""

from dataclasses import replace

from grafanalib.core import Dashboard, Panel

from traintail.grafana.dashboards import cluster, queries, tables
from traintail.grafana.dashboards.board import board
from traintail.grafana.dashboards.panels import DATASOURCE, Finding, first_of, lines, stat
from traintail.grafana.dashboards.queries import TROUBLE, in_range, known_at_end, of_jobs
from traintail.grafana.dashboards.style import GREY, STATES, Json, Words
from traintail.grafana.promql import JOB
from traintail.report.formats import CONDITION_ADVICE

_STATE = "traintail_job_state"
_SEVERAL_JOBS = f"count(group by ({JOB}) ({of_jobs(_STATE)})) > 1"
_RUNNING = of_jobs(_STATE, 'state="running"')
# A job that has stopped still exports its last speed.
_SPEED = f"{of_jobs('traintail_job_steps_per_second')} and on ({JOB}) {_RUNNING}"
_ADVICE = CONDITION_ADVICE | {
    "stalled": "Take stack dumps of its ranks (`py-spy dump`), and then restart it."
}


def dashboard(page_url: str) -> Dashboard:
    rows = [
        _headlines(),
        [_trouble()],
        _curves(),
        [tables.incident_table("Incidents", height=6)],
        [_events()],
    ]
    marks = [
        _marks("Incidents", of_jobs(queries.INCIDENT), "class", "red"),
        _marks("Stalls and conditions", of_jobs(TROUBLE, 'trouble!="failed"'), "trouble", "orange"),
    ]
    description = "Is this job healthy, and if not, why, and should it be retried?"
    return board("job", description, page_url, rows, all_jobs=False, annotations=marks)


def _marks(name: str, series: str, label: str, colour: str) -> Json:
    return {
        "name": name,
        "datasource": DATASOURCE,
        "enable": True,
        "iconColor": colour,
        "expr": f"1000 * max by ({JOB}, incident, {label}) ({known_at_end(series)})",
        "step": "1m",
        "useValueForTime": True,
        # The title is left out, since it may be a log's text and Grafana shows an annotation as HTML.
        "titleFormat": f"{{{{{label}}}}}",
        "textFormat": name,
        "tagKeys": "training_job",
    }


def _last(name: str) -> str:
    series = of_jobs(f"traintail_job_{name}")
    return f"(max({series}) or max({in_range(series)}))"


def _state() -> Panel:
    def series(state: str) -> str:
        is_trouble = state in _ADVICE or state == "failed"
        plain = of_jobs(_STATE, f'state="{state}"')
        troubled = of_jobs(TROUBLE, f'trouble="{state}"')
        return f"{plain} or {troubled}" if is_trouble else plain

    findings = [Finding(text, colour or GREY, series(state)) for state, (text, colour) in STATES.items()]
    findings.insert(0, Finding("Choose one job", GREY, _SEVERAL_JOBS))
    return first_of(
        "State", "Of the job's latest run.", findings, empty="No data", width=4, height=3, size=26
    )


def _headlines() -> list[Panel]:
    def figure(title: str, text: str, query: str, unit: str, decimals: int | None, width: int = 3) -> Panel:
        words: Words = {"Infinity": ("NaN", "orange")}  # Grafana would pass over a real NaN.
        one = f"({query}) unless {_SEVERAL_JOBS}"
        return stat(
            title, text, one, unit=unit, decimals=decimals, width=width, empty="\N{EN DASH}", words=words
        )

    is_nan = of_jobs(TROUBLE, 'trouble="nan_loss"')
    moved = f"1000 * {_last('last_progress_timestamp_seconds')}"
    done = f"{_last('step')} / max({in_range(of_jobs('traintail_job_planned_steps'))})"
    return [
        _state(),
        figure("Step", "The latest that the job logged.", _last("step"), "locale", None),
        figure("Done", "Steps taken, of those planned.", done, "percentunit", 0),
        figure(
            "Loss", "The latest that the job logged.", f"Inf * group({is_nan}) or {_last('loss')}", "none", 3
        ),
        figure("Steps/s", "The job's speed, while it runs.", f"max({_SPEED})", "none", 2),
        figure("Last progress", "When the job last logged a step.", moved, "dateTimeFromNow", None, 4),
        cluster.lost_hours(width=4),
    ]


def _trouble() -> Panel:
    advice: Words = {kind: (text.replace("`", ""), None) for kind, text in _ADVICE.items()}
    shown = [
        tables.TROUBLE,
        replace(tables.NAMESPACE, width=0),
        replace(tables.JOB, width=150, links=[tables.JOB_PAGE]),
        tables.Column("Cause", "title", width=260, links=[tables.JOB_PAGE], wraps=True),
        tables.Column("Outcome", "outcome", width=100),
        tables.WHO_ACTS,
        tables.RETRY,
        tables.Column("Advice", "retry_reason", words=advice, wraps=True),
    ]
    # Only a failure has a reason. Other troubles put their name there, which the column turns into advice.
    advised = f'label_replace({queries.troubles()}, "retry_reason", "$1", "trouble", "({"|".join(_ADVICE)})")'
    return tables.table(
        "What is wrong",
        "The job's worst trouble, while it lasts. The cause opens the traceback and the lines around it.",
        tables.dated("Since", advised, shown),
        sort_by="Since",
        height=5,
    )


def _curves() -> list[Panel]:
    def curve(
        title: str, text: str, query: str, unit: str, width: int, empty: str = "None was recorded."
    ) -> Panel:
        by_job = {"{{training_job}}": f"max by ({JOB}) ({query})"}
        return lines(title, text, by_job, unit=unit, width=width, empty=empty, has_legend=False)

    loss, step = of_jobs("traintail_job_loss"), of_jobs("traintail_job_step")
    marks = "Red marks are incidents, and orange ones stalls and conditions."
    return [
        curve("Loss over time", marks, loss, "none", 12, "No finite loss was recorded in this time range."),
        curve("Speed over time", "In steps per second. A lasting fall is a slowdown.", _SPEED, "none", 6),
        curve(
            "Step over time", "Flat is a stall, and a drop is a restart from a checkpoint.", step, "short", 6
        ),
    ]


def _events() -> Panel:
    series = of_jobs("traintail_events_total")
    counts = f"sum by (class, severity) ({series}) or max by (class, severity) ({in_range(series)})"
    return tables.table(
        "Warnings and errors",
        "All that the job has printed since it began. Every printing counts, in every rank.",
        [
            tables.class_title("Message"),
            tables.SEVERITY,
            tables.number("Events", queries.with_titles(counts)),
            tables.CLASS_ID,
        ],
        sort_by="Events",
        height=7,
    )
