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
def tells_digits_apart(pattern: str) -> bool:
    atoms = (token["atom"] for token in _ATOM.finditer(pattern) if token["atom"])
    return bool(_HIDDEN_DIGIT.search(pattern)) or any(map(_names_a_digit, atoms))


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
