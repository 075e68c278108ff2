"""A ledger exports these metrics, in `hub` and in `run` with no hub. Their names and labels never change."""

from traintail.serve.metrics.candidates import COST_DAYS, COSTLIEST
from traintail.serve.metrics.messages import MESSAGES
from traintail.serve.metrics.metric import Metric, counter

JOB = ("training_namespace", "training_job")
_CAUSE = (*JOB, "training_node", "class", "category", "blame")
_INCIDENT = (*_CAUSE, "incident", "only_symptoms", "template")


def _progress(name: str, field: str, text: str) -> Metric:
    return Metric(
        f"traintail_job_{name}", text, JOB, "shown_progress", f"json_extract(progress, '$.{field}')"
    )


def _problem(name: str, text: str) -> Metric:
    rows = f"troubled_jobs WHERE problem = '{name}' GROUP BY training_namespace, training_job"
    return Metric(f"traintail_job_{name}_timestamp_seconds", text, JOB, rows, f"max({name}_at)")


def _class_time(name: str, value: str, text: str) -> Metric:
    return Metric(f"traintail_class_{name}_seconds", text, ("class",), "shown_classes", value)


def _cost(by: str, label: str, noun: str) -> Metric:
    return Metric(
        f"traintail_{by}_lost_gpu_seconds",
        f"GPU time lost to incidents in the last {COST_DAYS} days, for the {COSTLIEST} costliest {noun}s.",
        (label,),
        f"(SELECT name AS {label}, lost FROM costs WHERE grouped_by = '{by}')",
        "lost",
    )


JOBS = [
    Metric("traintail_lines_total", "Log lines read.", JOB, "names", "lines"),
    Metric(
        "traintail_events_total",
        "Warnings and errors read.",
        (*JOB, "class", "category", "severity"),
        "series_events JOIN names ON names.id = series_id",
        "count",
    ),
    Metric(
        "traintail_job_counted_since_timestamp_seconds",
        "When the job's counters began at 0, and the id of the state that holds them.",
        (*JOB, "ledger"),
        "names, (SELECT id AS ledger FROM ledger)",
        "created",
    ),
    Metric("traintail_job_state", "1, for the state of the latest run.", (*JOB, "state"), "latest_jobs"),
    _progress("step", "step", "The latest step that the job logged."),
    _progress("planned_steps", "total_steps", "The steps that the job means to take."),
    _progress("epoch", "epoch", "The latest epoch that the job logged."),
    _progress("loss", "loss", "The latest loss that the job logged. Absent while it is not finite."),
    _progress("steps_per_second", "steps_per_second", "The job's step rate."),
    _progress("last_progress_timestamp_seconds", "time", "When the job last logged progress."),
    Metric(
        "traintail_job_owner_info",
        "1, with the owner of the latest run, where that is known.",
        (*JOB, "owner"),
        "shown_progress WHERE owner != ''",
    ),
    Metric(
        "traintail_job_goodput_ratio",
        "The share of the job's time that no failure has cost it. Absent while any part of that is unknown.",
        JOB,
        "shown_progress",
        "goodput",
    ),
    Metric(
        "traintail_job_condition",
        "1, while the job has the `condition` `nan_loss`, `loss_spike` or `slow`. Absent for old logs.",
        (*JOB, "owner", "condition"),
        "conditions",
    ),
    _problem("stalled", "When the job was found stalled. Absent unless it still is, and for old logs."),
    _problem("nan_loss", "When a NaN or infinite loss was last read. Absent for old logs."),
    Metric(
        "traintail_job_problem_info",
        "1, for each owner who has a run of this name with the `problem` `stalled` or `nan_loss`.",
        (*JOB, "owner", "problem"),
        "troubled_jobs WHERE owner != ''",
    ),
    Metric(
        "traintail_job_trouble_timestamp_seconds",
        "When the job's worst `trouble` began, while it has one: `failed`, `stalled` or a condition. "
        "The labels from `incident` on describe a failure.",
        (
            *JOB,
            "owner",
            "trouble",
            "audience",
            "incident",
            "training_node",
            "title",
            "outcome",
            "retry",
            "retry_reason",
        ),
        "troubles",
        "began",
    ),
]

INCIDENTS = [
    Metric(
        "traintail_incidents_total",
        "Confirmed failures, by the cause as it was understood when they were counted.",
        _CAUSE,
        "(SELECT *, node AS training_node FROM series_incidents) JOIN names ON names.id = series_id",
        "count",
    ),
    Metric(
        "traintail_incident_timestamp_seconds",
        "When the job's latest counted incident happened, with its cause as now understood.",
        _CAUSE,
        "shown_incidents WHERE kind = 'latest_incident'",
        "time",
    ),
    Metric(
        "traintail_recent_incident_timestamp_seconds",
        "When each of the job's recent incidents happened, with its cause as now understood.",
        _INCIDENT,
        "shown_incidents",
        "time",
    ),
    Metric(
        "traintail_recent_incident_reported_timestamp_seconds",
        "When the incident was counted. Absent for old logs.",
        _INCIDENT,
        "failures",
        "reported_at",
    ),
    Metric(
        "traintail_recent_incident_info",
        "1, with the incident's owner and its cause's variant. `fault` is `node` or `shared` if the cause is "
        "a fault of the cluster.",
        (*JOB, "incident", "class", "owner", "variant", "fault"),
        "all_incidents",
    ),
    Metric(
        "traintail_incident_details_timestamp_seconds",
        "When each recent incident happened, with all that a row of a table needs.",
        (*JOB, "owner", "incident", "training_node", "class", "title", "fault", "audience", "retry"),
        "shown_incidents",
        "time",
    ),
    Metric(
        "traintail_recent_incident_lost_gpu_seconds",
        "The GPU time that the incident [cost](jobs.md#cost), where that is known.",
        (*JOB, "incident"),
        "shown_incidents",
        "gpu_hours_lost * 3600",
    ),
    _cost("class", "class", "cause"),
    _cost("owner", "owner", "owner"),
    _cost("node", "training_node", "node"),
]

