"""This module gives the trainer a volume for its logs, which the sidecar mounts too."""

from typing import Any

from ruamel.yaml.comments import CommentedSeq

from traintail.inject.editing import YamlPath

LOGS = "/var/log/traintail"
LOGS_VOLUME = "traintail-logs"


def mount_at(container: YamlPath, folder: str) -> YamlPath | None:
    mounts = container / "volumeMounts"
    return mounts.find("mountPath", folder) or mounts.find("mountPath", f"{folder}/")


def share(spec: YamlPath, container: YamlPath, folder: str, volume: str) -> dict[str, Any]:
    """Return the container's mount of the folder. If it has none, mount this volume there first."""
    if not (existing := mount_at(container, folder)):
        # The volume may be mounted at another path too, and that mount must stay.
        (container / "volumeMounts").editable(CommentedSeq).append({"name": volume, "mountPath": folder})
        existing = (container / "volumeMounts").items()[-1]
    mount = dict(existing.mapping())
    if mount.get("name") == volume and not (spec / "volumes").find("name", volume):
        (spec / "volumes").put({"name": volume, "emptyDir": {}})
    return mount
