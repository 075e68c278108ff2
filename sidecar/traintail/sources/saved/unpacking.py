"""This module turns a file into plain logs: itself, an archive's files or an export's streams."""

import contextlib
import io
import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from traintail.sources.exports.formats import Format, NoMessagesError, format_of, looks_structured
from traintail.sources.exports.records import Record
from traintail.sources.exports.streams import SortedStreams
from traintail.sources.names import printable, without_compression
from traintail.sources.saved.archives import Member, tar_members, zip_members
from traintail.sources.saved.compression import MOST_LAYERS, ExpansionLimit, decompressed, kind_of
from traintail.sources.saved.selection import SavedSelection
from traintail.sources.saved.stored import (
    BlockFile,
    Extent,
    File,
    Piped,
    Refused,
    Spool,
    Stored,
    UnreadableError,
)

MOST_MEMBERS = 200_000
_NO_MESSAGES = "none of its fields is known as a log's message"


@dataclass(frozen=True)
class SavedFile:
    path: str  # This is absolute. What lies in an archive has the archive's path as its folder.
    live_path: str
    shown: str
    mtime: float
    size: int
    stored: Stored
    is_a_guess: bool = False  # Nobody has said that it holds logs.
    doubt: str = ""  # It may be no log, so finding nothing in it proves nothing.
    record: Record | None = None  # This is the latest record, if the file is a stream of an export.


class Unpacker:
    def __init__(self, selection: SavedSelection) -> None:
        self._selection, self._spool = selection, Spool()
        self._limit, self._members = ExpansionLimit(), 0

    def logs_in(self, file: SavedFile) -> list[SavedFile]:
        """Return the logs. What cannot be read becomes a log that gives the reason when it is read."""
        self._limit, self._members = ExpansionLimit(), 0
        return self._logs_in(file, 0)

    def _logs_in(self, file: SavedFile, depth: int) -> list[SavedFile]:
        logs: list[SavedFile] = []
        try:
            for log in self._unpack(file, depth):
                logs.append(log)  # Those before an error are kept.
        except (UnreadableError, OSError, sqlite3.Error) as error:
            logs.append(_refused(file, error))
        return logs

    def _unpack(self, file: SavedFile, depth: int) -> Iterator[SavedFile]:
        start, blocks = self._open(file, depth)
        name, encoding = os.path.basename(without_compression(file.path)), json.detect_encoding(start)
        text = start[: 64 << 10].decode(encoding, "replace")
        form = None if kind_of(start) else format_of(text, name)
        if isinstance(file.stored, Piped):
            # An archive or an export may have to be read twice.
            file = replace(file, stored=self._store(blocks) if form or kind_of(start) else Piped(blocks))
            blocks = file.stored.blocks()
        if kind_of(start):
            yield from self._archive(file, depth)
            return
        with contextlib.suppress(NoMessagesError):
            if form:
                yield from self._export(
                    file,
                    form,
                    io.TextIOWrapper(io.BufferedReader(BlockFile(blocks)), encoding, "replace", newline="\n"),
                )
                return
        if not file.is_a_guess:
            yield replace(file, doubt=_NO_MESSAGES) if looks_structured(text, name) else file

    def _open(self, file: SavedFile, depth: int) -> tuple[bytes, Iterator[bytes]]:
        blocks = file.stored.blocks()
        if not depth and isinstance(file.stored, File | Piped):
            self._limit = ExpansionLimit()
            blocks = self._limit.counting_input(blocks)
        return decompressed(blocks, self._limit)

    def _store(self, blocks: Iterator[bytes]) -> Extent:
        start = self._spool.size
        self._spool.add(self._limit.limiting_output("storing", blocks))
        return self._spool.since(start)

    def _export(self, file: SavedFile, form: Format, text: io.TextIOWrapper) -> Iterator[SavedFile]:
        with contextlib.closing(SortedStreams()) as streams:
            problem = None
            try:
                for record in form(text):
                    streams.add(record)
            except NoMessagesError:
                raise
            except (ValueError, UnreadableError) as error:
                problem = UnreadableError(str(error)[:200])
            for stream, record in streams.latest.items():
                start, is_alone = self._spool.size, len(streams.latest) == 1
                self._spool.add(streams.lines_of(stream))
                has_own_path = stream.pod or stream.path or not is_alone
                path = stream.path_below(file.live_path) if has_own_path else file.live_path
                shown = file.shown if is_alone else f"{file.shown}/{printable(stream.shown)}"
                extent, mtime = self._spool.since(start), min(record.time or file.mtime, file.mtime)
                yield SavedFile(path, path, shown, mtime, extent.size, extent, record=record)
        if problem:
            raise problem
        if not streams.latest:
            raise UnreadableError("it holds no records")

    def _archive(self, file: SavedFile, depth: int) -> Iterator[SavedFile]:
        if depth >= MOST_LAYERS:
            raise UnreadableError(f"it lies in over {MOST_LAYERS} archives")
        names: list[str] = []
        members: list[SavedFile] = []
        problem = None
        try:
            self._extract(file, depth, lambda name: self._selection.takes_member("/" + name), names, members)
            if not members and len(names) == 1 and not file.is_a_guess:
                # An archive of one file is like a compressed file, whatever that is called.
                self._extract(file, depth, lambda _: True, [], members)
        except UnreadableError as error:
            problem = error
        in_folder: dict[str, set[str]] = {}
        for folder, name in (os.path.split(member.path) for member in members):
            in_folder.setdefault(folder, set()).add(without_compression(name))
        for member in members:
            folder, name = os.path.split(member.path)
            live = self._selection.log_of(without_compression(name), in_folder[folder].__contains__)
            is_a_guess = len(names) > 1 and self._selection.is_a_guess(name)
            member = replace(member, live_path=f"{folder}/{live}", is_a_guess=is_a_guess)
            yield from self._logs_in(member, depth + 1)
        if problem:
            raise problem
        if not (members or file.is_a_guess or depth):
            raise UnreadableError("the archive holds no log files (see --include)")

    def _extract(
        self,
        file: SavedFile,
        depth: int,
        takes: Callable[[str], bool],
        names: list[str],
        members: list[SavedFile],
    ) -> None:
        for member in self._members_of(file, depth):
            self._members += 1
            if self._members > MOST_MEMBERS:
                raise UnreadableError(f"it holds over {MOST_MEMBERS:,} files")
            if not os.path.basename(member.name).startswith("._"):
                names.append(member.name)
            if not takes(member.name):
                continue
            start, problem = self._spool.size, None
            try:
                self._store(decompressed(member.blocks, self._limit)[1])
            except UnreadableError as error:
                problem = error
            path, shown = f"{file.path}/{member.name}", f"{file.shown}/{printable(member.name)}"
            extent = self._spool.since(start)
            saved = SavedFile(path, path, shown, member.mtime, extent.size, extent)
            members += [saved] * bool(extent.size or not problem) + [_refused(saved, problem)] * bool(problem)

    def _members_of(self, file: SavedFile, depth: int) -> Iterator[Member]:
        start, blocks = self._open(file, depth)
        if kind_of(start) == "tar":
            return tar_members(blocks)
        stored = file.stored
        if not isinstance(stored, File | Extent) or kind_of(next(stored.blocks())) != "zip":
            stored = self._store(blocks)  # A zip archive is read from its end.
        return zip_members(stored.open(), self._limit, 0 if depth else file.size)


def _refused(file: SavedFile, error: Exception | None) -> SavedFile:
    reason = error.strerror if isinstance(error, OSError) else None
    return replace(file, size=0, stored=Refused(reason or str(error)))
