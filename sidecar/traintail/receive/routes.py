"""This module serves the routes that shippers post to. It answers 200 only once their text is committed."""

import asyncio
import time
from collections.abc import Callable, Iterator

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from traintail.hub.requests import TokenCheck, body_of, cut_off, headers_of, inflated, refusal
from traintail.hub.wire import RefusedError
from traintail.receive import decoding
from traintail.receive.waiting import Shipments
from traintail.serve.site import Worker
from traintail.sources.exports.fields import Fields

OTLP_PATH, JSON_PATH = "/v1/logs", "/api/v1/logs"
MOST_BODY_BYTES = 16 << 20  # Vector's batches have up to 10 MB.
MOST_WAITING_BYTES = 32 << 20
COMMIT_SECONDS = 8.0  # OpenTelemetry's SDKs give up after 10 s.
_PROTOBUF = "application/x-protobuf"

Decode = Callable[[bytes], Iterator[Fields]]


class Receiver:
    def __init__(self, token: str, shipments: Shipments) -> None:
        self._token, self._shipments = TokenCheck(token), shipments
        self._worker = Worker("receive")  # Decoding would hold up the scrapes on the server's own thread.
        self._waiting_bytes = 0

    def routes(self) -> list[Route]:
        return [Route(path, self._answer, methods=["POST"]) for path in (OTLP_PATH, JSON_PATH)]

    async def _answer(self, request: Request) -> Response:
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        is_otlp = request.scope["path"].endswith(OTLP_PATH) and not request.scope["path"].endswith(JSON_PATH)
        is_protobuf = is_otlp and kind == _PROTOBUF
        try:
            self._token.require(request, "send the header `Authorization: Bearer` with TRAINTAIL_HUB_TOKEN")
            records = await self._receive(request, _decoder(kind, is_otlp))
        except RefusedError as error:
            self._shipments.count(f"receive_refused:{error.reason}")
            return _otlp_refusal(error, is_protobuf) if is_otlp else refusal(error)
        except (ClientDisconnect, TimeoutError):
            return cut_off()
        return (
            Response(media_type=_PROTOBUF)
            if is_protobuf
            else JSONResponse({} if is_otlp else {"records": records})
        )

    async def _receive(self, request: Request, decode: Decode) -> int:
        self._require_room()
        body = await body_of(request, MOST_BODY_BYTES)
        self._require_room()
        self._waiting_bytes += len(body)
        try:
            shipment = await self._worker.run(lambda: self._decode(body, request, decode))
        finally:
            self._waiting_bytes -= len(body)
        self._require_room()
        size = 1024 + sum(len(text) for _, text in shipment.streams.values())
        self._waiting_bytes += size
        committed = asyncio.wrap_future(self._shipments.add(shipment))
        committed.add_done_callback(lambda done: self._release(size, done))
        await asyncio.wait([committed], timeout=COMMIT_SECONDS)
        if not committed.done():  # It stays in the queue, and will be known when it comes again.
            raise RefusedError("unavailable", "the request is not committed yet; send it again")
        committed.result()
        return shipment.records

    def _require_room(self) -> None:
        if self._waiting_bytes >= MOST_WAITING_BYTES:
            raise RefusedError("too_frequent", "more is waiting than can be read; try again soon")

    def _release(self, size: int, done: "asyncio.Future[None]") -> None:
        self._waiting_bytes -= size
        done.exception()  # Otherwise asyncio would log a refusal that came too late to be sent.

    def _decode(self, body: bytes, request: Request, decode: Decode) -> decoding.Shipment:
        text = inflated(body, request, MOST_BODY_BYTES)
        if text.startswith(b"\x1f\x8b"):
            raise RefusedError("malformed", "the body is gzipped, so send `Content-Encoding: gzip`")
        try:
            return decoding.shipment_of(text, decode(text), time.time())
        except (ValueError, RecursionError) as error:
            raise RefusedError("malformed", f"bad body: {error}"[:300]) from None


def _decoder(kind: str, is_otlp: bool) -> Decode:
    if not is_otlp and not kind.endswith(("msgpack", "protobuf")):
        return decoding.shippers_json
    if not is_otlp:
        raise RefusedError(
            "media_type", f"send JSON here (Fluent Bit: `format json_lines`), and OTLP to {OTLP_PATH}"
        )
    if kind not in (_PROTOBUF, "application/json"):
        raise RefusedError("media_type", f"Content-Type should be {_PROTOBUF} or application/json")
    return decoding.otlp_protobuf if kind == _PROTOBUF else decoding.otlp_json


def _otlp_refusal(error: RefusedError, is_protobuf: bool) -> Response:
    """OTLP explains a refusal with a `Status`, in the form of the request."""
    if not is_protobuf:
        return JSONResponse({"message": str(error)}, error.status, headers_of(error))
    from traintail.receive.protobuf import status_with

    return Response(status_with(str(error)), error.status, headers_of(error), _PROTOBUF)
