"""This dashboard shows which nodes should be drained, and on what evidence."""

from dataclasses import replace

from grafanalib.core import Dashboard, Panel

from traintail.grafana.dashboards import queries, tables
from traintail.grafana.dashboards.board import board, variable
from traintail.grafana.dashboards.panels import columns_over_time, folded, lines, stat
from traintail.grafana.dashboards.queries import in_range, or_zero
from traintail.grafana.dashboards.style import Words, cell, dashboard_link, page_link
from traintail.grafana.promql import select

_CHOSEN_NODES = 'training_node=~"$node"'
_OWN_FAULTS = 'fault="node", training_node!=""'  # A full disk or a quota is no fault of one node.
_ADVICE: Words = {"1": ("Check", "orange"), "2": ("Drain", "red")}


def dashboard(page_url: str) -> Dashboard:
    over_time = queries.incidents_over_time(_OWN_FAULTS, _CHOSEN_NODES)
    rows = [
        _headlines(),
        [_suspects(), _kernel("Hardware faults in kernel logs", 'category="hardware"', width=14)],
        [tables.incident_table("Jobs that a node's fault killed", _OWN_FAULTS, _CHOSEN_NODES, height=7)],
        [
            columns_over_time(
                "Such failures over time", "Each at the time when it happened.", over_time, width=10
            ),
            _kernel("Kernel events that jobs caused", 'category!="hardware"', width=14, height=6),
        ],
        [folded("GPU temperature, use and memory (empty without NVIDIA's dcgm-exporter)", _dcgm())],
    ]
    with_node = f'{{__name__=~"traintail_node_events_total|{queries.INCIDENT}"}}'
    nodes = variable("node", with_node, "training_node")
    return board(
        "nodes", "Which nodes should be drained, and on what evidence?", page_url, rows, variables=[nodes]
    )


def to_drain(*, width: int, matchers: str = "") -> Panel:
    return stat(
        "Nodes to drain",
        "In the time range, their kernel logged a hardware fault, or their own faults killed two jobs.",
        or_zero(f"count(({_advice(matchers)}) > 1)"),
        width=width,
        above_zero="red",
        links=[]
        if matchers
        else [
            dashboard_link("Nodes", "nodes", "${namespace:queryparam}&${owner:queryparam}&${job:queryparam}")
        ],
    )


def _killed(matchers: str) -> str:
    return queries.failed_jobs("training_node", queries.incidents(_OWN_FAULTS, matchers))


def _kernel_faults(matchers: str) -> str:
    faults = in_range(select("traintail_node_fault_timestamp_seconds", matchers))
    return f"(max by (training_node) ({faults}) > time() - $__range_s)"


def _advice(matchers: str) -> str:
    return f"2 * sgn{_kernel_faults(matchers)} or clamp_max({_killed(matchers)}, 2)"


def _headlines() -> list[Panel]:
    return [
        to_drain(width=8, matchers=_CHOSEN_NODES),
        stat(
            "Nodes to check",
            "Their own fault killed one job in the time range, and their kernel logged nothing.",
            or_zero(f"count(({_advice(_CHOSEN_NODES)}) == 1)"),
            width=8,
            above_zero="orange",
        ),
        stat(
            "Jobs killed by nodes",
            "In the time range. Shared storage and quotas do not count.",
            or_zero(f"sum({_killed(_CHOSEN_NODES)})"),
            width=8,
            above_zero="red",
        ),
    ]


def _suspects() -> Panel:
    link = page_link("Node on traintail's page", f"/nodes?name={cell('Node')}")
    return tables.table(
        "Suspect nodes",
        "A kernel's fault or two killed jobs mean Drain, and one killed job means Check.",
        [
            replace(tables.NODE, width=None, links=[link]),
            tables.Column("Advice", query=_advice(_CHOSEN_NODES), width=90, words=_ADVICE),
            tables.number("Jobs killed", _killed(_CHOSEN_NODES)),
            tables.ago("Kernel fault", _kernel_faults(_CHOSEN_NODES)),
        ],
        sort_by="Advice",
        width=10,
        height=7,
    )


def _kernel(title: str, matchers: str, *, width: int, height: int = 7) -> Panel:
    # A node has one kernel log, so `max` merges all that export its count.
    counter = in_range(select("traintail_node_events_total", _CHOSEN_NODES, matchers))
    return tables.table(
        title,
        "Each count runs from its first event until there has been none for `--series-retention`.",
        [
            tables.NODE,
            tables.class_title("Message"),
            tables.Column("Xid", "xid", width=60),
            tables.number("Events", queries.with_titles(f"max by (training_node, class, xid) ({counter})")),
            tables.CLASS_ID,
        ],
        sort_by="Events",
        width=width,
        height=height,
        empty="No rows. It stays empty unless traintail reads the nodes' kernel logs.",
    )


def _dcgm() -> list[Panel]:
    def by_host(pick: str, field: str) -> dict[str, str]:
        # dcgm-exporter renamed Hostname to hostname after 4.8.2.
        old, new = (
            f'DCGM_FI_DEV_{field}{{{label}=~"$node", {label}!=""}}' for label in ("Hostname", "hostname")
        )
        return {"{{Hostname}}{{hostname}}": f"topk(10, {pick} by (Hostname, hostname) ({old} or {new}))"}

    panels = [
        ("Hottest GPU", "The ten highest nodes.", by_host("max", "GPU_TEMP"), "celsius"),
        ("GPU use", "The mean over a node's GPUs; the ten highest.", by_host("avg", "GPU_UTIL"), "percent"),
        ("Last Xid", "The code of the latest Xid, not a count.", by_host("max", "XID_ERRORS"), "none"),
        (
            "Rows remapped",
            "Memory rows retired after uncorrectable errors. A rising count is a failing GPU.",
            by_host("sum", "UNCORRECTABLE_REMAPPED_ROWS"),
            "short",
        ),
    ]
    return [
        lines(f"{title} (DCGM)", text, query, unit=unit, width=6, empty="Needs NVIDIA's dcgm-exporter")
        for title, text, query, unit in panels
    ]
