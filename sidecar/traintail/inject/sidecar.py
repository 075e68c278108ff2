"""This module builds the sidecar's spec. Secrets and ConfigMaps are optional, so none can block the pod."""

import re
from typing import Any, NamedTuple

from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from traintail.errors import UserError
from traintail.inject import host_network
from traintail.inject.editing import YamlPath, plain_copy
from traintail.inject.options import SidecarOptions
from traintail.inject.scripts import shell_command
from traintail.inject.templates import PodTemplate

NAME = "traintail"
_PORT = 9877
_IMAGE_USER = 65532
_STATE = "/var/lib/traintail"
_POD_INFO = "/etc/traintail/pod"
_RULES = "/etc/traintail/rules"
_HUB_CA = "/etc/traintail/hub"
_POD_FIELDS = {
    "NAMESPACE": "metadata.namespace",
    "POD": "metadata.name",
    "POD_UID": "metadata.uid",
    "NODE": "spec.nodeName",
}


class Logs(NamedTuple):
    """This says what the sidecar reads, with the container that writes it and that container's mount."""

    path: str
    mount: dict[str, Any]
    writer: YamlPath


def own_volumes(options: SidecarOptions) -> dict[str, dict[str, Any]]:
    """Return the volumes by mount path. The emptyDir has no sizeLimit, since exceeding one evicts the pod."""
    files = [{"path": x, "fieldRef": {"fieldPath": f"metadata.{x}"}} for x in ("labels", "annotations")]
    volumes: dict[str, dict[str, Any]] = {
        _STATE: {"name": "traintail-state", "emptyDir": {}},
        _POD_INFO: {"name": "traintail-pod", "downwardAPI": {"items": files}},
    }
    if options.rules_configmap:
        rules = {"name": DoubleQuotedScalarString(options.rules_configmap), "optional": True}
        volumes[_RULES] = {"name": "traintail-rules", "configMap": rules}
    if options.hub_ca_secret:
        authority = {
            "secretName": DoubleQuotedScalarString(options.hub_ca_secret),
            "items": [{"key": "ca.crt", "path": "ca.crt"}],
            "optional": True,
        }
        volumes[_HUB_CA] = {"name": "traintail-hub-ca", "secret": authority}
    return volumes


def container(template: PodTemplate, logs: Logs, options: SidecarOptions) -> dict[str, Any]:
    """Build the container without probes: a failing one would delay the trainer or drop its DNS entry."""
    spec = template.path / "spec"
    on_host_network = host_network.is_used(spec)
    listen = "127.0.0.1:0" if on_host_network else f":{_PORT}"  # Other sidecars share the host's ports.
    mounts = [{"name": volume["name"], "mountPath": path} for path, volume in own_volumes(options).items()]
    return {
        "name": NAME,
        "image": options.image,
        "restartPolicy": "Always",
        "command": shell_command("keep_running"),
        "args": ["traintail", "run", logs.path],
        "env": [*_environment(listen, options), *_variables_of_mount(logs)],
        **({} if on_host_network else {"ports": [{"name": NAME, "containerPort": _PORT}]}),
        "resources": _resources(template),
        "securityContext": _security_context(spec),
        "volumeMounts": [logs.mount | {"readOnly": True}, *mounts],
    }


def _environment(listen: str, options: SidecarOptions) -> list[dict[str, Any]]:
    values = {
        "LISTEN": listen,
        "STATE": _STATE,
        "WAIT_FOR_PATHS": "true",
        "POD_LABELS": f"{_POD_INFO}/labels",
        "POD_ANNOTATIONS": f"{_POD_INFO}/annotations",
        "TERMINATION_LOG": None if options.hub else "/dev/termination-log",
        "FLUSH_WAIT" if options.hub else "LAST_SCRAPE_WAIT": "20s",  # The pod has 30 s of grace.
        "RULES": options.rules_configmap and _RULES,
        "HUB": options.hub,
        "HUB_CA": options.hub_ca_secret and f"{_HUB_CA}/ca.crt",
    }
    variables: dict[str, dict[str, Any]] = {
        name: {"value": DoubleQuotedScalarString(value)} for name, value in values.items() if value
    }
    variables |= {name: {"valueFrom": {"fieldRef": {"fieldPath": at}}} for name, at in _POD_FIELDS.items()}
    if options.hub:
        token = {"name": DoubleQuotedScalarString(options.hub_secret), "key": "hub-token", "optional": True}
        variables["HUB_TOKEN"] = {"valueFrom": {"secretKeyRef": token}}
    return [{"name": f"TRAINTAIL_{name}", **source} for name, source in variables.items()]


def _variables_of_mount(logs: Logs) -> list[Any]:
    """Return the variables in the mount's subPathExpr, without which the pod would never start."""
    variables = []
    for name in dict.fromkeys(re.findall(r"\$\((\w+)\)", str(logs.mount.get("subPathExpr")))):
        if not (variable := (logs.writer / "env").find("name", name)):
            raise UserError(f"the sidecar needs {name} for a subPathExpr; set it in {logs.writer / 'env'}")
        variables.append(plain_copy(variable.get()))
    return variables


def _resources(template: PodTemplate) -> dict[str, Any]:
    """Return the resources. A burstable sidecar would cost a Guaranteed pod its class and pinned cores."""
    limits = {"cpu": "500m", "memory": "256Mi"}
    spec = template.path / "spec"
    others = [*(spec / "containers").items(), *(spec / "initContainers").items()]
    ignored = [NAME, template.trainer_name] if template.is_shared else [NAME]  # A TrainJob sets the latter's.
    if all(_is_guaranteed(other / "resources") for other in others if (other / "name").get() not in ignored):
        return {"requests": dict(limits), "limits": limits}
    return {"requests": {"cpu": "20m", "memory": "128Mi"}, "limits": limits}


def _is_guaranteed(resources: YamlPath) -> bool:
    limits, requests = (resources / "limits").mapping(), (resources / "requests").mapping()
    return all(
        name in limits and str(requests.get(name, limits[name])) == str(limits[name])
        for name in ("cpu", "memory")
    )


def _security_context(spec: YamlPath) -> dict[str, Any]:
    # The user is otherwise left to the image or the platform: OpenShift refuses one that it did not assign.
    inherits_root = (spec / "securityContext" / "runAsUser").get() == 0
    return {
        **({"runAsUser": _IMAGE_USER} if inherits_root else {}),
        "runAsNonRoot": True,
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
