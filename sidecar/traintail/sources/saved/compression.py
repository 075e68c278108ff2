"""This module undoes compression as a stream. It goes by a file's first bytes, and not by its name."""

import contextlib
import importlib
import itertools
import re
import sys
from collections import Counter
from collections.abc import Iterator

from traintail.sources.content import ALWAYS_ALLOWED, MAX_RATIO
from traintail.sources.saved.stored import READ_BYTES, BlockFile, UnreadableError

MOST_LAYERS = 3
_START_BYTES = 64 << 10
_MODULES = {
    "gzip": "gzip",
    "bzip2": "bz2",
    "xz": "lzma",
    "zstd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
_MAGIC = re.compile(
    rb"(?s)(?P<gzip>\x1f\x8b\x08)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18)|(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<tar>.{257}ustar[\0 ])"
)
_UNSUPPORTED = {
    b"7z\xbc\xaf": "a 7z archive; unpack it first",
    b"Rar!\x1a": "a RAR archive; unpack it first",
    b"\x04\x22\x4d\x18": "compressed with LZ4; unpack it first",
    b"\x1f\x9d": "compressed with `compress`; unpack it first",
    b"LPKSHHRH": "a journal file; export it with `journalctl --file FILE --all -o json`",
    b"%PDF-": "a PDF; save its text",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"PAR1\x15": "a Parquet file; export it as CSV or JSON",
}


class ExpansionLimit:
    """This limits what one file and all inside it may expand to, so that a bomb is stopped early."""

    def __init__(self) -> None:
        self.packed_bytes = 0
        self._output_bytes: Counter[str] = Counter()

    def counting_input(self, packed: Iterator[bytes]) -> Iterator[bytes]:
        for block in packed:
            self.packed_bytes += len(block)
            yield block

    def limiting_output(self, step: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self._output_bytes[step] += len(block)
            self.require(self._output_bytes[step])
            yield block

    def require(self, size: int) -> None:
        if size > ALWAYS_ALLOWED + MAX_RATIO * self.packed_bytes:
            raise UnreadableError(f"it expands over {MAX_RATIO} times, like a bomb; unpack it first")


def kind_of(start: bytes) -> str | None:
    """Return the kind of compression or archive that begins with these bytes, if any."""
    match = _MAGIC.match(start)
    return match.lastgroup if match else None


def decompressed(blocks: Iterator[bytes], limit: ExpansionLimit) -> tuple[bytes, Iterator[bytes]]:
    """Return the first 64 KiB or more of what the blocks hold, and then all of it from its start."""
    for _ in range(MOST_LAYERS + 1):
        start, blocks = peeked(blocks)
        if (kind := kind_of(start)) not in _MODULES:
            break
        blocks = limit.limiting_output("decompression", _decompress(str(kind), blocks))
    else:
        raise UnreadableError(f"it is compressed over {MOST_LAYERS} times")
    if what := next((what for magic, what in _UNSUPPORTED.items() if start.startswith(magic)), None):
        raise UnreadableError(f"it is {what}")
    return start, blocks


def peeked(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Return the start, and all the blocks. An error is put off until the bytes before it have been read."""
    start = b""
    try:
        while len(start) < _START_BYTES and (block := next(blocks, b"")):
            start += block
    except UnreadableError as error:
        blocks = _raising(error)
    return start, itertools.chain([start] if start else [], blocks)


def _raising(error: Exception) -> Iterator[bytes]:
    yield from ()
    raise error


def _decompress(kind: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    with (
        naming_damage(f"{kind} data"),
        importlib.import_module(_MODULES[kind]).open(BlockFile(blocks)) as file,
    ):
        yield from iter(lambda: file.read1(READ_BYTES), b"")  # `read` would lose the text before an error.


@contextlib.contextmanager
def naming_damage(what: str) -> Iterator[None]:
    """Turn a library's error into a reason. Each library has its own errors, and no common base class."""
    try:
        yield
    except UnreadableError:
        raise
    except EOFError:
        raise UnreadableError(f"the {what} is cut short") from None
    except ImportError as error:
        raise UnreadableError(f"this Python cannot read the {what}, since it lacks {error.name}") from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise UnreadableError(f"the {what} is cut short or damaged ({str(error)[:100]})") from None
