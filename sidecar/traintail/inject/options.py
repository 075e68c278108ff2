"""These options configure the injected sidecar."""

import re

from pydantic import Field, field_validator

from traintail.config import BaseOptions, HubUrl


class SidecarOptions(BaseOptions):
    image: str = Field(title="IMAGE", description="The traintail image that you built and pushed.")
    hub: HubUrl | None = Field(
        None, title="URL", description="The hub to send to. Without one, Prometheus scrapes each sidecar."
    )
    hub_secret: str = Field(
        "traintail", title="NAME", description="The Secret in the job's namespace that has the key hub-token."
    )
    hub_ca_secret: str | None = Field(
        None, title="NAME", description="A Secret whose ca.crt signed the hub's certificate."
    )
    rules_configmap: str | None = Field(None, title="NAME", description="A ConfigMap of your own rule files.")
    container: list[str] = Field(
        [],
        title="NAME",
        description="A trainer. Default: containers with a GPU or a framework's name, else the first.",
    )
    tee: bool = Field(
        True,
        description="Copy the trainer's output. Without this, it must write to /var/log/traintail.",
    )

    @field_validator("image")
    @classmethod
    def _one_word(cls, image: str) -> str:
        if not re.fullmatch(r"\w[\w.:/@-]*", image):
            raise ValueError("should be an image such as registry.example.com/traintail:0.2.0")
        return image
