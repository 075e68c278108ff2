"""This module parses the kubelet's log paths, and guesses a pod's job from its name."""

import re
from typing import NamedTuple

_RANDOM = r"[bcdfghjklmnpqrstvwxz2456789]{5}"
# An exported record may name only its pod, so the other parts may be empty.
_POD_LOG = re.compile(
    r"/(?P<namespace>[a-z0-9-]*)_(?P<pod>[a-z0-9.-]+)_(?P<uid>[A-Za-z0-9-]*)"
    r"/(?P<container>[a-z0-9-]*)/(?P<restarts>\d{1,9})\.log\Z"
)
# Kubernetes operators add these suffixes to a job's name. The first that fits wins.
_MEMBER_SUFFIXES = [
    re.compile(rf"(.+?)-{suffix}")
    for suffix in (
        rf"(?:node|launcher)-\d+-\d+-{_RANDOM}",  # Kubeflow Trainer
        rf"(?:(?:master|worker|chief|ps|evaluator)-\d{{1,4}}|launcher(?:-{_RANDOM})?)",  # PyTorchJob and kin
        rf"head(?:-{_RANDOM})?",  # KubeRay
        rf"[^-]+-worker-{_RANDOM}",  # KubeRay
        rf"[^-]+-\d+-\d+-{_RANDOM}",  # JobSet
        rf"\d+-{_RANDOM}",  # Indexed Job
        r"[^-]+-\d{1,4}",  # Volcano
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
    """A workload is a job as the labels of its pods describe it."""

    name: str
    owner_uid: str | None = None
    has_peers: bool = True  # A plain Job's pods are retries, or work alone.


def pod_log(path: str) -> PodLog | None:
    if not (match := _POD_LOG.search(path)):
        return None
    return PodLog(match["namespace"], match["pod"], match["uid"], match["container"], int(match["restarts"]))


def job_of_member(pod: str) -> str | None:
    """Guess the job from a pod's name. Return None if the pod is not named like one of a group."""
    return next((match[1] for suffix in _MEMBER_SUFFIXES if (match := suffix.fullmatch(pod))), None)


def seat_of(pod: str) -> str:
    """Return the part of a pod's name that its replacement shares. A Ray worker keeps its whole name."""
    return pod if re.search(rf"-worker-{_RANDOM}\Z", pod) else without_random_suffix(pod)


def without_random_suffix(pod: str) -> str:
    return re.sub(rf"-{_RANDOM}\Z", "", pod)
