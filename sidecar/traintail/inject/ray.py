"""This module handles KubeRay, which writes the command itself. Ray keeps the driver's output in a file."""

from collections.abc import Callable
from typing import Any

from ruamel.yaml.comments import CommentedSeq

from traintail.errors import UserError
from traintail.inject.editing import YamlPath
from traintail.inject.templates import PodTemplate, SkippedTemplate, Templates
from traintail.inject.volumes import LOGS_VOLUME, mount_at, share

_FOLDER = "/tmp/ray"
_VOLUME = "ray-logs"  # KubeRay mounts the volume of this name in its autoscaler and its log collector.
_READ_ONLY_VOLUMES = frozenset({"configMap", "secret", "projected", "downwardAPI"})
DRIVER_LOGS = f"{_FOLDER}/session_2*/logs/job-driver-*.log"  # This avoids the session_latest link.


def templates(job_spec: YamlPath) -> Templates:
    cluster = job_spec / "rayClusterSpec"
    if not cluster.mapping():
        raise UserError("has no rayClusterSpec, and so no pod of its own; use the node agent for it")
    found: Templates = [PodTemplate(cluster / "headGroupSpec" / "template", "head", ray_cluster=cluster)]
    for group in (cluster / "workerGroupSpecs").items():
        role = str((group / "groupName").get() or "worker")
        found.append(SkippedTemplate(role, "Ray forwards their output to the driver's log on the head"))
    if (job_spec / "submitterPodTemplate").mapping():
        found.append(SkippedTemplate("submitter", "they only repeat the driver's log on the head"))
    return found


def share_logs(cluster: YamlPath, spec: YamlPath, report: Callable[[str], None]) -> dict[str, Any]:
    """Return the head's mount of Ray's folder, and add one first if it has none."""
    head, existing = spec / "containers" / 0, (spec / "volumes").find("name", _VOLUME)
    is_taken = existing is not None and bool(existing.mapping().keys() & _READ_ONLY_VOLUMES)
    mounted = mount_at(head, _FOLDER)
    if mounted and (mounted / "name").get() == LOGS_VOLUME and not is_taken:
        _rename_volume(cluster, spec)
    mount = share(spec, head, _FOLDER, LOGS_VOLUME if is_taken else _VOLUME)
    if mount.get("name") != _VOLUME and not mount_at(cluster / "autoscalerOptions", _FOLDER):
        report(
            f"the volume at {_FOLDER} is named {mount.get('name')!r}. The sidecar reads it, but KubeRay's "
            f"autoscaler and log collector share only a volume named {_VOLUME!r}; rename it if you use them"
        )
    return mount


def _rename_volume(cluster: YamlPath, spec: YamlPath) -> None:
    """Correct the name that earlier releases gave the volume, also where the user has since mounted it."""
    users = [
        *(spec / "containers").items(),
        *(spec / "initContainers").items(),
        cluster / "autoscalerOptions",
    ]
    for user in users:
        while mount := (user / "volumeMounts").find("name", LOGS_VOLUME):
            (mount / "name").set(_VOLUME)
    volumes = spec / "volumes"
    if old := volumes.find("name", LOGS_VOLUME):
        if volumes.find("name", _VOLUME):
            del volumes.editable(CommentedSeq)[old.path[-1]]
        else:
            (old / "name").set(_VOLUME)
