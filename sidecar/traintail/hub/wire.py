"""This module defines the messages between a reader and a hub. They are JSON, and requests are gzipped.

Within a version no field is renamed or dropped, a new one has a default, and unknown ones are passed over.
"""

import gzip
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from traintail.hub.unknown_values import replace_unknown
from traintail.model import Reading, Tally

VERSION = 1
INGEST_PATH = "/api/v1/ingest"
LEARN_PATH = "/api/v1/learn"
MAX_BODY_BYTES = 1 << 20
MAX_INFLATED_BYTES = 4 << 20
BATCH_BYTES = 512 << 10  # This limits a batch before compression. Proxies commonly refuse 1 MiB.
MAX_CLOCK_OFFSET = 4e9

Reason = Literal["token", "too_large", "malformed", "version", "too_frequent", "unavailable", "media_type"]
_STATUS: dict[Reason, int] = {
    "token": 401, "too_large": 413, "malformed": 400, "version": 400, "too_frequent": 429, "unavailable": 503,
    "media_type": 415,
}  # fmt: skip
MessageT = TypeVar("MessageT", bound=Struct)


class Reader(Struct, frozen=True):
    # The id names the reader's state, within which batches are numbered.
    id: Annotated[str, Meta(pattern=r"\A[0-9A-Za-z_-]{1,64}\Z")]
    name: Annotated[str, Meta(max_length=253)]
    version: Annotated[str, Meta(max_length=64)]


class Acknowledgement(Struct, frozen=True):
    """This is the last batch that a hub said it had. If that hub now lacks it, the hub was restored."""

    hub: Annotated[str, Meta(max_length=64)]
    number: Annotated[int, Meta(ge=0, le=2**53)]
    time: float  # This uses the hub's clock.


class Delivery(Struct, omit_defaults=True):
    """A delivery carries one numbered batch. With no number and no readings, it is a heartbeat."""

    version: int
    reader: Reader
    number: Annotated[int, Meta(ge=0, le=2**53)] = 0
    readings: list[Reading] = []
    # Adding these seconds to the reader's clock gives the hub's.
    clock_offset: Annotated[float, Meta(ge=-MAX_CLOCK_OFFSET, le=MAX_CLOCK_OFFSET)] = 0.0
    goodbye: bool = False
    acknowledged: Acknowledgement | None = None


class Receipt(Struct):
    applied: int  # This is the reader's highest batch number that is on the hub's disk.
    received_at: float  # This and the next use the hub's clock.
    replied_at: float
    batch_seconds: float  # The reader should gather readings that are not urgent for this long.
    heartbeat_seconds: float
    warning: str = ""  # The hub applied the batch, but did not know some of its values.
    hub: str = ""  # This is the id of the hub's state, which a backup shares and another hub does not.


class LearnRequest(Struct):
    version: int
    tallies: list[Tally]


class Learned(Struct):
    tallies: int
    warning: str = ""


class _Versioned(Struct):
    version: int


class RefusedError(Exception):
    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.status = reason, _STATUS[reason]


def pack(message: object) -> bytes:
    return gzip.compress(msgspec.json.encode(message), 3, mtime=0)


def decode(text: bytes, kind: type[MessageT]) -> tuple[MessageT, list[str]]:
    """Return the message, and what was done about each value in it that this release does not know."""
    unknown: list[str] = []
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
            raise RefusedError(
                "version", f"this hub speaks wire version {VERSION}, not {version}: upgrade it"
            )
        try:
            return msgspec.json.decode(text, type=kind), unknown
        except msgspec.ValidationError as error:
            if not str(error).startswith(("Invalid enum value", "Invalid value")):
                raise
        known = replace_unknown(msgspec.json.decode(text), msgspec.inspect.type_info(kind), unknown)
        return msgspec.json.decode(msgspec.json.encode(known), type=kind), unknown
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise RefusedError("malformed", str(error)[:300]) from None
