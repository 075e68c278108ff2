"""This module turns the body of a shipper's request into the text of each stream in it."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from traintail.hub.wire import RefusedError
from traintail.sources.exports.documents import values_in
from traintail.sources.exports.fields import Fields, flattened
from traintail.sources.exports.otlp import otlp_fields
from traintail.sources.exports.records import Record, StreamName, record_of

_MOST_RECORDS = 200_000


@dataclass
class Shipment:
    """A shipment is what one request brought."""

    digest: str  # A request that is sent again has the same one.
    records: int = 0
    # Each stream has its first record, which tells of its origin, and all its lines.
    streams: dict[StreamName, tuple[Record, bytearray]] = field(default_factory=dict)


def otlp_protobuf(body: bytes) -> Iterator[Fields]:
    from traintail.receive.protobuf import request_in

    return otlp_fields(request_in(body))


def otlp_json(body: bytes) -> Iterator[Fields]:
    for request in list(values_in(body.decode("utf-8-sig", "replace"))):
        if request and not (isinstance(request, dict) and "resourceLogs" in request):
            raise ValueError("the body has no resourceLogs; other JSON goes to /api/v1/logs")
        yield from otlp_fields(request)


def shippers_json(body: bytes) -> Iterator[Fields]:
    """Yield the records of an array, or of one object on each line."""
    for value in values_in(body.decode("utf-8-sig", "replace")):
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise ValueError("each record should be a JSON object")
            if "resourceLogs" in record:
                raise ValueError("the body is OTLP, which goes to /v1/logs")
            yield flattened(record)


def shipment_of(body: bytes, records: Iterable[Fields], now: float) -> Shipment:
    shipment, has_messages = Shipment(hashlib.sha256(body).hexdigest()[:24]), False
    for record in map(record_of, records):
        has_messages |= record.message_key is not None
        shipment.records += 1
        if shipment.records > _MOST_RECORDS:
            raise RefusedError("too_large", f"the body has over {_MOST_RECORDS} records")
        if record.stream not in shipment.streams:
            shipment.streams[record.stream] = (record, bytearray())
        shipment.streams[record.stream][1].extend(record.lines(record.time or now))
    if shipment.records and not has_messages:
        raise ValueError("no record has a message, in a field such as `log` or `message`")
    return shipment
