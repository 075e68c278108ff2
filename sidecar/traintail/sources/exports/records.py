"""This module turns a record's fields into the lines that its writer printed, and names their stream."""

import json
import os
import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

from traintail.parse.containers import is_cri_line
from traintail.parse.formats.headers import JSON_ERROR_KEYS, JSON_LEVELS
from traintail.sources.exports.fields import Fields, Layout, flattened, layout_of
from traintail.sources.names import looks_like_log, unrotated
from traintail.sources.pods import PodLog, pod_log

# A logger writes these beside its message. A service's `severity` or `status` often only means stderr.
_LEVEL_KEYS = ("level", "levelname", "log.level", "severityText")
_NUMBER_KEYS = ("rank", "step", "epoch", "loss")
_IS_A_PROBLEM = re.compile("|".join(JSON_LEVELS.values()))
_CONTAINER_LOG = re.compile(r"/([a-z0-9.-]+)_([a-z0-9-]+)_([a-z0-9-]+)-([0-9a-f]{64})\.log\Z")
_MOST_NAME_CHARS = 1000


class StreamName(NamedTuple):
    """This is all that a record tells of its writer. Records with the same name make up one stream."""

    pod: PodLog | None = None
    path: str = ""  # A shipper read the record from this file.
    name: str = ""  # This is a service's, unit's or log stream's, where there is neither pod nor path.
    node: str = ""
    instance: str = ""  # This tells apart the starts of a container, or the processes of a service.

    @property
    def shown(self) -> str:
        if self.pod:
            return "/".join(filter(None, [self.pod.namespace, self.pod.pod, self.pod.container]))
        return ":".join(filter(None, [self.node, self.path or self.name]))

    def path_below(self, folder: str) -> str:
        """Return the path at which the same text would lie as a file, which tells its job."""
        if self.pod:
            return f"/var/log/pods/{self.pod.relative_path}"
        return os.path.join(folder, self.path or f"{self.name.strip('/') or self.node or 'received'}.log")


class Record(NamedTuple):
    text: str
    time: float | None = None
    stream: StreamName = StreamName()
    is_stderr: bool = False
    is_piece: bool = False  # The next record goes on in the same line.
    fields: Fields = {}  # noqa: RUF012
    message_key: str | None = None  # With no message, the text has the record's numbers.

    def lines(self, time: float | None) -> bytes:
        """Return the text as the lines of a container's log, which keep its time and its pipe."""
        text = self.text.removesuffix("\n").encode(errors="replace")
        if time is None or is_cri_line(text):
            return text + b"\n"
        stamp = datetime.fromtimestamp(time, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
        start = (
            f"{stamp} {'stderr' if self.is_stderr else 'stdout'} {'P' if self.is_piece else 'F'} ".encode()
        )
        return start + text.replace(b"\n", b"\n" + start) + b"\n"


def record_of(fields: Fields) -> Record:
    layout = layout_of(fields)
    key, text = _message_in(fields, layout)
    if key and (inner := _shipped_record_in(text)):
        outer = {name: value for name, value in fields.items() if name != key}
        return record_of(outer | inner)._replace(message_key=f"{key}.log")
    return Record(
        _with_a_loggers_fields(fields, key, text),
        layout.time(fields),
        _stream_in(fields, layout),
        any(each.endswith("stderr") for each in layout.texts(fields, "pipe")),
        layout.text(fields, "piece") == "P",
        fields,
        key,
    )


def is_a_loggers(record: Record) -> bool:
    """Tell whether a record has a level, an exception or progress in fields of its own."""
    return not record.fields.keys().isdisjoint((*_LEVEL_KEYS, "severity", *JSON_ERROR_KEYS, *_NUMBER_KEYS))


def _message_in(fields: Fields, layout: Layout) -> tuple[str | None, str]:
    empty = None
    for key in layout.keys["message"]:
        value = fields[key]
        if key == "MESSAGE" and isinstance(value, list):  # journald gives unprintable text as numbers.
            value = bytes(x for x in value if type(x) is int and 0 <= x < 256).decode(errors="replace")
        if isinstance(value, str):
            if value:
                return key, value
            empty = empty or key
    return empty, ""


def _shipped_record_in(text: str) -> Fields | None:
    """Return the fields of a shipper's or Docker's record that a service has kept as a message."""
    if not (text.startswith("{") and '"log"' in text):
        return None
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return flattened(value) if isinstance(value.get("log"), str) else None


def _with_a_loggers_fields(fields: Fields, key: str | None, text: str) -> str:
    """Return the message, or a line of JSON for the parser if a logger has put more beside the message."""
    parent = key[: key.rfind(".") + 1] if key else ""
    beside: dict[str, Any] = {
        name: value
        for name in _NUMBER_KEYS
        if type(value := fields.get(parent + name, fields.get(f"jsonPayload.{name}"))) in (int, float)
    }
    beside |= {name: value for name in JSON_ERROR_KEYS if (value := fields.get(parent + name))}
    levels = [fields.get(parent + name) for name in _LEVEL_KEYS]
    if parent == "jsonPayload.":  # Cloud Logging moves a logger's level out of the payload.
        levels.append(fields.get("severity"))
    if level := next((x for x in levels if isinstance(x, str) and _IS_A_PROBLEM.match(x)), None):
        beside["level"] = level
    if not beside or (beside.keys() == {"level"} and _is_raw_output(fields, text)):
        return text
    return json.dumps({"message": text, **beside}, ensure_ascii=False, default=str)


def _is_raw_output(fields: Fields, text: str) -> bool:
    """Tell whether a service has guessed the level of a line that is complete without it."""
    return not text or text[0] in "[{( \t" or not fields.keys().isdisjoint(("stream", "log.iostream"))


def _stream_in(fields: Fields, layout: Layout) -> StreamName:
    def text(role: str) -> str:
        return layout.text(fields, role)[:_MOST_NAME_CHARS]

    paths = (each[-_MOST_NAME_CHARS:] for each in layout.texts(fields, "path"))
    path = next((each for each in paths if looks_like_log(unrotated(os.path.basename(each)))), "")
    pod, instance = pod_log(path), ""
    if link := _CONTAINER_LOG.search(path):
        pod, instance = PodLog(link[2], link[1], text("pod_uid"), link[3], 0), link[4]
    elif not pod and text("pod"):
        restarts = int(text("restarts")[:9]) if text("restarts").isdecimal() else 0
        pod = PodLog(text("namespace"), text("pod"), text("pod_uid"), text("container"), restarts)
        instance = "" if text("restarts") else text("container_id")
    if pod and pod_log("/" + pod.relative_path) == pod:
        return StreamName(pod, node=text("node"), instance=instance)
    if path:
        return StreamName(path=path, node=text("node"))
    name = text("pod") or text("container") or text("name").removesuffix(".service")
    return StreamName(name=name, node=text("node"), instance=text("instance"))
