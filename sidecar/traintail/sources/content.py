"""This module opens a log file safely and reads its text at any offset, compressed or not."""

import errno
import os
import stat
import zlib

BLOCK = 1 << 20
_FOLDER = os.O_DIRECTORY | os.O_NOFOLLOW | getattr(os, "O_PATH", os.O_RDONLY)
_GZIP_MAGIC = b"\x1f\x8b\x08"
# Logs shrink up to about 100 times, one repeated line 300 times, and one repeated byte 1,000 times.
MAX_RATIO = 500
ALWAYS_ALLOWED = 32 << 20
_LOOK_BACK = 4096


def open_regular(path: str) -> int:
    """Open an absolute path through no link at all, since one may have been swapped in after the listing."""
    *folders, name = path.strip("/").split("/")
    parent = os.open("/", _FOLDER)
    try:
        for folder in folders:
            parent, above = os.open(folder, _FOLDER, dir_fd=parent), parent
            os.close(above)
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, dir_fd=parent)
    finally:
        os.close(parent)
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "not a regular file")
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


class Inflater:
    """An inflater decompresses a gzip stream of any number of members, in bounded steps."""

    def __init__(self) -> None:
        self._zlib = zlib.decompressobj(wbits=31)
        self._input = b""
        self.bytes_in = self.bytes_out = 0

    @property
    def complete(self) -> bool:
        return self._zlib.eof

    def add(self, compressed: bytes) -> None:
        self._input += compressed
        self.bytes_in += len(compressed)

    def next_block(self, most: int = BLOCK) -> bytes:
        """Return the next block of text, which is empty when more input is needed."""
        while True:
            if self._zlib.eof:
                self._input = self._input.lstrip(b"\0")
                if not self._input:
                    return b""
                self._zlib = zlib.decompressobj(wbits=31)
            try:
                block = self._zlib.decompress(self._input, most)
            except zlib.error:
                raise OSError(errno.EBADMSG, "damaged gzip data") from None
            self._input = self._zlib.unused_data if self._zlib.eof else self._zlib.unconsumed_tail
            self.bytes_out += len(block)
            if self.bytes_out > ALWAYS_ALLOWED + MAX_RATIO * (self.bytes_in - len(self._input)):
                raise OSError(
                    errno.EFBIG, f"expands over {MAX_RATIO} times, like a gzip bomb; unpack it first"
                )
            if block or not self._zlib.eof:
                return block


class Content:
    """This is an open log file. Offsets count its text, so they stay valid once a rotation is compressed."""

    def __init__(self, path: str) -> None:
        self.descriptor = open_regular(path)
        try:
            self.compressed = os.pread(self.descriptor, 3, 0) == _GZIP_MAGIC
        except OSError:
            self.close()
            raise
        self._inflater: Inflater | None = None
        self._window, self._window_at = b"", 0

    def __enter__(self) -> "Content":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        os.close(self.descriptor)

    def status(self) -> os.stat_result:
        return os.fstat(self.descriptor)

    @property
    def size(self) -> int:
        """Return the size on disk."""
        return self.status().st_size

    @property
    def cut_short(self) -> bool:
        """Return whether the gzip stream is incomplete. Ask this only after a read to the end."""
        return self._inflater is not None and not self._inflater.complete

    def read(self, offset: int, size: int) -> bytes:
        if not self.compressed:
            return os.pread(self.descriptor, size, offset)
        if self._inflater is None or offset < self._window_at:
            self._inflater, self._window, self._window_at = Inflater(), b"", 0
        while self._window_at + len(self._window) < offset + size:
            # Unpack no more than is asked for, since the window of each open file stays in memory.
            lacking = offset + size - self._window_at - len(self._window)
            if block := self._inflater.next_block(min(lacking, BLOCK)):
                passed = min(max(offset - _LOOK_BACK - self._window_at, 0), len(self._window))
                self._window, self._window_at = self._window[passed:] + block, self._window_at + passed
            elif compressed := os.pread(self.descriptor, 1 << 16, self._inflater.bytes_in):
                self._inflater.add(compressed)
            else:
                break
        return self._window[offset - self._window_at :][:size]

    def text_start(self) -> int:
        """Return the offset past the hole that a writer without O_APPEND leaves after a truncation."""
        if self.read(0, 4) != bytes(4):
            return 0
        offset = 0
        if not self.compressed:
            try:
                offset = os.lseek(self.descriptor, 0, os.SEEK_DATA)
            except OSError as error:
                offset = self.status().st_size if error.errno == errno.ENXIO else 0
        while block := self.read(offset, BLOCK):
            text = block.lstrip(b"\0")
            offset += len(block) - len(text)
            if text:
                break
        return offset
