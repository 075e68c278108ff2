"""What a pod's successive states say about its job."""

import msgspec
import pytest

from tests.kubernetes.statuses import (
    condition,
    container,
    exited,
    in_state,
    lost,
    owned_by,
    running,
    stamp,
    terminated,
    waiting,
)  # fmt: skip
from traintail.sources.kubernetes.containers import trainers
from traintail.sources.kubernetes.metadata import Pod
from traintail.sources.kubernetes.pod_cache import PodCache
from traintail.sources.kubernetes.pod_history import updated
from traintail.sources.kubernetes.workloads import kind_of

BEFORE, ORDER, AFTER, NOW = 900, 1000, 1010, 2000  # The pod is told to stop at ORDER.
DELETING = {"deletionTimestamp": stamp(ORDER + 30), "deletionGracePeriodSeconds": 30}
PREEMPTED = condition("PreemptionByScheduler", at=ORDER)
WITH_INIT = {"initContainers": [container("setup")]}


def pod(*statuses, metadata=None, spec=None, init=(), **status):
    status |= {"containerStatuses": statuses, "initContainerStatuses": init}
    spec = {"containers": [container()]} | (spec or {})
    return msgspec.convert(
        {"metadata": {"uid": "u", **(metadata or {})}, "spec": spec, "status": status}, Pod
    )


def history_of(*states, finally_is="present"):
    history = None
    for state in states:
        history = updated(history, state, NOW, finally_is if state is states[-1] else "present")
    return history


def told(*states, **options):
    """Each end, as `CONTAINER/RESTARTS RESULT REASON EXIT_CODE`."""
    return [
        f"{name}/{restarts} {end.outcome.result} {end.outcome.reason} {end.outcome.exit_code}"
        for (name, restarts), ends in history_of(*states, **options).ends.items()
        for end in ends
    ]


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (pod(exited(0)), "success Completed 0"),
        (pod(exited(3)), "failure Error 3"),
        (pod(exited(137, reason="OOMKilled")), "failure OOMKilled 137"),
        (pod(exited(1, reason="OOMKilled")), "failure OOMKilled 1"),
        (pod(exited(0, reason="OOMKilled")), "success OOMKilled 0"),
        (pod(exited(137), phase="Failed", reason="Evicted"), "failure Evicted 137"),
        (pod(exited(0), phase="Failed", reason="Evicted"), "failure Evicted 0"),
        (pod(exited(143), phase="Failed", reason="DeadlineExceeded"), "failure DeadlineExceeded 143"),
        (pod(exited(143), phase="Failed", reason="Terminated"), "failure NodeLost 143"),
        (pod(exited(143), conditions=condition("TerminationByKubelet")), "failure Evicted 143"),
        (pod(phase="Failed", reason="Evicted"), "failure Evicted None"),
        (pod(phase="Failed", reason="OutOfnvidia.com/gpu"), "failure UnexpectedAdmissionError None"),
        (pod(in_state(lost())), "failure NodeLost None"),
        (pod(in_state(lost()), metadata=DELETING), "cancelled Deleted None"),
        (pod(in_state(lost(), "c", 1, lost()), phase="Failed", reason="Evicted"), "failure Evicted None"),
        (pod(running(), phase="Failed", conditions=condition("DeletionByPodGC")), "failure NodeLost None"),
        (pod(exited(1, at=BEFORE), metadata=DELETING), "failure Error 1"),
        (pod(exited(0, at=BEFORE), metadata=DELETING), "success Completed 0"),
        (pod(exited(0, at=BEFORE), metadata=DELETING, conditions=PREEMPTED), "success Completed 0"),
        (pod(exited(0, at=AFTER), metadata=DELETING), "cancelled Deleted 0"),
        (pod(exited(143, at=ORDER - 2), metadata=DELETING), "cancelled Deleted 143"),
        (pod(waiting(last=terminated(1, at=BEFORE)), metadata=DELETING), "failure Error 1"),
        (pod(exited(1, at=AFTER), conditions=PREEMPTED), "failure Error 1"),
    ],
)
def test_the_outcome_of_one_state(state, expected):
    assert told(state) == [f"c/0 {expected}"]
    assert not history_of(state).running


