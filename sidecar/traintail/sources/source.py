"""A source is what the daemon reads from. Each has its own thread, so one that hangs stalls no other."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Protocol

from traintail.model import Origin, Outcome, Reading

READER_PREFIX = "reader:"  # With a chunk's key, this names the stored state of its reader.


@dataclass(slots=True)
class Chunk:
    """A chunk carries text from one file, or reports that the file has gone quiet or ended."""

    key: str  # The key identifies the file, whatever it is called by now.
    source: str
    path: str
    origin: Origin
    time: float
    text: bytes = b""
    backlog: bool = False
    behind: bool = False
    continues: str | None = None  # This is the key of the rotation that this file's first text follows.
    restarted: bool = False  # This file's first text replaces another's, as when a job is run again.
    lines_before: int = 0  # This many lines were skipped before the text.
    quiet: float = 0.0  # This many seconds have passed since the file's last text.
    resting: bool = False  # Nothing more is expected soon, so its reader need not stay in memory.
    ended: bool = False
    closed: bool = False  # The file has ended, and no other file of its source is left.
    writer_gone: bool = False  # The process that held the file open has closed it.
    outcome: Outcome | None = None  # A scheduler says that the file's writer ended in this way.


@dataclass
class PollResult:
    """A poll result is committed whole or not at all, and before its source is polled again."""

    chunks: list[Chunk] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)  # A source that parses for itself fills this.
    positions: dict[str, bytes | None] = field(default_factory=dict)
    counters: Counter[str] = field(default_factory=Counter)
    more: bool = False  # There is more to read right now.
    is_acknowledged: bool = False  # A sender will be told to drop this text, so it must survive a power cut.
    files: int = 0
    unreadable_files: int = 0
    unread_bytes: int = 0

    @property
    def has_news(self) -> bool:
        return bool(self.chunks or self.readings or self.positions or self.counters)


class Source(Protocol):
    def poll(self, now: float, budget: int, *, final: bool = False) -> PollResult:
        """Read at most about `budget` bytes. Before an exit, `final` polls repeat while there is more."""

    def close(self) -> None: ...
