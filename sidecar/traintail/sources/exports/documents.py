"""This module finds the records in a JSON value, wherever a service or a notebook has put them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from traintail.sources.exports.fields import Fields, flattened, layout_of
from traintail.sources.exports.otlp import otlp_fields
from traintail.sources.exports.records import Record, record_of

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_MOST_DEPTH = 6
_MOST_SHARED_FIELDS = 200


def values_in(text: str) -> Iterator[Any]:
    """Yield JSON values that follow each other, as lines or as pages. Raise ValueError where one is bad."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, space.end())
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        yield value


def records_in(value: Any, shared: Fields | None = None, depth: int = 0) -> Iterator[Record]:
    """Yield the records. Those in a list share the fields beside it, such as a stream's name or labels."""
    shared = shared or {}
    if depth > _MOST_DEPTH:
        return
    if isinstance(value, list):
        if fields := _row_in(value):
            yield record_of(shared | fields)
        else:
            yield from (record for item in value for record in records_in(item, shared, depth + 1))
    elif isinstance(value, dict):
        if "resourceLogs" in value:
            yield from map(record_of, otlp_fields(value))
        elif "cells" in value:
            yield from _outputs_of(value["cells"])
        else:
            yield from _records_of_object(_with_named_rows(value), shared, depth)


def _records_of_object(value: dict[str, Any], shared: Fields, depth: int) -> Iterator[Record]:
    fields = flattened(value)
    lists = [item for item in fields.values() if isinstance(item, list) and item and not _is_scalar(item[0])]
    record = record_of(shared | fields)
    has_inner = False
    if lists and not (record.message_key and layout_of(fields).keys["time"]):
        own = {*layout_of(fields).keys["message"], *layout_of(fields).keys["time"]}
        beside = [(key, item) for key, item in fields.items() if _is_scalar(item) and key not in own]
        for inner in records_in(lists, shared | dict(beside[:_MOST_SHARED_FIELDS]), depth):
            has_inner |= inner.message_key is not None
            yield inner
    if not has_inner and (record.message_key or record.time):
        yield record


def _is_scalar(value: object) -> bool:
    return not isinstance(value, dict | list)


def _row_in(items: list[Any]) -> Fields | None:
    """Return the fields of a record that is written as a list."""
    if len(items) in (2, 3) and isinstance(items[0], str) and items[0].isdecimal():  # Loki
        return {"timestamp": items[0], "line": items[1]}
    if items and all(isinstance(x, dict) and x.keys() == {"field", "value"} for x in items):  # Logs Insights
        return {str(item["field"]): item["value"] for item in items}
    return None


def _with_named_rows(value: dict[str, Any]) -> dict[str, Any]:
    """Turn a table of columns and rows, as Azure Monitor and Elasticsearch's SQL give it, into objects."""
    columns, rows = value.get("columns"), value.get("rows", value.get("values"))
    if not (isinstance(columns, list) and isinstance(rows, list)):
        return value
    names = [str(column.get("name") if isinstance(column, dict) else column) for column in columns]
    return {"rows": [dict(zip(names, row, strict=False)) for row in rows if isinstance(row, list)]}


def _outputs_of(cells: Any) -> Iterator[Record]:
    """Yield what a notebook's cells printed and raised. Their source is no output."""
    try:
        for output in (output for cell in cells for output in cell.get("outputs", [])):
            if output["output_type"] == "error":
                text = "\n".join(output.get("traceback") or [f"{output['ename']}: {output['evalue']}"])
            else:
                text = "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
            yield Record(text, message_key="outputs")
    except (AttributeError, KeyError, TypeError):
        raise ValueError("its cells are not those of a notebook") from None
