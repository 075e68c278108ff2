"""A needle is text that every match of a pattern holds, in a form that is quick to scan for.

A needle may be found where its pattern does not match, but never the other way round, whatever envelope
the message is in. So a needle has no anchors, and allows for the characters that JSON escapes.
"""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from traintail.parse.digits import digit_mask

_RARE_ENOUGH = 9  # Words with fewer characters are common in healthy output.
_LONGEST = 32  # More makes the database larger, and no more exact.
_ESCAPED_IN_JSON = '"\\/<>&'
_COMMON_WORD = re.compile(
    r" ?\b(?:error|failed|failure|to|is|be|not|could|cannot|must|should|have|expected|deprecated)\b ?"
)
_ANY_BYTE = r"[^\n]"
_ANY_CHARACTER = _ANY_BYTE + "{1,6}"
_CLASSES = {"CATEGORY_DIGIT": r"\d", "CATEGORY_WORD": r"\w\x80-\xff", "CATEGORY_SPACE": r" \t"}


def needles(pattern: str, *, in_blocks: bool) -> list[str] | None:
    """Return caseless Vectorscan patterns of which every match holds one, or None if there are none.

    Those that are not for blocks are to be looked for in a message's `digit_mask`.
    """
    if re.search(r"\[:\^?[a-z]+:\]|\{,\d", pattern):
        return None  # Python reads `[[:alpha:]]` and `{,3}` as something else.
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(re.sub(r"(?<!\\)\(\?i\)", "", pattern))
    except (re.error, RecursionError, OverflowError):
        return None
    return _needles(list(tree), in_blocks)


def _needles(nodes: list[Any], in_blocks: bool) -> list[str] | None:
    literals = _literals(nodes)
    if not literals:
        return None
    if in_blocks and min(map(len, literals)) < _RARE_ENOUGH:
        if len(nodes) == 1 and nodes[0][0].name == "BRANCH":
            each = [_needles(list(branch), in_blocks) or [] for branch in nodes[0][1][1]]
            return [needle for found in each for needle in found]
        return [_relaxed(nodes)]
    if not in_blocks:
        literals = {digit_mask(literal.encode()).decode() for literal in literals}
    return [_escaped(literal[-_LONGEST:]) for literal in sorted(literals)]


def _literals(nodes: list[Any]) -> set[str]:
    """Return the rarest set of texts of which every match holds one."""
    choices: list[set[str]] = []
    run = {""}
    for node in nodes:
        exact = _exact([node])
        if exact and len(exact) * len(run) <= 8:
            run = {start + end for start in run for end in exact}
            continue
        choices.append(run)
        run = exact or {""}
        kind, value = node[0].name, node[1]
        if kind == "SUBPATTERN":
            choices.append(_literals(list(value[3])))
        elif kind == "BRANCH":
            each = [_literals(list(branch)) for branch in value[1]]
            choices.append(set().union(*each) if all(each) else set())
        elif kind.endswith("_REPEAT") and value[0] > 0:
            choices.append(_literals(list(value[2])))
    usable = [choice for choice in [*choices, run] if choice and "" not in choice]
    return max(usable, key=lambda choice: (min(20, *map(_rarity, choice)), -len(choice)), default=set())


def _rarity(literal: str) -> float:
    return len(_COMMON_WORD.sub("_", literal)) + len(literal) / 100


def _exact(nodes: list[Any]) -> set[str] | None:
    """Return every text that the nodes match, or None if those are many."""
    texts = {""}
    for operation, value in nodes:
        part: set[str] | None = None
        if operation.name == "LITERAL":
            part = {chr(value).lower()} if _is_plain(value) else None
        elif operation.name == "IN" and all(o.name == "LITERAL" and _is_plain(v) for o, v in value):
            part = {chr(code).lower() for _, code in value}
        elif operation.name == "SUBPATTERN":
            part = _exact(list(value[3]))
        elif operation.name == "BRANCH":
            each = [_exact(list(branch)) for branch in value[1]]
            part = {text for found in each for text in found or ()} if all(each) else None
        elif operation.name.endswith("_REPEAT") and value[:2] == (0, 1) and (once := _exact(list(value[2]))):
            part = once | {""}
        if part is None or len(part) * len(texts) > 8:
            return None
        texts = {start + end for start in texts for end in part}
    return texts


def _is_plain(code: int) -> bool:
    character = chr(code)
    if code > 127:
        return character.lower() == character.upper()  # Vectorscan folds case in ASCII only.
    return character.isprintable() and character not in _ESCAPED_IN_JSON


def _escaped(text: str) -> str:
    return "".join(
        chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\x{byte:02x}" for byte in text.encode()
    )


def relaxed(pattern: str) -> str:
    """Return the whole pattern as a needle, without what Vectorscan and RE2 lack, such as lookarounds."""
    parsed = _parser.parse(pattern)
    needle = _relaxed(list(parsed))
    return f"(?i:{needle})" if parsed.state.flags & re.IGNORECASE else needle


def _relaxed(nodes: list[Any], is_last: bool = True) -> str:
    last = len(nodes) - 1 if is_last else None
    return "".join(_relaxed_node(kind.name, value, n == last) for n, (kind, value) in enumerate(nodes))


def _relaxed_node(kind: str, value: Any, is_last: bool) -> str:
    if kind == "LITERAL" and _is_plain(value):
        return _escaped(chr(value))
    if kind == "SUBPATTERN":
        return f"(?{'i' if value[1] & re.IGNORECASE else ''}:{_relaxed(list(value[3]), is_last)})"
    if kind == "ATOMIC_GROUP":
        return _relaxed(list(value), is_last)
    if kind == "BRANCH":
        return "(?:" + "|".join(_relaxed(list(branch), is_last) for branch in value[1]) + ")"
    if kind.endswith("_REPEAT"):
        least, most, inner = value[0], value[1], _relaxed(list(value[2]), False)
        if is_last and not least:
            return ""  # Vectorscan would report a match at each character of it.
        if inner == _ANY_CHARACTER:
            return _ANY_BYTE + ("+" if least else "*")
        bounds = f"{{{least},{most}}}" if most <= 6 else "+" if least else "*"
        return f"(?:{inner}){bounds}" if inner else ""
    if kind == "AT" and value.name == "AT_END":
        return r"[\n \t\x22\x5c\x5b]"  # A JSON string may end here, or another line may be glued on.
    if kind in ("AT", "ASSERT", "ASSERT_NOT"):
        return ""
    if kind == "GROUPREF":
        return _ANY_BYTE + "*"
    if kind == "IN" and all(o.name == "LITERAL" and _is_plain(v) for o, v in value):
        return "(?:" + "|".join(_escaped(chr(code)) for _, code in value) + ")"
    members = [(_parser.LITERAL, value)] if kind == "LITERAL" else value if kind == "IN" else []
    return _class_members(members) or _ANY_CHARACTER


def _class_members(members: list[Any]) -> str | None:
    parts, escapes = [], ""
    for operation, value in members:
        if operation.name == "LITERAL" and 32 <= value < 127:
            parts.append(f"\\x{value:02x}")
            escapes = r"\x5c?" if chr(value) in _ESCAPED_IN_JSON else escapes
        elif operation.name == "RANGE" and value[1] < 127:
            parts.append(f"\\x{value[0]:02x}-\\x{value[1]:02x}")
        elif operation.name == "CATEGORY" and value.name in _CLASSES:
            parts.append(_CLASSES[value.name])
        else:
            return None
    return f"(?:{escapes}[{''.join(parts)}])" if parts else None
