"""The rules together with their compiled needles: all that a classifier is made from."""

import contextlib

from msgspec import Struct

from traintail.classify.rule import Rule

# A rule's index, a pattern of it, and whether that is for exceptions only.
PatternRef = tuple[int, str, bool]


class Rulebook(Struct):
    rules: list[Rule]
    patterns: list[PatternRef]
    patterns_of_needle: list[list[int]]
    patterns_without_needle: list[int]
    message_database: bytes  # Tells which patterns may match a message.
    block_database: bytes | None  # Tells which lines to read; None if some pattern needs them all.
    progress_patterns: list[str] = []  # The user's.


def _to_line_end(needle: str) -> str:
    """So that a line is reported once, however many needles it holds."""
    may_end_a_line = r"\n" in needle.replace(r"[^\n]", "")
    return needle if may_end_a_line else rf"(?:{needle})[^\n]*\n"


def compile_rulebook(rules: list[Rule]) -> Rulebook:
    from traintail.classify.needles import needles
    from traintail.classify.scanner import compile_needles
    from traintail.parse.triggers import TRIGGERS

    patterns: list[PatternRef] = []
    for index, rule in enumerate(rules):
        patterns += [(index, pattern, False) for pattern in rule.patterns]
        patterns += [(index, pattern, True) for pattern in rule.exception_patterns]
    by_needle: dict[str, list[int]] = {}
    without_needle = []
    in_blocks: set[str] | None = set()
    for number, (_, pattern, for_exceptions) in enumerate(patterns):
        found = needles(pattern, in_blocks=False)
        for needle in found or ():
            by_needle.setdefault(needle, []).append(number)
        if found is None:
            without_needle.append(number)
        if not for_exceptions and in_blocks is not None:
            in_blocks = in_blocks | set(needles(pattern, in_blocks=True) or ()) if found else None
    block_database = None
    if in_blocks is not None:
        with contextlib.suppress(ValueError):  # A pattern too large for Vectorscan only makes us slower.
            block_database = compile_needles(
                [_to_line_end(needle) for needle in sorted(in_blocks)],
                exact_case=[_to_line_end(trigger) for trigger in TRIGGERS],
            )
    message_database = compile_needles(list(by_needle), once=True)
    return Rulebook(
        rules, patterns, list(by_needle.values()), without_needle, message_database, block_database
    )
