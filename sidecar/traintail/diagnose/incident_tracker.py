"""The tracker decides where a job's incidents begin and end, so that one failure is one incident."""

import hashlib
from dataclasses import dataclass, field

from msgspec import structs

from traintail.diagnose.checkpoints import LogTime, last_before
from traintail.diagnose.endings import Ending
from traintail.diagnose.following import follow_progress, note_evidence
from traintail.diagnose.grouping import belongs, is_from_later_run
from traintail.diagnose.job import FLUSH_SECONDS, Job
from traintail.diagnose.lifecycle import LATE_EVIDENCE_SECONDS, Moment, Timeouts, judge, state_of
from traintail.diagnose.open_incident import Observation, OpenIncident
from traintail.diagnose.signs import Sign, sign_in_job, sign_in_mark
from traintail.diagnose.stalls import State
from traintail.model import Evidence, Mark, Reading

MAX_OPEN_INCIDENTS = 8
# An error this soon after the end of a run, if it kills nothing, is part of the teardown.
_TEARDOWN_SECONDS, _TEARDOWN_LINES = 120.0, 1000


@dataclass
class IncidentTracker:
    """A tracker holds a job and its open incidents. The caller stores `changed`, `to_count` and `retired`."""

    job: Job
    incidents: list[OpenIncident]
    timeouts: Timeouts
    changed: dict[str, OpenIncident] = field(default_factory=dict)
    to_count: list[OpenIncident] = field(default_factory=list)
    retired: list[OpenIncident] = field(default_factory=list)
    survived: dict[str, str] = field(default_factory=dict)  # This says why, by the retired incident's id.
    _undecided_until: dict[str, float] = field(default_factory=dict)
    _check_again_at: float | None = None

    def read(self, reading: Reading, now: float) -> None:
        job = self.job
        job.update_from(reading, now)
        if job.kernel:
            return
        self._note_restart(reading, now)
        for entry in reading.findings.timeline:
            if isinstance(entry, Mark):
                self._mark(entry, reading, now)
            elif job.workload == "job":
                self._add(entry, reading, now)
        job.take_progress(reading, now)
        for incident in list(self.incidents):
            self._note_writer(incident, reading, now)
            if incident.recovered_at is None and (sign := sign_in_job(incident, job)):
                self._apply(sign, incident)
        if self.incidents or self.to_count:
            self.changed |= {x.id: x for x in self._all() if x.add_contexts(reading)}
            self.changed |= {x.id: x for x in follow_progress(self._all(), job, reading, now)}

    def due(self) -> float | None:
        """Return when `advance` next has something to do, or None if it has nothing."""
        times = [*map(self._due, self.incidents), self._check_again_at]
        return min((time for time in times if time is not None), default=None)

    def advance(self, now: float, *, conclude: bool = False) -> None:
        """Count or retire the incidents that are due. `conclude` says that no more will be read."""
        self._judge(self.incidents, Moment(now, self.timeouts, conclude))
        for incident in list(self.incidents):
            if not conclude and self._due(incident) > now:
                continue
            if incident.reported_at is not None or not incident.is_reportable:
                self._retire(incident, now)
            else:
                self._count(incident, now)

    def update_state(self, now: float, stalls_from: float, *, is_over: bool = False) -> None:
        """Update the job's state, after `read` and `advance`. No stall begins before `stalls_from`."""
        job, moment = self.job, Moment(now, self.timeouts, is_over)
        self._judge(self.incidents, moment)
        state = state_of(job, self._all(), moment)
        if state.pages and job.state in ("starting", "running") and now < stalls_from:
            state = State(job.state, job.state_reason, stalls_from)
        job.state, job.state_reason, self._check_again_at = state.state, state.reason, state.until
        job.stalled_at = (job.stalled_at or now) if state.pages else None

    def _all(self) -> list[OpenIncident]:
        """Return the open incidents, after those that have been retired and were no mere errors."""
        return [each for each in self.retired if each.id not in self.survived] + self.incidents

    def _judge(self, incidents: list[OpenIncident], moment: Moment) -> None:
        for incident in [each for each in incidents if each.is_reportable]:
            verdict, before = judge(incident, self.job, moment), (incident.confirmed_at, incident.reason)
            self._undecided_until.pop(incident.id, None)
            if verdict.decision == "failed":
                incident.confirmed_at = incident.confirmed_at or moment.now
            elif incident.reported_at is not None:
                # What has been counted stays in the history, whatever is learned later.
                if verdict.decision == "survived":
                    self._apply(Sign("recovered", moment.now), incident)
                else:
                    self._check_again_at = verdict.until
                continue
            elif verdict.decision == "survived":
                self._withdraw(incident, verdict.reason)
                continue
            else:
                self._undecided_until[incident.id] = verdict.until
                if incident.has_verdict:
                    incident.confirmed_at = None  # The scheduler may yet say that a person stopped it.
            incident.basis, incident.reason = verdict.basis, verdict.reason
            if before != (incident.confirmed_at, incident.reason):
                self.changed[incident.id] = incident

    def _due(self, incident: OpenIncident) -> float:
        if incident.reported_at is not None or not incident.is_reportable:
            # A job that hangs after a crash is killed at its time limit, days later; that is no new failure.
            is_over = incident.recovered_at is not None or not incident.is_reportable
            return incident.touched + LATE_EVIDENCE_SECONDS * (1 if is_over else 84)
        if incident.id in self._undecided_until or incident.confirmed_at is None:
            return self._undecided_until.get(incident.id, incident.touched)
        settle = self.timeouts.settle
        settled = min(incident.touched + settle, incident.confirmed_at + 6 * settle)
        return settled if self.job.owner else max(settled, self.job.owner_due_at)

    def _add(self, evidence: Evidence, reading: Reading, now: float) -> None:
        job = self.job
        is_familiar = evidence.kind.id in job.survived_classes
        if evidence.strength == "suspected" and (is_familiar or self._is_teardown(evidence, reading)):
            evidence = structs.replace(evidence, strength="hint")
        observation = Observation.of(evidence, reading)
        self._close_earlier(observation, reading)
        candidates = self.incidents if evidence.count else reversed(self.incidents)
        fitting = (incident for incident in candidates if belongs(observation, incident))
        incident = min(fitting, key=lambda each: abs(evidence.time - each.last_time), default=None)
        incident = incident or self._open(evidence.time, now)
        incident.add(observation, reading.backlog, now)
        if evidence.outcome:
            job.end(Ending(evidence.outcome, evidence.time, reading.source, evidence.line), reading.origin)
            if reading.source not in job.wrappers:
                incident.exited.add(reading.source)
        if observation.attempt < job.attempts.get(observation.pod or "", 0):  # It was read out of order.
            self._restart(incident, max(job.last_time, evidence.time))
        if evidence.strength != "hint" and (incident.began is None or evidence.time < incident.began.time):
            incident.began = LogTime.of(evidence.time, evidence.clock, evidence.line, reading, now)
            is_comparable = job.progress and (job.progress.epoch is not None or not job.timing.counts_anew)
            incident.position = job.progress if is_comparable else None
            self._note_checkpoint(incident)
        if evidence.strength != "hint":
            note_evidence(incident, evidence, job, reading, now)
        self.changed[incident.id] = incident

    def _open(self, time: float, now: float) -> OpenIncident:
        job = self.job
        job.incidents_opened += 1
        key = f"{job.id}\0{job.incidents_opened}".encode()
        incident = OpenIncident(hashlib.sha256(key).hexdigest()[:16], time, now)
        incident.previous_failure, incident.rerun = job.failed_at, job.reruns
        self.incidents.append(incident)
        if len(self.incidents) > MAX_OPEN_INCIDENTS:
            self._retire(self.incidents[0], now)
        return incident

    def _close_earlier(self, observation: Observation, reading: Reading) -> None:
        """End the incidents that a new error shows to be over, by a restart or because the job lived on."""
        evidence, source = observation.evidence, observation.source
        if evidence.strength == "hint" or not evidence.count:
            return
        for earlier in [each for each in self.incidents if each.is_reportable]:
            has_trained = self._has_trained_since(earlier.last_time + FLUSH_SECONDS, reading)
            is_later = is_from_later_run(observation, earlier, has_trained_since=has_trained)
            may_have_lived = not (earlier.is_certain or earlier.restarted_at or source in earlier.reopened)
            # A rerun of a job that trains would have shown its steps or its opening words again.
            has_lived = is_later and (self.job.progress or reading.findings.progress) is not None
            if may_have_lived and (has_lived or (earlier.went_on and evidence.role == "cause")):
                self._withdraw(earlier, "It lived on to log another error.")
            elif is_later:
                self._apply(Sign("restarted", evidence.time), earlier, source)

    def _has_trained_since(self, time: float, reading: Reading) -> bool:
        known = self.job.progress if self.job.progress_source == reading.source else None
        progress = reading.findings.progress or known
        return progress is not None and progress.time > time

    def _is_teardown(self, evidence: Evidence, reading: Reading) -> bool:
        job, source, progress = self.job, reading.source, reading.findings.progress
        if progress and job.goes_on_after_its_end(progress, source):
            return False  # The job takes this progress only after the reading's errors.
        return (
            job.finished_at is not None
            and job.finished_source == source
            and 0 <= evidence.time - job.finished_at <= _TEARDOWN_SECONDS
            and 0 < evidence.line - job.finished_line <= _TEARDOWN_LINES
        )

    def _add_checkpoint(self, saved: LogTime) -> None:
        self.job.add_checkpoint(saved)
        for incident in self.incidents:
            if incident.began and saved.precedes(incident.began):
                self._note_checkpoint(incident)

    def _note_checkpoint(self, incident: OpenIncident) -> None:
        known = [*self.job.checkpoints, *filter(None, [incident.checkpoint])]
        if incident.began and (last := last_before(known, incident.began)) != incident.checkpoint:
            incident.checkpoint = last
            self.changed[incident.id] = incident

    def _mark(self, mark: Mark, reading: Reading, now: float) -> None:
        if mark.kind == "checkpoint":
            saved = LogTime.of(mark.time, mark.clock, mark.line, reading, now)
            self._add_checkpoint(structs.replace(saved, saved=mark.saved))
            return
        source = reading.source
        own = [each for each in self.incidents if each.sources.get(source, "moved_on") != "moved_on"]
        if mark.detail == "wrapper_started" and self.job.endings and not self.job.wrappers:
            self._judge(
                own, Moment(now, self.timeouts, is_over=True)
            )  # The next command forgets how this ended.
        for incident in own:
            if incident in self.incidents and (sign := sign_in_mark(mark, incident, source, self.job)):
                self._apply(sign, incident, source)
        self.job.mark(mark, reading)

    def _apply(self, sign: Sign, incident: OpenIncident, source: str | None = None) -> None:
        self.changed[incident.id] = incident
        if sign.effect == "went_on":
            incident.went_on = True
        elif sign.effect == "restarted":
            if incident.restarted_at is None and incident.is_reportable:
                self.job.begin_again()
            self._restart(incident, sign.time)
        elif sign.effect == "recovered" and (incident.is_certain or incident.restarted_at is not None):
            incident.recovered_at = incident.recovered_at or sign.time
        elif sign.effect == "recovered":
            self._withdraw(incident, sign.reason)
        if source and sign.effect == "reopened":
            incident.reopened.add(source)
        elif source and sign.effect != "went_on":
            incident.sources[source] = "resumed" if sign.effect == "resumed" else "moved_on"

    def _note_writer(self, incident: OpenIncident, reading: Reading, now: float) -> None:
        if reading.source not in incident.writers or incident.reported_at is not None:
            return
        if reading.alive or reading.alive is False or reading.closed:
            incident.writers[reading.source] = now if reading.alive else 0.0
            incident.has_lost_a_writer = not reading.alive or (
                incident.has_lost_a_writer and len(incident.writers) > 1
            )
            self.changed[incident.id] = incident

    def _note_restart(self, reading: Reading, now: float) -> None:
        origin = reading.origin
        ending = self.job.endings.get(origin.pod or "")
        is_running = reading.alive and reading.awaits_outcome
        has_failed = ending and ending.is_from_scheduler and ending.outcome.result == "failure"
        if is_running and has_failed and ending and ending.source == reading.source:
            # The scheduler runs it again, which a log that is appended to need not show.
            self._mark(Mark("restarted", reading.time, ending.line), reading, now)
        for incident in self.incidents:
            if incident.attempts.get(origin.pod or "", origin.attempt) < origin.attempt:
                timeline = reading.findings.timeline
                self._restart(incident, timeline[0].time if timeline else reading.time)

    def _restart(self, incident: OpenIncident, time: float) -> None:
        if incident.restarted_at is None and incident.is_reportable:
            self.job.reruns = max(self.job.reruns, incident.rerun + 1)
        if incident.restarted_at is None or time < incident.restarted_at:
            incident.restarted_at = time
            self.changed[incident.id] = incident

    def _withdraw(self, incident: OpenIncident, reason: str) -> None:
        """Forget an incident that the job survived. Only its events stay."""
        if incident.is_reportable:
            suspects = [key for key, each in incident.candidates.items() if each.evidence.strength != "hint"]
            self.job.note_survival(suspects, looked_deadly=incident.looks_deadly)
        self.survived[incident.id] = reason
        self.job.history.remove(incident.id)
        self.incidents.remove(incident)
        self.changed.pop(incident.id, None)
        self.retired.append(incident)

    def _count(self, incident: OpenIncident, now: float) -> None:
        incident.reported_at = now
        incident.confirmed_at = incident.confirmed_at or now
        self.job.note_failure(incident.last_time)
        self.changed[incident.id] = incident
        self.to_count.append(incident)

    def _retire(self, incident: OpenIncident, now: float) -> None:
        if incident.is_reportable and incident.reported_at is None:
            if not incident.is_certain and incident.restarted_at is None:
                self._withdraw(incident, "Many later errors followed it.")
                return
            self._count(incident, now)
        self.incidents.remove(incident)
        self.retired.append(incident)
