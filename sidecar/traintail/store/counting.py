"""This module counts what one transaction reads and concludes, in the classes and in the series."""

import sqlite3

from msgspec import structs

from traintail.classify.fingerprint import fingerprint
from traintail.diagnose.cause import choices_for
from traintail.diagnose.incident import Incident
from traintail.diagnose.incident_tracker import IncidentTracker
from traintail.diagnose.job import Job
from traintail.diagnose.lifecycle import is_probably_fatal
from traintail.diagnose.open_incident import CauseCandidate
from traintail.model import FAILING, Evidence, Mark, Reading, Tally
from traintail.store.classes import Classes
from traintail.store.cluster_series import ClusterSeries
from traintail.store.events_by_minute import add_events_by_minute
from traintail.store.limits import Limits
from traintail.store.nodes import count_on_node
from traintail.store.noise import add_noise
from traintail.store.series import JobSeries
from traintail.store.triage import regress, resolved_among

_ANY_ZONE_SECONDS = 12 * 3600.0  # A date with no zone is at most so far behind UTC.


class Counting:
    """This serves one transaction, which must end with `flush`."""

    def __init__(self, db: sqlite3.Connection, limits: Limits, now: float) -> None:
        self._db, self._now = db, now
        self._classes = Classes(db, limits, now)
        self._jobs, self._cluster = JobSeries(db, limits, now), ClusterSeries(db, limits, now)

    def add_reading(self, tracker: IncidentTracker, reading: Reading, *, had_progress: bool) -> None:
        """Count a reading that the tracker has taken. `had_progress` is true of the job before it."""
        job, findings = tracker.job, reading.findings
        counted = []
        if findings.tallies:
            fatal = (each for each in tracker.incidents if is_probably_fatal(each, job))
            causes = {choices_for(each)[-1].cause.evidence.kind.id for each in fatal}
            has_resumed = any(
                isinstance(x, Mark) and x.kind == "resumed" and x.detail != "went_on"
                for x in findings.timeline
            )
            counted = self._classes.count(reading, causes, goes_on=had_progress or has_resumed)
            add_events_by_minute(self._db, job.id, findings.tallies)
            add_noise(self._db, job.id, counted)
            self._note_regressions(job, counted, reading)
        self._add_series(job, findings.lines, counted)
        for tally in findings.tallies:
            if tally.device and job.kernel:
                count_on_node(self._db, self._cluster, tally, reading, self._now)

    def add_conclusions(self, tracker: IncidentTracker, counted: list[Incident]) -> None:
        """Count the incidents that have just been confirmed, and keep what the job's alerts need."""
        job = tracker.job
        for incident in counted:
            self._jobs.add_incident(job, incident)
        if job.stalled_at is not None or job.nan_loss_at == self._now or job.conditions.holding:
            self._jobs.note_trouble(job)
        for each in tracker.changed.values():
            if each.reported_at is None:
                continue
            cause = choices_for(each)[-1].cause
            if cause.evidence.is_bare_status:
                if each in tracker.to_count:
                    tally = structs.replace(_tally_of(cause), count=1)
                    self._add_series(job, 0, [self._classes.add(job.id, tally, each.backlog)])
                    if not each.backlog:
                        self._note_regressions(job, [tally], None)
            elif not cause.evidence.kind.by_rule:
                tally = _tally_of(cause)
                if self._classes.keep_cause(job.id, tally, each.backlog):
                    # A counter cannot give back its events, but dashboards find a job's classes by these.
                    self._add_series(job, 0, [structs.replace(tally, count=0)])

    def flush(self) -> None:
        self._classes.flush()
        self._jobs.flush()

    def _note_regressions(self, job: Job, tallies: list[Tally], reading: Reading | None) -> None:
        resolved = resolved_among(self._db, [tally.kind.id for tally in tallies])
        for tally in (each for each in tallies if each.kind.id in resolved):
            if _is_since(tally, resolved[tally.kind.id], reading):
                regress(self._db, tally.kind.id, job.id, self._now)
                resolved = resolved_among(self._db, list(resolved))

    def _add_series(self, job: Job, lines: int, tallies: list[Tally]) -> None:
        self._jobs.add_reading(job, lines, tallies)
        for tally in tallies:
            self._cluster.add_class_events(job.namespace, tally)


def _tally_of(cause: CauseCandidate) -> Tally:
    evidence, kind = cause.evidence, cause.evidence.kind
    example = evidence.message.partition("\n")[0][:500]
    digest, template = fingerprint(example) if kind.by_rule else (kind.id.rpartition("_")[2], kind.title)
    return Tally(kind, digest, template, example, kind.severity, cause.count, cause.first[0], evidence.time)


def _is_since(tally: Tally, time: float, reading: Reading | None) -> bool:
    """Tell whether a class has surely happened since this time, and is no old text that is read late."""
    if tally.last_time <= time or (tally.kind.severity in FAILING and tally.severity not in FAILING):
        return False
    if reading is None or tally.last_time != reading.time:
        return not (reading and reading.backlog)
    # The line has no time but its file's, which is too late if the file has grown since or is a copy.
    timeline = reading.findings.timeline
    clocks = [x.clock for x in timeline if isinstance(x, Evidence) and x.kind.id == tally.kind.id and x.clock]
    return not (reading.backlog or reading.behind or (clocks and max(clocks) < time - _ANY_ZONE_SECONDS))