@pytest.mark.parametrize(
    ("kind", "reason", "expected"),
    [
        ("DisruptionTarget", "PreemptionByScheduler", "Preempted"),
        ("DisruptionTarget", "EvictionByEvictionAPI", "Evicted"),
        ("DisruptionTarget", "DeletionByDeviceTaintManager", "Evicted"),
        ("DisruptionTarget", "DeletionByTaintManager", "NodeLost"),
        ("TerminationTarget", "WorkloadEvictedDueToPreempted", "Preempted"),
        ("TerminationTarget", "WorkloadEvictedDueToPodsReadyTimeout", "Evicted"),
        ("TerminationTarget", "WorkloadEvictedDueToNodeFailures", "NodeLost"),
    ],
)
def test_a_disruption_is_one_failure_and_never_a_cancellation(kind, reason, expected):
    marks = {"metadata": DELETING, "conditions": condition(reason, kind, ORDER)}
    stopping, stopped = pod(running(), **marks), pod(exited(0, at=AFTER), **marks)
    for ends in (told(stopping, stopped), told(stopping, finally_is="deleted")):
        assert [end.split()[1:3] for end in ends] == [["failure", expected]]


def test_a_disruption_that_was_called_off_leaves_a_deletion_a_cancellation():
    called_off = condition("PreemptionByScheduler", status="False")
    assert told(pod(running(), metadata=DELETING, conditions=called_off)) == ["c/0 cancelled Deleted None"]


def test_a_deletion_is_told_at_once_and_again_with_the_exit_code_though_its_timestamp_moves():
    moved = {"deletionTimestamp": stamp(NOW), "deletionGracePeriodSeconds": 0}
    states = (pod(running(), metadata=DELETING), pod(exited(1, at=AFTER), metadata=moved))
    assert told(*states) == ["c/0 cancelled Deleted None", "c/0 cancelled Deleted 1"]
    assert len({end.key for end in history_of(*states).ends["c", 0]}) == 2
    assert history_of(states[0]).running == {("c", 0)}


def test_a_failure_seen_before_a_deletion_in_the_same_second_stays_one():
    failed = exited(1, at=ORDER)
    assert told(pod(failed), pod(failed, metadata=DELETING)) == ["c/0 failure Error 1"]


def test_an_eviction_that_is_told_after_the_kill_explains_it():
    ends = told(pod(exited(137)), *[pod(exited(137), phase="Failed", reason="Evicted")] * 2)
    assert ends == ["c/0 failure Error 137", "c/0 failure Evicted 137"]


def test_a_pod_that_vanished_unseen_has_no_outcome():
    history = history_of(pod(running()), finally_is="vanished")
    assert (history.running, history.ends) == (set(), {})


def test_a_crash_loop_has_an_end_for_each_attempt():
    states = (
        pod(waiting(last=terminated(1))),
        pod(running("c", 1, terminated(1))),
        pod(waiting("c", 1, terminated(2))),
        pod(running("c", 3, terminated(3))),
    )
    assert told(*states) == [f"c/{attempt} failure Error {attempt + 1}" for attempt in range(3)]
    assert history_of(*states).running == {("c", 3)}


def test_companions_and_init_containers_that_succeed_say_nothing():
    spec = {
        "containers": [container("exporter"), container("c", gpus=1)],
        "initContainers": [container("proxy", restartPolicy="Always"), container("setup")],
    }
    init = [running("proxy", 1, terminated(1)), exited(0, "setup", 1, terminated(1))]
    history = history_of(pod(exited(1, "exporter"), waiting(), spec=spec, init=init))
    assert (history.running, history.ends) == (set(), {})


def test_an_init_container_speaks_in_place_of_the_trainer_that_it_held_up():
    assert told(pod(waiting(), spec=WITH_INIT, init=[exited(2, "setup")])) == ["setup/0 failure Error 2"]
    evicted = pod(in_state(lost()), spec=WITH_INIT, init=[exited(143, "setup")], reason="Evicted")
    assert told(evicted) == ["setup/0 failure Evicted 143"]