NODES = [
    Metric(
        "traintail_node_events_total",
        "Xids, OOM kills and link faults in the node's kernel log.",
        ("training_node", "class", "category", "severity", "xid"),
        "(SELECT *, node AS training_node FROM series_nodes)",
        "count",
    ),
    Metric(
        "traintail_node_fault_timestamp_seconds",
        "When a hardware fault was last read. Absent for old logs, and for faults that follow another.",
        ("training_node", "class"),
        "faulty_nodes",
        "fault_at",
    ),
]

CLASSES = [
    Metric(
        "traintail_class_events_total",
        "Events over all jobs. It outlives them, and each scraper first sees it at 0, so `increase()` works.",
        ("training_namespace", "class", "category", "severity"),
        "(SELECT *, namespace AS training_namespace FROM series_classes)",
        "CASE WHEN id > :newest_met THEN 0 ELSE count END",
    ),
    Metric(
        "traintail_class_info",
        "1, for each class met. It is known if a rule describes it or it was learned.",
        ("class", "category", "severity", "blame", "known", "template"),
        "shown_classes",
    ),
    Metric(
        "traintail_class_advice_info",
        "1, with the words of the class's rule.",
        ("class", "title", "advice"),
        "shown_classes WHERE by_rule",
    ),
    Metric(
        "traintail_class_secondary_info",
        "1, for a class that was new beside its job's failure, or after another new error of that job.",
        ("class",),
        "shown_classes WHERE is_secondary",
    ),
    Metric(
        "traintail_class_details_timestamp_seconds",
        "When the class was last logged. `status` is `new` for an open class in the inbox, and only warnings "
        "and notices have `advice`.",
        ("class", "title", "category", "severity", "status", "advice"),
        """(SELECT class, title, category, severity, last_seen,
                   CASE WHEN status = 'open' AND is_in_inbox THEN 'new' ELSE status END AS status,
                   CASE WHEN severity IN ('notice', 'warning') THEN advice ELSE '' END AS advice
            FROM shown_classes)""",
        "last_seen",
    ),
    _class_time("first_seen_timestamp", "first_seen", "When the class was first logged."),
    _class_time("last_seen_timestamp", "last_seen", "When the class was last logged."),
    _class_time(
        "new_timestamp",
        "CASE WHEN has_failed THEN coalesce(new_at, 0) * (status = 'open' AND is_in_inbox) END",
        "When the class was first read as an error. 0 if it was never [new](alerts.md#what-is-news), or has "
        "been [triaged](triage.md).",
    ),
    _class_time(
        "returned_timestamp", "returned_at", "When the error was last read after a day or more without it."
    ),
    _class_time(
        "absent",
        "absent_seconds * (status IN ('open', 'acknowledged') AND status_at < returned_at)",
        "How long the class had been absent when it last returned. 0 once that has been triaged.",
    ),
    Metric(
        "traintail_class_status_info",
        "1, for a class whose [status](triage.md) is not `open`.",
        ("class", "status"),
        "shown_classes WHERE status != 'open'",
    ),
    _class_time(
        "regressed_timestamp",
        "CASE WHEN status = 'regressed' THEN status_at WHEN status != 'open' OR status_at THEN 0 END",
        "When the class regressed. 0 while a class that has been triaged has another status.",
    ),
]

LIMITS = [
    Metric(
        "traintail_summarized_problems",
        "Jobs, nodes or classes with a recent problem, where too many have it for each to get an alert. "
        "`problem` is `failed`, `stalled`, a condition, `node_fault` or `new_class`.",
        ("problem", "class"),
        "summaries",
        "count",
    ),
    Metric(
        "traintail_shed",
        "How many live `jobs` have no series, and how many jobs' `troubles`, `progress`, `incidents`, "
        "`classes` and `alerts` this scrape leaves out, with the setting that would keep them.",
        ("what", "setting"),
        "shed",
        "count",
    ),
    counter(
        "errors_grouped", "Events counted as the class survived_errors, past `--max-classes-per-job` / 5."
    ),
    counter(
        "class_overflow",
        "Events counted as the class overflow, past `--max-classes-per-job` or `--max-classes`.",
    ),
    Metric(
        "traintail_class_overflow_timestamp_seconds",
        "When an event last fell into the class overflow. Absent for old logs.",
        rows="ledger",
        value="class_overflow_at",
    ),
    counter("series_overflow", "Additions made to the counters labelled overflow, past `--max-series`."),
    counter("series_evicted", "Series removed to give others their share of `--max-series`."),
    counter("jobs_evicted", "Ended jobs forgotten early, past `--max-jobs`."),
    counter("incidents_evicted", "Incidents forgotten early, past the limit of incidents."),
]

LEDGER_METRICS = {
    "Jobs": JOBS,
    "Incidents": INCIDENTS,
    "Nodes": NODES,
    "Classes": CLASSES,
    "Limits": LIMITS,
    "Direct messages": MESSAGES,
}
