"""These structs hold a pod as the API server or the Downward API describes it."""

import re
from collections.abc import Iterable
from datetime import datetime

import msgspec
from msgspec import Struct

from traintail.sources.kubernetes.status import PodStatus

OWNER_LABELS = ("traintail/owner", "user", "skypilot-user", "owner")
RAY_ADDRESS_VARIABLE = "RAY_DASHBOARD_ADDRESS"
_VARIABLES_KEPT = (RAY_ADDRESS_VARIABLE, "RAY_JOB_SUBMISSION_ID", "NVIDIA_VISIBLE_DEVICES")
_LINE = re.compile(r'^([^=\s]+)="(.*)"$', re.MULTILINE)  # The values that we use need no escapes.


class Owner(Struct, rename="camel"):
    api_version: str = ""
    kind: str = ""
    uid: str = ""
    name: str = ""


class Metadata(Struct, rename="camel"):
    uid: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    owner_references: list[Owner] = []
    name: str = ""
    namespace: str = ""
    resource_version: str = ""
    creation_timestamp: datetime | None = None
    deletion_timestamp: datetime | None = None  # This is the end of the grace period, and not its start.
    deletion_grace_period_seconds: int = 0

    def first_value(self, keys: Iterable[str]) -> str | None:
        """Return the value of the first key that is among the labels or annotations."""
        return next(filter(None, (self.labels.get(key) or self.annotations.get(key) for key in keys)), None)


class _Resources(Struct):
    limits: dict[str, str] = {}


class _Variable(Struct):
    name: str = ""
    value: str = ""


class Container(Struct, rename="camel"):
    name: str = ""
    restart_policy: str = ""  # An init container that has `Always` is a native sidecar.
    resources: _Resources = msgspec.field(default_factory=_Resources)
    env: list[_Variable] = []

    def __post_init__(self) -> None:
        # Other variables may hold secrets, which have no business staying in our memory.
        self.env = [each for each in self.env if each.name in _VARIABLES_KEPT]

    def variable(self, name: str) -> str | None:
        return next((each.value for each in self.env if each.name == name), None)


class _Spec(Struct, rename="camel"):
    containers: list[Container] = []
    init_containers: list[Container] = []
    ephemeral_containers: list[Container] = []
    resource_claims: list[dict[str, object]] = []  # A pod asks for devices in this way with DRA.


class Pod(Struct):
    metadata: Metadata
    spec: _Spec = msgspec.field(default_factory=_Spec)
    status: PodStatus = msgspec.field(default_factory=PodStatus)

    @classmethod
    def from_downward_api(cls, labels: str, annotations: str) -> "Pod":
        return cls(Metadata("", dict(_LINE.findall(labels)), dict(_LINE.findall(annotations))))

    @classmethod
    def with_container(cls, metadata: Metadata, container: str) -> "Pod":
        """Return a pod of which only one container's name is known."""
        return cls(metadata, _Spec([Container(container)]))

    def as_predecessor(self) -> "Pod":
        """Return what also holds for an earlier pod of this name: the job's name and kind, but no uids."""
        labels = {key: value for key, value in self.metadata.labels.items() if not key.endswith("-uid")}
        owners = [Owner(owner.api_version, owner.kind) for owner in self.metadata.owner_references]
        return Pod(Metadata("", labels, self.metadata.annotations, owners, self.metadata.name), self.spec)

    @property
    def gpus(self) -> int | None:
        limits = (limit for container in self.spec.containers for limit in container.resources.limits.items())
        return (
            sum(int(count) for name, count in limits if name.endswith("/gpu") and count.isdecimal()) or None
        )
