"""Telling that a line is a trainer's progress, whatever else it says."""

import re

import re2

_STEP = (
    r"(?i:\b(?:global[_ ])?(?:steps?|iter(?:ations?|s)?|epoch|batch)\b[ :=\[#\"']{1,6}[0-9]+"
    r"(?:/[0-9]+\]? ?\[? *[0-9]+)?)"
    r"|[0-9]+/[0-9]+ (?:\[[0-9=.>]|- [0-9]+s|━)"
    r"|(?i:\b(?:train_)?loss['\"]? ?[:=] ?[0-9]+\.[0-9]+)"
)
_HAS_DIGIT = re.compile("[0-9]")
_MAY_BE = re.compile("step|iter|epoch|batch|loss|/[0-9]")
_IN_LINE = re.compile(_STEP)
_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_IN_BLOCK = re2.compile(_STEP.encode(), _OPTIONS)


def is_step(message: str) -> bool:
    start = message[:100]
    return bool(_HAS_DIGIT.search(start) and _MAY_BE.search(start.lower()) and _IN_LINE.search(start))


def next_step(block: bytes, start: int, end: int) -> tuple[bytes, int] | None:
    """The next counter or loss as it is written, and where it ends."""
    match = _IN_BLOCK.search(block, start, end)
    return (match[0], match.end()) if match else None
