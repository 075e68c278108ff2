"""This module reads a log's files in order, and reports when one has gone quiet or ended."""

from traintail.reader.log_reader import QUIET_WAITS
from traintail.sources.content import BLOCK
from traintail.sources.follow.log import Log
from traintail.sources.follow.own_output import without_own_lines
from traintail.sources.follow.read_errors import catch_read_errors
from traintail.sources.follow.registry import Registry
from traintail.sources.follow.tee import waits_for_console
from traintail.sources.follow.tracked_file import FileStat, RewrittenError, TrackedFile
from traintail.sources.names import printable
from traintail.sources.source import Chunk

_FLUSHED_SECONDS = QUIET_WAITS[-1]  # By then a reader has released all that it held back.
_LONG_AGO_SECONDS = 300.0  # This is more than clocks differ by.
_LOST_SECONDS = 5.0  # A lost file has this long to turn up under another name.
_DELETED_SECONDS = 30.0  # This is short, since a deleted file keeps its disk space while it is open.
_MOVED_AWAY_SECONDS = 600.0
_KEEP_OPEN_SECONDS = 86400.0


class ReadTurn:
    """A read turn collects the chunks that one log yields in one poll."""

    def __init__(self, log: Log, registry: Registry, now: float, final: bool) -> None:
        self._log, self._registry, self._now, self._final = log, registry, now, final
        self.chunks: list[Chunk] = []

    def read(self, budget: int) -> None:
        log = self._log
        log.has_work = False
        for file in log.active():
            if file.detached and file.content:
                with catch_read_errors(log, file.path, self._registry, file):
                    file.stat = FileStat.of(file.content.status())
        # A writer moves to the new file only after its last line in the old one, so read that once more.
        is_rotating = any(file.has_unread and not file.position.has_text for file in log.active())
        earlier_is_behind = False
        for file in log.active():
            position = file.position
            if not position.has_text and (earlier_is_behind or log.relist):
                continue
            again = is_rotating and position.has_text and not position.superseded and file.stat is not None
            while budget > 0 and not file.is_lost and (file.has_unread or again):
                taken, again = self._read(file, min(budget, BLOCK)), False
                # A read stops at a line's end, and the budget that is left is not worth another read.
                is_spent = budget <= BLOCK and not position.at_end
                if not taken:
                    break
                budget = 0 if is_spent else budget - taken
            earlier_is_behind |= file.has_unread and not file.is_waiting
        log.has_work |= earlier_is_behind or log.relist
        for chunk in self.chunks:
            chunk.behind = earlier_is_behind

    def apply_timeouts(self) -> None:
        log = self._log
        log.wake_at = float("inf")
        for file in list(log.files):
            position = file.position
            if file.detached and not file.has_unread and self._has_timed_out(file):
                self._registry.lose(file, "vanished", self._now)
            if file.is_lost:
                if not position.closed and abs(self._now - position.lost_at) >= _LOST_SECONDS:
                    self._end(file)
            elif not position.flushed and not log.has_work:
                self._report_quiet(file)
            is_old = self._now - position.mtime_ns / 1e9 > _KEEP_OPEN_SECONDS
            # On NFS an open file that is deleted stays as `.nfs123`, and its folder cannot be removed.
            is_spare = log.shared or is_old or (file.content and file.content.compressed)
            if is_spare and not file.has_unread and not file.detached:
                self._registry.release(file)
            log.needs_retry |= file.detached or (file.is_lost and not position.closed)
            if not position.flushed:
                wait = next((wait for wait in QUIET_WAITS if wait > file.reported_quiet), 0.0)
                log.wake_at = min(log.wake_at, file.last_text_at + wait)

    def _read(self, file: TrackedFile, most: int) -> int:
        position, log = file.position, self._log
        began, in_backlog = not position.has_text, position.offset < position.backlog_until
        with catch_read_errors(log, file.path, self._registry, file):
            try:
                if waits_for_console(file, log, self._registry, self._now, self._final):
                    return 0
                most = min(most, position.backlog_until - position.offset) if in_backlog else most
                text = file.read(most, log.shared, None if self._final else self._now)
                log.needs_retry |= file.is_waiting
            except RewrittenError as error:
                self._registry.lose(file, error.loss, self._now)
                return 0
            is_own = (position.device, position.inode) == self._registry.own_output
            for part in filter(None, without_own_lines(text, position) if is_own else [text]):
                chunk = self._chunk(file)
                chunk.text, chunk.backlog = part, in_backlog
                chunk.lines_before, position.lines_skipped = position.lines_skipped, 0
                if began:
                    self._link_to_previous(file, chunk)
                self.chunks.append(chunk)
                file.last_text_at, file.reported_quiet, began = self._now, 0.0, False
                position.flushed, position.tee = False, None
            if text:
                self._registry.changed(file)
            return len(text)
        return 0

    def _link_to_previous(self, file: TrackedFile, chunk: Chunk) -> None:
        """Make a new file continue the previous one, since a rotation may cut a line or a traceback."""
        log = self._log
        active = log.active()
        earlier = [
            other
            for other in reversed(log.files)
            if other.position.has_text
            and not other.position.superseded
            and other not in active[active.index(file) :]
        ]
        chunk.restarted, log.vacated = log.vacated and not earlier, False
        if not earlier:
            return
        before = max(earlier, key=lambda other: (not other.is_lost, other.position.mtime_ns))
        before.position.superseded = True
        self._registry.changed(before)
        compressing = any(path.endswith(".gz") for path in log.stats)
        chunk.restarted = before.is_lost or (_is_deleted(before) and not compressing)
        # A file that was moved away may be a rotation, but not if its successor repeats its first lines.
        chunk.restarted |= before.detached and _begin_alike(before, file)
        if not chunk.restarted and before.position.at_end:
            chunk.continues, before.position.flushed = before.key, True
        elif not before.position.flushed:
            self._report_quiet(before, at_least=_FLUSHED_SECONDS)

    def _report_quiet(self, file: TrackedFile, at_least: float = 0.0) -> None:
        age = self._now - file.position.mtime_ns / 1e9
        chunk = self._chunk(file)
        chunk.quiet = max(age if age > _LONG_AGO_SECONDS else abs(self._now - file.last_text_at), at_least)
        if chunk.quiet >= _FLUSHED_SECONDS:
            chunk.resting = file.position.flushed = True
            self._registry.changed(file)
        # A record may still be open from before a restart, and an early exit must flush it.
        is_first = file.reported_quiet < 0 and file.position.has_text
        wait_has_passed = any(file.reported_quiet < wait <= chunk.quiet for wait in QUIET_WAITS)
        if chunk.resting or is_first or wait_has_passed:
            file.reported_quiet = chunk.quiet
            self.chunks.append(chunk)

    def _end(self, file: TrackedFile) -> None:
        position = file.position
        seen = file.stat.size if file.stat else 0
        if seen > position.size or (position.has_text and not position.at_end):
            self._registry.counters["gaps"] += 1
        if not position.has_text:
            self._registry.forget(file)
            return
        position.closed = position.flushed = True
        self._registry.changed(file)
        if position.tee:
            return
        chunk = self._chunk(file)
        chunk.ended = True
        chunk.closed = all(other.position.closed for other in self._log.files)
        self.chunks.append(chunk)

    def _has_timed_out(self, file: TrackedFile) -> bool:
        timeout = _DELETED_SECONDS if _is_deleted(file) else _MOVED_AWAY_SECONDS
        return file.content is None or self._now - file.last_text_at >= timeout

    def _chunk(self, file: TrackedFile) -> Chunk:
        position = file.position
        written = max(min(self._now, position.mtime_ns / 1e9), 0.0)
        chunk = Chunk(file.key, position.source, printable(file.shown), position.origin, written)
        chunk.backlog = position.offset <= position.backlog_until
        return chunk


def _begin_alike(one: TrackedFile, other: TrackedFile) -> bool:
    pairs = list(zip(one.position.heads, other.position.heads, strict=False))
    return bool(pairs) and all(first == second for first, second in pairs)


def _is_deleted(file: TrackedFile) -> bool:
    try:
        return file.content is not None and file.content.status().st_nlink == 0
    except OSError:
        return True
