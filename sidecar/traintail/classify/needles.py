"""What must be in a text for a pattern to match it, as something that is quick to scan for.

A needle may be found where the pattern does not match, but never the other way round, whatever
envelope the message is in. So anchors go, and so do characters that JSON escapes.
"""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from traintail.parse.shapes import bare

_RARE_ENOUGH = 9  # Characters; shorter words are common in healthy output.
_LONGEST = 32  # More makes the database larger, and no more exact.
_ESCAPED_IN_JSON = '"\\/<>&'
_COMMON_WORD = re.compile(
    r" ?\b(?:error|failed|failure|to|is|be|not|could|cannot|must|should|have|expected|deprecated)\b ?"
)
_ANYTHING = r"[^\n]"
_CLASSES = {"CATEGORY_DIGIT": r"\d", "CATEGORY_WORD": r"\w", "CATEGORY_SPACE": r" \t"}


def needles(pattern: str, *, in_blocks: bool) -> list[str] | None:
    """Caseless Vectorscan patterns, one of which is in any match; None if there are none.

    Those that are not for blocks are to be looked for in a message's `bare` form.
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
        literals = {bare(literal.encode()).decode() for literal in literals}
    return [_escaped(literal[-_LONGEST:]) for literal in sorted(literals)]


def _literals(nodes: list[Any]) -> set[str]:
    """The best set of texts of which every match holds one."""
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
    """Every text that the nodes match, if those are few."""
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


def _relaxed(nodes: list[Any]) -> str:
    return "".join(_relaxed_node(operation.name, value) for operation, value in nodes)


def _relaxed_node(kind: str, value: Any) -> str:
    if kind == "LITERAL":
        return _escaped(chr(value)) if _is_plain(value) else _ANYTHING + "{1,6}"
    if kind == "SUBPATTERN":
        return f"(?:{_relaxed(list(value[3]))})"
    if kind == "BRANCH":
        return "(?:" + "|".join(_relaxed(list(branch)) for branch in value[1]) + ")"
    if kind.endswith("_REPEAT"):
        least, most, inner = value[0], value[1], _relaxed(list(value[2]))
        bounds = f"{{{least},{most}}}" if most <= 6 else "+" if least else "*"
        return f"(?:{inner}){bounds}" if inner else ""
    if kind == "IN" and (members := _class_members(value)):
        return members
    if kind == "AT":
        return r"[\n \t\x22\x5c\x5b]" if value.name == "AT_END" else ""
    return _ANYTHING + "{1,6}"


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
    return f"(?:{escapes}[{''.join(parts)}])"
