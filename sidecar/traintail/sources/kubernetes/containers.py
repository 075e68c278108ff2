"""This module tells a pod's trainers from the containers that prepare or accompany them."""

import re

from traintail.sources.kubernetes.metadata import Container, Pod
from traintail.sources.pods import RAY_SUBMITTER

# These are the resources of GPUs and their MIG slices, TPUs, Trainium, Gaudi and Ascend.
ACCELERATOR = re.compile(r"(?i)gpu|/(?:mig-|tpu|neuron|gaudi|ascend)")
FRAMEWORK_NAMES = ("pytorch", "tensorflow")
_MESH_PROXIES = ("istio-proxy", "linkerd-proxy")  # A mesh may put its proxy first, so that it starts first.


def trainers(pod: Pod) -> list[str]:
    """Return the pod's main containers, and the submitter that a RayJob may put into its head pod."""
    submitters = [each.name for each in pod.spec.containers if is_ray_submitter(each)]
    return list(dict.fromkeys([*_main_containers(pod), *submitters]))


def is_ray_submitter(container: Container) -> bool:
    """KubeRay gives this variable also to a submitter that the user has named otherwise."""
    return container.name == RAY_SUBMITTER or container.variable("RAY_JOB_SUBMISSION_ID") is not None


def init_steps(pod: Pod) -> list[str]:
    """Return the init containers that must succeed, in their order, before a trainer starts."""
    return [each.name for each in pod.spec.init_containers if each.restart_policy != "Always"]


def companions(pod: Pod) -> set[str]:
    """Return the sidecars, proxies and debugging containers."""
    everything = (*pod.spec.containers, *pod.spec.init_containers, *pod.spec.ephemeral_containers)
    return {each.name for each in everything} - {*trainers(pod), *init_steps(pod)}


def earlier_restarts(pod: Pod, container: str) -> int:
    """Count the restarts of the init containers before this one, since a pod's attempts must only rise."""
    steps = init_steps(pod)
    earlier = steps[: steps.index(container)] if container in steps else steps
    return sum(pod.status.of_container(name).restart_count for name in earlier)


def _main_containers(pod: Pod) -> list[str]:
    """Return the containers that have a GPU or a framework's name, or else the pod's default one."""
    if chosen := [each.name for each in pod.spec.containers if looks_like_trainer(each)]:
        return chosen
    names = [each.name for each in pod.spec.containers if each.name not in _MESH_PROXIES]
    default = pod.metadata.annotations.get("kubectl.kubernetes.io/default-container", "")
    return [default] if default in names else names[:1]


def looks_like_trainer(container: Container) -> bool:
    limits = container.resources.limits
    has_accelerator = any(ACCELERATOR.search(name) and count != "0" for name, count in limits.items())
    return has_accelerator or container.name in FRAMEWORK_NAMES
