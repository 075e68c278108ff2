"""This module finds and reads logs that are read once to their end, as `scan` and `learn` do."""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from traintail.errors import UserError
from traintail.model import Origin, Outcome
from traintail.sources.content import Content
from traintail.sources.discovery import Discovery, Found
from traintail.sources.names import age_order, printable, without_compression
from traintail.sources.options import SourceOptions
from traintail.sources.origins import STANDARD_INPUT, Origins
from traintail.sources.roots import Root
from traintail.sources.saved.compression import ExpansionLimit, decompressed
from traintail.sources.saved.selection import SavedSelection
from traintail.sources.saved.stored import READ_BYTES, Extent, File, Piped, Refused, Stored
from traintail.sources.saved.unpacking import SavedFile, Unpacker
from traintail.sources.tee_dedup import TeeMatch, extend_match, find_match, likely_consoles, local_rank_of

_NO_TEE = TeeMatch()


@dataclass(frozen=True)
class Part:
    path: str  # This path is for messages.
    stored: Stored
    mtime: float
    size: int  # This is the size as it is stored.
    doubt: str = ""  # It may be no log, so finding nothing in it proves nothing.
    tee: TeeMatch = _NO_TEE  # A console has the same lines this far.


@dataclass(frozen=True)
class FinishedLog:
    source: str
    origin: Origin
    parts: list[Part]  # These are a file and its rotations, oldest first.
    outcome: Outcome | None = None  # The log's writer ended in this way.

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)


def find_finished_logs(paths: Sequence[str], options: SourceOptions | None = None) -> list[FinishedLog]:
    """Return the logs at these paths, in the order in which they were last written."""
    options = options or SourceOptions()
    selection = SavedSelection(options.include, options.exclude)
    unpacker, files = Unpacker(selection), _files_at(paths, selection)
    logs = [log for file in files for log in unpacker.logs_in(file)]
    if not logs:
        raise UserError(f"{', '.join(map(printable, paths))}: holds no log files (see --include)")
    by_log: dict[tuple[str, str], list[SavedFile]] = {}  # An export may hold one path of several machines.
    for log in sorted(logs, key=lambda log: (log.live_path, age_order(log.path, log.live_path), log.mtime)):
        by_log.setdefault((log.live_path, log.record.stream.node if log.record else ""), []).append(log)
    tees = _teed_lines(list(by_log.values()))
    origins = Origins(options)
    origins.register(path for path, _ in by_log)
    finished = [
        FinishedLog(
            origins.source_of(path, machine),
            _origin_of(each[-1], origins),
            [Part(x.shown, x.stored, x.mtime, x.size, x.doubt, tees.get(path) or _NO_TEE) for x in each],
        )
        for (path, machine), each in by_log.items()
        if tees.get(path, _NO_TEE) is not None
    ]
    return sorted(finished, key=lambda log: log.parts[-1].mtime)


def read_blocks(part: Part) -> Iterator[bytes]:
    """Yield a part's text. This may raise UnreadableError or OSError."""
    limit, to_skip = ExpansionLimit(), part.tee.offset
    for block in decompressed(limit.counting_input(part.stored.blocks()), limit)[1]:
        if to_skip < len(block):
            yield block[to_skip:]
        to_skip = max(to_skip - len(block), 0)


def _origin_of(log: SavedFile, origins: Origins) -> Origin:
    if log.record is None:
        return origins.of(log.live_path)
    from traintail.sources.exports.origins import origin_of_stream

    return origin_of_stream(log.record, log.live_path, origins)


def _teed_lines(logs: list[list[SavedFile]]) -> dict[str, TeeMatch | None]:
    """Return how far each rank's file is in a console too, or None for one that is there whole."""
    files = {file.path: file for each in logs for file in each}

    def opened(path: str) -> Content | Extent:
        if isinstance(stored := files[path].stored, File | Extent):
            return stored if isinstance(stored, Extent) else Content(path)
        raise OSError

    times, tees = [(path, file.mtime) for path, file in files.items()], dict[str, TeeMatch | None]()
    for file, *rotations in logs:
        if rotations or (rank := local_rank_of(path := file.live_path)) is None:
            continue
        with contextlib.suppress(OSError), opened(file.path) as stream:
            consoles, tee = likely_consoles(path, file.mtime, times), _NO_TEE
            while (found := find_match(stream, rank, tee, consoles, opened)) != tee:
                while found != tee:
                    tee, found = found, extend_match(stream, rank, found, opened)
            tees[path] = None if tee.offset and not stream.read(tee.offset, 1) else tee
    return tees


def _files_at(paths: Sequence[str], selection: SavedSelection) -> list[SavedFile]:
    found: dict[str, tuple[Found, bool]] = {}
    files: list[SavedFile] = []
    for path in dict.fromkeys(paths):
        if path == STANDARD_INPUT:
            piped = Piped(iter(lambda: sys.stdin.buffer.read(READ_BYTES), b""))
            files.append(SavedFile(path, path, path, time.time(), 0, piped))
            continue
        root = Root.parse(path)
        is_folder = not root.glob and os.path.isdir(root.named)
        for file in _files_of(root, selection, files):
            found.setdefault(
                file.path, (file, is_folder and selection.is_a_guess(os.path.basename(file.path)))
            )
    inodes = set()
    for file, is_a_guess in sorted(found.values(), key=lambda each: (each[0].live_path, each[0].path)):
        if (plain := without_compression(file.path)) != file.path and plain in found:
            continue
        status = _status(file.path, file.shown)
        if (status.st_dev, status.st_ino) not in inodes:
            inodes.add((status.st_dev, status.st_ino or file.path))
            saved = SavedFile(
                file.path,
                file.live_path,
                printable(file.shown),
                status.st_mtime,
                status.st_size,
                File(file.path),
            )
            files.append(replace(saved, is_a_guess=is_a_guess))
    return files


def _files_of(root: Root, selection: SavedSelection, unlisted: list[SavedFile]) -> list[Found]:
    """Return the files below a root, and add each folder that cannot be listed to `unlisted`."""
    shown = printable(root.given)
    if not root.glob:
        mode = _status(root.named, root.given).st_mode
        if stat.S_ISREG(mode):
            folder, name = os.path.split(path := os.path.realpath(root.named))
            live = selection.log_of(without_compression(name), lambda x: os.path.lexists(f"{folder}/{x}"))
            return [Found(path, os.path.join(folder, live), root.named, asked_for=True)]
        if not stat.S_ISDIR(mode):
            raise UserError(f"{shown}: not a regular file or a folder (a pipe is read through `-`)")
    discovery = Discovery([root], selection)
    discovery.rescan()
    files = [file for file in discovery.found.values() if file.asked_for]
    for folder, error in discovery.problems.items():
        if not files:
            raise UserError(f"{printable(folder)}: {error.strerror}")
        unlisted.append(SavedFile(folder, folder, printable(folder), 0.0, 0, Refused(str(error.strerror))))
    if not files:
        hint = "links are followed only where they are named" if discovery.links else "see --include"
        raise UserError(f"{shown}: no file matches" if root.glob else f"{shown}: holds no log files ({hint})")
    return files


def _status(path: str, shown: str) -> os.stat_result:
    try:
        return os.stat(path)
    except OSError as error:
        raise UserError(f"{printable(shown)}: {error.strerror}") from None
