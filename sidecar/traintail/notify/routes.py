"""A route decides which messages it takes and for whom, and hands them to Apprise."""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

import apprise

from traintail.errors import UserError
from traintail.model import Audience
from traintail.notify.message import Message, compose
from traintail.notify.options import PLAIN_IN_WORDS, PLAIN_NAME, NotifyOptions, RouteSpec

Recipient = dict[str, str]  # These names fill the route's URL.

_PLACEHOLDER = re.compile(r"\{(owner|namespace)\}")
# A receiver that answers after we gave up gets the message twice, so we wait longer than Apprise would.
_READ_SECONDS, _CALL_SECONDS = 30.0, 60.0


class Route:
    def __init__(self, spec: RouteSpec, environment: Mapping[str, str]) -> None:
        self.name, self._spec = spec.name, spec
        self._url = (spec.url or environment.get(spec.url_env or "", "")).strip()
        if not self._url:
            raise UserError(f"route {self.name}: the variable {spec.url_env} is not set")
        if _PLACEHOLDER.search(re.split(r"[/?]", self._url.partition("://")[2])[0]):
            raise UserError(f"route {self.name}: a job's names may fill a URL's path or query, not its host")
        if set(re.findall(r"\{(\w+)\}", self._url)) - {"owner", "namespace"}:
            raise UserError(f"route {self.name}: only {{owner}} and {{namespace}} can be filled into a URL")
        if len(self._services({"owner": "owner", "namespace": "namespace"})) != 1:
            raise UserError(
                f"route {self.name}: Apprise does not know this URL; "
                "for a plain webhook, begin with json:// or jsons://"
            )

    def takes(self, audience: Audience, namespace: str, owner: str | None) -> bool:
        spec = self._spec
        return (
            audience in spec.audience
            and any(fnmatchcase(namespace, pattern) for pattern in spec.namespace)
            and any(fnmatchcase(owner or "", pattern) for pattern in spec.owner)
        )

    def recipient(self, namespace: str, owner: str | None) -> Recipient | None:
        """Return the names that the URL needs, or None if one of them is missing or not plain."""
        plain_owner = owner if re.fullmatch(PLAIN_NAME, owner or "") else self._spec.default_owner
        names = {"namespace": namespace, "owner": plain_owner or ""}
        needed = {key: names[key] for key in sorted(_PLACEHOLDER.findall(self._url))}
        return needed if all(re.fullmatch(PLAIN_NAME, name) for name in needed.values()) else None

    def send(self, message: Message, recipient: Recipient) -> str | None:
        """Send a message and wait for the receiver. Return why it failed, in words that hold no secret."""
        services = self._services(recipient)
        with services.notify(
            message.body, message.title, body_format="text", timeout=_CALL_SECONDS
        ) as result:
            if result:
                return None
            said = " ".join(entry.message for entry in result.logs())
        if status := re.search(r"error=(\d{3})\b", said):
            return f"the receiver answered with HTTP status {status[1]}"
        if "connection error" in said.lower():
            return "the receiver cannot be reached, or does not answer"
        return "the receiver did not take the message"

    def send_test(self, namespace: str, owner: str | None, link: str | None) -> str | None:
        """Send a test message, and return why it failed."""
        if (recipient := self.recipient(namespace, owner)) is None:
            return f"its URL needs a name from --owner or --namespace, of {PLAIN_IN_WORDS}"
        body = f"The route {self.name} works. This was sent from {os.uname().nodename}."
        return self.send(compose("Test message from traintail", body, link=link), recipient)

    def _services(self, recipient: Recipient) -> apprise.Apprise:
        # A message that was queued for an earlier URL of this route may lack a name.
        url = _PLACEHOLDER.sub(
            lambda match: recipient.get(match[1], self._spec.default_owner or ""), self._url
        )
        services = apprise.Apprise(url, apprise.AppriseAsset(app_id="traintail", app_desc="traintail"))
        for service in services:
            if "rto=" not in url:
                service.socket_read_timeout = max(service.socket_read_timeout, _READ_SECONDS)
        return services


def routes_of(options: NotifyOptions, environment: Mapping[str, str]) -> list[Route]:
    return [Route(spec, environment) for spec in options.route_specs()]
