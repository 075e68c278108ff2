"""This module adds up the successive states of one pod, since its status forgets. It is pure."""

from dataclasses import dataclass
from typing import Literal

from traintail.sources.kubernetes.containers import init_steps, is_ray_submitter, trainers
from traintail.sources.kubernetes.disruptions import disruption_of
from traintail.sources.kubernetes.metadata import Pod
from traintail.sources.kubernetes.outcomes import ENDED, Circumstances, ends_of
from traintail.sources.kubernetes.workloads import kind_of, waits_for_work
from traintail.sources.scheduler import ProcessEnd

_ATTEMPTS_KEPT = 16
_KILLED = (137, 143)
_EXPLAINED = "explained"  # This is the key of an end that gives the reason for an earlier one.

Attempt = tuple[str, int]  # A container's name and restart count identify one log of a pod.
Ends = dict[Attempt, tuple[ProcessEnd, ...]]
# A pod has vanished if a list lacks it and its deletion was not seen, so the reason is not known.
Presence = Literal["present", "deleted", "vanished"]


@dataclass(frozen=True)
class PodHistory:
    """A history is replaced and never changed, so any thread may read it."""

    pod: Pod
    running: frozenset[Attempt]
    ends: Ends  # These speak for the job.
    all_ends: Ends
    deleted_at: float | None


def updated(earlier: PodHistory | None, pod: Pod, now: float, presence: Presence = "present") -> PodHistory:
    # The first sight of a deletion counts, since the kubelet's last request moves its timestamp.
    deleted_at = (earlier and earlier.deleted_at) or _deletion_time(pod)
    if deleted_at is None and presence == "deleted":
        deleted_at = now
    is_over = presence != "present" or pod.status.phase in ("Failed", "Succeeded")
    disruption = disruption_of(pod.status, is_deleted=deleted_at is not None or presence != "present")
    circumstances = Circumstances(now, disruption, deleted_at, is_over)
    ends = dict(earlier.all_ends) if earlier else {}
    for name in _speaking_containers(pod):
        for count, end in ends_of(pod.status.of_container(name), circumstances):
            ends[name, count] = _with_end(ends.get((name, count), ()), end, circumstances)
    ends = dict(list(ends.items())[-_ATTEMPTS_KEPT:])
    statuses = [] if is_over else map(pod.status.of_container, _running_with_the_job(pod))
    running = frozenset((each.name, each.restart_count) for each in statuses if each.state.running)
    has_ended = {attempt for attempt, known in ends.items() if known[-1].key == ENDED}
    return PodHistory(pod, running - has_ended, _ends_of_the_job(pod, ends), ends, deleted_at)


def _deletion_time(pod: Pod) -> float | None:
    deadline = pod.metadata.deletion_timestamp
    return deadline.timestamp() - pod.metadata.deletion_grace_period_seconds if deadline else None


def _running_with_the_job(pod: Pod) -> list[str]:
    """Return the trainers that run only for as long as the training does."""
    if waits_for_work(pod.metadata):
        return [each.name for each in pod.spec.containers if is_ray_submitter(each)]
    return trainers(pod)


def _speaking_containers(pod: Pod) -> list[str]:
    """Return the trainers, or the init container that has started and keeps them from starting."""
    for status in map(pod.status.of_container, init_steps(pod)):
        ended = status.state.terminated
        has_started = status.state.running or status.last_state.terminated
        if ended.exit_code if ended else has_started:
            return [status.name]
    return trainers(pod)


def _with_end(known: tuple[ProcessEnd, ...], end: ProcessEnd, pod: Circumstances) -> tuple[ProcessEnd, ...]:
    """Keep the first account of an exit, unless the kubelet says afterwards that it was the killer."""
    if not known or known[-1].key not in (end.key, ENDED, _EXPLAINED):
        return (*known, end)
    last, stop = known[-1].outcome, pod.disruption
    is_unexplained = last.reason == "Error" and last.exit_code in _KILLED
    if is_unexplained and stop and stop.since is None and end.outcome.reason == stop.reason:
        return (*known, ProcessEnd(_EXPLAINED, end.outcome, end.time))
    return known


def _ends_of_the_job(pod: Pod, ends: Ends) -> Ends:
    """Leave out the ends that say nothing about the training."""
    if kind_of(pod.metadata) == "notebook":
        return {}
    speaking, names = _speaking_containers(pod), trainers(pod)
    latest = {name: known[-1].outcome.result for (name, _), known in sorted(ends.items())}
    # The ledger keeps one ending for a pod, so the first of several trainers to succeed must not set it.
    finishing = _running_with_the_job(pod)
    if len(finishing) > 1 and any(latest.get(name) != "success" for name in finishing):
        finishing = []
    return {
        (name, count): known
        for (name, count), known in ends.items()
        if (name in speaking or name in names)
        and (name in finishing or known[-1].outcome.result != "success")
    }
