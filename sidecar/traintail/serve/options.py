"""These options say where the server listens, and who may read from it."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from traintail.config import FILE_ONLY, ONE_OR_A_LIST, BaseOptions

_ADDRESS = re.compile(r"(?:\[(?P<v6>[^\]]+)\]|(?P<host>[^:/\s\[\]]*)):(?P<port>[0-9]{1,5})")


def split_address(listen: str) -> tuple[str, int]:
    """Split HOST:PORT into its parts. An empty host means every address."""
    match = _ADDRESS.fullmatch(listen)
    if not match or int(match["port"]) > 65535:
        raise ValueError("should be HOST:PORT, such as 127.0.0.1:9877, [::1]:9877 or :9877")
    return match["v6"] or match["host"], int(match["port"])


def _fits_a_header(token: str | None) -> str | None:
    # A token that came from a file usually ends in a newline.
    if token is not None and not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise ValueError("should be printable ASCII with no spaces")
    return token


Token = Annotated[str | None, AfterValidator(_fits_a_header)]


class TokenSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    name: str = Field(pattern=r"^[\w.@-]{1,64}$")
    token: Token = Field(default=None, repr=False)
    token_env: str | None = None
    access: Literal["read", "triage"] = "read"
    namespaces: Annotated[list[str], ONE_OR_A_LIST, Field(min_length=1, max_length=200)] = ["*"]

    @model_validator(mode="after")
    def _has_one_token(self) -> Self:
        if bool(self.token) == bool(self.token_env):
            raise ValueError("should have either token or token_env")
        return self


class ServeOptions(BaseOptions):
    listen: str = Field(
        "127.0.0.1:9877",
        title="HOST:PORT",
        description="Where to serve the metrics, the API and the page. With no host, on every address.",
    )
    api_token: Token = Field(
        None,
        title="TOKEN",
        repr=False,
        description="The token for the page and the API, which they need off loopback. "
        "Prefer TRAINTAIL_API_TOKEN: `ps` shows flags to everyone.",
    )
    tokens: Annotated[list[TokenSpec], FILE_ONLY] = Field(
        default=[],
        title="TOKEN",
        repr=False,
        description="More tokens for the page and the API, limited to namespaces and to reading or triage.",
    )
    no_auth: bool = Field(
        False, description="Let anyone who can connect read the page and the API, and triage."
    )
    tls_cert: str | None = Field(None, title="FILE", description="Serve HTTPS with this PEM certificate.")
    tls_key: str | None = Field(
        None, title="FILE", description="The certificate's private key, if that is in a file of its own."
    )
    no_templates: bool = Field(False, description="Leave message templates out of /metrics.")

    def url(self, address: str, port: int) -> str:
        """Return the URL by which this machine reaches a server that is bound to this address."""
        host = "127.0.0.1" if address in ("", "0.0.0.0", "::") else split_address(self.listen)[0]
        return f"{'https' if self.tls_cert else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    @field_validator("listen")
    @classmethod
    def _is_an_address(cls, listen: str) -> str:
        split_address(listen)
        return listen

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if (self.api_token or self.tokens) and self.no_auth:
            raise ValueError("--no-auth and a token (--api-token, TRAINTAIL_API_TOKEN) contradict each other")
        if self.tls_key and not self.tls_cert:
            raise ValueError("--tls-key needs --tls-cert")
        return self
