"""This module decides whether a piece of evidence is part of an open incident."""

from traintail.diagnose.job import FLUSH_SECONDS
from traintail.diagnose.open_incident import Observation, OpenIncident

# No cause takes this many seconds to reach its last rank, so a longer failure is a crash loop with no pause.
_LONGEST_FAILURE_SECONDS = 300.0
# The remaining processes of a failed job die of these categories, however much later.
_LATE_CATEGORIES = ("scheduler", "host_memory", "distributed", "crash")


def belongs(observation: Observation, incident: OpenIncident) -> bool:
    evidence = observation.evidence
    if incident.attempts.get(observation.pod or "", observation.attempt) != observation.attempt:
        return False
    status = incident.sources.get(observation.source)
    if not evidence.count and status is not None and evidence.time <= incident.last_time:
        return True  # It only restates what the incident has.
    if status == "moved_on":
        return False
    if _is_another_ranks_report(observation, incident):
        return True
    if incident.recovered_at is not None and evidence.time > incident.recovered_at:
        return False
    if evidence.role != "cause":
        return True
    if status == "resumed":
        # That progress may have been a dying rank's flush, with its peers' tracebacks still to come.
        candidate = incident.candidates.get(evidence.kind.id)
        has_verdict = any(other.evidence.role == "wrapper" for other in incident.candidates.values())
        is_peer = (
            candidate is not None and observation.rank is not None and observation.rank not in candidate.ranks
        )
        return (is_peer and not has_verdict) or evidence.kind.category in ("scheduler", "host_memory")
    return status is not None or incident.restarted_at is None or evidence.time < incident.restarted_at


def is_from_later_run(observation: Observation, incident: OpenIncident, *, has_trained_since: bool) -> bool:
    """Tell whether a process died again, which shows that it was restarted even if no line says so."""
    evidence, candidates = observation.evidence, incident.candidates.values()
    status = incident.sources.get(observation.source)
    if evidence.strength != "deadly" or not evidence.count or status == "moved_on":
        return False
    if _is_another_ranks_report(observation, incident):
        return False
    if _follows_an_ending(observation, incident):
        return True
    if evidence.outcome:
        return False
    deaths = [candidate.evidence for candidate in candidates if candidate.evidence.strength == "deadly"]
    causes = {death.kind.id for death in deaths if death.role == "cause"}
    is_after_a_pause = evidence.time - incident.last_time > FLUSH_SECONDS
    if not causes or not (
        is_after_a_pause or evidence.time - min(d.time for d in deaths) > _LONGEST_FAILURE_SECONDS
    ):
        return False
    is_own_cause = evidence.role == "cause" and evidence.kind.category not in _LATE_CATEGORIES
    if status is None:  # This may be a rerun with a file of its own. Pods count their attempts instead.
        return is_own_cause and is_after_a_pause and has_trained_since and observation.pod is None
    if observation.rank is not None and not any(
        observation.rank in candidate.ranks for candidate in candidates
    ):
        return False
    is_victim_again = evidence.role == "symptom" and status == "resumed" and observation.rank is not None
    return is_own_cause or is_victim_again or (evidence.role == "cause" and causes == {evidence.kind.id})


def _is_another_ranks_report(observation: Observation, incident: OpenIncident) -> bool:
    """Old files with no timestamps are read one after another, so the order of their errors tells nothing."""
    evidence, began, reached = observation.evidence, incident.began, incident.setback.reached
    if observation.source in incident.sources or began is None or began.is_timed:
        return False
    ranks = {rank for candidate in incident.candidates.values() for rank in candidate.ranks}
    if observation.rank is None or not ranks or observation.rank in ranks:
        return False
    if evidence.clock and began.clock:
        return abs(evidence.clock - began.clock) <= _LONGEST_FAILURE_SECONDS
    if evidence.reached and reached:
        return abs((evidence.reached.step or 0) - (reached.progress.step or 0)) <= (
            reached.progress.stride or 1
        )
    causes = {key for key, candidate in incident.candidates.items() if candidate.evidence.role == "cause"}
    return evidence.role != "cause" or not causes or evidence.kind.id in causes


def _follows_an_ending(observation: Observation, incident: OpenIncident) -> bool:
    """Tell whether the source has shown since the last death that the earlier run is over."""
    evidence, source = observation.evidence, observation.source
    if evidence.outcome:
        return evidence.outcome.source == "exit_line" and source in incident.exited
    if source in incident.exited and evidence.role == "cause":
        return evidence.kind.category not in _LATE_CATEGORIES
    if source not in incident.reopened:
        return False
    if evidence.role == "ending":
        return evidence.kind.has("verdict")
    # A peer that was slow to start also prints the opening words, and then dies of the same error.
    is_new = evidence.role == "cause" and evidence.kind.id not in incident.candidates
    return is_new and (
        observation.rank is None or any(observation.rank in x.ranks for x in incident.candidates.values())
    )
