"""This dashboard shows which errors are new, regressed or spreading, and which warnings are loudest."""

from grafanalib.core import Dashboard, Panel

from traintail.grafana.dashboards import queries, tables
from traintail.grafana.dashboards.board import board
from traintail.grafana.dashboards.panels import stat
from traintail.grafana.dashboards.queries import CHOSEN, CLASS, OWNERS, of_jobs, or_zero
from traintail.grafana.dashboards.style import GREY, Words, page_link
from traintail.grafana.promql import JOB, select

_EVENTS = "traintail_class_events_total"
_ERRORS = 'severity=~"error|fatal"'
_NOISE = 'severity!~"error|fatal", category!="numerics"'  # A NaN is a job's condition, and no noise.
_SPREAD_JOBS = 3
_STATUSES: Words = {
    "new": ("New", "orange"),
    "regressed": ("Regressed", "red"),
    **{status: (status.capitalize(), GREY) for status in ("open", "acknowledged", "resolved", "muted")},
}
_KILLED_LATELY = queries.failed_jobs("class, title", queries.incidents(window="1h", seconds="3600"))
_STATUS = tables.Column("Status", "status", width=120, words=_STATUSES)
_WITH_CLASSES = '__name__=~"traintail_.*(details.*|events_total)"'
# This keeps the classes that the variables choose. Events have no owner, so the last part looks that up.
_OF_THE_CHOSEN = (
    f"and on (class) ({{{_WITH_CLASSES}, {CHOSEN}}} "
    f"or {of_jobs('traintail_events_total')} and on ({JOB}) traintail_job_owner_info{{{OWNERS}}})"
)


def dashboard(page_url: str) -> Dashboard:
    rows = [_headlines(), [_inbox(), _by_cause()], [_noise()], [_errors()]]
    return board(
        "classes", "What is new, regressed or spreading, and which warnings are loudest?", page_url, rows
    )


def in_inbox(title: str, statuses: str, *, width: int) -> Panel:
    chosen = _latest("status", f'status=~"{statuses}"')
    return stat(
        title,
        "Classes that wait in traintail's inbox until someone deals with them, whatever the time range.",
        or_zero(f"count({chosen})"),
        width=width,
        above_zero="orange",
        links=[page_link("Inbox", "/classes?inbox=true")],
    )


def spreading(*, width: int) -> Panel:
    return stat(
        "Spreading errors",
        f"Causes that have killed {_SPREAD_JOBS} jobs or more in the last hour.",
        or_zero(f"count({_KILLED_LATELY} >= {_SPREAD_JOBS})"),
        width=width,
        above_zero="red",
    )


def _latest(labels: str, matchers: str) -> str:
    """Query when each class was last seen. Of several hubs, the one that saw it last describes it."""
    return f"max by (class, {labels}) (topk by (class) (1, {select(CLASS, matchers)})) {_OF_THE_CHOSEN}"


def _events(matchers: str) -> str:
    """Subtract the count at the range's start. increase() would read every sample, and take seconds."""
    counter = select(_EVENTS, 'training_namespace=~"$namespace"', matchers)
    before = f'label_join(-{counter} offset $__range, "was", "", "class")'  # The label keeps the two apart.
    return f"sum by (class) ({counter} or {before}) > 0 {_OF_THE_CHOSEN}"


def _headlines() -> list[Panel]:
    return [
        in_inbox("New errors", "new", width=8),
        in_inbox("Regressed errors", "regressed", width=8),
        spreading(width=8),
    ]


def _inbox() -> Panel:
    return tables.table(
        "New and regressed errors",
        "These wait for triage. Each one's page has an example, and a rule to copy.",
        [
            _STATUS,
            tables.class_title("Error"),
            tables.ago("Last seen", _latest("title, status", 'status=~"new|regressed"')),
            tables.CLASS_ID,
        ],
        sort_by="Last seen",
        width=13,
        height=7,
    )


def _by_cause() -> Panel:
    return tables.table(
        "Jobs killed, by cause",
        "One cause in many jobs points to something that they share.",
        [
            tables.class_title("Cause"),
            tables.number("In range", queries.failed_jobs("class, title", queries.incidents())),
            tables.number("Last hour", _KILLED_LATELY),
            tables.CLASS_ID,
        ],
        sort_by="Last hour",
        then_by="In range",
        width=11,
        height=7,
    )


def _noise() -> Panel:
    return tables.table(
        "Loudest warnings",
        "Events are of the time range, and of all jobs in the chosen namespaces.",
        [
            tables.class_title("Warning", width=380),
            tables.ago("Last seen", _latest("title, advice", _NOISE)),
            tables.number("Events", _events(_NOISE)),
            tables.Column("What to do", "advice", wraps=True, empty="No rule knows it."),
            tables.CLASS_ID,
        ],
        sort_by="Events",
        height=11,
    )


def _errors() -> Panel:
    return tables.table(
        "All errors",
        "Events are of the time range, and of all jobs in the chosen namespaces.",
        [
            _STATUS,
            tables.class_title("Error"),
            tables.ago("Last seen", _latest("title, status", _ERRORS)),
            tables.number("Events", _events(_ERRORS)),
            tables.CLASS_ID,
        ],
        sort_by="Last seen",
    )
