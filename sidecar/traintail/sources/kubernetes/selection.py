"""This module decides which pods a node agent reads."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from traintail.sources.kubernetes.containers import looks_like_trainer
from traintail.sources.kubernetes.metadata import Container, Metadata, Pod
from traintail.sources.kubernetes.workloads import has_training_operator

# A pod with a sidecar reports for itself, and our own output quotes the errors that we have read.
_NEVER = ("!traintail/sidecar", "!app.kubernetes.io/name=traintail")
# The first is for users to set. Run:ai and KAI give out shares of a GPU by the others, with no resource.
_TRAINING_KEYS = ("traintail/read", "gpu-fraction", "gpu-memory")


class PodSelection:
    """A pod must fit one plain pattern of each list that has any, and no pattern that starts with `!`."""

    def __init__(self, namespaces: Sequence[str], labels: Sequence[str], annotations: Sequence[str]) -> None:
        self._namespaces, self._labels, self._annotations = namespaces, [*labels, *_NEVER], annotations
        self.needs_metadata = bool(labels or annotations)

    def takes_namespace(self, namespace: str) -> bool:
        return _passes(self._namespaces, {namespace: ""})

    def takes(self, pod: Metadata) -> bool:
        return _passes(self._labels, pod.labels) and _passes(self._annotations, pod.annotations)


def may_train(pod: Pod) -> bool:
    """Tell a pod that may hold a training log from a cluster's web services, CronJobs and build pods."""
    return (
        has_training_operator(pod)
        or any(map(_may_train_in, pod.spec.containers))
        or bool(pod.spec.resource_claims)
        or pod.metadata.first_value(_TRAINING_KEYS) not in (None, "false")
    )


def _may_train_in(container: Container) -> bool:
    return (
        looks_like_trainer(container)
        or container.variable("NVIDIA_VISIBLE_DEVICES") not in (None, "", "none", "void")
        or not {"train", "trainer", "training"}.isdisjoint(container.name.split("-"))
    )


def _passes(patterns: Sequence[str], pairs: Mapping[str, str]) -> bool:
    def fits(pattern: str) -> bool:
        key, has_value, value = pattern.partition("=")
        return any(fnmatchcase(k, key) and (not has_value or fnmatchcase(v, value)) for k, v in pairs.items())

    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    return (not wanted or any(map(fits, wanted))) and not any(map(fits, unwanted))
