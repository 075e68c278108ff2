"""These alerts tell of what several failed jobs have in common."""

from dataclasses import replace

from traintail.grafana.alerts.alert import Alert, Record, label_of
from traintail.grafana.alerts.classes import CLASS_PATH, UNLESS_MUTED
from traintail.grafana.alerts.incidents import REPORTED, message, reported_within, with_info
from traintail.grafana.options import AlertOptions
from traintail.grafana.promql import OWNED_JOB, span


def many_jobs_rules(options: AlertOptions) -> list[Alert | Record]:
    lately = reported_within("spread_window", options.spread_window)
    for_nodes = reported_within("suspect_node_window", options.suspect_node_window)
    return [
        lately,
        for_nodes,
        _spreading(options, lately.name),
        *_shared_fault(options, lately.name),
        _suspect_node(options, for_nodes.name),
        *_mass_failure(),
    ]


def _count_jobs(by: str, incidents: str, matchers: str) -> str:
    described = with_info(incidents, "owner, variant", matchers)
    return f"count by ({by}) (group by ({OWNED_JOB}, {by}) (\n{described}\n))"


def _spreading(options: AlertOptions, reported: str) -> Alert:
    window = options.spread_window
    scheduled = f'last_over_time({REPORTED}{{blame="scheduler"}}[{span(window)}])'
    incidents = f"{reported} unless {scheduled}"
    jobs = _count_jobs("class, variant, category, blame", incidents, 'fault!="shared"')
    return Alert(
        "TraintailClassSpreading",
        "critical",
        f"{jobs} >= {options.spread_jobs}\n{UNLESS_MUTED}",
        "{{ $labels.class }} killed {{ $value }} jobs in " + span(window) + _variants_message(window),
        CLASS_PATH,
        meaning=f"One variant of a class was the cause of failure in {options.spread_jobs} jobs within "
        f"{span(window)} (`--spread-jobs`, `--spread-window`). Stops by the scheduler do not count, and "
        "faults of shared storage have their own alert.",
        action="Look for what the jobs share: storage, the network, a base image, a data set or a service.",
        audience="triage",
    )


def _variants_message(window: float) -> str:
    info = f"last_over_time(traintail_recent_incident_info{{variant=%q}}[{span(window)}])"
    reported = f"last_over_time({REPORTED}{{class=%q}}[{span(window)}])"
    query = f"{reported} and on (incident) {info} or on () {reported}"
    return label_of(query, ["class", "variant", "class"], "template")


def _shared_fault(options: AlertOptions, reported: str) -> list[Alert | Record]:
    window, least = options.spread_window, options.shared_fault_jobs
    jobs = _count_jobs("class, category, blame", reported, 'fault="shared"')
    # One person's jobs may all write to a full folder of their own.
    owned = with_info(reported, "owner", 'fault="shared", owner!=""')
    most_of_one_owner = f"max by (class) (count by (class, owner) (group by ({OWNED_JOB}, class) ({owned})))"
    none = f"0 * group by (class) (last_over_time({REPORTED}[{span(window)}]))"
    one_owner = Record(
        "class:traintail_shared_fault_jobs:max_of_one_owner", f"{most_of_one_owner}\nor {none}"
    )
    alert = Alert(
        "TraintailSharedFault",
        "critical",
        f"{jobs} >= {least}" + (f"\n!= on (class) group_left () {one_owner.name}" if least > 1 else ""),
        "{{ $labels.class }} killed {{ $value }} jobs in "
        + span(window)
        + message("class=%q", "class", window),
        CLASS_PATH,
        meaning=f"Shared storage failed {least} jobs within {span(window)} "
        "(`--shared-fault-jobs`, `--spread-window`). A user's quota does not count, and neither do "
        "jobs that all have one owner.",
        action="Open the incidents for the paths, and check that storage's free space, mounts and servers. "
        "Draining a node helps only if all of them were on its own disk.",
        audience="operators",
    )
    return [one_owner, alert]


def _suspect_node(options: AlertOptions, reported: str) -> Alert:
    window = options.suspect_node_window
    on_nodes = f'last_over_time({REPORTED}{{blame="infrastructure", training_node!=""}}[{span(window)}])'
    jobs = _count_jobs("training_node", f"{reported} and {on_nodes}", 'fault="node"')
    local = 'training_node=%q, blame="infrastructure", category!~"storage|remote"'
    return Alert(
        "TraintailSuspectNode",
        "critical",
        f"{jobs} >= {options.suspect_node_jobs}",
        "{{ $value }} jobs failed on {{ $labels.training_node }} in "
        + span(window)
        + message(local, "training_node", window),
        "/incidents?node={{ $labels.training_node | urlquery }}",
        meaning="A node's own faults, such as those of its GPUs or links, failed "
        f"{options.suspect_node_jobs} jobs within {span(window)} (`--suspect-node-jobs`, "
        "`--suspect-node-window`).",
        action="Drain the node, and run GPU and network diagnostics before it takes work again.",
        audience="operators",
        blame="infrastructure",
    )


def _mass_failure() -> list[Alert]:
    summarized = "traintail_summarized_problems"
    words = {
        "failed": "jobs failed",
        "stalled": "jobs are stalled",
        "nan_loss": "jobs logged a NaN loss",
        "loss_spike": "jobs have a loss spike",
        "slow": "jobs have slowed down",
        "node_fault": "nodes report a fault",
        "new_class": "error classes are new",
    }
    what = "".join(
        f'{{{{ if eq $labels.problem "{key}" }}}}{text}{{{{ end }}}}' for key, text in words.items()
    )
    by_class = f'sort_desc(sum by (class) ({summarized}{{problem=%q, class!=""}}))'
    causes = (
        f"{{{{ range $place, $each := printf `{by_class}` $labels.problem | query }}}}"
        '{{ if $place }},{{ else }}:{{ end }} {{ printf "%.0f" .Value }} with {{ .Labels.class }}{{ end }}'
    )

    def count(matcher: str) -> str:
        # The alert keeps firing through a restart of traintail, which would otherwise page again.
        series = f"{summarized}{{{matcher}}}"
        return f"sum by (problem) ({series})\nor max by (problem) (last_over_time({series}[5m]))"

    alert = Alert(
        "TraintailMassFailure",
        "critical",
        count('problem!="node_fault"'),
        '{{ printf "%.0f" $value }} ' + what + causes,
        '/{{ if eq $labels.problem "failed" }}incidents{{ end }}',
        meaning="Within 15 minutes, more jobs, nodes or classes had a problem than can each get an alert. "
        "The label `problem` says which kind. Unrelated problems still get their own alerts.",
        action="Look for what they share: an array, storage, the network or an image. The page lists them "
        "all. A higher `--max-series` gives more of them an alert of their own.",
        audience="triage",
    )
    return [alert, replace(alert, expr=count('problem="node_fault"'), audience="operators")]
