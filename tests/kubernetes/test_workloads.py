"""Which job an operator's pods belong to, however much is known of them, and which pods may train."""

import msgspec
import pytest

from tests.kubernetes.operators import (
    leader_worker_group,
    manifest,
    mpi_job,
    of_deployment,
    of_job,
    of_stateful_set,
    ray_cluster,
    ray_submitter,
)
from tests.kubernetes.statuses import container
from traintail.model import Batch, Findings, Reading
from traintail.sources.exports.fields import flattened
from traintail.sources.exports.origins import origin_of_stream
from traintail.sources.exports.records import record_of
from traintail.sources.kubernetes.containers import trainers
from traintail.sources.kubernetes.metadata import Pod
from traintail.sources.kubernetes.options import PodOptions
from traintail.sources.kubernetes.pod_origins import PodOrigins
from traintail.sources.kubernetes.selection import may_train
from traintail.sources.origins import Origins
from traintail.sources.pods import PodLog
from traintail.store.database import Database
from traintail.store.ledger import Ledger


def log_of(pod):
    name = pod["metadata"]["name"]
    return PodLog("team", name, name.replace(".", "-"), pod["spec"]["containers"][0]["name"], 0)


def from_the_pod(pod):
    log = log_of(pod)
    return PodOrigins(PodOptions(), {}).of_pod(f"/{log.relative_path}", log, msgspec.convert(pod, Pod))


def from_the_path(pod):
    return Origins(PodOptions(), {}).of(f"/var/log/pods/{log_of(pod).relative_path}")


def from_a_shipper(pod, labels=None):
    log = log_of(pod)
    about = {
        "namespace_name": "team",
        "pod_name": log.pod,
        "pod_id": log.uid,
        "container_name": log.container,
    }
    record = record_of(flattened({"log": "text", "kubernetes": about | {"labels": labels or {}}}))
    return origin_of_stream(record, record.stream.path_below("/"), Origins(PodOptions(), {}))


def from_a_shipper_with_labels(pod):
    return from_a_shipper(pod, pod["metadata"]["labels"])


WITH_LABELS = [from_the_pod, from_a_shipper_with_labels]
EVERY_WAY = [*WITH_LABELS, from_the_path, from_a_shipper]


def assert_one_job(origins, name):
    assert {(each.job, each.job_id) for each in origins} == {(name, origins[0].job_id)}
    assert len({each.member.seat for each in origins}) == len(origins)


@pytest.mark.parametrize("origin_of", EVERY_WAY)
@pytest.mark.parametrize(
    ("job", "cluster", "worker"),
    [
        ("tune", "tune-{}", "{}-small-group-worker-{}"),
        ("tune-bf256", "tune-bf256-{}", "{}-gpus-worker-{}"),
        ("tune", "tune-raycluster-{}", "{}-small-group-worker-{}"),
        ("tune", "tune-raycluster-{}", "{}-worker-small-group-{}"),
        ("t" * 44, "t" * 44 + "-{}", "{}-worker-{}"),  # The group's name is cut off.
    ],
    ids=["1.4", "name like a suffix", "1.2", "1.1", "long name"],
)
def test_each_retry_of_a_ray_job_is_a_run_of_the_same_job(origin_of, job, cluster, worker):
    names = set()
    for suffix in ("b7x2k", "q9z4m"):
        name = cluster.format(suffix)
        pods = [*ray_cluster(name, worker_name=worker), ray_submitter(job, name, suffix[::-1])]
        *nodes, submitter = origins = list(map(origin_of, pods))
        assert_one_job(origins, job)
        assert {each.member.owner_uid for each in nodes} == {name}
        assert submitter.member.owner_uid == (name if origin_of is from_the_pod else None)
        assert {each.workload for each in origins} == {"job"}
        names.add(submitter.job_id)
    assert len(names) == 1


def test_a_submitter_of_another_name_is_known_by_its_variables_or_its_labels():
    head, own = ray_cluster("tune-b7x2k")[0], ray_submitter("tune", "tune-b7x2k", "x7k2p", "mine")
    labelled = of_job("tune", labels={"ray.io/originated-from-crd": "RayJob"})
    assert_one_job([from_the_pod(head), from_the_pod(own)], "tune")
    assert_one_job(list(map(from_a_shipper_with_labels, [head, labelled])), "tune")
    assert "secret" not in repr(msgspec.convert(own, Pod))


def test_jobs_that_are_submitted_to_a_standing_cluster_are_not_told_apart_by_it():
    origin = from_the_pod(ray_submitter("tune", "shared", "x7k2p"))
    assert (origin.job, origin.member.seat, origin.member.owner_uid) == ("tune", "tune", None)


