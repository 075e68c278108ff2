"""This module strips a logger's header from a line, and reads the level and the rank in it."""

import functools
import re

from traintail.model import Severity
from traintail.parse.formats.format import level_in
from traintail.parse.formats.headers import DATE, HEADERS, LEVEL_WORDS, SELF_LABELS

_MAX_HEADER_CHARS = 140
# Python searches far faster for bare words than for a pattern that begins with a lookaround.
_ANY_LEVEL_WORD = re.compile("|".join(word for each in LEVEL_WORDS.formats for word in each.levels.values()))
_RANK = re.compile(r"(?:[Rr]ank|RANK)(?<!local_rank)[ :=_]{0,2}(\d{1,6})\b")
_FIELD = re.compile(r"\[[^\]]*\]|\([^)]*\)|\S*[\d._]\S*|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \w{3}\b|\b[AP]M\b")
_CLOCK = r"(?:\d++[-/]\d++(?:[-/]\d++)?[ T_]\d++:\d++:\d|\d\d?:\d\d?:\d)[.,\d]*+Z?(?![a-z])"
_HEADER_FIELDS = re.compile(
    r"(?:[ |:-]*+(?:"
    rf"{_CLOCK}|\[{_CLOCK}\]"
    r"|\[[^\]]{0,100}?(?:\.py|\.cc|\.cpp|:\d+|rank=)[^\]]{0,60}\]|\[[\w.-]{1,60}\](?= ?[-\[])"
    r"|[\w./<>-]{1,100}(?::[\w<>]{1,60})?:\d+(?=\]|:| -| \||$| [A-Z])\]?"
    r"|(?<=[-|] )[\w.]{1,80}(?= [-|](?: |$))"
    r")){0,6}(?: *(?:[-|:]|>>)(?= |$)|:)? ?"
)
_PART_OF_MESSAGE = re.compile(r"FATAL|(?:[A-Z]\w* )?[A-Z]{2,} (?:ERROR|FATAL|WARN(?:ING)?)")  # `LLVM ERROR: `
_STAMP_ONLY = re.compile(rf"(?:\[{_CLOCK}\]:?|{_CLOCK}(?: [-|]|:)?) ")
_EXCEPTION_TYPE = re.compile(r"[\w.]*\w(?:Error|Exception): |Exception: ")
_ZERO_DIGITS = str.maketrans("123456789", "0" * 9)
_LOGGER_NAME = re.compile(rf":(?:{DATE}:)?[A-Za-z_][\w.-]{{0,80}}:(?:\d+: )?(?=\S|$)|:{DATE}:")


@functools.lru_cache(maxsize=128)
def strip_header(text: str, has_stamp: bool) -> tuple[str, Severity | None, int | None]:
    """Return the message, its level and its writer's rank. A line with no header has neither of those."""
    named: dict[str, str | None] = {}
    if match := HEADERS.match(text):
        named = match.groupdict()
        message, level = named.get("message") or text[match.end() :], level_in(match)
    else:
        message, level = _strip_around_level_word(text, has_stamp)
    rank = named.get("rank")
    if level and not rank and (found := _RANK.search(text, 0, len(text) - len(message))):
        rank = found[1]
    return message, level, int(rank) if rank else None


def own_level(message: str) -> Severity | None:
    """Return the level that a message with no header gives itself, as `srun: error: ...` does."""
    match = SELF_LABELS.match(message)
    return level_in(match) if match else None


def _strip_around_level_word(text: str, has_stamp: bool) -> tuple[str, Severity | None]:
    first = _ANY_LEVEL_WORD.search(text, 0, _MAX_HEADER_CHARS)
    word = LEVEL_WORDS.search(text, max(first.start() - 8, 0), _MAX_HEADER_CHARS) if first else None
    if word is None or not _is_header_start(text[: word.start("level")].translate(_ZERO_DIGITS), has_stamp):
        if has_stamp and text.startswith(("- ", "| ")):
            return text[2:], None
        stamp = _STAMP_ONLY.match(text)
        return (text[stamp.end() :] if stamp else text), None
    end, level = word.end("level"), level_in(word)
    if _PART_OF_MESSAGE.fullmatch(text, 0, end):
        return text, level
    if text.count("[", 0, end) > text.count("]", 0, end):
        end = text.find("]", end, end + 120) + 1 or end
    elif name := _LOGGER_NAME.match(text, end):
        return text[name.end() :], level
    fields = _HEADER_FIELDS.match(text, end)
    return text[fields.end() if fields else end :], level


@functools.lru_cache(maxsize=2048)
def _is_header_start(start: str, has_stamp: bool) -> bool:
    """Tell whether this text may come before a level's word in a header, as opposed to in prose."""
    if _EXCEPTION_TYPE.match(start):
        return False
    words = re.findall(r"[^\W\d]+", _FIELD.sub(" ", start))
    if not words:
        return True
    if has_stamp or "0:00" in start:
        return len(words) <= 2
    is_set_off = len(words) == 1 and start.rstrip().endswith((":", "-", "|", "["))
    return is_set_off or (len(words) <= 2 and words[-1].isupper())
