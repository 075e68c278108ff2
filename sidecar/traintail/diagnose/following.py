"""This module relates a job's progress to its incidents: where each one struck, and when training resumed."""

from traintail.diagnose.checkpoints import LogTime, seconds_between
from traintail.diagnose.job import Job
from traintail.diagnose.open_incident import OpenIncident
from traintail.diagnose.setback import Point
from traintail.model import Evidence, Reading


def note_evidence(incident: OpenIncident, evidence: Evidence, job: Job, reading: Reading, now: float) -> None:
    setback, at = incident.setback, LogTime.of(evidence.time, evidence.clock, evidence.line, reading, now)
    if setback.resumed is None and (setback.ended is None or (seconds_between(setback.ended, at) or 0) > 0):
        setback.ended = at
    if setback.reached is None:
        own = evidence.reached
        setback.reached = Point.of(own, reading, now) if own else None
        setback.usual_pause = max(job.timing.longest_pause, (own and own.longest_pause) or 0.0)


def follow_progress(
    incidents: list[OpenIncident], job: Job, reading: Reading, now: float
) -> list[OpenIncident]:
    """Give each incident the progress that belongs to it, and return those that have changed."""
    findings, changed = reading.findings, []
    points = [Point.of(x, reading, now) for x in (*findings.earlier_progress, findings.progress) if x]
    failures = [each for each in incidents if each.began]
    for incident, following in zip(failures, [*failures[1:], None], strict=False):
        end = following.began if following else None
        own = [point for point in points if end is None or point.at.precedes(end)]
        if following and (last := following.setback.reached):
            own.append(last)
        has_news = [incident.setback.follow(point, incident.restarted_at) for point in own]
        if any(has_news) or (following is None and _take_latest(incident, job)):
            changed.append(incident)
    return changed


def _take_latest(incident: OpenIncident, job: Job) -> bool:
    """Progress may have a file of its own, or be flushed after the error. Tell whether there was such."""
    setback, progress = incident.setback, job.progress
    if incident.is_over or setback.resumed or progress is None or job.timing.moved_at is None:
        return False
    known = setback.reached
    if known and (known.progress.step, known.progress.epoch) == (progress.step, progress.epoch):
        return False
    is_timed = job.history.times is not None and job.history.times[0] <= progress.time <= job.history.times[1]
    at = LogTime(progress.time, is_timed, progress.clock, job.progress_source, progress.line)
    setback.reached = Point(progress, at)
    setback.usual_pause = setback.usual_pause or job.timing.longest_pause
    return True
