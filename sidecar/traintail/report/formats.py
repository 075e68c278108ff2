"""This module formats counts, durations, times and ranks for people to read."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from traintail.phrases import counted

WHO_ACTS = {
    "code": "Job owner",
    "data": "Data owner",
    "environment": "Image owner",
    "infrastructure": "Cluster operators",
    "scheduler": "Scheduler admin or owner",
    "unknown": "Not known yet",
}
RETRY = {"retry": "Retry", "retry_elsewhere": "Retry on other nodes", "stop": "Do not retry"}
STATUSES = {
    "open": "Nobody has dealt with it.",
    "acknowledged": "Someone has seen it, so it no longer alerts as new.",
    "resolved": "It is taken to be fixed. If it happens again, triage is told.",
    "regressed": "It had been resolved, and has happened again.",
    "muted": "Its own alerts are silenced, and it is still counted.",
}
CONDITIONS = {"nan_loss": "NaN loss", "loss_spike": "Loss spike", "slow": "Slowdown"}
CONDITION_ADVICE = {
    "nan_loss": "The job may run on and learn nothing. Stop it, and resume from a checkpoint before the NaN "
    "with a lower learning rate, gradient clipping, or that batch left out.",
    "loss_spike": "If the loss does not come back down soon, resume from a checkpoint before the spike with "
    "a lower learning rate or gradient clipping, and check the data that was read at that step.",
    "slow": "Look for a GPU that is hot or throttled, a slow link or file system, or another job on its "
    "nodes. Stack dumps of its ranks (`py-spy dump`) show what they wait for.",
}
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
_MOST_RANGES = 12
_LEAST_SHOWN = 5.0  # A part of a cost that is shorter than so many seconds is not worth naming.
_SOURCE_LINE = r' *(?!File "|[\w.]*(?:Error|Exception|Interrupt)\b)(\S.*)'


def figure(value: float) -> str:
    """Format a number with three or four digits, for an axis or a tile."""
    if not math.isfinite(value) or abs(value) >= 1e12:
        return f"{value:.3g}"
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 10_000):
            return f"{round(value / size, 1):g}{suffix}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def duration(seconds: float, parts: int = 2) -> str:
    rest = max(0, int(seconds))
    words = []
    for size, unit in [(size, unit) for size, unit in _UNITS if size <= rest][:parts]:
        count, rest = divmod(rest, size)
        if count:
            words.append(f"{count} {unit}")
    return " ".join(words) or "0 s"


def epoch(time: str | float) -> float:
    return datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time


def age(time: str | float, now: float) -> str:
    seconds = now - epoch(time)
    if seconds < -300:
        return f"in {duration(-seconds, 1)}"  # The log's clock is ahead of ours.
    return "just now" if seconds < 60 else f"{duration(seconds, 1)} ago"


def rank_ranges(ranks: Sequence[int]) -> str:
    """Format sorted ranks as ranges, such as "0-3, 7"."""
    runs: list[list[int]] = []
    for rank in ranks:
        if runs and runs[-1][1] == rank - 1:
            runs[-1][1] = rank
        else:
            runs.append([rank, rank])
    shown = ", ".join(str(a) if a == b else f"{a}\N{EN DASH}{b}" for a, b in runs[:_MOST_RANGES])
    hidden = sum(b - a + 1 for a, b in runs[_MOST_RANGES:])
    return f"{shown} and {hidden:,} more" if hidden else shown


def reached(progress: Mapping[str, Any]) -> str:
    parts = []
    for name, total in (("epoch", "total_epochs"), ("step", "total_steps"), ("loss", "")):
        if (value := progress.get(name)) is not None:
            shown = f"{value:,}" if name == "step" else f"{value:.6g}"
            parts.append(f"{name} {shown}" + (f" of {progress[total]:,}" if progress.get(total) else ""))
    return ", ".join(parts)


def cost(incident: Mapping[str, Any]) -> str:
    """Say what an incident cost, as far as that is known. The text is empty if no part of it is."""
    parts, hours = incident["cost"], incident["gpu_hours_lost"]
    unsaved = parts["unsaved_seconds"]
    if unsaved is None and parts["gpus"] is None and parts["hang_seconds"] is None:
        unsaved = incident["seconds_since_checkpoint"]  # An earlier release stored only this.
    others = [(parts["hang_seconds"], "hanging"), (parts["restart_seconds"], "to restart")]
    known = [] if unsaved is None else [f"{duration(math.ceil(unsaved))} of unsaved work"]
    known += [f"{duration(seconds)} {what}" for seconds, what in others if (seconds or 0) >= _LEAST_SHOWN]
    if not known:
        return ""
    text = ", ".join(known) + ("; the unsaved work is unknown" if unsaved is None else "")
    if hours is None:
        return text if parts["gpus"] else f"{text}; the number of GPUs is unknown"
    return f"{'At least ' if unsaved is None else ''}{gpu_hours(hours)} GPU-hours: {text}"


def gpu_hours(hours: float) -> str:
    """Format GPU-hours so that a small loss does not read as none."""
    return f"{hours:,.1f}" if hours >= 1 else f"{hours:.2g}"


def retry(incident: Mapping[str, Any]) -> str:
    return f"{RETRY[incident['retry']['verdict']]}. {incident['retry']['reason']}"


def condition(details: Mapping[str, Any]) -> str:
    """Describe a condition in one or two sentences."""
    usual, worst, start = details["usual"], details["worst"], _step_or_epoch(details)
    if details["condition"] == "nan_loss":
        text = "The loss or the gradient became NaN or infinite"
    elif details["condition"] == "loss_spike":
        text = f"The loss rose from about {usual:.3g} to {worst:.3g}"
    else:
        text = f"The time per step rose from about {usual:.3g} s to {worst:.3g} s"
    text += f", from {start}." if start else "."
    if slowest := [f"{key} {details[key]}" for key in ("rank", "node") if details[key] is not None]:
        text += f" The slow one is {' on '.join(slowest)}."
    if not details["holds"]:
        end = details["ended_step"]
        text += " That has ended." if end is None else f" That had ended by step {end:,}."
    return text


def checkpoint_before(details: Mapping[str, Any]) -> str:
    if not (saved := details["checkpoint"]):
        return "None was logged before it."
    return str(saved["message"] if saved["step"] is None else f"Step {saved['step']:,}: {saved['message']}")


def _step_or_epoch(details: Mapping[str, Any]) -> str:
    step, epoch = details["step"], details["epoch"]
    parts = [] if step is None else [f"step {step:,}"]
    return " of ".join(
        parts + ([f"epoch {epoch:g}"] if epoch is not None and (not parts or not epoch % 1) else [])
    )


def users_line(incident: Mapping[str, Any]) -> str:
    """Return the source line of the user's frame, where the traceback quotes it."""
    file, _, line = (incident["user_frame"] or "").partition(" in ")[0].rpartition(":")
    frame = rf'File "{re.escape(file)}", line {re.escape(line)}\b.*\n'
    quoted: list[str] = re.findall(frame + _SOURCE_LINE, incident["record"])
    return quoted[-1] if quoted else ""


def named_ranks(rank: int | None, ranks: list[int]) -> str:
    if rank is not None:
        return f"rank {rank}"
    if len(ranks) > 6:
        return counted(len(ranks), "rank")
    return f"rank{'s' if ranks[1:] else ''} {', '.join(map(str, ranks))}" if ranks else ""
