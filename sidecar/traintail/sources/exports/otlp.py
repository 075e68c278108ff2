"""This module reads OpenTelemetry's logs in their JSON form, which its file exporter writes too."""

import base64
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from traintail.sources.exports.fields import Fields, flattened

_SEVERITIES = ((21, "FATAL"), (17, "ERROR"), (13, "WARN"))


class _Attribute(Struct):
    key: str = ""
    value: "_Value | None" = None


class _Attributes(Struct):
    values: list[_Attribute] = []


class _Values(Struct):
    values: list["_Value"] = []


class _Value(Struct, rename="camel"):
    string_value: str | None = None
    int_value: int | None = None
    double_value: float | None = None
    bytes_value: str | None = None
    array_value: _Values | None = None
    kvlist_value: _Attributes | None = None


class _Record(Struct, rename="camel"):
    time_unix_nano: int = 0
    observed_time_unix_nano: int = 0
    severity_number: int | str = 0  # Python's protobuf library writes its name, against the specification.
    severity_text: str = ""
    body: _Value | None = None
    attributes: list[_Attribute] = []


class _Resource(Struct):
    attributes: list[_Attribute] = []


class _ScopeLogs(Struct, rename="camel"):
    log_records: list[_Record] = []


class _ResourceLogs(Struct, rename="camel"):
    resource: _Resource | None = None
    scope_logs: list[_ScopeLogs] = []


class _Request(Struct, rename="camel"):
    resource_logs: list[_ResourceLogs] = []


def otlp_fields(request: object) -> Iterator[Fields]:
    """Yield the fields of each record, with its resource's. Raise ValueError if this is not OTLP."""
    for logs in msgspec.convert(request, _Request, strict=False).resource_logs:
        shared = flattened(_object(logs.resource.attributes if logs.resource else []))
        for record in (record for scope in logs.scope_logs for record in scope.log_records):
            body = _plain(record.body)
            own = body if isinstance(body, dict) else {"body": "" if body is None else str(body)}
            time = record.time_unix_nano or record.observed_time_unix_nano
            known = {"timeUnixNano": time, "severityText": record.severity_text or _level_of(record)}
            yield shared | flattened(_object(record.attributes) | own) | known


def _level_of(record: _Record) -> str:
    if isinstance(number := record.severity_number, str):
        return number.removeprefix("SEVERITY_NUMBER_")
    return next((name for least, name in _SEVERITIES if number >= least), "")


def _object(attributes: list[_Attribute]) -> dict[str, Any]:
    return {each.key: _plain(each.value) for each in attributes}


def _plain(value: _Value | None) -> Any:
    if value is None:
        return None
    if value.kvlist_value:
        return _object(value.kvlist_value.values)
    if value.array_value:
        return list(map(_plain, value.array_value.values))
    if value.bytes_value:
        return base64.b64decode(value.bytes_value).decode(errors="replace")
    return next((x for x in (value.string_value, value.int_value, value.double_value) if x is not None), None)
