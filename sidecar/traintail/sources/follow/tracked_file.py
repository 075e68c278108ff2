"""A tracked file is one file that is being read, through its renames, its compression and its loss."""

import errno
import os
from dataclasses import dataclass
from typing import NamedTuple

from traintail.sources.content import Content
from traintail.sources.follow.position import Loss, Position, generation_of

_ZEROS = bytes(4)  # Text in UTF-16 has at most three in a row.
_ZEROS_SECONDS, _SHARED_ZEROS_SECONDS = 5.0, 35.0  # Another machine's kernel holds data back for 30 s.
_CLOCK_SKEW_SECONDS = 60.0


class FileStat(NamedTuple):
    """A file stat holds the fields of `os.stat` that show whether a file has changed."""

    inode: int
    size: int
    mtime_ns: int
    ctime_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> "FileStat":
        return cls(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def mtime(self) -> float:
        return self.mtime_ns / 1e9


@dataclass(slots=True)
class Zeros:
    """A file had zeros somewhere before this size, since this time."""

    size: int
    since: float
    is_awaited: bool = False  # The last read stopped before them.


class RewrittenError(Exception):
    """The file no longer holds the text that was read from it."""

    def __init__(self, loss: Loss) -> None:
        self.loss = loss


class TrackedFile:
    __slots__ = (
        "checked_stat", "content", "detached", "key", "last_text_at", "name_was_free",
        "position", "reported_quiet", "shown", "stat", "waiting_since", "zeros",
    )  # fmt: skip

    def __init__(self, key: str, position: Position, now: float) -> None:
        self.key, self.position = key, position
        self.shown = self.path
        self.content: Content | None = None
        self.stat: FileStat | None = None  # This is the latest stat.
        self.checked_stat: FileStat | None = None  # At this stat it was last verified to be the same file.
        self.detached = False  # No watched name leads to it, but it is still open.
        self.name_was_free = self.is_lost  # Its log has had no live file at some time since it left.
        self.last_text_at = now
        self.waiting_since = 0.0  # Its next line has been awaited in a console since this time.
        self.zeros: Zeros | None = None
        self.reported_quiet = -1.0  # Its reader knows of this many quiet seconds; -1 means no chunk yet.

    @property
    def path(self) -> str:
        return os.fsdecode(self.position.path)

    @property
    def is_lost(self) -> bool:
        return self.position.loss is not None

    @property
    def is_missing(self) -> bool:
        return self.is_lost or self.detached

    @property
    def has_unread(self) -> bool:
        position = self.position
        if self.is_lost or self.stat is None:
            return False
        return self.stat.size != position.size or (self.stat.size > 0 and not position.at_end)

    @property
    def is_waiting(self) -> bool:
        """Tell whether its unread text cannot be read yet."""
        return bool(self.waiting_since or (self.zeros and self.zeros.is_awaited))

    @property
    def unread_bytes(self) -> int:
        """Return the number of unread bytes, which is only an estimate for a compressed file."""
        return max(self.stat.size - self.position.offset, 1) if self.stat and self.has_unread else 0

    def attach(self, path: str, content: Content) -> None:
        """Continue with the file at `path`, and take ownership of its open content."""
        status = content.status()
        self.close()
        position = self.position
        position.path, position.loss, position.closed = os.fsencode(path), None, False
        position.device, position.inode = status.st_dev, status.st_ino
        position.generation = generation_of(content)
        self.content, self.detached, self.name_was_free = content, False, False
        self.stat = self.checked_stat = FileStat.of(status)

    def lose(self, loss: Loss, now: float) -> None:
        self.close()
        self.position.loss, self.position.lost_at, self.detached = loss, now, False

    def close(self) -> None:
        content, self.content = self.content, None
        if content:
            content.close()

    def held_status(self) -> os.stat_result | None:
        """Return the status through the file's descriptor, or None if it has none that works."""
        try:
            return self.content.status() if self.content else None
        except OSError:
            return None

    def check(self, caches_sizes: bool) -> None:
        """Raise RewrittenError unless this is still the file that was read."""
        self.read(0, caches_sizes)

    def read(self, most: int, caches_sizes: bool, now: float | None = None) -> bytes:
        """Read on. Given the time, stop for a while before zeros, which may yet turn into text."""
        content = self.open()
        position, stat = self.position, FileStat.of(content.status())
        if self.zeros and most:
            self.zeros.is_awaited = False
        if not position.has_text and most:
            position.start = position.offset = content.text_start()
            position.first_mtime_ns = stat.mtime_ns
            if (
                now is not None
                and 0 < stat.size == position.start
                and self._awaits_text(0, stat, now, caches_sizes)
            ):
                position.start = position.offset = 0
                return b""
        if content.compressed and not most:
            self.stat = self.checked_stat = stat
            return b""
        # The text comes in one read with what precedes it, so no truncation can slip between check and use.
        known = position.tail_length
        wanted = most if content.compressed else min(most, max(stat.size - position.offset, 0))
        block = content.read(position.offset - known, known + wanted)
        if not position.ends_with(block[:known]) or not (content.compressed or position.begins(content)):
            if len(block) < known and self._is_stale(content, stat, caches_sizes):
                self.stat = None
                return b""
            raise RewrittenError("truncated")
        self.stat = self.checked_stat = stat
        if not most:
            return b""
        length = len(block) - known
        position.at_end = length < most or (not content.compressed and position.offset + length >= stat.size)
        end = len(block) if position.at_end else block.rfind(b"\n", known) + 1 or len(block)
        zeros = -1 if now is None or content.compressed else block.find(_ZEROS, known)
        if (
            now is not None
            and zeros >= 0
            and self._awaits_text(position.offset + zeros - known, stat, now, caches_sizes)
        ):
            end, position.at_end = block.rfind(b"\n", known, zeros) + 1 or known, False
        position.advance(content, position.offset + end - known, memoryview(block)[:end])
        position.size, position.mtime_ns = stat.size, stat.mtime_ns
        return block[known:end]

    def open(self) -> Content:
        if self.content is None:
            content, position = Content(self.path), self.position
            try:
                status, generation = content.status(), generation_of(content)
                if status.st_ino != position.inode:
                    raise FileNotFoundError(errno.ENOENT, "renamed meanwhile")
                if position.generation not in (generation, 0) and generation:
                    raise RewrittenError("replaced")
                if content.compressed and not position.begins(content):
                    raise RewrittenError("replaced")
            except BaseException:
                content.close()
                raise
            self.content, position.device = content, status.st_dev
        return self.content

    def _awaits_text(self, offset: int, stat: FileStat, now: float, is_shared: bool) -> bool:
        """An NFS client may see a new size before the data, and then reads zeros in the data's place."""
        if self.zeros is None or offset >= self.zeros.size:
            self.zeros = Zeros(stat.size, min(now, stat.mtime + _CLOCK_SKEW_SECONDS))
        self.zeros.is_awaited = (
            0 <= now - self.zeros.since < (_SHARED_ZEROS_SECONDS if is_shared else _ZEROS_SECONDS)
        )
        return self.zeros.is_awaited

    def _is_stale(self, content: Content, stat: FileStat, caches_sizes: bool) -> bool:
        """Tell a stale cached size, which comes with an old mtime, from a truncation, which has a new one."""
        return stat.mtime_ns < self.position.mtime_ns + caches_sizes and self.position.begins(content)
