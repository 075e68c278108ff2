"""A later release's reader may send values that this hub does not know. This module keeps all that it can."""

import contextlib
from typing import Any

from msgspec import inspect


class _NoStandInError(Exception):
    """The list entry that holds the value has to be dropped."""


def replace_unknown(value: Any, kind: inspect.Type, notes: list[str], name: str = "") -> Any:
    """Return decoded JSON with the stand-ins that model.py declares, and describe each use in `notes`."""
    kinds = getattr(kind, "types", [kind])
    if isinstance(kind := kinds[0], inspect.Metadata):
        if (
            not (isinstance(kind.type, inspect.LiteralType) and type(value) is str)
            or value in kind.type.values
        ):
            return value
        stand_in = (kind.extra or {})["unknown_as"]
        notes.append(
            f"{name} {value[:40]!r} " + (f"as {stand_in!r}" if stand_in else "by dropping its entry")
        )
        if stand_in is None:
            raise _NoStandInError
        return stand_in
    if isinstance(kind, inspect.ListType) and type(value) is list:
        kept = []
        for entry in value:
            with contextlib.suppress(_NoStandInError):
                kept.append(replace_unknown(entry, kind.item_type, notes, name))
        return kept
    options = [each for each in kinds if isinstance(each, inspect.StructType)]
    if not options or type(value) is not dict:
        return value
    for struct in options:
        if struct.tag_field is None or value.get(struct.tag_field, struct.tag) == struct.tag:
            fields = {field.encode_name: field.type for field in struct.fields}
            return {
                key: replace_unknown(value[key], fields[key], notes, key) if key in fields else value[key]
                for key in value
            }
    notes.append(f"{name} entry {str(value[options[0].tag_field])[:40]!r} by dropping it")
    raise _NoStandInError
