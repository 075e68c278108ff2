"""This module lists the files in a zip or tar archive, in the order in which they are stored."""

import io
import posixpath
import time
from collections.abc import Iterator
from typing import IO, NamedTuple

from traintail.sources.saved.compression import ExpansionLimit, naming_damage
from traintail.sources.saved.stored import READ_BYTES, BlockFile, UnreadableError


class Member(NamedTuple):
    name: str  # This is relative, and stays inside the archive.
    mtime: float
    blocks: Iterator[bytes]  # These must be read before the next member is taken.


def zip_members(file: IO[bytes], limit: ExpansionLimit, packed_size: int) -> Iterator[Member]:
    """Yield the members. They may expand in proportion to `packed_size`, as far as they have been read."""
    import zipfile

    def blocks(entry: zipfile.ZipInfo) -> Iterator[bytes]:
        if entry.flag_bits & 1:
            raise UnreadableError("it is encrypted; unpack it first")
        with naming_damage("zip archive"), archive.open(entry) as member:
            left = max(packed_size - limit.packed_bytes, 0)
            limit.packed_bytes += min(entry.compress_size, left)
            limit.require(entry.file_size)
            yield from iter(lambda: member.read(READ_BYTES), b"")

    with file, naming_damage("zip archive"), zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            is_link = entry.external_attr >> 28 == 0o12
            if not (entry.is_dir() or is_link):
                yield Member(
                    _inside(entry.filename), time.mktime((*entry.date_time, 0, 0, -1)), blocks(entry)
                )


def tar_members(packed: Iterator[bytes]) -> Iterator[Member]:
    import tarfile

    class Header(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> "Header":
            """The library takes a missing or damaged header for the archive's end, and says nothing."""
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise UnreadableError("the tar archive is cut short or damaged") from None

    def blocks(member: IO[bytes]) -> Iterator[bytes]:
        with naming_damage("tar archive"):
            yield from iter(lambda: member.read(io.DEFAULT_BUFFER_SIZE), b"")

    with (
        naming_damage("tar archive"),
        tarfile.open(mode="r|", fileobj=BlockFile(packed), tarinfo=Header) as archive,
    ):
        for entry in archive:
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield Member(_inside(entry.name), min(max(entry.mtime, 0), time.time()), blocks(member))
        for _ in packed:  # A compressed file has its checksum at its end.
            pass


def _inside(name: str) -> str:
    return posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")
