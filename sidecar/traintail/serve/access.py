"""This module decides who may use the page and the API, which both show log text."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException
from starlette.requests import Request

from traintail.errors import UserError
from traintail.serve.options import ServeOptions

SESSION_SECONDS = 7 * 86400


class TokenNeeded(HTTPException):
    def __init__(self, detail: str) -> None:
        super().__init__(401, detail, {"WWW-Authenticate": 'Bearer realm="traintail"'})


@dataclass(frozen=True)
class Grant:
    """A grant is what one token allows."""

    name: str | None = None
    namespaces: tuple[str, ...] | None = None  # These are globs, and None means all.
    may_triage: bool = True
    token: str = field(default="", repr=False)

    def session(self, expires: int) -> str:
        """Return a session cookie's value. It does not hold the token, and expires if the token changes."""
        return f"{expires}.{hmac.new(self.token.encode(), b'session %d' % expires, 'sha256').hexdigest()}"


def grants_of(options: ServeOptions, environment: Mapping[str, str]) -> tuple[Grant, ...]:
    grants = [Grant(token=options.api_token)] if options.api_token else []
    for spec in options.tokens:
        if not (token := spec.token or environment.get(spec.token_env or "", "").strip()):
            raise UserError(f"tokens: {spec.name}: the variable {spec.token_env} is not set")
        if any(token == other.token for other in grants):
            raise UserError(f"tokens: {spec.name}: its token is also another one's")
        namespaces = None if "*" in spec.namespaces else tuple(spec.namespaces)
        grants.append(Grant(spec.name, namespaces, spec.access == "triage", token))
    return tuple(grants)


@dataclass(frozen=True)
class Access:
    grants: tuple[Grant, ...]
    is_open: bool
    loopback_name: str | None  # This is the host that we listen on, if that is loopback.

    def check(self, request: Request, now: float) -> Grant:
        if self.grants:
            scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
            by_header = self.grant_for(credentials) if scheme.lower() == "bearer" else None
            if grant := by_header or self._in_session(request, now):
                return grant
            raise TokenNeeded("A valid token is needed: send `Authorization: Bearer TOKEN`.")
        if self.is_open:
            return Grant()
        if self.loopback_name is None:
            raise TokenNeeded(
                "The page and the API show log text, so off loopback they need a token. Start traintail "
                "with TRAINTAIL_API_TOKEN set, or with --no-auth to show them to anyone."
            )
        if not self._is_local(request.headers.get("host", "localhost")):
            # Any web page can point a name of its own at 127.0.0.1, and read what answers to it.
            raise HTTPException(
                403,
                "Without a token, the page and the API answer only to localhost. Behind a proxy or under "
                "another name, start traintail with TRAINTAIL_API_TOKEN set, or with --no-auth.",
            )
        return Grant()

    def grant_for(self, token: str) -> Grant | None:
        return next((grant for grant in self.grants if _same(token.strip(), grant.token)), None)

    def _in_session(self, request: Request, now: float) -> Grant | None:
        cookie = request.cookies.get(cookie_name(request), "")
        if not (expires := re.match(r"[0-9]{1,12}", cookie)) or int(expires[0]) <= now:
            return None
        return next((grant for grant in self.grants if _same(cookie, grant.session(int(expires[0])))), None)

    def _is_local(self, host: str) -> bool:
        name = re.sub(r":[0-9]*$", "", host).strip("[]").lower()
        try:
            address = ipaddress.ip_address(name)
        except ValueError:
            return name in ("localhost", (self.loopback_name or "").lower()) or name.endswith(".localhost")
        return address.is_loopback


def refuse_cross_site(request: Request) -> None:
    """Refuse a write that another site's page has made a browser send. Programs send neither header."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        is_ours = headers["sec-fetch-site"] in ("same-origin", "none")
    else:  # Browsers leave that header out on plain HTTP.
        hosts = (headers.get("host"), headers.get("x-forwarded-host"))
        is_ours = "origin" not in headers or headers["origin"].partition("://")[2] in hosts
    if not is_ours:
        raise HTTPException(403, "This request came from another site's page, so nothing was changed.")


def loopback_name(host: str, bound_address: str) -> str | None:
    """Return the host if its bound address is loopback. The name alone could resolve to anything."""
    return host if ipaddress.ip_address(bound_address).is_loopback else None


def cookie_name(request: Request) -> str:
    """Put the port in the cookie's name: cookies ignore ports, but two ports may be two traintails."""
    port = re.search(r":([0-9]+)$", request.headers.get("host", ""))
    return f"traintail_session_{port[1]}" if port else "traintail_session"


def _same(given: str, wanted: str) -> bool:
    """Compare two strings in constant time. Comparing their digests hides the length too."""
    return hmac.compare_digest(
        hashlib.sha256(given.encode()).digest(), hashlib.sha256(wanted.encode()).digest()
    )
