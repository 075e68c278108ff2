"""Runs the benchmarks, and prints their figures as a Markdown table."""

import argparse
from pathlib import Path

from benchmarks import (
    cluster_age,
    daemon_idle,
    daemon_live,
    daemon_speed,
    dashboard_cost,
    first_day,
    flood,
    hub_load,
    many_errors,
    scan_scaling,
    search,
    throughput,
)
from benchmarks.workloads import healthy_text, logs_of

_BASELINE_PATTERNS = Path(__file__).resolve().parents[2] / "shared/tools/baseline-patterns.txt"


def main():
    parts = {
        "throughput": lambda: throughput.measure(logs_of(options.logs), options.patterns),
        "errors": many_errors.measure,
        "scan": lambda: scan_scaling.measure(healthy),
        "run": lambda: daemon_speed.measure(healthy),
        "idle": lambda: daemon_idle.measure(healthy),
        "live": lambda: daemon_live.measure(healthy),
        "hub": hub_load.measure,
        "age": cluster_age.measure,
        "flood": flood.measure,
        "search": search.measure,
        "dashboards": dashboard_cost.measure,
        "first-day": first_day.measure,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--logs", nargs="+", metavar="DIR", help="Folders of logs. Default: generated ones.")
    parser.add_argument(
        "--patterns",
        metavar="FILE",
        default=_BASELINE_PATTERNS if _BASELINE_PATTERNS.exists() else None,
        help="For mtail and ripgrep, one a line. Default: the baseline in ../shared, else some of our own.",
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    healthy = healthy_text(options.logs)
    if not healthy:
        parser.error("--logs holds no healthy log")
    print("| Measure | Result | Target |\n|---|---|---|")
    for part in options.only:
        for row in parts[part]():
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
