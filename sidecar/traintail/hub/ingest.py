"""This module serves the routes that readers post to, and refuses bad requests before the ledger works."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from traintail.hub import wire
from traintail.hub.batch_applier import BatchApplier
from traintail.hub.bounds import fit, to_hub_time
from traintail.hub.inbox import Inbox
from traintail.hub.requests import TokenCheck, body_of, cut_off, inflated, refusal
from traintail.hub.wire import Delivery, Learned, LearnRequest, MessageT, Receipt, RefusedError
from traintail.logging_setup import warn_once

_REQUESTS_PER_SECOND, _BURST = 20, 100  # These limit each reader.
_ROUTINE_PER_SECOND = 400  # All readers share this rate, so the more there are, the longer each gathers.


class Ingest:
    def __init__(self, token: str, inbox: Inbox, applier: BatchApplier) -> None:
        self._token = TokenCheck(token)
        self._inbox, self._applier = inbox, applier
        self._rate_limiter = RateLimiter()

    def routes(self) -> list[Route]:
        return [self._route(wire.INGEST_PATH, self._deliver), self._route(wire.LEARN_PATH, self._learn)]

    def _route(self, path: str, handle: Callable[[Request], Awaitable[object]]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                return Response(msgspec.json.encode(await handle(request)), media_type="application/json")
            except RefusedError as error:
                self._inbox.count(f"hub_refused:{error.reason}")
                return refusal(error)
            except (ClientDisconnect, TimeoutError):
                return cut_off()

        return Route(path, endpoint, methods=["POST"])

    async def _deliver(self, request: Request) -> Receipt:
        received_at = time.time()
        delivery, size, warning = await self._read(request, Delivery)
        if not self._rate_limiter.allows(delivery.reader.id, time.monotonic()):
            raise RefusedError(
                "too_frequent", f"over {_REQUESTS_PER_SECOND} requests a second from one reader"
            )
        if delivery.readings and not delivery.number:
            raise RefusedError("malformed", "readings need a number, from 1 up")
        _check("readings", delivery.readings)
        to_hub_time(delivery.readings, delivery.clock_offset, time.time())
        applied = await asyncio.wrap_future(self._inbox.submit(delivery, size))
        heartbeat = self._applier.reader_timeout / 4
        gather = min(max(1.0, self._applier.active_readers / _ROUTINE_PER_SECOND), heartbeat)
        return Receipt(applied, received_at, time.time(), gather, heartbeat, warning, self._applier.hub_id)

    async def _learn(self, request: Request) -> Learned:
        learning, size, warning = await self._read(request, LearnRequest)
        _check("tallies", learning.tallies)
        to_hub_time(learning.tallies, 0.0, time.time())
        return Learned(await asyncio.wrap_future(self._inbox.submit(learning, size)), warning)

    async def _read(self, request: Request, kind: type[MessageT]) -> tuple[MessageT, int, str]:
        self._token.require(request, "the hub's token is needed: set TRAINTAIL_HUB_TOKEN as it is there")
        text = inflated(await body_of(request, wire.MAX_BODY_BYTES), request, wire.MAX_INFLATED_BYTES)
        message, unknown = wire.decode(text, kind)
        return message, len(text), self._warning_of(unknown) if unknown else ""

    def _warning_of(self, unknown: list[str]) -> str:
        self._inbox.count("hub_unknown_values", len(unknown))
        taken = ", ".join(sorted(set(unknown))[:5])
        warn_once(warning := f"the hub is older than a reader and should be upgraded; it took {taken}")
        return warning


class RateLimiter:
    """This keeps a token bucket for each reader, stored as the time at which it will be full again."""

    def __init__(self) -> None:
        self._full_at: dict[str, float] = {}
        self._swept_at = 0.0

    def allows(self, reader_id: str, now: float) -> bool:
        if now - self._swept_at > 10:
            self._full_at = {reader: at for reader, at in self._full_at.items() if at > now}
            self._swept_at = now
        full_at = max(self._full_at.get(reader_id, now), now) + 1 / _REQUESTS_PER_SECOND
        if full_at - now > _BURST / _REQUESTS_PER_SECOND:
            return False
        self._full_at[reader_id] = full_at
        return True


def _check(name: str, parts: Sequence[msgspec.Struct]) -> None:
    for index, part in enumerate(parts):
        if complaint := fit(part):
            raise RefusedError("malformed", f"{name}[{index}].{complaint}")
