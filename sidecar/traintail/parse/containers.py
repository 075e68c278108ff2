"""This module unwraps the envelopes of container runtimes: CRI and Docker's json-file.

Both come out as whole CRI lines. The prefix stays on, since few lines are ever looked at.
"""

import re

import msgspec
from msgspec import Struct

from traintail.parse.limits import MAX_LINE_BYTES, clip_line

_CRI_LINE = re.compile(rb"(\d{4}-\d\d-\d\dT\S{8,30} (stdout|stderr)) ([PF])(?: |$)")


class _DockerLine(Struct):
    log: str
    stream: str = "stdout"
    time: str = "0001-01-01T00:00:00Z"


_DOCKER = msgspec.json.Decoder(_DockerLine)


class ContainerLog(Struct, omit_defaults=True):
    is_docker: bool = False
    pieces: dict[str, bytes] = {}  # This has each stream's unfinished line, with its prefix.
    clipped: int = 0  # This counts the lines clipped since the caller last reset it.

    def unwrap(self, lines: bytes) -> bytes:
        """Return whole CRI lines. Each partial line leaves an empty one, so line numbers stay the file's."""
        if self.is_docker:
            return b"".join(map(self._unwrap_docker, lines.split(b"\n")[:-1])).replace(b"\b", b"\r")
        lines = lines.replace(b"\b", b"\r")
        if not self.pieces and b" P " not in lines:
            return lines
        return b"".join(map(self._unwrap_cri, lines.split(b"\n")[:-1]))

    def unfinished(self, partial: bytes) -> bytes:
        rest = ContainerLog(self.is_docker, dict(self.pieces))
        text = rest.unwrap(partial + b"\n")[:-1] + b"\r" if partial else b""
        return text + b"".join(piece + b"\r" for piece in rest.pieces.values())

    def _unwrap_cri(self, line: bytes) -> bytes:
        match = _CRI_LINE.match(line)
        if not match:
            return line + b"\n"
        return self._join(match[1], match[2].decode(), line[match.end() :], is_last=match[3] == b"F")

    def _unwrap_docker(self, line: bytes) -> bytes:
        try:
            entry = _DOCKER.decode(line.decode(errors="replace"))
        except (msgspec.DecodeError, RecursionError):
            return line + b"\n"
        stream = "stderr" if entry.stream == "stderr" else "stdout"
        text = entry.log.removesuffix("\n").replace("\n", "\r").encode()
        prefix = f"{entry.time[:40].strip()} {stream}".replace("\n", "").encode()
        return self._join(prefix, stream, text, is_last=entry.log.endswith("\n"))

    def _join(self, prefix: bytes, stream: str, text: bytes, *, is_last: bool) -> bytes:
        begun = self.pieces.pop(stream, prefix + b" F ")
        line = begun + text
        if is_last:
            return line + b"\n"
        # A progress bar may be redrawn for hours without ending its line.
        drawn, is_redrawn, rest = line.rpartition(b"\r")
        line = prefix + b" F " + rest if is_redrawn else line
        self.clipped += len(begun) < MAX_LINE_BYTES < len(line)
        self.pieces[stream] = clip_line(line)
        return drawn + b"\n"


def sniff_container(start: bytes) -> ContainerLog | None:
    if start.startswith(b'{"log":'):
        return ContainerLog(is_docker=True)
    return ContainerLog() if is_cri_line(start) else None


def is_cri_line(text: bytes) -> bool:
    return bool(_CRI_LINE.match(text[:100].partition(b"\n")[0].rstrip(b"\r")))
