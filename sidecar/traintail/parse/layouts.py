"""`lines_of`, remembering where lines of each form divide: a logger's lines differ in little but numbers."""

import re

from msgspec import Struct

from traintail.model import Severity
from traintail.parse.lines import Line, lines_of
from traintail.parse.prefixes import PREFIX, UNPREFIXED, peel_prefixes, stream_of
from traintail.parse.shapes import ShapeMemory, bare, divider
from traintail.parse.unglue import may_hold_a_stamped_start

# Their digits matter: a colour code that lost its escape byte, Ray's count, a JSON escape.
_TELLING_DIGITS = (b"[0m", b"x across cluster]", b"\\u")


class _Layout(Struct, gc=False):
    # All before the message, in five groups. The second is the stamp, and the fourth the launchers' prefixes.
    head: re.Pattern[bytes] | None
    pipe: str
    level: Severity | None

    def line(self, segment: bytes, number: int) -> Line:
        head = self.head and self.head.match(segment)
        if not head:
            return Line(number, segment.decode("utf-8", "replace").rstrip(), UNPREFIXED, self.level, None)
        text = segment[head.end() :].decode("utf-8", "replace").rstrip()
        stream = stream_of(self.pipe, head[4].decode()) if head[4] or self.pipe else UNPREFIXED
        return Line(number, text, stream, self.level, head[2].decode() or None)


def lines_of_whole(segment: bytes, number: int) -> list[Line]:
    """For a segment at the start of its line."""
    if layout := _layouts.recall(segment):
        return [layout[0].line(segment, number)]
    return lines_of(segment.decode("utf-8", "replace"), number)


def only_line(segment: bytes) -> Line | None:
    """None unless it is one line, as it would be with any other numbers."""
    text, numberless = segment.decode("utf-8", "replace"), bare(segment)
    has_telling_digits = any(mark in numberless for mark in _TELLING_DIGITS)
    if has_telling_digits or may_hold_a_stamped_start(peel_prefixes(text)[0]):
        return None
    lines = lines_of(text, 0)
    return lines[0] if len(lines) == 1 else None


def _study(segment: bytes) -> tuple[_Layout] | tuple[()]:
    """Empty where the line is more than a slice after a prefix and a header; None would mean unknown."""
    text = segment.decode("utf-8", "replace").rstrip()
    line, prefix = only_line(segment), PREFIX.match(text)
    if not (line and prefix) or not (head := text[: len(text) - len(line.text)]).isascii():
        return ()
    stamp = prefix.span("stamp") if prefix["stamp"] else (0, 0)
    dividing = divider(head.encode(), *stamp, *prefix.span("launchers")) if head else None
    layout = _Layout(dividing, prefix["pipe"] or "", line.level)
    return (layout,) if layout.line(segment, 0) == line else ()


_layouts = ShapeMemory(_study)
