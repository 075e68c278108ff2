"""This module finds a record's message, time and stream among its fields, by one table of names."""

import functools
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

Fields = dict[str, Any]  # Nested objects are flattened, so a key may be `kubernetes.pod_name`.

# A name fits the end of a key, whatever its case and punctuation: `podname` fits `_source.k8s.pod.name`.
# Of several keys that fit, the least nested wins, and then the one whose name comes first here.
_NAMES = {
    "message": "textpayload message logmessage logentry log line body msg raw fullmessage shortmessage "
    "content text event",
    "time": "timeunixnano realtimetimestamp timestamp time timegenerated timegeneratedutc date datetime ts "
    "tsns observedtimeunixnano",
    "pipe": "iostream logiostream stream logsource source logname",
    "piece": "logtag p",
    "namespace": "namespacename k8snamespacename podnamespace kubenamespace namespace",
    "pod": "podname k8spodname pod",
    "pod_uid": "poduid k8spoduid podid",
    "container": "containername k8scontainername kubecontainername container",
    "container_id": "containerid dockerid",
    "restarts": "restartcount k8scontainerrestartcount",
    "controller": "podowner",
    "service": "k8sdeploymentname k8sstatefulsetname k8sdaemonsetname",
    "node": "k8snodename podnodename nodename kuberneteshost hostname host node",
    "path": "logfilepath filepath filename file path source logfilename",
    "name": "logstreamname logstream unit systemdunit syslogidentifier servicename job service app tag",
    "instance": "serviceinstanceid",
}
_ROLES = {role: names.split() for role, names in _NAMES.items()}
_POD_LABEL = re.compile(r"(?:^|\.)(?:kubernetes\.(?:pod_)?labels\.|k8s\.pod\.labels?\.|labels\.k8s-pod/)(.+)")
_NUMBER = re.compile(r"\d{9,19}(?:\.\d+)?")
_MOST_DEPTH = 8
_YEAR_2200 = 7.2e9


def flattened(value: Mapping[str, Any], prefix: str = "", depth: int = 0) -> Fields:
    fields: Fields = {}
    for key, item in value.items():
        if isinstance(item, dict) and depth < _MOST_DEPTH:
            fields |= flattened(item, f"{prefix}{key}.", depth + 1)
        elif isinstance(item, list) and len(item) == 1 and isinstance(item[0], str):
            fields[f"{prefix}{key}"] = item[0]  # Elasticsearch's `fields` puts each value in a list.
        else:
            fields[f"{prefix}{key}"] = item
    return fields


class Layout:
    """A layout tells which keys have which role. It serves all records that have the same keys."""

    def __init__(self, keys: tuple[str, ...]) -> None:
        self.labels = {key: label[1] for key in keys if (label := _POD_LABEL.search(key))}
        endings = {key: _endings_of(key) for key in keys if key not in self.labels}
        self.keys: dict[str, list[str]] = {}
        for role, names in _ROLES.items():
            fitting = (
                (depth, names.index(ending), key)
                for key, each in endings.items()
                for depth, ending in each
                if ending in names
            )
            self.keys[role] = list(dict.fromkeys(key for *_, key in sorted(fitting)))

    def texts(self, fields: Fields, role: str) -> Iterator[str]:
        """Yield the values that have this role and are not empty, with the likeliest first."""
        for key in self.keys[role]:
            if type(value := fields[key]) in (str, int) and value != "":
                yield str(value)

    def text(self, fields: Fields, role: str) -> str:
        return next(self.texts(fields, role), "")

    def time(self, fields: Fields) -> float | None:
        return next(filter(None, (time_of(fields[key]) for key in self.keys["time"])), None)


@functools.lru_cache(maxsize=256)
def _cached_layout(keys: tuple[str, ...]) -> Layout:
    return Layout(keys)


def layout_of(fields: Fields) -> Layout:
    keys = tuple(fields)
    return _cached_layout(keys) if sum(map(len, keys)) < 20_000 else Layout(keys)


def _endings_of(key: str) -> list[tuple[int, str]]:
    """Return the last parts of a key without their punctuation, each with the number of parts before it."""
    parts = [re.sub(r"[\W_]", "", part) for part in key[-200:].lower().split(".")]
    return [(depth, "".join(parts[depth:])) for depth in range(max(len(parts) - 4, 0), len(parts))]


def time_of(value: object) -> float | None:
    """Return a date or a count since 1970 in Unix seconds. A date with no zone is taken for UTC."""
    if isinstance(value, str) and not _NUMBER.fullmatch(value):
        value = _date_in(value) if 10 < len(value) < 50 else None
    if isinstance(value, datetime):
        value = value.replace(tzinfo=value.tzinfo or UTC).timestamp()
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int | float)
        or not 1e8 < float(str(value)) < 1e19
    ):
        return None
    seconds = float(value)
    # Milliseconds, microseconds and nanoseconds are told from seconds by their size.
    while seconds > _YEAR_2200:
        seconds /= 1000
    return seconds


def _date_in(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

    try:
        return parser.parse(text, fuzzy=True, ignoretz=True) if ":" in text else None
    except (ValueError, OverflowError):
        return None
