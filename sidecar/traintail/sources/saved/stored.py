"""Stored bytes lie in a file, in a pipe, or in the temporary file that archives are unpacked into."""

import io
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, Protocol

from traintail.sources.content import BLOCK, Content, open_regular

READ_BYTES = BLOCK // 4  # This size fits the processor's cache.
MOST_SPOOL_BYTES = 16 << 30


class UnreadableError(Exception):
    """Some or all of a file cannot be read. The message says why, and follows the file's name."""


class Stored(Protocol):
    def blocks(self) -> Iterator[bytes]:
        """Yield the bytes as they are stored. This may raise UnreadableError or OSError."""


@dataclass(frozen=True)
class File:
    path: str

    def blocks(self) -> Iterator[bytes]:
        with Content(self.path) as content:
            offset = 0 if content.compressed else content.text_start()
            if offset and not content.read(offset, 1):
                raise UnreadableError("it holds only zero bytes")
            while block := os.pread(content.descriptor, READ_BYTES, offset):
                offset += len(block)
                yield block

    def open(self) -> IO[bytes]:
        return open(open_regular(self.path), "rb")


@dataclass(frozen=True)
class Piped:
    """These bytes can be read only once."""

    rest: Iterator[bytes]

    def blocks(self) -> Iterator[bytes]:
        return self.rest


@dataclass(frozen=True)
class Refused:
    reason: str

    def blocks(self) -> Iterator[bytes]:
        raise UnreadableError(self.reason)


class Spool:
    """A spool is a temporary file with no name, so nothing is left behind, however the process ends."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self.size = 0

    def add(self, blocks: Iterable[bytes]) -> None:
        """Append the blocks. Those before an error stay."""
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=READ_BYTES)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        try:
            for block in blocks:
                if self.size + len(block) > MOST_SPOOL_BYTES:
                    raise UnreadableError(f"it unpacks to over {MOST_SPOOL_BYTES >> 30} GiB of logs")
                self.size += self._file.write(block)
        finally:
            self._file.flush()

    def since(self, start: int) -> "Extent":
        return Extent(self, start, self.size - start)

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset) if self._file and size > 0 else b""


@dataclass(frozen=True)
class Extent:
    """An extent is one file's bytes in a spool."""

    spool: Spool
    start: int
    size: int
    compressed = False

    def __enter__(self) -> "Extent":
        return self

    def __exit__(self, *_: object) -> None:
        """The spool stays open for the other extents."""

    def read(self, offset: int, size: int) -> bytes:
        return self.spool.read(self.start + offset, min(size, self.size - offset))

    def blocks(self) -> Iterator[bytes]:
        return (self.read(offset, READ_BYTES) for offset in range(0, self.size, READ_BYTES))

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_ExtentFile(self))


class _ExtentFile(io.RawIOBase):
    def __init__(self, extent: Extent) -> None:
        self._extent, self._offset = extent, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._offset = max(offset + (0, self._offset, self._extent.size)[whence], 0)
        return self._offset

    def readinto(self, buffer: Any, /) -> int:
        block = self._extent.read(self._offset, len(buffer))
        buffer[: len(block)] = block
        self._offset += len(block)
        return len(block)


class BlockFile(io.RawIOBase):
    """This lets a library read blocks as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
