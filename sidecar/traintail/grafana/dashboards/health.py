"""This dashboard shows whether traintail is up and keeping up, and so whether the others can be trusted."""

from dataclasses import replace

from grafanalib.core import Dashboard, Panel

from traintail.grafana.dashboards import tables
from traintail.grafana.dashboards.board import board
from traintail.grafana.dashboards.panels import lines, stat
from traintail.grafana.dashboards.queries import of_jobs, or_zero
from traintail.grafana.dashboards.status_bar import DOWN, SILENT, STUCK
from traintail.grafana.dashboards.style import Words, page_link
from traintail.grafana.promql import JOB

_OURS = "and on (job, instance) traintail_build_info"
_INSTANCE = "{{instance}}"
_NO_HUB = "No hub is scraped."
_STATES: Words = {"0": ("Up", "green"), "1": ("Stuck", "red"), "2": ("Down", "red")}
# These counters record what was truncated, skipped or dropped.
_LOSSES = (
    "gaps",
    "read_errors",
    "lines_clipped",
    "records_clipped",
    "records_evicted",
    "parse_errors",
    "class_overflow",
    "errors_grouped",
    "series_overflow",
    "series_evicted",
    "jobs_evicted",
    "incidents_evicted",
)


def dashboard(page_url: str) -> Dashboard:
    rows = [_headlines(), [_processes(), _silent()], _reading(), _cost(), [_left_out(), _messages()], _hub()]
    return board("health", "Can the other dashboards be trusted?", page_url, rows)


def _headlines() -> list[Panel]:
    troubles = [
        ("Down", "Readers and hubs that do not answer the scrape.", or_zero(f"count({DOWN})")),
        (
            "Stuck",
            "Processes whose loop stands still, whose disk is full, or that wait for a mount.",
            or_zero(f"count({STUCK})"),
        ),
        ("Silent readers", "They stopped sending to their hub without a goodbye.", or_zero(f"sum({SILENT})")),
        ("Rules broken", "Processes whose changed rule files fail to load.", "sum(traintail_rules_broken)"),
        (
            "Unreadable files",
            "Files that cannot be opened. They are retried.",
            "sum(traintail_unreadable_files)",
        ),
    ]
    return [
        *(stat(title, text, query, above_zero="red") for title, text, query in troubles),
        stat("Unread", "Written to logs and not yet read.", "sum(traintail_unread_bytes)", unit="bytes"),
    ]


def _processes() -> Panel:
    def each(metric: str) -> str:
        return f"max by (instance) ({metric})"

    ranked = {2: DOWN, 1: STUCK, 0: "traintail_build_info"}
    state = " or ".join(f"{rank} * group by (instance) ({query})" for rank, query in ranked.items())
    return tables.table(
        "Readers and hubs",
        "Each process that Prometheus scrapes, those in trouble first.",
        [
            tables.Column("Instance", "instance"),
            tables.Column("State", query=state, width=80, words=_STATES),
            tables.number("Files", each("traintail_files")),
            tables.number("Unread", each("traintail_unread_bytes"), "bytes"),
            tables.number("Unreadable", each("traintail_unreadable_files")),
            tables.number("Memory", each("traintail_resident_memory_bytes"), "bytes"),
            tables.ago("Heartbeat", each("traintail_heartbeat_timestamp_seconds")),
        ],
        sort_by="State",
        width=17,
        height=6,
        empty="Prometheus scrapes no traintail.",
    )


def _silent() -> Panel:
    since = "max by (reader) (traintail_hub_reader_silent_timestamp_seconds)"
    link = page_link("Readers", "/readers?state=silent")
    return tables.table(
        "Readers that went silent",
        "They stopped sending to their hub without a goodbye.",
        [tables.Column("Reader", "reader", links=[link]), tables.ago("Since", since)],
        sort_by="Since",
        width=7,
        height=6,
        empty="None is known. Only a hub can tell.",
    )


def _reading() -> list[Panel]:
    rates = f"topk(10, sum by ({JOB}) (rate({of_jobs('traintail_lines_total')}[5m])) > 0)"

    def gained(name: str) -> str:
        counter = f"traintail_{name}_total"
        return f"sum(clamp_min({counter} - {counter} offset $__interval, 0)) > 0"

    return [
        lines(
            "Unread bytes",
            "The five readers furthest behind. It should return to 0.",
            {_INSTANCE: "topk(5, traintail_unread_bytes)"},
            unit="bytes",
        ),
        lines(
            "Losses and limits",
            "What was cut short, passed over or given up. The metric of each name says more.",
            {name.replace("_", " ").capitalize(): gained(name) for name in _LOSSES},
            unit="short",
            empty="None was recorded.",
        ),
        tables.table(
            "Jobs that log most",
            "Over the last five minutes.",
            [tables.NAMESPACE, replace(tables.JOB, width=None), tables.number("Lines/s", rates, "none", 1)],
            sort_by="Lines/s",
            width=8,
            height=8,
            empty="No line was recorded in that time.",
        ),
    ]


def _cost() -> list[Panel]:
    panels = [
        ("CPU", "Share of one core.", "rate(traintail_cpu_seconds_total[$__rate_interval])", "percentunit"),
        ("Memory", "Resident memory.", "traintail_resident_memory_bytes", "bytes"),
        ("Series", "In a scrape; `--max-series` bounds it.", f"scrape_samples_scraped {_OURS}", "short"),
        ("Scrape time", "As Prometheus measures it.", f"scrape_duration_seconds {_OURS}", "s"),
    ]
    return [
        lines(title, f"{text} The ten highest.", {_INSTANCE: f"topk(10, {query})"}, unit=unit, width=6)
        for title, text, query, unit in panels
    ]


def _left_out() -> Panel:
    return lines(
        "Left out of the scrape",
        "Detail that there was no room for, and the setting that would keep it. The page has all of it.",
        {"{{what}} ({{setting}})": "sum by (what, setting) (traintail_shed) > 0"},
        unit="short",
        width=12,
        empty="Nothing was recorded as left out.",
    )


def _messages() -> Panel:
    failed = "increase(traintail_messages_failed_total[$__rate_interval])"
    return lines(
        "Direct messages",
        "Messages that wait for each route's receiver, and attempts to send that failed.",
        {
            "{{route}} waiting": "sum by (route) (traintail_messages_waiting)",
            "{{route}} failed": f"sum by (route) ({failed})",
        },
        unit="short",
        width=12,
        empty="No route is known.",
    )


def _hub() -> list[Panel]:
    def rate(name: str) -> str:
        return f"sum(rate(traintail_{name}_total[$__rate_interval]))"

    return [
        lines(
            "Readers at the hub",
            "A silent reader stopped sending without a goodbye.",
            {"{{state}}": "sum by (state) (traintail_hub_readers)"},
            unit="short",
            empty=_NO_HUB,
        ),
        lines(
            "Oldest unsent batch",
            "The ten readers that have waited longest for the hub.",
            {_INSTANCE: "topk(10, traintail_outbox_oldest_age_seconds)"},
            unit="s",
            empty=_NO_HUB,
        ),
        lines(
            "Delivery",
            "Batches that hubs applied, requests they refused, and what outboxes folded or dropped.",
            {
                "applied": rate("hub_batches"),
                "refused": rate("hub_refused"),
                "folded": rate("outbox_folded"),
                "survived errors": rate("outbox_survived_errors"),
                "dropped": rate("outbox_dropped"),
            },
            unit="ops",
            empty=_NO_HUB,
        ),
    ]
