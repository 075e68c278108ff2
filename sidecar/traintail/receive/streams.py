"""This module keeps the received streams: whose each is, and when it last had text."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct, structs

from traintail.model import Origin
from traintail.reader.log_reader import QUIET_WAITS
from traintail.sources.exports.origins import metadata_of, origin_of_stream
from traintail.sources.exports.records import Record, StreamName
from traintail.sources.kubernetes.selection import PodSelection
from traintail.sources.names import printable
from traintail.sources.origins import Origins
from traintail.sources.source import READER_PREFIX, Chunk

STREAM_PREFIX = "received:"
MOST_OPEN = 10_000
_MOST_REMEMBERED = 20_000
_REMEMBER_SECONDS = 30 * 86400.0


class Stream(Struct, omit_defaults=True):
    """This is stored, so a new field needs a default."""

    path: str  # The same text would lie here as a file.
    shown: str
    origin: Origin
    text_at: float
    is_open: bool = True  # Its reader may hold back a record that waits for more lines.


class Streams:
    def __init__(
        self,
        stored: Iterable[tuple[str, bytes]],
        origins: Origins,
        selection: PodSelection,
        owner_labels: Sequence[str],
        now: float,
    ) -> None:
        self._origins, self._selection, self._owner_labels = origins, selection, owner_labels
        known = ((key, msgspec.json.decode(value, type=Stream)) for key, value in stored)
        self._streams = dict(sorted(known, key=lambda each: each[1].text_at))  # The quietest comes first.
        self._attempts = {stream.path: stream.origin.attempt for stream in self._streams.values()}
        # Each open stream has the start of its quiet, and how much of that its reader knows of.
        # Our own downtime does not count as quiet.
        self._open = {key: (now, 0.0) for key, stream in self._streams.items() if stream.is_open}
        self._changed: dict[str, bytes | None] = {}
        origins.register(stream.path for stream in self._streams.values())

    @property
    def open(self) -> int:
        return len(self._open)

    def is_selected(self, record: Record) -> bool:
        pod = metadata_of(record)
        return pod is None or (self._selection.takes_namespace(pod.namespace) and self._selection.takes(pod))

    def has_room_for(self, names: Iterable[StreamName]) -> bool:
        return self.open + sum(_key_of(name) not in self._open for name in names) <= MOST_OPEN

    def add(self, first: Record, text: bytes, now: float) -> Chunk:
        key = _key_of(first.stream)
        stream = self._streams.pop(key) if key in self._streams else self._new(first, now)
        self._streams[key] = stream
        stream.text_at, stream.is_open, self._open[key] = now, True, (now, 0.0)
        self._changed[key] = msgspec.json.encode(stream)
        return _chunk(key, stream, text)

    def gone_quiet(self, now: float) -> Iterator[Chunk]:
        """Yield a chunk for each stream whose reader has waited long enough to give out what it holds."""
        for key, (since, known) in list(self._open.items()):
            quiet, stream = abs(now - since), self._streams[key]
            if not any(known < wait <= quiet for wait in QUIET_WAITS):
                continue
            chunk = _chunk(key, stream, b"")
            chunk.quiet, chunk.resting, self._open[key] = quiet, quiet >= QUIET_WAITS[-1], (since, quiet)
            if chunk.resting:
                del self._open[key]
                stream.is_open = False
                self._changed[key] = msgspec.json.encode(stream)
            yield chunk

    def take_positions(self, now: float) -> dict[str, bytes | None]:
        while self._streams:
            key, stream = next(iter(self._streams.items()))
            is_spare = len(self._streams) > _MOST_REMEMBERED or now - stream.text_at > _REMEMBER_SECONDS
            if stream.is_open or not is_spare:
                break
            del self._streams[key]
            self._attempts.pop(stream.path, None)
            self._origins.forget([stream.path])
            self._changed[key] = self._changed[READER_PREFIX + key] = None
        changed, self._changed = self._changed, {}
        return changed

    def _new(self, first: Record, now: float) -> Stream:
        name, path = first.stream, first.stream.path_below("/")
        self._origins.register([path])
        origin = origin_of_stream(first, path, self._origins, self._owner_labels)
        if name.pod and name.instance and path in self._attempts:
            # Fluent Bit gives no count of restarts, but each start of a container has an id of its own.
            origin = structs.replace(origin, attempt=self._attempts[path] + 1)
        self._attempts[path] = origin.attempt
        return Stream(path, printable(name.shown or "received"), origin, now)


def _key_of(name: StreamName) -> str:
    # A pod's node may be missing from its first records, until the shipper has looked the pod up.
    identity = name._replace(node="") if name.pod else name
    return STREAM_PREFIX + hashlib.sha256(ascii(msgspec.to_builtins(identity)).encode()).hexdigest()[:20]


def _chunk(key: str, stream: Stream, text: bytes) -> Chunk:
    return Chunk(key, key.removeprefix(STREAM_PREFIX), stream.shown, stream.origin, stream.text_at, text)
