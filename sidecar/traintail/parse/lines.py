"""This module turns one segment of a log into the lines that its writers meant, without their prefixes."""

import re

from traintail.logging_setup import PREFIX
from traintail.model import Severity
from traintail.parse.formats import encodings
from traintail.parse.formats.records import FRAMES, TRACEBACK_HEADERS
from traintail.parse.formats.wrapper import WRAPPER_LINES
from traintail.parse.headers import strip_header
from traintail.parse.json_lines import unpack_json_line
from traintail.parse.prefixes import UNPREFIXED, Stream, strip_prefixes
from traintail.parse.splitting import split_line

_COLOUR_CODE = re.compile(encodings.COLOUR_CODE)


class Line:
    """A line is one writer's message. It is no dataclass, since mypyc does not compile their constructors."""

    def __init__(
        self, number: int, text: str, stream: Stream, level: Severity | None, stamp: str | None
    ) -> None:
        self.number, self.stream, self.stamp = number, stream, stamp
        self.text = text  # This keeps its indentation.
        self.level = level  # The level and the rank come only from a logger's header.
        self.rank: int | None = None


def rank_of(line: Line) -> tuple[int | None, bool]:
    """Return the rank that wrote the line, and whether that is a guess."""
    if line.stream.rank is None and line.rank is not None:
        return line.rank, False
    return line.stream.likely_rank, line.stream.rank is None


def lines_of(segment: str, number: int, outer: Stream = UNPREFIXED, stamp: str | None = None) -> list[Line]:
    """Parse a segment. One that follows a carriage return takes `outer` and `stamp` from its line's start."""
    if encodings.COLOUR_RESETS.any.search(segment):
        segment = _COLOUR_CODE.sub("", segment)
    if not segment.isascii():
        for typeset, plain in encodings.PLAIN_QUOTES.items():
            segment = segment.replace(typeset, plain)
    text, stream, own_stamp = strip_prefixes(segment.rstrip(), outer)
    if not text or (text.startswith(PREFIX) and not WRAPPER_LINES.any.match(text)):
        return []
    stamp = own_stamp or stamp
    if text[0] == "{" and (entry := unpack_json_line(text, stream)):
        parts = filter(str.strip, entry.text.splitlines()[-1000:])
        # With no level, it may be a line of a launcher's output that a shipper has wrapped.
        inner = [(x, entry.stream) if entry.level else strip_prefixes(x, entry.stream)[:2] for x in parts]
        lines = [_line(number, part, writer, entry.stamp or stamp) for part, writer in inner if part]
        for line in lines:
            line.level = line.level or entry.level
        return lines
    pieces = split_line(text)
    if len(pieces) > 1 or text.startswith("Traceback"):
        pieces = _unescaped(text) or pieces
    if len(pieces) == 1:
        return [_line(number, text, stream, stamp)]
    if len(pieces) == 2 and (FRAMES.any.match(pieces[1]) or TRACEBACK_HEADERS.any.match(pieces[1])):
        line = _line(number, text, stream, stamp)
        if line.text.lstrip() == pieces[1]:  # Nothing but a logger's header stood before it.
            return [line]
    lines = []
    for piece in pieces:
        text, stream, own_stamp = strip_prefixes(piece, stream)
        if text.strip():
            lines.append(_line(number, text, stream, own_stamp or stamp))
    return lines


def _unescaped(text: str) -> list[str]:
    """Return the lines of a traceback that is escaped into this one, if it is."""
    if not (escaped := encodings.ESCAPED_LINE_FEEDS.search(text, 0, len(text))):
        return []
    start = max(text.rfind("Traceback", 0, escaped.start()), 0)
    rest = text[start:]
    if start and (quote := text[start - 1]) in "'\"":
        rest = re.split(rf"(?<!\\){quote}", rest, maxsplit=1)[0].replace("\\" + quote, quote)
    return [text[:start], *rest.replace('\\"', '"').split(escaped["feed"])[:1000]]


def _line(number: int, text: str, stream: Stream, stamp: str | None) -> Line:
    if text.startswith("  "):
        return Line(number, text, stream, None, stamp)
    if emphasised := encodings.EMPHASIS.match(text):
        text = emphasised["type"] + emphasised["rest"]
    if text[0] == "│":  # Rich draws a box around a traceback.
        inside = text[1:].removeprefix(" ").removesuffix("│").removesuffix("|").rstrip(" ")
        return Line(number, "    " + inside, stream, None, stamp)
    message, level, rank = strip_header(text, stamp is not None and not stream.pipe)
    if level and message.startswith("[rank"):
        message, stream, _ = strip_prefixes(message, stream)
    line = Line(number, message, stream, level, stamp)
    line.rank = rank
    return line
