"""Every dashboard begins with this bar, so that missing data never looks like health."""

from grafanalib.core import Panel

from traintail.grafana.dashboards.panels import Finding, first_of
from traintail.grafana.dashboards.queries import LEDGERS
from traintail.grafana.dashboards.style import dashboard_link

# A target that is down exports nothing, so it is known by what it exported earlier.
DOWN = "up == 0 and on (job, instance) last_over_time(traintail_build_info[6h])"
STUCK = "time() - traintail_heartbeat_timestamp_seconds > 300 or traintail_paused + traintail_stuck_paths > 0"
SILENT = 'traintail_hub_readers{state="silent"}'
_HUBS = 'traintail_hub_readers{state="active"}'
_LATE = (
    "traintail_unreadable_files > 0 or traintail_unread_bytes > 5e7 "
    "or traintail_outbox_oldest_age_seconds > 600"
)
_FINDINGS = [
    Finding(
        "No data: traintail is down or not scraped. Nothing below is current.",
        "dark-red",
        f"absent({LEDGERS})",
    ),
    Finding(
        "Incomplete: a hub or reader is down, and its jobs are not seen.",
        "dark-red",
        f"{DOWN} or count({_HUBS}) < count({_HUBS} offset 1h)",
    ),
    Finding("Stale: traintail has stopped reading logs.", "dark-red", STUCK),
    Finding(
        "Incomplete: readers have gone silent, and their jobs are not seen.", "dark-orange", f"{SILENT} > 0"
    ),
    Finding("Incomplete: some logs cannot be read, or are read late.", "dark-orange", _LATE),
    Finding(
        "traintail is up, but sees no job. Unless the cluster is idle, check the paths that it watches.",
        "dark-orange",
        "absent(traintail_job_state)",
    ),
    Finding(
        "Current, but too many jobs for --max-series, so counts may be low. traintail's page has them all.",
        "dark-blue",
        f"{LEDGERS} > 0",
    ),
    # Green would look like a verdict on the jobs.
    Finding("This data is current: traintail is up and reading.", "#5c6370", "vector(1)"),
]


def status_bar() -> Panel:
    links = [dashboard_link("Health", "health", "${namespace:queryparam}")]
    empty = "No data: Prometheus does not answer."
    return first_of("", "", _FINDINGS, empty=empty, width=24, height=2, size=16, links=links)
