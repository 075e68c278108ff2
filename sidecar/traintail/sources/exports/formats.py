"""This module tells from its first bytes whether a file is an export, and reads the records in it."""

import contextlib
import csv
import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from traintail.parse.formats.headers import JSON_MESSAGE_KEYS
from traintail.parse.formats.prefixes import STAMP, SYSLOG_STAMP
from traintail.sources.exports.documents import records_in, values_in
from traintail.sources.exports.fields import flattened, layout_of, time_of
from traintail.sources.exports.records import Record, is_a_loggers, record_of
from traintail.sources.names import looks_like_log, unrotated

Format = Callable[[TextIO], Iterator[Record]]  # It raises ValueError, with the reason, where the text is bad.

MOST_DOCUMENT_CHARS = 256 << 20
_SAMPLE_LINES = 200
_JSON = re.compile(r'(?:\[\s*){0,3}\{\s*"')
_YAML = re.compile(
    r"(?s)---\r?\n\w+:.*?\n(?:text|json)Payload:"
)  # This is what `gcloud logging read` prints.
_COLUMN = re.compile(r"[\w@][\w@. /()\[\]\"-]{0,150}")
_STAMPED = re.compile(rf"(?:\d{{13}}\t)?(?P<stamp>{STAMP}|{SYSLOG_STAMP})(?:[ \t]|$)")


class NoMessagesError(ValueError):
    """The file is whole, but is no export after all."""


