"""A rulebook holds the rules with their compiled prefilters, which is all that a classifier is made from."""

from collections.abc import Iterable

from msgspec import Struct

from traintail.classify.rule import Rule
from traintail.classify.scanner import compile_needles
from traintail.parse.formats import TABLES
from traintail.parse.formats.format import Format
from traintail.parse.formats.progress import PLANS, PROGRESS
from traintail.parse.needles import needles
from traintail.parse.progress import COUNTERS

# This is a rule's index, one of its patterns, and whether that pattern is for exceptions only.
PatternRef = tuple[int, str, bool]


class Rulebook(Struct):
    """Each database is Vectorscan's. One is None where some pattern has no needle, so every line is read."""

    rules: list[Rule]
    patterns: list[PatternRef]
    patterns_of_needle: list[list[int]]
    patterns_without_needle: list[int]
    message_database: bytes  # This tells which patterns may match a message.
    block_database: bytes | None  # This tells which lines may be events or milestones.
    progress_database: bytes | None  # This tells which lines may give a step, an epoch or a loss.
    progress_patterns: list[str]  # These are the user's own.


def compile_rulebook(rules: list[Rule], progress_patterns: list[str]) -> Rulebook:
    patterns: list[PatternRef] = []
    for index, rule in enumerate(rules):
        patterns += [(index, pattern, False) for pattern in rule.patterns]
        patterns += [(index, pattern, True) for pattern in rule.exception_patterns]
    by_needle: dict[str, list[int]] = {}
    without_needle = []
    for number, (_, pattern, _) in enumerate(patterns):
        found = needles(pattern, in_blocks=False)
        for needle in found or ():
            by_needle.setdefault(needle, []).append(number)
        if found is None:
            without_needle.append(number)
    messages = compile_needles(list(by_needle), once=True)
    formats = [each for table in TABLES.values() if table.scanned for each in table.formats]
    blocks = _line_database([pattern for rule in rules for pattern in rule.patterns], formats, any_case=False)
    spellings = [each for each in PROGRESS.formats if not each.regex.groupindex.keys().isdisjoint(COUNTERS)]
    progress = _line_database(progress_patterns, [*spellings, *PLANS.formats], any_case=True)
    return Rulebook(
        rules,
        patterns,
        list(by_needle.values()),
        without_needle,
        messages,
        blocks,
        progress,
        progress_patterns,
    )


def _line_database(patterns: Iterable[str], formats: Iterable[Format], *, any_case: bool) -> bytes | None:
    """Compile what finds the lines that may match a rule's pattern or a format."""
    caseless: set[str] = set()
    for pattern in patterns:
        if not (found := needles(pattern, in_blocks=True)):
            return None
        caseless.update(map(_to_line_end, found))
    of_formats = sorted({_to_line_end(needle) for each in formats for needle in each.needles()})
    try:
        if any_case:
            return compile_needles([*sorted(caseless), *of_formats])
        return compile_needles(sorted(caseless), exact_case=of_formats)
    except ValueError:  # A pattern that is too large for Vectorscan only makes reading slower.
        return None


def _to_line_end(needle: str) -> str:
    """Extend a needle so that a line is reported once, however many needles it holds."""
    may_end_a_line = r"\n" in needle.replace(r"[^\n]", "")
    return needle if may_end_a_line else rf"(?:{needle})[^\n]*\n"
