"""This module turns a row of squeue into what matters of a job: whether it runs, and how it ended."""

import signal
from dataclasses import dataclass
from typing import Literal

from traintail.model import Outcome
from traintail.sources.origins import as_label
from traintail.sources.scheduler import ProcessEnd
from traintail.sources.slurm.resources import gpus_of, number
from traintail.sources.slurm.squeue import Row

_FAILURES = ("FAILED", "TIMEOUT", "DEADLINE", "PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY")
_RESULTS: dict[str, Literal["success", "failure", "cancelled"]] = {
    "COMPLETED": "success",
    "CANCELLED": "cancelled",
    **dict.fromkeys(_FAILURES, "failure"),
}
# Any state that is neither final nor listed here counts as running. COMPLETING must, as it hides the outcome.
_WAITING = frozenset({
    "PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "SPECIAL_EXIT", "RESV_DEL_HOLD",
    "REVOKED",
})  # fmt: skip
_SUSPENDED = ("SUSPENDED", "STOPPED")
_LAUNCH_FAILED = 53  # This error code of slurmd's shows as a signal.
_LAUNCH_ADVICE = "It could not be launched, which mostly means that its log file could not be opened."


@dataclass(frozen=True, slots=True)
class SlurmJob:
    """A job is its latest attempt. An earlier one's end would fail the attempt that runs now."""

    id: int
    started_at: float
    has_run: bool  # If it has not, whatever is in its log's file is another job's text.
    is_running: bool
    is_suspended: bool
    end: ProcessEnd | None
    owner: str
    node_list: str
    gpus: int | None


def job_of(row: Row, now: float) -> SlurmJob | None:
    """Return None for a job that has nothing to say about any log."""
    restarts, is_waiting = number(row.restarts), row.state in _WAITING
    if row.is_batch == "0" or (is_waiting and not restarts):
        return None
    # A requeue sets the submit time anew, and the start time to a guess at the next start.
    is_between_attempts = is_waiting or (restarts > 0 and not row.node_list)
    code, signal_number = _code_and_signal(row.exit_code)
    status = code or (128 + signal_number if 0 < signal_number < signal.SIGRTMIN else None)
    has_launched = is_waiting or not (row.state == "FAILED" and signal_number == _LAUNCH_FAILED)
    end = None
    if is_waiting:
        # The key is that of the attempt that ended, which may have been reported under its own state.
        outcome = Outcome("slurm", "failure", status, "REQUEUED")
        end = ProcessEnd(f"{row.job_id}.{restarts - 1}", outcome, number(row.submit_time) or now)
    elif result := _RESULTS.get(row.state):
        status = 0 if result == "success" else status
        outcome = Outcome("slurm", result, status, row.state, "" if has_launched else _LAUNCH_ADVICE)
        end = ProcessEnd(f"{row.job_id}.{restarts}", outcome, number(row.end_time) or now)
    return SlurmJob(
        id=int(row.job_id),
        started_at=number(row.submit_time if is_between_attempts else row.start_time),
        has_run=restarts > 0 or (has_launched and bool(row.node_list)),
        is_running=end is None,
        is_suspended=row.state in _SUSPENDED,
        end=end,
        owner=as_label(row.user),
        node_list="" if is_waiting else row.node_list,
        gpus=gpus_of(row),
    )


def _code_and_signal(text: str) -> tuple[int, int]:
    """Read `3:0`, or the raw wait status that releases through 22.05 print."""
    code, colon, signal_number = text.partition(":")
    if colon:
        return number(code), number(signal_number)
    status = number(text)
    return (0, status & 0x7F) if status & 0x7F else (status >> 8 & 0xFF, 0)
