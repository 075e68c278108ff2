"""These metrics describe the process's own health. Their names and labels never change."""

import os
import time

from traintail import __version__
from traintail.health import Health
from traintail.serve.metrics.metric import Metric, counter


def _resident_bytes(_: Health) -> float | None:
    # prometheus_client's ProcessCollector is slow: it lists every open file, waiting for the GIL at each.
    try:
        statm = os.open("/proc/self/statm", os.O_RDONLY)
    except OSError:
        return None
    try:
        return int(os.read(statm, 256).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    finally:
        os.close(statm)


PROCESS = [
    Metric(
        "traintail_build_info", "1, with the version.", ("version",), f"(SELECT '{__version__}' AS version)"
    ),
    Metric("traintail_start_timestamp_seconds", "When this process started.", health=lambda h: h.started_at),
    Metric(
        "traintail_heartbeat_timestamp_seconds",
        "When the main loop last came round.",
        health=lambda h: h.heartbeat,
    ),
    Metric(
        "traintail_paused",
        "1 while the state cannot be written, as on a full disk.",
        health=lambda h: h.paused,
    ),
    Metric(
        "traintail_rules_broken",
        "1 while the rule files fail to load, and the earlier rules still run.",
        health=lambda h: h.rules_broken,
    ),
    counter("state_resets", "1 if this state began because a corrupt one was set aside."),
    Metric("traintail_cpu_seconds_total", "CPU time of this process.", health=lambda _: time.process_time()),
    Metric("traintail_resident_memory_bytes", "Memory of this process (Linux).", health=_resident_bytes),
]

READER = [
    Metric("traintail_files", "Files being followed.", health=lambda h: h.files),
    Metric("traintail_unreadable_files", "Files that cannot be opened.", health=lambda h: h.unreadable_files),
    Metric(
        "traintail_stuck_paths", "Paths on a filesystem that does not answer.", health=lambda h: h.stuck_paths
    ),
    Metric("traintail_unread_bytes", "Bytes written and not yet read.", health=lambda h: h.unread_bytes),
    counter("gaps", "Files that were deleted or truncated with text that was seen and not yet read."),
    counter("files_truncated", "Times that a file was emptied or rewritten in place."),
    counter("read_errors", "Times that a file or folder became unreadable."),
    counter("lines_clipped", "Lines cut at the limit of length."),
    counter("records_clipped", "Records, such as tracebacks, cut at the limit of length."),
    counter("records_evicted", "Records closed early, past the limit of open records."),
    counter("parse_errors", "Stretches of text that the parser failed on and passed over."),
]

OWN_METRICS = {"The process": PROCESS, "Reading": READER}
