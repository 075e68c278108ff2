"""This module decides whether a failed job should run again, from its cause's class and what came before."""

import itertools

from msgspec import Struct

from traintail.diagnose.faults import FOLLOW_FROM_A_FAULT, host_of
from traintail.diagnose.history import Failure
from traintail.model import Blame, ClassInfo, RetryVerdict

_MOST_FAILURES_IN_PLACE, _MOST_DOUBTFUL_FAILURES = 5, 3
_JOBS_TO_BLAME_A_NODE = 2  # So many other jobs must have failed in the same way there, and none elsewhere.
_WHY_IT_RECURS: dict[Blame, str] = {
    "code": "The cause lies in the job's code or settings, so it would fail in the same way again.",
    "data": "The cause lies in the job's data or checkpoint, so it would fail in the same way again.",
    "environment": "The cause lies in the job's environment, so it would fail in the same way again.",
    "infrastructure": "The cause lasts until someone removes it, so it would fail in the same way again.",
    "scheduler": "The job was told to stop, so it should not come back unasked.",
    "unknown": "This error does not pass by itself, so the job would fail in the same way again.",
}
_KILLED = "A person or a lack of memory killed it, and a retry is right for neither."


class Retry(Struct):
    verdict: RetryVerdict
    reason: str
    exclude_nodes: list[str] = []


def may_follow_a_node(kind: ClassInfo) -> bool:
    """Tell whether a bad node can cause this error, though the error does not prove one."""
    is_open = kind.role == "cause" and kind.retry_default in ("retry", "once")
    return is_open and kind.category in (*FOLLOW_FROM_A_FAULT, "crash")


def retry_of(
    kind: ClassInfo, failure: Failure, earlier: list[Failure], *, job_nodes: int = 1, jobs_on_node: int = 0
) -> Retry:
    """`jobs_on_node` counts the other jobs that this class has lately failed, if all were on this node."""
    alike = [x for x in earlier if (x.class_id, x.variant) == (failure.class_id, failure.variant)]
    if kind.retry_default == "stop":
        return Retry("stop", _KILLED if kind.has("signal_only") else _WHY_IT_RECURS[kind.blame])
    return (
        _by_same_step(kind, failure, alike)
        or _by_standstill(kind, failure, earlier)
        or _by_fault(kind, failure)
        or _by_node(kind, failure, alike, job_nodes, jobs_on_node)
        or _by_default(kind, failure, alike, earlier)
    )


def _by_same_step(kind: ClassInfo, failure: Failure, alike: list[Failure]) -> Retry | None:
    if kind.retry_default == "retry_elsewhere":  # A bad node may well fail at one step each time.
        alike = [x for x in alike if x.node and failure.node and host_of(x.node) != host_of(failure.node)]
    has_place = failure.step is not None or failure.epoch is not None
    if not has_place or kind.has("preemption") or not any(_is_same_place(x, failure) for x in alike):
        return None
    if failure.step is None and kind.retry_default == "retry":
        return None  # An epoch is long enough for two failures to meet in it by chance.
    place = f"in epoch {failure.epoch:g}" if failure.step is None else f"at step {failure.step:,}"
    return Retry("stop", f"It has failed twice in the same way {place}, so that is no accident.")


def _by_standstill(kind: ClassInfo, failure: Failure, earlier: list[Failure]) -> Retry | None:
    count = 1 + len(list(itertools.takewhile(lambda x: _is_same_place(x, failure), reversed(earlier))))
    if count < _MOST_FAILURES_IN_PLACE or kind.has("preemption"):
        return None
    return Retry("stop", f"It has failed {count} times with no sign of getting further.")


def _by_fault(kind: ClassInfo, failure: Failure) -> Retry | None:
    if kind.retry_default != "retry_elsewhere":
        return None
    if failure.node:
        reason = f"The fault lies in {failure.node}, so the job should run well on other nodes."
        return Retry("retry_elsewhere", reason, [failure.node])
    return Retry("retry_elsewhere", "The fault lies in one of the job's nodes, and the log does not name it.")


def _by_node(
    kind: ClassInfo, failure: Failure, alike: list[Failure], job_nodes: int, jobs_on_node: int
) -> Retry | None:
    if not (node := failure.node) or not may_follow_a_node(kind):
        return None
    if jobs_on_node >= _JOBS_TO_BLAME_A_NODE:
        reason = f"This error has lately failed {jobs_on_node} other jobs on {node}, and none on other nodes."
        return Retry("retry_elsewhere", reason, [node])
    # A job with one node always fails there, so only an error of the GPU itself speaks against that node.
    is_telling = job_nodes > 1 or kind.category in ("cuda", "hardware")
    if is_telling and alike and all(host_of(each.node) == host_of(node) for each in alike):
        return Retry(
            "retry_elsewhere", f"The same error has come from {node} {len(alike) + 1} times.", [node]
        )
    return None


def _by_default(kind: ClassInfo, failure: Failure, alike: list[Failure], earlier: list[Failure]) -> Retry:
    if kind.retry_default == "once":
        if alike:
            return Retry("stop", "It has failed in the same way before, so a retry has not helped.")
        if earlier and earlier[-1].was_doubtful and not _has_gone_further(earlier[-1], failure):
            return Retry("stop", "It has had its one retry, and got no further.")
        if (count := 1 + sum(each.was_doubtful for each in earlier)) >= _MOST_DOUBTFUL_FAILURES:
            return Retry("stop", f"It has failed {count} times for reasons that nobody has looked into.")
        what = "This error may or may not come again" if kind.by_rule else "No rule knows this error"
        return Retry("retry", f"{what}, so one more try will tell.")
    if kind.role == "symptom":
        return Retry("retry", "The logs show only that ranks lost each other, which often does not recur.")
    if kind.blame == "scheduler":
        return Retry("retry", "The scheduler stopped the job, which can go on from its last checkpoint.")
    return Retry("retry", "This kind of fault usually passes by itself.")


def _is_same_place(first: Failure, second: Failure) -> bool:
    return (first.step, first.epoch) == (second.step, second.epoch)


def _has_gone_further(first: Failure, second: Failure) -> bool:
    return (second.epoch or 0, second.step or 0) > (first.epoch or 0, first.step or 0)
