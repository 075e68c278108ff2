"""This is the state machine of a job's life. It decides whether a job failed, and cause.py decides why.

Evidence is weighed in order of authority, and the first kind that has something to say decides:

1. an outcome: an exit line, a container's status or Slurm's state;
2. a verdict in the log, from a launcher or a scheduler;
3. the writer of the log: one that is alive has not failed, and one that has gone will say no more;
4. the text alone.

`judge` applies this to one open incident, and `state_of` derives the job's state from its incidents.
Both are pure. docs/jobs.md has the same rules as a table.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from traintail.diagnose.cause import choices_for
from traintail.diagnose.endings import Ending
from traintail.diagnose.job import FLUSH_SECONDS, Job
from traintail.diagnose.open_incident import Basis, OpenIncident
from traintail.diagnose.stalls import ALIVE_SECONDS, State, state_of_movement
from traintail.outcome_text import described

# Peers learn of a failure only when their collective times out, by default after 10 to 30 minutes.
LATE_EVIDENCE_SECONDS = 2 * 3600.0
_SCHEDULER_SECONDS = 150.0  # Slurm is asked once a minute, so this allows for one call that fails.
_STOP_SECONDS = 600.0  # The errors of a job that was cancelled so long before are part of its shutdown.
_OUTLIVED_ERROR_SECONDS, _OUTLIVED_CRASH_SECONDS = 5.0, 120.0  # A dying process may upload its logs first.
_LEAST_GRACE, _MOST_GRACE, _GRACE_PAUSES = 2, 12, 4  # The first two are multiples of `settle`.
_HABITUAL_CRASHES = 3


@dataclass(frozen=True)
class Timeouts:
    settle: float = 5.0  # A confirmed incident is counted after this much quiet, or six times this at most.
    silence: float = 600.0  # With nothing known of the writer, this much silence confirms a logged error.
    stall: float = 900.0  # A stall is at least this long without progress.


class Verdict(NamedTuple):
    decision: Literal["failed", "survived", "undecided"]
    basis: Basis
    reason: str
    until: float = 0.0  # An undecided incident is judged again then, if nothing else happens first.


class Moment(NamedTuple):
    now: float
    timeouts: Timeouts
    is_over: bool = False  # No more will be read, so nothing is worth waiting for.


def judge(incident: OpenIncident, job: Job, moment: Moment) -> Verdict:
    """Judge an incident that has more than hints, and has not been counted yet."""
    return (
        _by_outcome(incident, job, moment)
        or _by_verdict(incident)
        or _by_writer(incident, job, moment)
        or _by_text(incident, job, moment)
    )


def is_probably_fatal(incident: OpenIncident, job: Job) -> bool:
    """Tell, before it is judged, whether the incident is a death and not one more that the job survives."""
    return incident.is_certain or (incident.looks_deadly and job.survived_crashes < _HABITUAL_CRASHES)


def state_of(job: Job, incidents: list[OpenIncident], moment: Moment) -> State:
    if job.kernel:
        return State("unknown", "It is a kernel's log, and no job's.")
    if failure := next(filter(_has_ended_the_job, reversed(incidents)), None):
        return State("failed", failure.reason or "It has not gone on since its latest incident.")
    if job.state == "failed" and job.heard_at < moment.now - LATE_EVIDENCE_SECONDS and not incidents:
        return State("failed", job.state_reason)
    outcome = job.outcome
    if outcome and outcome.result == "success":
        return State("finished", described(outcome))
    if job.finished_at is not None:
        return State("finished", "It logged the end of its run.")
    if outcome and outcome.result == "cancelled":
        return State("unknown", f"It was cancelled, which is no failure. {described(outcome)}")
    if job.workload != "job":
        return State("unknown", f"It is a {job.workload} and no training job, so it cannot fail.")
    if moment.is_over or job.has_ended or outcome:
        if job.is_at_end and job.timing.moved_at is not None:
            return State("finished", "It reached its last step.")
        if job.is_short_of_end:
            return State("unknown", "Its log ends short of its last step, with no failure.")
        return State("unknown", "Its log ends with no failure, and no word that it finished.")
    after_a_crash = any(x.looks_deadly and not (x.is_certain or x.went_on) for x in incidents)
    return state_of_movement(job, moment.timeouts.stall, moment.now, after_a_crash=after_a_crash)


def _by_outcome(incident: OpenIncident, job: Job, moment: Moment) -> Verdict | None:
    if incident.restarted_at is None:
        endings = [job.endings.get(pod) for pod in incident.attempts]
        if (ending := _shared_ending(endings, "cancelled")) and _is_part_of_a_stop(incident, ending):
            return _once_settled(Verdict("survived", "outcome", "The job was cancelled."), incident, moment)
        if (
            ending := _shared_ending(endings, "success")
        ) and incident.last_time <= ending.time + FLUSH_SECONDS:
            return _once_settled(_after_success(incident, job, ending), incident, moment)
        # The log shows an order to stop, and only the scheduler knows whether a person gave it.
        until = (job.scheduler_at or 0.0) + _SCHEDULER_SECONDS
        if job.scheduler_at and moment.now < until and not moment.is_over and _was_stopped(incident):
            return Verdict(
                "undecided", "outcome", "It was stopped, and its scheduler has yet to say why.", until
            )
    return Verdict("failed", "outcome", described(incident.outcome)) if incident.outcome else None


def _after_success(incident: OpenIncident, job: Job, ending: Ending) -> Verdict:
    """Exit 0 clears a job unless a crash cut its training short, as `python train.py; echo done` hides."""
    is_complete = job.is_at_end or (job.finished_at is not None and not job.is_short_of_end)
    may_have_gone_on = incident.has_stepped or (
        not job.is_short_of_end
        and (job.survived_crashes > 0 or incident.was_logged or _has_outlived(incident, job))
    )
    if not incident.looks_deadly or is_complete or (may_have_gone_on and not incident.has_verdict):
        return Verdict("survived", "outcome", described(ending.outcome))
    reason = f"{described(ending.outcome)} That hid a crash, after which its training did not go on."
    return Verdict("failed", "verdict" if incident.has_verdict else "text", reason)


def _by_verdict(incident: OpenIncident) -> Verdict | None:
    if incident.has_verdict:
        return Verdict(
            "failed",
            "verdict",
            "A launcher, the scheduler or a rank's own exception hook reports a death.",
        )
    if incident.confirmed_at is not None:
        return Verdict("failed", incident.basis, incident.reason)
    if incident.restarted_at is not None:
        return Verdict("failed", "text", "The job was started again after the error.")
    return None


def _by_writer(incident: OpenIncident, job: Job, moment: Moment) -> Verdict | None:
    if moment.is_over or job.behind:
        return None
    if incident.has_lost_a_writer and job.was_alive:
        verdict = _at_the_end(incident, job, "writer_gone", "Its process ended after the error.")
        is_final = verdict.decision == "failed" and not job.wrappers
        return verdict if is_final else _once_settled(verdict, incident, moment)
    until = max(incident.writers.values(), default=0.0) + ALIVE_SECONDS
    if moment.now < until:
        return Verdict("undecided", "text", "Its process is alive.", until)
    if not job.wrappers.keys().isdisjoint(incident.writers):
        until = moment.now + LATE_EVIDENCE_SECONDS
        return Verdict("undecided", "text", "Its wrapper has written no exit line yet.", until)
    return None


def _by_text(incident: OpenIncident, job: Job, moment: Moment) -> Verdict:
    if moment.is_over:
        return _at_the_end(
            incident, job, "text", "Its log ends with no sign that it went on after the error."
        )
    timeouts = moment.timeouts
    if job.behind:
        until = moment.now + LATE_EVIDENCE_SECONDS
    elif incident.looks_deadly and not incident.went_on and job.survived_crashes < _HABITUAL_CRASHES:
        quiet = max(job.heard_at, incident.touched) + _grace(incident, job, timeouts.settle)
        # Other output is a sign of life for a while, but a crash loop's own errors are none.
        only_crashes = job.progress is None and job.heard_at <= incident.touched
        most = _MOST_GRACE * timeouts.settle if only_crashes else timeouts.silence
        until = min(quiet, (incident.opened_at or incident.touched) + most)
    else:
        until = max(incident.touched + timeouts.settle, job.last_time + timeouts.silence)
    if moment.now < until:
        return Verdict("undecided", "text", "It may yet go on.", until)
    return _at_the_end(
        incident, job, "text", "It did not go on after the error, and nothing shows that it is alive."
    )


def _grace(incident: OpenIncident, job: Job, settle: float) -> float:
    """Return the quiet after which a crash counts, where no process was ever seen to hold the log open."""
    if not incident.has_lost_a_writer:
        return _MOST_GRACE * settle
    if not job.timing.pauses or job.timing.shortest > _MOST_GRACE * settle:
        return settle  # No step could come in time to show that it lives.
    # Nobody holds it now, but its writer may open it for each line, so the job gets a few steps' time.
    return min(max(_GRACE_PAUSES * job.timing.longest_pause, _LEAST_GRACE * settle), _MOST_GRACE * settle)


def _at_the_end(incident: OpenIncident, job: Job, basis: Basis, reason: str) -> Verdict:
    """Judge by the text, once no more of it is expected."""
    is_doubtful = not incident.looks_deadly or job.survived_crashes > 0
    is_at_total = job.progress and job.timing.is_at_total(job.progress) and not job.is_short_of_end
    was_handled = is_doubtful or incident.has_stepped or incident.was_logged
    if (job.is_at_end and was_handled) or (is_at_total and job.survived_crashes):
        return Verdict("survived", basis, "It reached its last step.")
    if incident.went_on and (is_doubtful or not job.is_short_of_end):
        return Verdict("survived", basis, "It went on after the error.")
    if basis == "writer_gone" and not job.is_short_of_end and _has_outlived(incident, job):
        return Verdict("survived", basis, "Its process went on printing well after the error.")
    return Verdict("failed", basis, reason)


def _once_settled(verdict: Verdict, incident: OpenIncident, moment: Moment) -> Verdict:
    """Hold a verdict back while the job's other files may still have something to add."""
    until = incident.touched + moment.timeouts.settle
    if moment.is_over or moment.now >= until:
        return verdict
    return Verdict("undecided", verdict.basis, verdict.reason, until)


