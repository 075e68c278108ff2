"""This module finds the lines that torchrun's `--tee` wrote both to a rank's file and to the console.

Where both are read the console counts, since the launcher's verdict is there too. A rank's line is skipped
only once it has been found there, behind its prefix, so a line that never arrived still counts.
"""

import contextlib
import functools
import heapq
import os
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from traintail.sources.content import BLOCK, Content
from traintail.sources.layouts import TORCHRUN_STREAM

_TEE_PREFIX = re.compile(rb"\[[A-Za-z_]\w*\d\]:")
_SAMPLE = 64 << 10
_REACH = 16 << 20  # A rank's next line is sought this many bytes further in the console.
_STEP = 256 << 10
_MAX_CONSOLES = 16
_CLOCK_SLACK_SECONDS = 5.0


class TeeMatch(NamedTuple):
    """A tee match records how far a rank's file is known to be in a console."""

    offset: int = 0
    lines: int = 0
    console: bytes = b""
    console_offset: int = 0


class Text(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def compressed(self) -> bool: ...

    def read(self, offset: int, size: int) -> bytes: ...


Opener = Callable[[str], AbstractContextManager[Text]]


def local_rank_of(path: str) -> int | None:
    match = TORCHRUN_STREAM.fullmatch(path) if "/attempt_" in path else None
    return int(match["rank"]) if match else None


def likely_consoles(path: str, mtime: float, others: Iterable[tuple[str, float]]) -> list[str]:
    """Return the paths among `others` that are nearest to a rank's file and were written last."""
    shared_path = functools.cache(lambda folder: len(os.path.commonpath([path, folder])))
    ranked = (
        (time < mtime - _CLOCK_SLACK_SECONDS, -shared_path(os.path.dirname(other)), abs(time - mtime), other)
        for other, time in others
        if local_rank_of(other) is None
    )
    return [other for *_, other in heapq.nsmallest(_MAX_CONSOLES, ranked)]


def find_match(
    stream: Text, rank: int, known: TeeMatch, consoles: Iterable[str], opened: Opener = Content
) -> TeeMatch:
    """Return the longest match in any console. Jobs share banners, so the first match is not enough."""
    best = known
    for path in consoles:
        with contextlib.suppress(OSError), opened(path) as console:
            size = console.size
            ends = console.read(0, _SAMPLE) + console.read(max(size - _SAMPLE, 0), _SAMPLE)
            if not console.compressed and _TEE_PREFIX.search(ends):
                for start in {0, max(size - _REACH, 0)}:
                    tried = known._replace(console=os.fsencode(path), console_offset=start)
                    best = max(best, _walk(stream, rank, tried, console), key=lambda tee: tee.offset)
    return best


def extend_match(stream: Text, rank: int, known: TeeMatch, opened: Opener = Content) -> TeeMatch:
    """Extend the match by up to one block, if the console still has those lines."""
    with contextlib.suppress(OSError), opened(os.fsdecode(known.console)) as console:
        return _walk(stream, rank, known, console)
    return known


def _walk(stream: Text, rank: int, known: TeeMatch, console: Text) -> TeeMatch:
    offset, lines, _, window_at = known
    window, cursor, found = b"", 0, known
    for line in stream.read(offset, BLOCK).splitlines(keepends=True):
        if not line.endswith((b"\n", b"\r")):
            break
        offset, lines = offset + len(line), lines + line.endswith(b"\n")
        if not line.strip():
            found = found._replace(offset=offset, lines=lines) if found is not known else found
            continue
        needle = b"%d]:%s" % (rank, line.rstrip(b"\r\n"))
        while (index := window.find(needle, cursor)) < 0:
            read_until = window_at + len(window)
            if read_until - found.console_offset > _REACH or not (more := console.read(read_until, _STEP)):
                return found
            kept = window[max(cursor, len(window) - len(needle)) :]
            window, window_at, cursor = kept + more, read_until - len(kept), 0
        cursor = index + len(needle)
        found = TeeMatch(offset, lines, known.console, window_at + cursor)
    return found
