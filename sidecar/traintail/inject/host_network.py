"""This module lets a sidecar on the host's network reach the hub."""

import ipaddress
from collections.abc import Callable
from urllib.parse import urlsplit

from traintail.errors import UserError
from traintail.inject.editing import YamlPath

_CLUSTER_DNS = "ClusterFirstWithHostNet"


def is_used(spec: YamlPath) -> bool:
    # kubectl reads YAML 1.1, where `yes` and `no` are booleans too.
    return str((spec / "hostNetwork").get()).lower() in ("true", "yes", "on", "y", "1")


def prepare(spec: YamlPath, hub: str | None, report: Callable[[str], None]) -> None:
    """Give the pod the cluster's DNS. By default it has the node's, which knows no Service."""
    if not is_used(spec):
        return
    if not hub:
        raise UserError("is on the host's network, where the sidecar's port may be taken; give --hub")
    if _has_ip_address(hub):
        return
    policy = spec / "dnsPolicy"
    if not policy.get():
        policy.set(_CLUSTER_DNS)
    elif policy.get() != _CLUSTER_DNS:
        report(
            f"kept {policy}: {policy.get()}, with which a pod on the host's network may not resolve a "
            f"Service's name. If the hub is a Service, write {_CLUSTER_DNS}, or give its IP address as --hub"
        )


def _has_ip_address(url: str) -> bool:
    try:
        ipaddress.ip_address(urlsplit(url).hostname or "")
    except ValueError:
        return False
    return True