def _shared_ending(endings: list[Ending | None], result: str) -> Ending | None:
    """Return an ending if all of an incident's pods ended in this way."""
    return endings[0] if endings and all(x and x.outcome.result == result for x in endings) else None


def _is_part_of_a_stop(incident: OpenIncident, cancellation: Ending) -> bool:
    cause, began = choices_for(incident)[-1].cause.evidence, incident.began
    if cause.role == "cause" and cause.kind.has("verdict"):
        return False  # A time limit or a preemption sends the same signal as a person does.
    if began and (began.time, began.line) > (cancellation.time, cancellation.line):
        return began.time < cancellation.time + _STOP_SECONDS
    return not incident.has_verdict or _was_stopped(incident)


def _was_stopped(incident: OpenIncident) -> bool:
    """Tell whether the incident began with a signal from outside, and the log does not say why it came."""
    cause = choices_for(incident)[-1].cause
    if cause.evidence.role == "cause" and cause.evidence.kind.has("verdict"):
        return False
    if cause.evidence.outcome and cause.evidence.kind.has("signal_only"):
        return True
    orders = (each for each in incident.candidates.values() if each.evidence.role == "ending")
    return any(order.first <= cause.first for order in orders)


def _has_outlived(incident: OpenIncident, job: Job) -> bool:
    seconds = _OUTLIVED_CRASH_SECONDS if incident.looks_deadly else _OUTLIVED_ERROR_SECONDS
    return not incident.backlog and job.heard_at > incident.touched + seconds


def _has_ended_the_job(incident: OpenIncident) -> bool:
    return incident.confirmed_at is not None and incident.is_reportable and not incident.is_over
