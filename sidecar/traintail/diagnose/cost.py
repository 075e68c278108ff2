"""This module works out what a failure cost. Its three parts never overlap, and each may be unknown."""

from typing import NamedTuple

from msgspec import Struct

from traintail.diagnose.checkpoints import LogTime, seconds_between
from traintail.diagnose.history import Failure
from traintail.diagnose.open_incident import OpenIncident
from traintail.diagnose.setback import Point

_LEAST_HANG_SECONDS, _HANG_PAUSES = 60.0, 4
# After a longer gap the job has most likely given up its GPUs, and waited in a queue or for a person.
_HELD_SECONDS, _LONGEST_START_SECONDS = 600.0, 1800.0


class Cost(Struct):
    gpus: int | None = None
    unsaved_seconds: float | None = None  # This work has to be done again.
    hang_seconds: float | None = None
    restart_seconds: float | None = None  # This runs to the next attempt's first step.

    @property
    def seconds(self) -> float | None:
        """Sum the parts that are known, unless they are so small that the sum would mislead."""
        others = (self.hang_seconds or 0.0) + (self.restart_seconds or 0.0)
        if self.unsaved_seconds is None and others < _LEAST_HANG_SECONDS:
            return None
        return (self.unsaved_seconds or 0.0) + others

    @property
    def gpu_hours(self) -> float | None:
        return round(self.seconds * self.gpus / 3600, 4) if self.gpus and self.seconds is not None else None


class _Restart(NamedTuple):
    seconds: float | None = None
    waited: float = 0.0


def cost_of(
    incident: OpenIncident, reached: Point | None, previous: Failure | None, gpus: int
) -> tuple[Cost, float]:
    """Return the cost, and the seconds for which the job then held no GPUs."""
    began = incident.began
    if began is None:
        return Cost(gpus or None), 0.0
    work_ended = _end_of_work(incident, began, reached)
    restart = _restart(incident)
    unsaved = _unsaved(incident, reached, previous, work_ended)
    hang = _between(work_ended, incident.setback.ended or began)
    if hang is None and work_ended is not began:
        hang = _between(work_ended, began)
    parts = (None if part is None else round(part, 1) for part in (unsaved, hang, restart.seconds))
    return Cost(gpus or None, *parts), restart.waited


def _end_of_work(incident: OpenIncident, began: LogTime, reached: Point | None) -> LogTime:
    """Return the first error, or the last progress or checkpoint if the job hung in between."""
    if reached is None:
        return began
    saved = incident.checkpoint
    last = saved if saved and reached.at.precedes(saved) else reached.at
    silence, pause = _between(last, began) or 0.0, incident.setback.usual_pause
    is_long = pause > 0 and silence > max(_HANG_PAUSES * pause, _LEAST_HANG_SECONDS)
    return last if is_long or (silence and incident.with_trait("peer_timeout")) else began


def _unsaved(
    incident: OpenIncident, reached: Point | None, previous: Failure | None, work_ended: LogTime
) -> float | None:
    if reached and (redo := incident.setback.redo_seconds) is not None:
        # This is measured, so it holds even if the job logs no checkpoint or resumed from an older one.
        return redo + (_between(reached.at, work_ended) or 0.0)
    if _may_have_failed_to_save(incident, reached):
        return None
    since_saved = _between(incident.checkpoint, work_ended)
    since_previous = _between(previous.resumed, work_ended) if previous else None
    if since_previous is None and incident.previous_failure is not None and work_ended.is_timed:
        since_previous = max(work_ended.time - incident.previous_failure, 0.0)
    if since_saved is None:
        # An attempt that never got to a step has wasted all its time, if the job is one that logs steps.
        return since_previous if previous and previous.progress_key and not reached else None
    return since_saved if since_previous is None else min(since_saved, since_previous)


def _may_have_failed_to_save(incident: OpenIncident, reached: Point | None) -> bool:
    """Trainers log a checkpoint as they begin to write it."""
    saved, errors = incident.checkpoint, (each.evidence for each in incident.candidates.values())
    is_last = saved is not None and reached is not None and reached.at.precedes(saved)
    return is_last and any(
        x.strength != "hint" and x.kind.category in ("storage", "checkpoint") for x in errors
    )


def _restart(incident: OpenIncident) -> _Restart:
    ended, resumed, restarted_at = incident.setback.ended, incident.setback.resumed, incident.restarted_at
    if not (ended and resumed) or (gap := _between(ended, resumed.at)) is None:
        return _Restart()
    was_requeued = incident.outcome is not None and incident.outcome.source == "slurm"
    if ended.is_timed and restarted_at is not None and ended.time <= restarted_at < resumed.at.time:
        waited = restarted_at - ended.time
        return _Restart(gap - waited, waited) if was_requeued or waited > _HELD_SECONDS else _Restart(gap)
    return _Restart(None, gap) if was_requeued or gap > _LONGEST_START_SECONDS else _Restart(gap)


def _between(first: LogTime | None, second: LogTime) -> float | None:
    if first is second and (first.is_timed or first.clock):
        return 0.0
    seconds = seconds_between(first, second) if first else None
    return None if seconds is None else max(seconds, 0.0)
