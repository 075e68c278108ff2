"""What a rule's pattern has to say about the numbers in a text."""

import functools
import re

_ATOM = re.compile(
    r"(?P<syntax>\(\?P?<\w+>|\(\?[a-zA-Z-]*[:)]|\\[bAz])"
    r"|(?P<atom>\\[pP](?:\{\^?\w+\}|\w)|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]])*\]|[^()|^$*+?{])"
    r"(?P<count>[*+?]|\{\d+(?:,\d*)?\})?\??"
    r"|(?P<group_count>\{\d+(?:,\d*)?\})",
    re.DOTALL,
)
_MAY_BE_DIGITS = (r"\d", r"\w", r"\S", r"\p", r"\P", r"\C")
_HIDDEN_DIGIT = re.compile(r"\\[xQB\d]")


@functools.lru_cache(maxsize=1024)
def for_any_numbers(pattern: str) -> str:
    """An RE2 pattern that matches a text's `bare` form if `pattern` matches it with any numbers."""
    return "" if _HIDDEN_DIGIT.search(pattern) else _ATOM.sub(_loosened, pattern)


@functools.lru_cache(maxsize=1024)
def tells_numbers_apart(pattern: str) -> bool:
    """Whether it names a digit, or may need more than one of a number's.

    Any other pattern that matches a text still does with other numbers that are no longer.
    """
    digits_in_a_row = 0
    for token in _ATOM.finditer(pattern):
        atom, least = token["atom"], _least(token["count"] or token["group_count"])
        if atom and _may_match_a_digit(atom):
            digits_in_a_row += least
        elif atom and least:
            digits_in_a_row = 0
        if digits_in_a_row > 1 or (_names_a_digit(atom) if atom else least > 1):
            return True
    return bool(_HIDDEN_DIGIT.search(pattern))


def _least(count: str | None) -> int:
    if count and count[0] == "{":
        return int(count[1:-1].partition(",")[0])
    return 0 if count in ("*", "?") else 1


def _names_a_digit(atom: str) -> bool:
    return bool(re.search("[0-9]", atom.replace("0-9", "")))


def _may_match_a_digit(atom: str) -> bool:
    if atom[0] == "[":
        return bool(re.search(r"^\[\^|.-.|[\\\d]|.\[:", atom[:-1].replace("a-z", "a").replace("A-Z", "A")))
    return atom == "." or atom[:2] in _MAY_BE_DIGITS or atom.isdigit()


def _loosened(token: re.Match[str]) -> str:
    """Of all the atoms that share a number, only one still has a digit to match."""
    atom = token["atom"]
    if atom is None or not _may_match_a_digit(atom):
        return token[0]
    if _names_a_digit(atom):
        atom = r"\d" if len(atom) == 1 else "(?s:.)"
    count = token["count"] or "?"
    if count[0] == "{":
        return f"{atom}{{0,{count[1:-1].split(',')[-1]}}}"
    return atom + count.replace("+", "*")