def format_of(start: str, name: str) -> Format | None:
    """Return None for a plain log, which includes the JSON lines of a logger or of Docker."""
    start = start.lstrip()
    lines = [line for line in start.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    if not lines:
        return None
    if _JSON.match(start):
        if _value_in(lines[0]) is not None:
            return _json_lines if _are_exported(lines, name) else None
        return None if _is_followed_by_text(start) else _document
    if _YAML.match(start):
        return _yaml
    if delimiter := _delimiter_in(lines[0], name):
        return lambda text: _table(text, delimiter)
    return _stamped_lines if _come_newest_first(lines) else None


def looks_structured(start: str, name: str) -> bool:
    """Tell whether a file that is no known export may well be an unknown one."""
    return bool(re.search(r"\.(?:json|jsonl|ndjson|csv|tsv)\Z", name)) and bool(start.strip())


def _value_in(line: str) -> Any:
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None


def _are_exported(lines: list[str], name: str) -> bool:
    values = [value for value in map(_value_in, lines) if isinstance(value, dict | list)]
    if len(values) < len(lines) // 2 + (len(lines) < 3):
        return False
    try:
        records = [record for value in values for record in records_in(value) if record.message_key]
    except ValueError:
        return True  # Reading it gives the reason.
    times = [record.time for record in records if record.time]
    return (
        len(records) > len(values)
        or _only_fall(times)
        or not all(_suits_the_parser(x, name) for x in records)
    )


def _suits_the_parser(record: Record, name: str) -> bool:
    """Tell whether to read the line as it is, as `run` does."""
    stream, key = record.stream, record.message_key
    if key not in JSON_MESSAGE_KEYS or key == "textPayload" or stream.pod or stream.path:
        return False
    is_dockers = next(iter(record.fields)) == "log" and record.fields.keys() >= {"stream", "time"}
    is_bare = key == "log" or (key == "message" and not looks_like_log(unrotated(name)))
    return is_dockers or is_a_loggers(record) or not is_bare


def _is_followed_by_text(start: str) -> bool:
    """Tell whether the JSON is only the start of a log, as where a trainer first prints its settings."""
    try:
        end = json.JSONDecoder(strict=False).raw_decode(start)[1]
    except (ValueError, RecursionError):
        return False
    rest = start[end:].lstrip()
    return bool(rest) and not _JSON.match(rest)


def _json_lines(text: TextIO) -> Iterator[Record]:
    left_out = 0
    for number, line in enumerate(iter(lambda: _limited(text.readline), ""), 1):
        if isinstance(value := _value_in(line), dict | list):
            left_out += isinstance(value, dict) and value.get("MESSAGE", "") is None
            yield from records_in(value)
        elif _JSON.match(line) and not line.endswith("\n"):
            raise ValueError(f"the JSON is cut short in line {number}")
        elif line.strip():
            yield Record(line)
    if left_out:
        raise ValueError(f"journalctl left out {left_out} of its messages, so export it again with --all")


def _document(text: TextIO) -> Iterator[Record]:
    has_messages = False
    try:
        for record in (record for value in values_in(_limited(text.read)) for record in records_in(value)):
            has_messages |= record.message_key is not None
            yield record
    except json.JSONDecodeError as error:
        if error.pos >= len(error.doc.rstrip()) - 5 or error.msg.startswith("Unterminated"):
            raise ValueError(f"the JSON is cut short in line {error.lineno}") from None
        kind = ValueError if has_messages else NoMessagesError
        raise kind(f"the JSON is damaged in line {error.lineno}") from None
    if not has_messages:
        raise NoMessagesError


def _limited(read: Callable[[int], str]) -> str:
    if len(text := read(MOST_DOCUMENT_CHARS + 1)) > MOST_DOCUMENT_CHARS:
        raise ValueError(f"a document is over {MOST_DOCUMENT_CHARS >> 20} MiB, so export JSON lines or less")
    return text


def _yaml(text: TextIO) -> Iterator[Record]:
    import yaml

    try:
        for value in yaml.load_all(_limited(text.read), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if isinstance(value, dict):
                yield record_of(flattened(value))
    except (yaml.YAMLError, RecursionError):
        raise ValueError("the YAML is cut short or damaged") from None


def _delimiter_in(header: str, name: str) -> str | None:
    for delimiter in (each for each in ",\t;" if each in header or name.endswith(".csv")):
        with contextlib.suppress(csv.Error):
            columns = next(csv.reader([header[:20_000].strip()], delimiter=delimiter))
            keys = layout_of(dict.fromkeys(columns)).keys
            is_a_header = all(_COLUMN.fullmatch(column) for column in columns if column)
            if is_a_header and keys["message"] and (keys["time"] or name.endswith((".csv", ".tsv"))):
                return delimiter
    return None


def _table(text: TextIO, delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), 16 << 20))
    lines = iter(lambda: _limited(text.readline), "")
    rows = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        columns = next(filter(None, rows))
        is_whole = True
        for row in filter(None, rows):
            is_whole = len(row) >= len(columns)
            yield record_of(dict(zip(columns, row, strict=False)))
    except csv.Error:
        raise ValueError(f"the CSV is cut short or damaged in line {rows.line_num}") from None
    if not is_whole:
        raise ValueError(f"the CSV is cut short in line {rows.line_num}")


def _come_newest_first(lines: list[str]) -> bool:
    """Tell whether nearly every line has a date, and those only fall, as from logcli or `journalctl -r`."""
    stamps = [match["stamp"] for match in map(_STAMPED.match, lines) if match]
    if len(stamps) < max(3, 0.6 * len(lines)) or stamps[0] <= stamps[-1]:
        return False
    return _only_fall(list(filter(None, map(time_of, stamps))))


def _only_fall(times: list[float]) -> bool:
    return bool(times) and times[0] > times[-1] and all(a >= b for a, b in itertools.pairwise(times))


def _stamped_lines(text: TextIO) -> Iterator[Record]:
    """Yield a record for each dated line, with the lines below it that have no date."""
    time, lines = None, list[str]()
    for line in iter(lambda: _limited(text.readline), ""):
        if match := _STAMPED.match(line.rstrip("\r\n")):
            if lines:
                yield Record("".join(lines), time)
            time, lines = time_of(match["stamp"]), []
        lines.append(line[match.end() :] if match else line)
    yield Record("".join(lines), time)
