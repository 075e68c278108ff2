"""This module decides whether each file of a log is a known file, a copy of one, or a new file."""

import contextlib
import errno
import os
from typing import Literal

from traintail.model import Origin
from traintail.sources.content import Content
from traintail.sources.follow import archives, file_identity
from traintail.sources.follow.log import GONE, Log
from traintail.sources.follow.policy import Policy
from traintail.sources.follow.position import Position, generation_of
from traintail.sources.follow.read_errors import catch_read_errors
from traintail.sources.follow.registry import Registry
from traintail.sources.follow.tracked_file import FileStat, RewrittenError, TrackedFile
from traintail.sources.names import age_order
from traintail.sources.saved.compression import kind_of

# A rotation may take this long from copy to truncation, or from a file's last line to its compression.
_ROTATING_SECONDS = 5.0
_WHOLE_FILE = 1 << 62
# "duplicate" means that its text is read under another name, and "wait" that it is too early to say.
Match = TrackedFile | Literal["duplicate", "wait"] | None


class FileMatcher:
    def __init__(self, registry: Registry, policy: Policy) -> None:
        self._registry, self._policy = registry, policy
        self._heads: archives.HeadIndex | None = None

    def reconcile(self, log: Log, now: float) -> None:
        """Match a log's files. Stop on `log.relist`: a truncated file's copy must precede its new text."""
        unknown = self._locate_known(log, now)
        for path in sorted(unknown, key=lambda path: age_order(path, log.live_path)):
            if log.relist:
                return
            with catch_read_errors(log, path, self._registry), contextlib.ExitStack() as stack:
                content = stack.enter_context(Content(path))
                if file := self._identify(log, path, content, now):
                    file.attach(path, content)
                    stack.pop_all()
                    file.shown = log.found[path].shown
                    self._registry.place(file, log)
        if not log.problems and not log.needs_retry:
            log.old_sizes = None

    def refresh_origin(self, log: Log, file: TrackedFile) -> bool:
        """Update the origin if the options changed. Return False if the log is not to be read for now."""
        position, origins = file.position, self._policy.origins
        if position.options_hash != origins.options_hash:
            if not (origin := self._policy.refine(log.live_path, origins.of(log.live_path))):
                return False
            position.origin, position.options_hash = origin, origins.options_hash
        return True

    def _locate_known(self, log: Log, now: float) -> list[str]:
        unknown = dict(log.stats)
        for file in log.active():
            same = [path for path, stat in unknown.items() if stat.inode == file.position.inode]
            if same and same[0] in log.bad_files:
                file.stat = file.checked_stat = None
            elif same:
                path = file.path if file.path in same else same[0]
                if path != file.path:
                    file.position.path = os.fsencode(path)
                    self._registry.changed(file)
                file.stat, file.detached, file.shown = unknown.pop(path), False, log.found[path].shown
                file.name_was_free = False
            elif file.content:
                file.last_text_at = file.last_text_at if file.detached or not file.position.flushed else now
                file.detached = True
            elif file.path not in log.problems:
                self._registry.lose(file, "vanished", now)
        if log.live_path not in log.stats:
            for file in log.files:
                file.name_was_free |= file.is_missing
        for file in log.active():
            # A file with unread text is checked as it is read, unless a copy of it must be matched first.
            if file.stat != file.checked_stat and not file.detached and (unknown or not file.has_unread):
                self._check(log, file, now)
        return [path for path in unknown if path not in log.bad_files]

    def _check(self, log: Log, file: TrackedFile, now: float) -> None:
        with catch_read_errors(log, file.path, self._registry, file):
            try:
                file.check(log.shared)
            except RewrittenError as error:
                self._registry.lose(file, error.loss, now)

    def _identify(self, log: Log, path: str, content: Content, now: float) -> TrackedFile | None:
        status = content.status()
        stat = FileStat.of(status)
        if not log.is_stat_current(path, stat):
            log.needs_retry = log.relist = True
            return None
        match = self._match_inode(log, content, status)
        if match is None and path == log.live_path:
            match = file_identity.match_live_file(log, content, stat, _missing(log))
        elif match is None:
            match = self._match_rotation(log, path, content, stat, now)
        if match is None:
            match = self._add(log, path, content, stat, now)
        log.needs_retry |= match == "wait"
        return match if isinstance(match, TrackedFile) else None

    def _match_inode(self, log: Log, content: Content, status: os.stat_result) -> Match:
        file = self._registry.with_inode(status.st_ino)
        if file is None or (file.position.device != status.st_dev and file not in log.files):
            return None
        position = file.position
        if position.generation not in (generation_of(content), 0):
            return None
        if not file.is_missing:
            with contextlib.suppress(*GONE):
                if os.lstat(file.path).st_ino == status.st_ino:
                    return "duplicate"  # It is a hard link.
        same = position.begins(content) if content.compressed else position.is_prefix_of(content)
        if not same and file.content:
            return "wait"  # It was truncated as well as renamed, which its next read will find.
        return file if same and (position.has_text or file.content) else None

    def _match_rotation(self, log: Log, path: str, content: Content, stat: FileStat, now: float) -> Match:
        if stat.size == 0 or (path.endswith(".gz") and path.removesuffix(".gz") in log.stats):
            return "duplicate"
        if content.compressed and _is_being_compressed(path, stat, now):
            return "wait"
        original = self._original_of(log, now)
        live = original.live_file()
        copied = not content.compressed and self._copies_live_file(original, content, stat)
        if copied and live and live.position.has_text and stat.mtime_ns > live.position.first_mtime_ns:
            return "duplicate" if original is log else "wait"
        if live and not copied:
            self._check(original, live, now)  # It may have been truncated since it was last checked.
        if original.relist or (content.compressed and _is_draining(original, content, now)):
            return "wait"
        missing = _missing(log) + (_missing(original) if original is not log else [])
        if file := file_identity.match_rotated_file(path, content, stat, missing):
            return file
        return "wait" if copied and abs(now - stat.mtime) < _ROTATING_SECONDS else None

    def _original_of(self, log: Log, now: float) -> Log:
        """Return the log whose rotations these are. Logrotate's `olddir` puts them one folder below it."""
        folder, name = os.path.split(log.live_path)
        above = self._registry.logs.get(os.path.join(os.path.dirname(folder), name))
        if log.live_path in log.found or above is None or above is log:
            return log
        above.refresh(now)
        self._locate_known(above, now)
        return above

    def _copies_live_file(self, log: Log, content: Content, stat: FileStat) -> bool:
        try:
            with Content(log.live_path) as live:
                return file_identity.is_copy_of(content, stat.size, live)
        except OSError:
            return False

    def _match_archive(self, log: Log, path: str, content: Content, stat: FileStat, now: float) -> Match:
        """Look for the original of a `.gz` in other logs, since it is none of its own log's files."""
        if self._heads is None or self._heads.now != now:
            self._heads = archives.HeadIndex(self._registry, lambda file: self._locate(file, now), now)
        files = [file for file in self._heads.missing_like(content) if file not in log.files]
        file = archives.open_original(content, stat, files)
        if file and _is_draining(self._registry.log_of(file), content, now):
            return "wait"
        if file := file or archives.lost_original(content, stat, files, now):
            return file_identity.match_rotated_file(path, content, stat, [file])
        # `gzip -c log > elsewhere` is followed by the removal of the log.
        may_follow = log.live_path not in log.found and _is_fresh(stat, now)
        return "wait" if may_follow and (self._heads.has_any_like(content) or content.cut_short) else None

    def _locate(self, file: TrackedFile, now: float) -> None:
        log = self._registry.log_of(file)
        if file.is_missing or log.served_at == now:
            return
        log.refresh(now)
        if log.has_work:
            self._locate_known(log, now)
            if not file.is_missing and file.stat != file.checked_stat:
                self._check(log, file, now)

    def _add(self, log: Log, path: str, content: Content, stat: FileStat, now: float) -> Match:
        if not content.compressed and kind_of(content.read(0, 512)):
            raise OSError(errno.EBADMSG, "only `scan` reads archives, and compression other than gzip")
        policy = self._policy
        old_size = log.old_size(stat)
        skip = stat.mtime < policy.skip_before or (old_size > 0 and not log.found[path].asked_for)
        if skip and content.compressed:
            return None
        if not (named := self._source_and_origin(log)):
            log.declined = True
            return None
        if content.compressed and (match := self._match_archive(log, path, content, stat, now)):
            return match
        position = Position(
            os.fsencode(path), os.fsencode(log.live_path), *named, policy.origins.options_hash
        )
        position.backlog_until = _WHOLE_FILE if old_size and content.compressed else old_size
        position.first_mtime_ns = position.mtime_ns = stat.mtime_ns
        if skip:
            position.start = min(content.text_start(), stat.size)
            position.advance(content, stat.size)
            position.size, position.at_end = stat.size, True
        if log.old_sizes:
            log.old_sizes.pop(stat.inode, None)
        return self._registry.add(log, position, now)

    def _source_and_origin(self, log: Log) -> tuple[str, Origin] | None:
        origins = self._policy.origins
        for position in (file.position for file in reversed(log.files)):
            if not position.moved and position.options_hash == origins.options_hash:
                return position.source, position.origin
        origin = self._policy.refine(log.live_path, origins.of(log.live_path))
        return (origins.source_of(log.live_path), origin) if origin else None


def _missing(log: Log) -> list[TrackedFile]:
    return [file for file in log.files if file.position.has_text and file.is_missing]


def _is_fresh(stat: FileStat, now: float) -> bool:
    return abs(now - stat.ctime_ns / 1e9) < _ROTATING_SECONDS


def _is_being_compressed(path: str, stat: FileStat, now: float) -> bool:
    """Return whether a new `.gz` has its original beside it, which may have come since the listing."""
    return _is_fresh(stat, now) and path.endswith(".gz") and os.path.lexists(path.removesuffix(".gz"))


def _is_draining(log: Log, compressed: Content, now: float) -> bool:
    """Return whether the deleted original of a `.gz` is still read, or even written, while open."""
    for file in log.active():
        if file.detached and file.content and file_identity.begins_alike(compressed, file.content):
            status = file.content.status()
            if status.st_size != file.position.size or (status.st_size and now - file.last_text_at < 1):
                return True
    return False