@pytest.mark.parametrize("origin_of", EVERY_WAY)
def test_an_mpi_jobs_launcher_joins_its_workers(origin_of):
    assert_one_job(list(map(origin_of, mpi_job("my-run-7"))), "my-run-7")


@pytest.mark.parametrize(
    ("origin_of", "name"), [*((way, "llm") for way in EVERY_WAY), *((way, "my-llm") for way in WITH_LABELS)]
)
def test_each_group_of_a_leader_worker_set_is_a_job(origin_of, name):
    for group in (0, 1):
        assert_one_job(list(map(origin_of, leader_worker_group(name, group))), f"{name}-{group}")


@pytest.mark.parametrize("origin_of", WITH_LABELS)
@pytest.mark.parametrize(
    ("pod", "job"),
    [
        (of_stateful_set("gpt-redis", 0), "gpt-redis"),
        (of_stateful_set("gpt-worker", 0), "gpt"),
        (
            manifest(
                "gpt-log-worker-x7k2p", {"controller-revision-hash": "a"}, ("apps/v1", "DaemonSet", "d")
            ),
            "gpt-log-worker",
        ),
        (ray_cluster("chat-b7x2k", {"ray.io/serve": "false"})[0], "chat"),
        (leader_worker_group("llm", 0)[1], "llm-0"),
    ],
)
def test_services_are_known_by_their_labels_and_owners(origin_of, pod, job):
    assert (origin_of(pod).job, origin_of(pod).workload) == (job, "service")


def limited_to(resource, count="1"):
    return of_job("a", containers=[container(resources={"limits": {resource: count}})])


def seeing_devices(value):
    return of_job("a", containers=[container(env=[{"name": "NVIDIA_VISIBLE_DEVICES", "value": value}])])


@pytest.mark.parametrize(
    "pod",
    [
        mpi_job("a")[0],
        ray_cluster("a")[0],
        ray_submitter("a", "a-b7x2k", "x7k2p", "mine"),
        of_job("a", labels={"jobset.sigs.k8s.io/jobset-name": "a"}),
        manifest("a-task-0", {"volcano.sh/job-name": "a"}),
        *map(
            limited_to, ["amd.com/gpu", "nvidia.com/mig-1g.10gb", "google.com/tpu", "aws.amazon.com/neuron"]
        ),
        seeing_devices("all"),
        of_job("a", resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "one"}]),
        of_job("a", annotations={"gpu-fraction": "0.5"}),
        of_job("a", labels={"traintail/read": "true"}),
        *(of_job("a", containers=[container(name)]) for name in ("tensorflow", "bert-trainer")),
    ],
)
def test_these_pods_may_train(pod):
    assert may_train(msgspec.convert(pod, Pod))


@pytest.mark.parametrize(
    "pod",
    [
        of_deployment("web"),
        of_stateful_set("db-worker", 0),
        of_job("backup-29012345"),
        manifest("runner-build-7", containers=[container("constraint-check")]),
        ray_cluster("chat-b7x2k", {"ray.io/serve": "false"})[0],
        limited_to("nvidia.com/gpu", "0"),
        limited_to("vpc.amazonaws.com/pod-eni"),
        seeing_devices("void"),
        of_job("a", labels={"traintail/read": "false"}),
    ],
)
def test_these_pods_do_not_train(pod):
    assert not may_train(msgspec.convert(pod, Pod))


@pytest.mark.parametrize("labels", [{}, {"notebook-name": "mpi"}])
def test_a_notebook_or_a_stateful_set_stays_out_of_a_training_job_of_its_name(labels):
    other = of_stateful_set("mpi", 0, labels)
    other["metadata"]["ownerReferences"][0]["uid"] = "another"
    ledger = Ledger(database := Database())
    for number, origin in enumerate(map(from_the_pod, [other, mpi_job("mpi")[1]])):
        ledger.commit(Batch([Reading(str(number), "0.log", origin, 1.0, Findings(1))]), 1.0)
    with database.snapshot() as db:
        assert db.execute("SELECT count(*) FROM jobs").fetchone()[0] == 2


@pytest.mark.parametrize("resource", ["nvidia.com/gpu", "nvidia.com/mig-1g.5gb", "google.com/tpu"])
def test_the_container_with_any_accelerator_is_the_trainer(resource):
    containers = [{"name": "proxy"}, {"name": "main", "resources": {"limits": {resource: "1"}}}]
    assert trainers(msgspec.convert(of_job("a", containers=containers), Pod)) == ["main"]
