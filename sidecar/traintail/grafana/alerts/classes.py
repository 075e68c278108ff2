"""These alerts fire on new or returning classes. Prometheus keeps the history, as a ledger may not last."""

from dataclasses import replace

from traintail.classify.unknown import ROUTINE_CLASSES
from traintail.grafana.alerts.alert import Alert, Group, Record, label_of
from traintail.grafana.alerts.incidents import REPORTED
from traintail.grafana.options import AlertOptions
from traintail.grafana.promql import span

CLASS_PATH = "/classes/{{ $labels.class | urlquery }}"
# This follows an alert that has the label `class`. It looks back a little, to last through a restart.
UNLESS_MUTED = 'unless on (class) last_over_time(traintail_class_status_info{status="muted"}[2m])'
_NEW = "traintail_class_new_timestamp_seconds"
_SEEN = "class:traintail_error_last_seen:timestamp_seconds"
_NEW_NOW = "class:traintail_new_error:timestamp_seconds"
_EXPORTED, _EARLIER = _SEEN + ":exported", _SEEN + ":earlier"
_KEPT = _SEEN + ":kept"  # This sparse copy is cheap to look far back in after an outage.


def _remembered(offset: str = "") -> str:
    fresh, kept = f"last_over_time({_SEEN}[1h]{offset})", f"last_over_time({_KEPT}[7d]{offset})"
    return f"(max by (class) ({fresh}) or max by (class) ({kept}))"


def _memory(options: AlertOptions) -> list[Record]:
    last_seen = "last_over_time(traintail_class_last_seen_timestamp_seconds[5m])"
    kept = f"{_remembered()} > time() - {options.class_memory:.0f}"
    return [
        Record(_EXPORTED, f"max by (class) ({last_seen} and last_over_time({_NEW}[5m]))"),
        Record(_SEEN, f"{_EXPORTED} > {_remembered()}\nor {kept}\nor {_EXPORTED}"),
        # The classes are also read as they were a while ago, so an alert fires until that catches up.
        Record(_EARLIER, _remembered(f" offset {span(options.alert_duration)}")),
    ]


def _new_alerts(options: AlertOptions, window: str, message: str) -> list[Alert]:
    known, faults = (
        f'last_over_time(traintail_class_info{{known="true"{more}}}[{window}])'
        for more in ("", ', blame="infrastructure"')
    )
    unknown = f'{_NEW_NOW}{{class!~"{ROUTINE_CLASSES}"}} unless on (class) {known}'
    causes = f"last_over_time({REPORTED}[{window}])"
    secondary = f"last_over_time(traintail_class_secondary_info[{window}])"
    fatal = Alert(
        "TraintailNewErrorClass",
        "warning",
        f"({unknown}) and on (class) {causes}",
        "New error class {{ $labels.class }}" + message,
        CLASS_PATH,
        meaning="A job logged an error that the cluster has never seen. If no rule knows it, it is for "
        "triage when it killed the job, and else for the digest. If a rule does, it is a fault of the "
        "cluster, and for the operators.",
        action="Open the class to see its example and its jobs. If it will recur, copy the suggested rule "
        "and give it a blame and advice. If it is harmless, give the rule the severity notice.",
        audience="triage",
    )
    return [
        fatal,
        # These wait, since a class is seen some seconds before the failure that it causes is counted.
        replace(
            fatal,
            expr=f"{unknown} unless on (class) ({causes} or {secondary})",
            audience="digest",
            pending=options.gather_time,
        ),
        replace(
            fatal,
            expr=f"{_NEW_NOW} and on (class) {faults}",
            audience="operators",
            pending=options.gather_time,
        ),
    ]


def class_groups(options: AlertOptions) -> list[Group]:
    window = span(options.alert_duration + 300)
    recent = f"time() - {options.late_limit:.0f}"
    # A ledger that learned the class exports 0, which marks the class as known everywhere.
    new_to_all = f"min by (class) (last_over_time({_NEW}[{window}])) > 0 > {recent}"
    new_to_any = f"max by (class) (last_over_time({_NEW}[{window}])) > 0 > {recent}"
    info = f"group by (class, category, blame) (last_over_time(traintail_class_info[{window}]))"
    described = f"* on (class) group_left (category, blame) topk by (class) (1, {info})"
    message = label_of(f"last_over_time(traintail_class_info{{class=%q}}[{window}])", ["class"], "template")
    new = Record(_NEW_NOW, f"({new_to_all}\n  unless {_EARLIER})\n{described}")
    back = Record(
        "class:traintail_error_returned:timestamp_seconds",
        f"max by (class) (last_over_time(traintail_class_returned_timestamp_seconds[{window}]) > {recent}\n"
        f"  and last_over_time(traintail_class_absent_seconds[{window}]) >= {options.long_absence:.0f})\n"
        f"or {new_to_any} and {_EARLIER}",
    )
    returned = Alert(
        "TraintailErrorClassReturned",
        "warning",
        f"({back.name}\n  unless {_EARLIER} > time() - {options.long_absence:.0f})\n{described}",
        "Error class {{ $labels.class }} is back after " + span(options.long_absence) + " or more" + message,
        CLASS_PATH,
        meaning=f"An error is back, unseen for {span(options.long_absence)} (`--long-absence`).",
        action="Look for a fix that was undone: an old image, a reverted commit, a repaired node put back.",
        audience="digest",
    )
    regressed = Alert(
        "TraintailClassRegressed",
        "warning",
        f"max by (class) (last_over_time(traintail_class_regressed_timestamp_seconds[{window}]))\n"
        f"> time() - {options.alert_duration:.0f}",
        "Error class {{ $labels.class }} was resolved, and has happened again" + message,
        CLASS_PATH,
        meaning="A class that someone had marked as resolved has been logged since.",
        action="Open the class for its note and its latest job. The fix may not have reached every job.",
        audience="triage",
    )
    alerts = [*_new_alerts(options, window, message), returned, regressed]
    return [
        Group("traintail-classes", [*_memory(options), new, back, *alerts]),
        Group(
            "traintail-class-memory", [Record(_KEPT, f"max by (class) (last_over_time({_SEEN}[20m]))")], "15m"
        ),
    ]
