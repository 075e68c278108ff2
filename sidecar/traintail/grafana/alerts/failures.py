"""These alerts tell of one job's failures."""

from dataclasses import replace

from traintail.grafana.alerts.alert import JOB_NAME, Alert, Group, Record, job_path
from traintail.grafana.alerts.incidents import (
    PEERS_TIME_OUT_SECONDS,
    REPORTED,
    incident_info,
    message,
    with_info,
)
from traintail.grafana.alerts.many_jobs import many_jobs_rules
from traintail.grafana.options import AlertOptions
from traintail.grafana.promql import JOB, OWNED_JOB, select, span

_LATEST = "instance:traintail_latest_incident_reported:timestamp_seconds"
_FAILURE = "training_job:traintail_failure_reported:timestamp_seconds"
_CAUSE = "training_node, class, category, blame, only_symptoms, template"
_OWN_FAULT = 'only_symptoms="false", blame!="scheduler"'
_THIS_JOB = "training_namespace=%q, training_job=%q"


def failure_group(options: AlertOptions) -> Group:
    records = [incident_info(options), _latest(options), *_failure(options)]
    alerts = [*_job_failed(options), *_crash_loop(options), *many_jobs_rules(options)]
    return Group("traintail-failures", [*records, *alerts])


def _latest(options: AlertOptions) -> Record:
    window = options.alert_duration + PEERS_TIME_OUT_SECONDS
    reported = f"{REPORTED}\n  or ignoring (incident, {_CAUSE}) last_over_time({REPORTED}[{span(window)}])"
    return Record(
        _LATEST,
        f"topk without (incident, fault, {_CAUSE}) (1,\n{with_info(reported, 'owner, fault')}\n"
        f") > time() - {window:.0f}",
    )


def _failure(options: AlertOptions) -> list[Record]:
    # Without a hub each pod has its own incident. One stands for the job: the latest with a cause, or else
    # the first. Its age is tested only after that choice, so that peers that time out later do not page.
    job = OWNED_JOB
    chosen = Record(
        _LATEST + ":chosen",
        f"topk by ({job}) (1, {select(_LATEST, _OWN_FAULT)})\n"
        f'or on ({job}) bottomk by ({job}) (1, {_LATEST}{{only_symptoms="false"}})\n'
        f"or on ({job}) bottomk by ({job}) (1, {_LATEST})",
    )
    recent = f"time() - {options.alert_duration + options.gather_time:.0f}"
    labels = f"{job}, training_node, class, category, blame, fault"
    return [chosen, Record(_FAILURE, f"max by ({labels}) ({chosen.name}) > {recent}")]


def _job_failed(options: AlertOptions) -> list[Alert]:
    labels = f"{OWNED_JOB}, class, category, blame"
    cause = message(f"{_THIS_JOB}, class=%q", f"{JOB}, class", options.alert_duration + 300)
    failed = Alert(
        "TraintailJobFailed",
        "critical",
        f'max by ({labels}) ({_FAILURE}{{fault!="node"}})',
        JOB_NAME + " failed with {{ $labels.class }}" + cause,
        job_path("incidents", "job"),
        meaning="A job died. The labels `class` and `blame` hold the cause, and who should act. It is for "
        "the operators if the cause is a fault of a node, and else for the owner. If later evidence "
        "corrects the cause, the alert is replaced by one with the new labels.",
        action="Open the incident for the traceback, rank, node and advice. Blame `unknown` with only "
        "symptoms means that the cause is in no log read: look at the suspect ranks and their nodes.",
        audience="owner",
        pending=options.gather_time,
    )
    of_nodes = f'{_FAILURE}{{fault="node"}}'
    # The owner has an alert of their own, since a node's alert may hold back the operators' one.
    interrupted = replace(
        failed,
        name="TraintailJobHitByNodeFault",
        severity="warning",
        expr=f"max by ({labels}) ({of_nodes})",
        summary=JOB_NAME + " failed through a fault of its node, {{ $labels.class }}" + cause,
        meaning="A job died, and the cause is the cluster's. The operators have their own alert.",
        action="Submit the job again, on other nodes. Its code needs no change.",
    )
    for_operators = replace(
        failed, expr=f"max by ({labels}, training_node) ({of_nodes})", audience="operators"
    )
    return [failed, for_operators, interrupted]


def _crash_loop(options: AlertOptions) -> list[Alert | Record]:
    window, least, job = options.crash_loop_window, options.crash_loop_failures, OWNED_JOB
    reported = f'last_over_time({REPORTED}{{blame!="scheduler"}}[{span(window)}]) > time() - {window:.0f}'
    failures = Record("instance:traintail_reported:crash_loop_window", with_info(reported, "owner"))
    any_kind, with_cause = failures.name, select(failures.name, 'only_symptoms="false"')
    # If each attempt has new pods and there is no hub, no ledger sees the loop, so count distinct times.
    alert = Alert(
        "TraintailCrashLoop",
        "critical",
        f"max by ({job}) (count without (incident) (group without ({_CAUSE}) ({any_kind}))) >= {least}\n"
        f'or count by ({job}) (count_values by ({job}) ("slot", floor({with_cause} / 120))) >= {least}',
        JOB_NAME + " failed {{ $value }} times in " + span(window) + message(_THIS_JOB, JOB, window),
        job_path("incidents", "job"),
        meaning=f"Runs with one name failed {least} times within {span(window)} (`--crash-loop-failures`, "
        "`--crash-loop-window`). Stops by the scheduler do not count.",
        action="Suspend the job, since each attempt holds its GPUs. The same cause each time points to the "
        "code, the data or the checkpoint that it resumes from; varying causes point to a node.",
        audience="owner",
    )
    return [failures, alert]