def test_a_pod_of_two_trainers_succeeds_only_with_both():
    spec = {"containers": [container("a", gpus=1), container("b", gpus=1)]}
    assert told(pod(exited(0, "a"), running("b"), spec=spec)) == []
    assert told(pod(exited(0, "a"), exited(1, "b"), spec=spec)) == ["b/0 failure Error 1"]
    assert len(told(pod(exited(0, "a"), exited(0, "b"), spec=spec))) == 2


@pytest.mark.parametrize(
    "metadata",
    [
        {"labels": {"ray.io/cluster": "r"}},
        {"labels": {"skypilot-cluster": "s"}},
        {"name": "m-worker-0", **owned_by("MPIJob", "kubeflow.org/v2beta1")},
    ],
)
def test_a_pod_that_waits_for_work_tells_only_of_its_death(metadata):
    assert not history_of(pod(running(), metadata=metadata)).running
    assert told(pod(exited(0), metadata=metadata)) == []
    assert told(pod(exited(137, reason="OOMKilled"), metadata=metadata)) == ["c/0 failure OOMKilled 137"]


def test_a_submitter_in_a_ray_head_tells_that_the_job_runs_and_how_it_ends():
    name = "ray-job-submitter"
    head = {
        "metadata": {"labels": {"ray.io/cluster": "r"}},
        "spec": {"containers": [container(), container("autoscaler"), container(name)]},
    }
    assert trainers(pod(**head)) == ["c", name]
    assert history_of(pod(running(), running(name), **head)).running == {(name, 0)}
    assert told(pod(running(), exited(0, name), **head)) == [f"{name}/0 success Completed 0"]
    assert told(pod(running(), exited(1, name), **head)) == [f"{name}/0 failure Error 1"]


def test_a_termination_message_is_redacted_and_clipped():
    message = "password=hunter2 \x1b[2J" + "x" * 4000
    [end] = history_of(pod(exited(1, message=message))).ends["c", 0]
    assert end.outcome.message.startswith("password=[REDACTED] [2J")
    assert len(end.outcome.message) <= 1000


@pytest.mark.parametrize(
    ("metadata", "kind"),
    [
        ({}, "job"),
        (owned_by("Job", "batch/v1"), "job"),
        ({"labels": {"training.kubeflow.org/job-name": "j"}, **owned_by("StatefulSet")}, "job"),
        ({"labels": {"notebook-name": "n"}, **owned_by("StatefulSet")}, "notebook"),
        ({"labels": {"component": "singleuser-server"}}, "notebook"),
        (owned_by("ReplicaSet"), "service"),
        (owned_by("DaemonSet"), "service"),
        ({"labels": {"skypilot-cluster": "s"}}, "service"),
        ({"labels": {"ray.io/cluster": "r", "ray.io/originated-from-crd": "RayService"}}, "service"),
    ],
)
def test_the_kind_of_workload(metadata, kind):
    assert kind_of(pod(metadata=metadata).metadata) == kind


def test_with_no_gpu_the_trainer_is_the_default_container_or_the_first_that_is_no_proxy():
    spec = {"containers": [container("istio-proxy"), container("a"), container("b")]}
    assert trainers(pod(spec=spec)) == ["a"]
    default = {"annotations": {"kubectl.kubernetes.io/default-container": "b"}}
    assert trainers(pod(spec=spec, metadata=default)) == ["b"]


def test_deleted_pods_are_remembered_for_some_minutes_and_only_so_many():
    now = [0.0]
    pods = PodCache(lambda: now[0])
    pods.put(pod(running(), metadata={"uid": "stays"}))
    for number in range(1100):
        pods.put(pod(running(), metadata={"uid": str(number)}), is_deleted=True)
    assert (bool(pods.history("0")), bool(pods.history("1099"))) == (False, True)
    now[0] += 601
    pods.confirm()
    assert [each.pod.metadata.uid for each in pods.histories()] == ["stays"]
