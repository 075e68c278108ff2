"""This module keeps what the process probe knows of each log, and asks the kernel about its writer."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from traintail.model import Origin
from traintail.mounts import Mount, mount_of
from traintail.sources.follow.position import Position
from traintail.sources.follow.registry import decode_positions
from traintail.sources.names import printable
from traintail.sources.source import Chunk
from traintail.sources.writers import has_writer

_CHECKS_OF_AN_UNHELD_LOG = 3  # After so many, it is taken to be opened for each write, or a shipper's copy.
_TOO_OLD_SECONDS = 7 * 86400.0


@dataclass(slots=True)
class WatchedLog:
    files: dict[str, Position] = field(default_factory=dict)  # These are the log's file and its rotations.
    was_held: bool = False  # A writer has held it open, and its going has not been reported yet.
    is_replaced: bool = False  # A later attempt of the same pod has begun a log of its own.
    unheld_checks: int = 0
    alive: bool = False  # This and the next were last reported, at `reported_at`.
    awaits_outcome: bool = False
    reported_at: float = float("-inf")
    error_at: float = float("-inf")  # An error that may have ended the job was last read then.
    is_asked: bool = False  # The ledger has yet to hear of the writer since that error.
    was_asked_early: bool = False  # The scheduler was asked early for it, which is done only once.
    waiting_since: float | None = None  # Its end has been known since then, while text was left to read.

    @property
    def key(self) -> str:
        return max(self.files, key=lambda key: (not self.files[key].superseded, self.files[key].mtime_ns))

    @property
    def file(self) -> Position:
        return self.files[self.key]

    @property
    def path(self) -> str:
        return os.fsdecode(self.file.live_path)

    @property
    def written_at(self) -> float:
        return self.file.mtime_ns / 1e9

    @property
    def is_never_held(self) -> bool:
        return self.unheld_checks >= _CHECKS_OF_AN_UNHELD_LOG

    def is_held(self, mounts: list[Mount]) -> bool | None:
        """Tell whether a process has the log open, or return None if that cannot be told."""
        if self.is_replaced:
            return False
        paths = [os.fsdecode(file.path) for file in self.files.values() if not file.loss]
        if not paths or mount_of(self.path, mounts).is_shared:
            return None
        # A writer that does not reopen its log still holds the file that was rotated away.
        answers = [has_writer(path) for path in paths]
        self.unheld_checks = 0 if any(answers) else self.unheld_checks + 1
        return any(answers) or (None if None in answers or not self.file.has_text else False)

    def is_read(self) -> bool:
        """Tell whether all of its text has been committed, so that nothing can follow an end."""
        file = self.file
        return bool(file.loss) or (file.size == self._size() and (file.at_end or not file.size))

    def chunk(self, origin: Origin, time: float) -> Chunk:
        return Chunk(self.key, self.file.source, printable(self.path), origin, time, resting=True)

    def _size(self) -> int:
        try:
            return os.stat(self.file.path).st_size
        except OSError:
            return self.file.size


class WatchedLogs(dict[str, WatchedLog]):
    """These are the logs that were written lately, by source. They follow the committed positions."""

    def __init__(self) -> None:
        self._source_of: dict[str, str] = {}

    def follow(self, positions: Mapping[str, bytes | None], now: float) -> set[str]:
        """Take in positions by their files' keys, and return the sources that have changed."""
        changed = set()
        for key in (key for key, value in positions.items() if value is None):
            self._remove(key)
        for key, file in decode_positions((key, value) for key, value in positions.items() if value).items():
            if self._source_of.get(key, file.source) != file.source:
                self._remove(key)
            if file.origin.kernel or (file.mtime_ns and file.mtime_ns / 1e9 < now - _TOO_OLD_SECONDS):
                continue
            if file.source not in self and file.origin.pod and file.origin.attempt:
                changed |= self._note_replaced(file)
            self.setdefault(file.source, WatchedLog()).files[key] = file
            self._source_of[key] = file.source
            changed.add(file.source)
        return changed

    def forget_old(self, now: float) -> None:
        old = [log for log in self.values() if log.written_at < now - _TOO_OLD_SECONDS and not log.alive]
        for key in [key for log in old for key in log.files]:
            self._remove(key)

    def _remove(self, key: str) -> None:
        if source := self._source_of.pop(key, None):
            del self[source].files[key]
            if not self[source].files:
                del self[source]

    def _note_replaced(self, later: Position) -> set[str]:
        """A sidecar may not be allowed to ask about writers, but it sees its container's next log begin."""
        folder, replaced = os.path.dirname(later.live_path), set()
        for source, log in self.items():
            file = log.file
            is_earlier = (
                file.origin.attempt < later.origin.attempt and os.path.dirname(file.live_path) == folder
            )
            if is_earlier and not log.is_replaced and file.offset > file.backlog_until:
                log.is_replaced = log.was_held = True
                replaced.add(source)
        return replaced
