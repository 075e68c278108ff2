"""This module parses the kubelet's log paths, and guesses a pod's job from its name."""

import re
from typing import NamedTuple

_RANDOM = r"[bcdfghjklmnpqrstvwxz2456789]{5}"
# An exported record may name only its pod, so the other parts may be empty.
_POD_LOG = re.compile(
    r"/(?P<namespace>[a-z0-9-]*)_(?P<pod>[a-z0-9.-]+)_(?P<uid>[A-Za-z0-9-]*)"
    r"/(?P<container>[a-z0-9-]*)/(?P<restarts>\d{1,9})\.log\Z"
)
RAY_SUBMITTER = "ray-job-submitter"  # KubeRay gives this name to the container that prints a RayJob's log.
# Each retry of a RayJob gets a cluster with a new suffix. Before KubeRay 1.4, `raycluster` came before it.
_CLUSTER_OF_A_RAY_JOB = re.compile(rf"(.+?)(?:-raycluster)?-{_RANDOM}")
# These give a Ray pod's cluster. A random suffix shows where that ends, even if the group's name has hyphens.
_RAY_MEMBERS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<cluster>.+)-head(?:-{_RANDOM})?",
        rf"(?P<cluster>.+-raycluster-{_RANDOM})-(?P<worker>worker)-.+-{_RANDOM}",  # Before KubeRay 1.2
        rf"(?P<cluster>.+-{_RANDOM})-(?:.*-)?(?P<worker>worker)-{_RANDOM}",
        rf"(?P<cluster>.+)-[^-]+-(?P<worker>worker)-{_RANDOM}",
    )
]
# Only Kubeflow's operators name pods like this, so these names show that a pod trains.
_KUBEFLOW_MEMBERS = [
    re.compile(rf"(.+?)-{suffix}")
    for suffix in (
        rf"(?:node|launcher)-\d+-\d+-{_RANDOM}",  # Kubeflow Trainer
        rf"(?:(?:master|worker|chief|ps|evaluator)-\d{{1,4}}|launcher(?:-{_RANDOM})?)",  # PyTorchJob and kin
    )
]
# Other workloads have such names too. The first that fits wins.
_OTHER_MEMBERS = [
    re.compile(pattern)
    for pattern in (
        rf"(.+?)-[^-]+-\d+-\d+-{_RANDOM}",  # JobSet
        rf"(.+?)-\d+-{_RANDOM}",  # Indexed Job
        r"(.+-\d{1,4})-\d{1,4}",  # A LeaderWorkerSet's worker
        r"(.+?)-[^-]+-\d{1,4}",  # Volcano
        r"([^-]+-\d{1,4})",  # A LeaderWorkerSet's leader. With a hyphen in the set's name it is like Volcano.
    )
]


class PodLog(NamedTuple):
    namespace: str
    pod: str
    uid: str
    container: str
    restarts: int

    @property
    def relative_path(self) -> str:
        return f"{self.namespace}_{self.pod}_{self.uid}/{self.container}/{self.restarts}.log"


class Workload(NamedTuple):
    """A workload is a job as one of its pods describes it."""

    name: str
    owner_uid: str | None = None
    has_peers: bool = True  # A plain Job's pods are retries, or work alone.
    seat: str | None = None  # This is the pod's place among its peers, where `seat_of` would get it wrong.


def pod_log(path: str) -> PodLog | None:
    if not (match := _POD_LOG.search(path)):
        return None
    return PodLog(match["namespace"], match["pod"], match["uid"], match["container"], int(match["restarts"]))


def workload_by_name(pod: str, container: str = "") -> Workload:
    """Guess a pod's workload, where its labels and owners are not known or say nothing."""
    if workload := training_workload_by_name(pod, container):
        return workload
    match = _first_match(_OTHER_MEMBERS, pod)
    return Workload(match[1]) if match else Workload(without_random_suffix(pod), has_peers=False)


def training_workload_by_name(pod: str, container: str = "") -> Workload | None:
    """Return the workload of a pod that is named as Kubeflow or KubeRay would name it."""
    if match := _first_match(_RAY_MEMBERS, pod):
        job = ray_job_by_name(match["cluster"])
        seat = pod if "worker" in match.groupdict() else None
        return Workload(job, match["cluster"] if job != match["cluster"] else None, seat=seat)
    if container == RAY_SUBMITTER:
        return Workload(without_random_suffix(pod))
    match = _first_match(_KUBEFLOW_MEMBERS, pod)
    return Workload(match[1]) if match else None


def ray_job_by_name(cluster: str) -> str:
    """Guess the RayJob or RayService that made a RayCluster. A cluster that stands alone is its own job."""
    match = _CLUSTER_OF_A_RAY_JOB.fullmatch(cluster)
    return match[1] if match else cluster


def seat_of(pod: str) -> str:
    """Return the part of a pod's name that its replacement shares. A Ray worker keeps its whole name."""
    return pod if re.search(rf"-worker-{_RANDOM}\Z", pod) else without_random_suffix(pod)


def without_random_suffix(pod: str) -> str:
    return re.sub(rf"-{_RANDOM}\Z", "", pod)


def _first_match(patterns: list[re.Pattern[str]], pod: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(pod) for pattern in patterns)), None)
