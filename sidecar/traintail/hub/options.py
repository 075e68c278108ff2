"""This module defines the options for the connection between readers and a hub."""

from pydantic import Field

from traintail.config import BaseOptions, Duration, HubUrl
from traintail.hub.outbox import DEFAULT_BYTES
from traintail.serve.options import Token


class TokenOptions(BaseOptions):
    hub_token: Token = Field(
        default=None,
        title="TOKEN",
        repr=False,
        description="The token that readers and their hub share. "
        "Prefer TRAINTAIL_HUB_TOKEN: `ps` shows flags to everyone.",
    )


class ClientOptions(TokenOptions):
    hub: HubUrl | None = Field(default=None, title="URL", description="Send what is found to this hub.")
    hub_ca: str | None = Field(
        default=None, title="FILE", description="Trust these PEM certificates for the hub, and no others."
    )


class SenderOptions(ClientOptions):
    outbox_bytes: int = Field(
        default=DEFAULT_BYTES,
        title="N",
        ge=1 << 20,
        description="The most that waits for the hub. Half as much again is kept for a restored hub.",
    )
    flush_wait: Duration = Field(
        validate_default=True,
        default="5s",
        title="TIME",
        description="How long to go on trying the hub before an exit.",
    )
