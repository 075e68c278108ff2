"""This module checks the token of a request that brings data, and reads its body within limits."""

import asyncio
import zlib

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from traintail.hub.wire import RefusedError
from traintail.serve.access import Access, Grant

_BODY_SECONDS = 30.0


class TokenCheck:
    def __init__(self, token: str) -> None:
        self._access = Access((Grant(token=token),), is_open=False, loopback_name=None)

    def require(self, request: Request, advice: str) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not self._access.grant_for(token):
            raise RefusedError("token", advice)


async def body_of(request: Request, most_bytes: int) -> bytes:
    """Return the body as it was sent. This may raise ClientDisconnect or TimeoutError."""
    too_large = f"the body is over {most_bytes} bytes"
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise RefusedError("too_large", too_large)
    body = bytearray()
    async with asyncio.timeout(_BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                raise RefusedError("too_large", too_large)
    return bytes(body)


def inflated(body: bytes, request: Request, most_bytes: int) -> bytes:
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding == "identity":
        return body
    if encoding != "gzip":
        raise RefusedError("malformed", "Content-Encoding should be gzip, or be left out")
    inflater = zlib.decompressobj(wbits=31)
    try:
        text = inflater.decompress(body, most_bytes + 1)
    except zlib.error as error:
        raise RefusedError("malformed", f"the body is not gzip: {error}") from None
    if len(text) > most_bytes:
        raise RefusedError("too_large", f"the body is over {most_bytes} bytes once decompressed")
    if not inflater.eof or inflater.unused_data:
        raise RefusedError("malformed", "the body is not one whole gzip stream")
    return text


def headers_of(error: RefusedError) -> dict[str, str]:
    if error.status == 401:
        return {"WWW-Authenticate": 'Bearer realm="traintail hub"'}
    return {"Retry-After": "1"} if error.status in (429, 503) else {}


def refusal(error: RefusedError) -> Response:
    body = msgspec.json.encode({"error": str(error), "reason": error.reason})
    return Response(body, error.status, headers_of(error), "application/json")


def cut_off() -> Response:
    return Response(status_code=408, headers={"Connection": "close"})
