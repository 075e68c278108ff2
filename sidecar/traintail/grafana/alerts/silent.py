"""These alerts fire on problems that print no error in the job's log: stalls, conditions and node faults."""

from traintail.grafana.alerts.alert import JOB_NAME, Alert, Group, Record, job_path, label_of
from traintail.grafana.alerts.classes import CLASS_PATH, UNLESS_MUTED
from traintail.grafana.options import AlertOptions
from traintail.grafana.promql import JOB, OWNED_JOB, span
from traintail.report.formats import CONDITION_ADVICE

_STALLED = "traintail_job_stalled_timestamp_seconds"


def silent_group(options: AlertOptions) -> Group:
    window = span(options.alert_duration)

    def recent(metric: str, by: str) -> str:
        return f"max by ({by}) (last_over_time({metric}[{window}])) > time() - {options.alert_duration:.0f}"

    def for_each_owner(jobs: str) -> str:
        info = 'traintail_job_problem_info{problem="stalled"}'
        owners = f"group by ({OWNED_JOB}) ({info} or on ({JOB}) last_over_time({info}[{window}]))"
        unowned = f"group by ({JOB}) (last_over_time({_STALLED}[{window}]))"
        return f"({jobs})\n* on ({JOB}) group_right () ({owners}\n  or on ({JOB}) {unowned})"

    # The alert keeps firing while nobody exports the job, or each restart of traintail would page again.
    is_stalled = Record(
        "training_job:traintail_stalled:timestamp_seconds",
        f"max by ({JOB}) ({_STALLED} or (last_over_time({_STALLED}[{window}]) unless on ({JOB}) "
        "traintail_job_state))\n"
        f"unless on ({JOB}) (traintail_job_last_progress_timestamp_seconds > time() - 300 unless {_STALLED})",
    )
    stalled = Alert(
        "TraintailJobStalled",
        "critical",
        for_each_owner(is_stalled.name),
        JOB_NAME + " has stopped making progress",
        job_path("jobs", "name"),
        meaning="A job that has not ended has shown no progress for far longer than its own rhythm.",
        action="Take stack dumps of its ranks (`py-spy dump`) and look for the one that is not in the "
        "collective. Then restart it from its checkpoint: it holds its GPUs until a timeout.",
        audience="owner",
    )
    info = f"last_over_time(traintail_class_info{{class=%q}}[{window}])"
    node_fault = Alert(
        "TraintailNodeFault",
        "critical",
        recent("traintail_node_fault_timestamp_seconds", "training_node, class") + f"\n{UNLESS_MUTED}",
        "{{ $labels.training_node }} reports {{ $labels.class }}" + label_of(info, ["class"], "template"),
        CLASS_PATH,
        meaning="A node's kernel logged a hardware fault. Xids that an application causes do not count.",
        action="Cordon the node, and follow the class's advice: reset the GPU, reboot, or call the vendor.",
        audience="operators",
        blame="infrastructure",
    )
    return Group("traintail-silent-failures", [is_stalled, stalled, *_conditions(window), node_fault])


def _conditions(window: str) -> list[Alert]:
    def alert(name: str, kind: str, summary: str, meaning: str, blame: str) -> Alert:
        series = f'traintail_job_condition{{condition="{kind}"}}'
        # As with a stall, the alert keeps firing while nobody exports the job.
        holds = f"{series} or (last_over_time({series}[{window}]) unless on ({JOB}) traintail_job_state)"
        return Alert(
            name,
            "warning",
            f"max by ({OWNED_JOB}) ({holds})",
            f"{JOB_NAME} {summary}",
            job_path("jobs", "name"),
            meaning=f"{meaning} The alert ends when the job recovers.",
            action=CONDITION_ADVICE[kind],
            audience="owner",
            blame=blame,
        )

    return [
        alert(
            "TraintailNanLoss",
            "nan_loss",
            "logged a NaN or infinite loss",
            "A job's loss or gradient has stayed NaN or infinite for more than a few skipped steps.",
            "code",
        ),
        alert(
            "TraintailLossSpike",
            "loss_spike",
            "has a loss far above its recent level",
            "A job's loss has risen far above its own recent level, and stayed there.",
            "code",
        ),
        alert(
            "TraintailJobSlow",
            "slow",
            "has slowed down",
            "A job's steps have taken far longer than its own usual time for some minutes.",
            "unknown",
        ),
    ]
