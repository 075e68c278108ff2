"""This module finds a pod's job, and what kind of workload that is, from its labels and its owners."""

import re
from collections.abc import Callable
from typing import Literal

from traintail.sources.kubernetes.containers import is_ray_submitter
from traintail.sources.kubernetes.metadata import RAY_ADDRESS_VARIABLE, Metadata, Pod
from traintail.sources.pods import Workload, ray_job_by_name, training_workload_by_name, without_random_suffix

_JOBSET = "jobset.sigs.k8s.io/"  # Kubeflow Trainer makes a JobSet too.
_BATCH = "batch.kubernetes.io/"
_INDEX = _BATCH + "job-completion-index"
_LEADER_WORKER_SET = "leaderworkerset.sigs.k8s.io/"
_RAY_CLUSTER, _RAY_MAKER = "ray.io/cluster", "ray.io/originated-from-crd"
_OWN_THEIR_PODS = ("training.kubeflow.org/job-name", "volcano.sh/job-name")
_OPERATOR_LABELS = frozenset({_JOBSET + "jobset-name", _RAY_CLUSTER, *_OWN_THEIR_PODS})
_KUBEFLOW_NOTEBOOKS = frozenset({"notebook-name", "notebooks.kubeflow.org/workspace-name"})
_SKYPILOT = frozenset({"skypilot-cluster", "skypilot-cluster-name"})
# A node owns its static pods.
_SERVICE_OWNERS = frozenset({"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Node"})


def workload_of(pod: Pod, job_of_ray_cluster: Callable[[str], str] = ray_job_by_name) -> Workload | None:
    """Return the pod's workload, if any. Jobs and StatefulSets come last, since operators create them."""
    about = pod.metadata
    return (
        _of_job_set(about)
        or _of_ray_cluster(about, job_of_ray_cluster)
        or _of_ray_submitter(pod)
        or _of_owning_operator(about)
        or _of_leader_worker_set(about)
        or _of_job(about)
        or _of_service(about)
    )


def has_training_operator(pod: Pod) -> bool:
    """Tell whether Kubeflow, JobSet, Volcano or KubeRay runs the pod as part of a job."""
    is_managed = not _OPERATOR_LABELS.isdisjoint(pod.metadata.labels) or _of_ray_submitter(pod) is not None
    return is_managed and kind_of(pod.metadata) == "job"


def kind_of(pod: Metadata) -> Literal["job", "service", "notebook"]:
    """Return `Origin.workload`. An owner that is not known to run services may be a training operator."""
    labels = pod.labels
    components = (labels.get("component"), labels.get("app.kubernetes.io/component"))
    if labels.keys() & _KUBEFLOW_NOTEBOOKS or "singleuser-server" in components:  # The latter is JupyterHub.
        return "notebook"
    # KubeRay puts `ray.io/serve` on a RayService's pods, and names their maker only on the RayCluster.
    if labels.keys() & _SKYPILOT or "ray.io/serve" in labels or labels.get(_RAY_MAKER) == "RayService":
        return "service"
    is_job = not _OPERATOR_LABELS.isdisjoint(labels) or _of_job(pod) is not None
    return "service" if _is_kept_running(pod) and not is_job else "job"


def waits_for_work(pod: Metadata) -> bool:
    """Tell whether the pod's command is a server, such as sshd or a raylet, to which training is sent.

    Such a pod is silent while all is well, and runs on when the training has ended.
    """
    if _RAY_CLUSTER in pod.labels or pod.labels.keys() & _SKYPILOT:
        return True
    is_mpi = any(owner.kind == "MPIJob" for owner in pod.owner_references)
    return is_mpi and bool(re.search(r"-worker-\d+\Z", pod.name))


def _of_job_set(pod: Metadata) -> Workload | None:
    if not (name := pod.labels.get(_JOBSET + "jobset-name")):
        return None
    uid = pod.labels.get(_JOBSET + "jobset-uid")
    return Workload(name, uid and f"{uid}/{pod.labels.get(_JOBSET + 'restart-attempt', '0')}")


def _of_ray_cluster(pod: Metadata, job_of_cluster: Callable[[str], str]) -> Workload | None:
    if not (cluster := pod.labels.get(_RAY_CLUSTER)):
        return None
    job = job_of_cluster(cluster)
    seat = pod.name if pod.labels.get("ray.io/node-type") == "worker" else None
    # A RayJob's cluster has a new name at each retry, and its submitter knows that name but no uid.
    return Workload(job, cluster if job != cluster else _operator_uid(pod), seat=seat)


def _of_ray_submitter(pod: Pod) -> Workload | None:
    about, submitters = pod.metadata, list(filter(is_ray_submitter, pod.spec.containers))
    is_labelled = about.labels.get(_RAY_MAKER) == "RayJob"  # KubeRay labels submitters from 1.7.
    if not (submitters or is_labelled) or not (job := _of_job(about)):  # The Job has the RayJob's name.
        return None
    address = submitters[0].variable(RAY_ADDRESS_VARIABLE) if submitters else None
    cluster = (address or "").partition("-head-svc.")[0]
    if ray_job_by_name(cluster) != job.name or cluster == job.name:
        return Workload(job.name)
    # A submitter that fails is replaced by one that prints the same log again, which is no new run.
    return Workload(job.name, cluster, seat=about.name)


def _of_owning_operator(pod: Metadata) -> Workload | None:
    name = next(filter(None, map(pod.labels.get, _OWN_THEIR_PODS)), None)
    return Workload(name, _operator_uid(pod)) if name else None


def _of_leader_worker_set(pod: Metadata) -> Workload | None:
    """Each group is a job, since it starts, fails and is replaced apart from the set's other groups."""
    name, group, worker = (
        pod.labels.get(_LEADER_WORKER_SET + key) for key in ("name", "group-index", "worker-index")
    )
    if not (name and group):
        return None
    return Workload(f"{name}-{group}", seat=f"{name}-{group}-{worker}" if worker not in (None, "0") else None)


def _of_job(pod: Metadata) -> Workload | None:
    for prefix in (_BATCH, ""):  # Before Kubernetes 1.27 the labels had no prefix.
        if name := pod.labels.get(prefix + "job-name"):
            is_indexed = _INDEX in pod.labels or _INDEX in pod.annotations
            return Workload(name, pod.labels.get(prefix + "controller-uid"), has_peers=is_indexed)
    return None


def _of_service(pod: Metadata) -> Workload | None:
    """Keep a service's pod out of a job that its name only resembles, as `gpt-redis-0` does `gpt`."""
    if not _is_kept_running(pod):
        return None
    if kind_of(pod) == "notebook":
        return Workload(pod.name, has_peers=False)
    if of_stateful_set := re.fullmatch(r"(.+)-\d{1,4}", pod.name):
        # People also train with one StatefulSet for each role, such as `gpt-master` and `gpt-worker`.
        return training_workload_by_name(pod.name) or Workload(of_stateful_set[1], _operator_uid(pod))
    return Workload(without_random_suffix(pod.name), has_peers=False)


def _is_kept_running(pod: Metadata) -> bool:
    return any(owner.kind in _SERVICE_OWNERS for owner in pod.owner_references)


def _operator_uid(pod: Metadata) -> str | None:
    # An MPIJob's launcher belongs to a Job that its workers know nothing of.
    return (
        next((owner.uid for owner in pod.owner_references if owner.api_version != "batch/v1"), None) or None
    )
