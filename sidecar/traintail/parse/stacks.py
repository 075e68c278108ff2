"""Runs of plain frames and their source lines, which are most of a failing log. One pattern reads a run.

It takes only lines that `lines_of` would leave as they are, and leaves any other to that.
"""

import functools
import re
from collections.abc import Iterable

from traintail.parse.exception_lines import FRAME, SURE_TYPE, is_users_file
from traintail.parse.limits import RECORD_LINE_CHARS
from traintail.parse.lines import Line
from traintail.parse.prefixes import STAMP, peel_prefixes
from traintail.parse.unglue import MARKS_WITHOUT_A_COLON

# How the line before a run begins.
LEADS = ('  File "', "Traceback (most recent call last):", "Thread 0x", "Current thread 0x")
_MOST_LINES = 200
# Nearly all else that a line may be, or that may be glued to it, has a colon in some other place.
_PLAIN = "[ !#-9;-~]"
_HARMLESS = r'(?<!File )"|(?<![\]>GR]):(?![ \d])'
_FRAME = rf'  File "{_PLAIN}{{0,280}}+", line \d{{1,9}}+,? in [\w<>.]{{1,80}}+'  # A record keeps it whole.
_SOURCE = (
    rf"   ++(?!(?:{SURE_TYPE})(?:[(:\r\n]| \()|traceback)[A-Za-z_^~(){{}}]"
    rf"{_PLAIN}*+(?>(?:(?:{_HARMLESS}){_PLAIN}*+)*)(?<! )"
)
_THREAD = r"Thread 0x[\da-f]++ \(most recent call first\):"
_OTHER_WORDS = (b"[0m", *(mark.encode() for mark in MARKS_WITHOUT_A_COLON))


def stack_after(block: bytes, start: int, line: Line, *, is_dump: bool) -> tuple[list[str], int]:
    """The run after the line that starts here: its lines without prefixes, and its end."""
    found = _pattern(is_dump).match(block, start)
    if not (found and (run := found["run"]) and found["message"].rstrip() == line.text.encode()):
        return [], start
    if line.level is None and found["prefix"] and not _is_peeled_whole(found["prefix"], bool(found["stamp"])):
        return [], start
    for word in _OTHER_WORDS:
        if word in run:
            run = run[: run.rfind(b"\n", 0, run.index(word)) + 1]
    lines = run.decode().splitlines()
    if found["stamp"]:
        lines = [text[text.find(" std") + 1 :] for text in lines]
    skip = len(found["prefix"])
    return [text[skip : skip + RECORD_LINE_CHARS] for text in lines if text], found.start("run") + len(run)


def frames_of(lines: list[str]) -> list[str]:
    """A run's other lines are indented further, or not at all."""
    return [line for line in lines if line[2] == "F"]


def frame_in(line: str) -> re.Match[str] | None:
    return FRAME.match(line, 2)


def first_of_the_user(frames: Iterable[str]) -> str:
    """Empty if all are in libraries."""
    for line in frames:
        if is_users_file(line.split('"')[1] or "<"):
            return line
    return ""


@functools.lru_cache(maxsize=256)
def _is_peeled_whole(prefix: bytes, has_stamp: bool) -> bool:
    """And with none of the indentation after it."""
    return peel_prefixes("0-0-0T0:0:0Z " * has_stamp + f"{prefix.decode()}  x")[0] == "  x"


@functools.cache
def _pattern(is_dump: bool) -> re.Pattern[bytes]:
    """A run's lines have the prefix of the line before them, but for a container's time."""
    lead = "|".join(map(re.escape, LEADS))
    before = rf"(?>(?P<stamp>{STAMP} (?=std))?)(?P<prefix>[ -~]*?)(?P<message>(?:{lead}).*)\n"
    each = rf"(?:(?(stamp){STAMP} )(?P=prefix)(?:{_FRAME}|{_THREAD if is_dump else _SOURCE}))?\r?\n"
    return re.compile(rf"{before}(?P<run>(?:{each}){{0,{_MOST_LINES}}})".encode())
