"""These metrics describe a hub, its readers and a receiver. Their names and labels never change."""

from traintail.serve.metrics.metric import Metric, counter

_NOW = "strftime('%s', 'now')"
_SILENT_SHOWN = 100
_REASONS = ("token", "too_large", "malformed", "version", "too_frequent", "unavailable")


def _each(column: str, values: tuple[str, ...]) -> str:
    return "(" + " UNION ALL ".join(f"SELECT '{value}' AS {column}" for value in values) + ")"


HUB = [
    Metric(
        "traintail_hub_readers",
        "Readers heard from within a day: `active`, `silent` without a goodbye, or `left` with one.",
        ("state",),
        f"{_each('state', ('active', 'silent', 'left'))} AS each",
        f"(SELECT count(*) FROM readers WHERE state = each.state AND last_seen > {_NOW} - 86400)",
    ),
    Metric(
        "traintail_hub_reader_silent_timestamp_seconds",
        f"When the reader was found silent. For the latest {_SILENT_SHOWN} that still are, and for a day.",
        ("reader",),
        f"""(SELECT name AS reader, max(silent_at) AS at FROM readers
             WHERE state = 'silent' AND last_seen > {_NOW} - 86400
             GROUP BY name ORDER BY at DESC, name LIMIT {_SILENT_SHOWN})""",
        "at",
    ),
    counter("hub_batches", "Batches applied."),
    counter(
        "hub_repeated_batches", "Batches that came again after a lost answer, and were not applied twice."
    ),
    counter(
        "hub_missing_batches", "Batches that readers had delivered and the hub lacked, as after a restore."
    ),
    counter("hub_unknown_values", "Values from a later release's readers that were replaced or dropped."),
    Metric(
        "traintail_hub_refused_total",
        "Readers' requests that were refused.",
        ("reason",),
        _each("reason", _REASONS),
        "coalesce((SELECT value FROM counters WHERE name = 'hub_refused:' || reason), 0)",
    ),
]

OUTBOX = [
    Metric("traintail_outbox_bytes", "What waits for the hub.", rows="outbox_state", value="bytes"),
    Metric(
        "traintail_outbox_oldest_age_seconds",
        "How long the oldest reading has waited for the hub. 0 if none waits.",
        rows="outbox",
        value=f"coalesce(max({_NOW} - min(queued_at), 0), 0)",
    ),
    counter("outbox_delivered", "Batches that the hub has taken."),
    counter("outbox_resent", "Readings that were queued again, since a restored hub lacked them."),
    counter("outbox_failures", "Requests to the hub that failed."),
    counter("outbox_folded", "Readings folded into another of their source, since the outbox was full."),
    counter(
        "outbox_survived_errors", "Survived errors of which only the count is sent, past `--outbox-bytes`."
    ),
    counter(
        "outbox_dropped", "Readings lost, since they were past `--outbox-bytes` or the hub refused them."
    ),
]

RECEIVER = [
    counter("receive_records", "Records that shippers sent, and that are committed."),
    counter("receive_repeated_requests", "Requests that came again, and were not read twice."),
    Metric(
        "traintail_receive_refused_total",
        "Shippers' requests that were refused.",
        ("reason",),
        _each("reason", tuple(sorted({*_REASONS, "media_type"} - {"version"}))),
        "coalesce((SELECT value FROM counters WHERE name = 'receive_refused:' || reason), 0)",
    ),
]

HUB_METRICS = {"A hub": HUB, "A reader with a hub": OUTBOX, "A reader with `--receive`": RECEIVER}
