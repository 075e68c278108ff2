"""This module reads OTLP's protobuf form, into the values that its JSON form has.

The messages are declared here with bytes in place of text. With OpenTelemetry's own declarations, one line
that is not valid UTF-8 would fail the whole request.
"""

import functools
from typing import Any

from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.message import DecodeError, Message

# Each field has its number, its name in JSON, and its type. A list is a repeated field.
_MESSAGES: dict[str, list[tuple[int, str, str | list[str]]]] = {
    "Request": [(1, "resourceLogs", ["ResourceLogs"])],
    "ResourceLogs": [(1, "resource", "Resource"), (2, "scopeLogs", ["ScopeLogs"])],
    "Resource": [(1, "attributes", ["Attribute"])],
    "ScopeLogs": [(2, "logRecords", ["Record"])],
    "Record": [
        (1, "timeUnixNano", "fixed64"),
        (2, "severityNumber", "int32"),
        (3, "severityText", "bytes"),
        (5, "body", "Value"),
        (6, "attributes", ["Attribute"]),
        (11, "observedTimeUnixNano", "fixed64"),
    ],
    "Attribute": [(1, "key", "bytes"), (2, "value", "Value")],
    "Attributes": [(1, "values", ["Attribute"])],
    "Values": [(1, "values", ["Value"])],
    "Value": [
        (1, "stringValue", "bytes"),
        (3, "intValue", "int64"),
        (4, "doubleValue", "double"),
        (5, "arrayValue", "Values"),
        (6, "kvlistValue", "Attributes"),
        (7, "bytesValue", "bytes"),
    ],
    "Status": [(2, "message", "bytes")],
}


def request_in(body: bytes) -> dict[str, Any]:
    """Raise ValueError if the body is no request."""
    try:
        return _as_json(_classes()["Request"].FromString(body))
    except DecodeError:
        raise ValueError("the body is not an ExportLogsServiceRequest in protobuf") from None


def status_with(message: str) -> bytes:
    """Return the body with which OTLP explains a refusal."""
    return bytes(_classes()["Status"](message=message.encode()).SerializeToString())


def _as_json(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for field, value in message.ListFields():
        if isinstance(value, bytes):
            name = "stringValue" if field.name == "bytesValue" else field.name
            fields[name] = value.decode(errors="replace")
        elif isinstance(value, int | float):
            fields[field.name] = value
        else:
            fields[field.name] = _as_json(value) if isinstance(value, Message) else list(map(_as_json, value))
    return fields


@functools.cache
def _classes() -> dict[str, Any]:
    file, kind = descriptor_pb2.FileDescriptorProto(name="logs.proto"), descriptor_pb2.FieldDescriptorProto
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, field_name, declared in fields:
            is_repeated, of = (True, declared[0]) if isinstance(declared, list) else (False, declared)
            field = message.field.add(name=field_name, number=number)
            field.label = kind.LABEL_REPEATED if is_repeated else kind.LABEL_OPTIONAL
            if of in _MESSAGES:
                field.type, field.type_name = kind.TYPE_MESSAGE, f".{of}"
            else:
                field.type = kind.Type.Value(f"TYPE_{of.upper()}")
    return message_factory.GetMessages([file])
