"""These options tell a sidecar or a node agent how to look up pods and which to read."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from traintail.sources.kubernetes.metadata import OWNER_LABELS
from traintail.sources.options import SourceOptions


def _is_a_selector(pattern: str) -> str:
    key = pattern.removeprefix("!").partition("=")[0]
    if not key or "==" in pattern or any(mark in key for mark in "! ,"):
        raise ValueError("should be one NAME or KEY=VALUE, with ! before it to leave those out")
    return pattern


_Selector = Annotated[str, AfterValidator(_is_a_selector)]


class PodOptions(SourceOptions):
    pod_labels: str | None = Field(
        default=None,
        title="FILE",
        description="A Downward API file of the labels of --pod, which name its job.",
    )
    pod_annotations: str | None = Field(
        default=None,
        title="FILE",
        description="A Downward API file of the annotations of --pod, which may name its owner.",
    )
    owner_label: list[str] = Field(
        default=list(OWNER_LABELS),
        title="KEY",
        description="A pod's owner is the value of the first of these labels or annotations that it has.",
    )
    kubernetes: bool = Field(
        default=False,
        description="Ask the API server for the pods' labels, and watch how the pods of --node end.",
    )
    kubernetes_events: bool = Field(
        default=True, description="With --kubernetes: write each failure's diagnosis as an Event on its pod."
    )
    service_account: str = Field(
        default="/var/run/secrets/kubernetes.io/serviceaccount",
        title="DIR",
        description="The token and ca.crt for the API server.",
    )
    select_namespace: list[_Selector] = Field(
        default=[], title="GLOB", description="Read only these namespaces' pods. !GLOB leaves some out."
    )
    select_label: list[_Selector] = Field(
        default=[],
        title="KEY[=GLOB]",
        description="Read only pods with such a label; with ! before it, without.",
    )
    select_annotation: list[_Selector] = Field(
        default=[], title="KEY[=GLOB]", description="As --select-label, for annotations."
    )
    select_training: bool = Field(
        default=False,
        description="With --kubernetes: read only pods that have an accelerator, belong to a training "
        "operator, have a container named like `trainer`, or are labelled traintail/read=true.",
    )

    @model_validator(mode="after")
    def _pod_options_agree(self) -> Self:
        if (self.select_label or self.select_annotation) and not self.kubernetes:
            raise ValueError("--select-label and --select-annotation need --kubernetes")
        if self.select_training and not self.kubernetes:
            raise ValueError("--select-training needs --kubernetes")
        if (self.pod_labels or self.pod_annotations) and not self.pod:
            raise ValueError(f"--pod-{'labels' if self.pod_labels else 'annotations'} needs --pod")
        return self
