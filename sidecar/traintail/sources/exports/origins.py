"""This module gives a stream of records the origin that the same text would have as a file."""

from collections.abc import Sequence

from msgspec import structs

from traintail.model import Origin
from traintail.sources.exports.fields import layout_of
from traintail.sources.exports.records import Record
from traintail.sources.kubernetes.metadata import OWNER_LABELS, Metadata, Owner, Pod
from traintail.sources.kubernetes.workloads import kind_of, workload_of
from traintail.sources.origins import Origins, with_owner

# Kubernetes puts these labels on the pods of a Deployment, and of a StatefulSet or a DaemonSet.
_SERVICE_LABELS = ("pod-template-hash", "controller-revision-hash")


def origin_of_stream(
    record: Record, path: str, origins: Origins, owner_labels: Sequence[str] = OWNER_LABELS
) -> Origin:
    """Return the origin of the record's stream, which would lie at this path."""
    node = record.stream.node or None
    if (pod := metadata_of(record)) is None:
        return origins.of(path, machine=node)
    container = record.stream.pod.container if record.stream.pod else ""
    origin = origins.of(path, workload_of(Pod.with_container(pod, container)), machine=node)
    return with_owner(structs.replace(origin, workload=kind_of(pod)), pod.first_value(owner_labels))


def metadata_of(record: Record) -> Metadata | None:
    """Return the pod as far as the record describes it, or None if it comes from no pod."""
    if (log := record.stream.pod) is None:
        return None
    fields, layout = record.fields, layout_of(record.fields)
    labels = {_as_written(label): str(fields[key]) for key, label in layout.labels.items()}
    kinds = [controller.partition("/")[0] for controller in layout.texts(fields, "controller")]
    if layout.text(fields, "service") or not labels.keys().isdisjoint(_SERVICE_LABELS):
        kinds.append("ReplicaSet")
    owners = [Owner(kind=kind) for kind in kinds]
    return Metadata(log.uid, labels, owner_references=owners, name=log.pod, namespace=log.namespace)


def _as_written(label: str) -> str:
    """Put back the dots in a label's prefix, which Elasticsearch and Cloud Logging turn into underscores."""
    prefix, slash, name = label.rpartition("/")
    return prefix.replace("_", ".") + slash + name
