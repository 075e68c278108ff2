"""This module sorts an export's records into streams, each with its oldest record first."""

import sqlite3
from collections import Counter
from collections.abc import Iterator

from traintail.sources.exports.records import Record, StreamName

_MOST_STREAMS = 100_000


class SortedStreams:
    """The records wait in a temporary database that has no name, so an export need not fit in memory."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            "CREATE TABLE records (stream, time, lines); CREATE INDEX in_order ON records (stream, time)"
        )
        self._numbers: dict[StreamName, int] = {}
        self._times: dict[StreamName, float] = {}
        self._trend: Counter[StreamName] = Counter()  # This counts how often the time rose, less the falls.
        self.latest: dict[StreamName, Record] = {}

    def add(self, record: Record) -> None:
        stream = record.stream
        if (number := self._numbers.setdefault(stream, len(self._numbers))) >= _MOST_STREAMS:
            raise ValueError(f"it holds over {_MOST_STREAMS:,} streams")
        before = self._times.get(stream)
        if time := record.time or before:
            self._trend[stream] += (time > before) - (time < before) if before else 0
            self._times[stream] = time
        if (record.time or 0) >= (self.latest.get(stream, record).time or 0):
            self.latest[stream] = record
        self._db.execute("INSERT INTO records VALUES (?, ?, ?)", (number, time, record.lines(time)))

    def lines_of(self, stream: StreamName) -> Iterator[bytes]:
        """Records of the same time keep their order, or have it reversed if the newest came first."""
        trend = self._trend[stream] or self._trend.total()
        query = f"SELECT lines FROM records WHERE stream = ? ORDER BY time, rowid {'DESC' * (trend < 0)}"
        for (lines,) in self._db.execute(query, (self._numbers[stream],)):
            yield lines

    def close(self) -> None:
        self._db.close()
