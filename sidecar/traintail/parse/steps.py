"""Telling that a line is a trainer's progress, whatever else it says."""

import re

import re2

from traintail import compiled

if compiled.IS_BUILT:
    from traintail.compiled.steps import may_step_from

# A new form must also be let through by compiled/steps.pyx.
_STEP = (
    r"(?i:\b(?:global[_ ])?(?:steps?|iter(?:ations?|s)?|epoch|batch)\b[ :=\[#\"']{1,6}[0-9]+"
    r"(?:/[0-9]+\]? ?\[? *[0-9]+)?)"
    r"|[0-9]+/[0-9]+ (?:\[[0-9=.>]|- [0-9]+s|━)"
    r"|(?i:\b(?:train_)?loss['\"]? ?[:=] ?[0-9]+\.[0-9]+)"
)
_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_ANYWHERE = re2.compile(_STEP.encode(), _OPTIONS)
_BEFORE_ITS_WORD = len("global_")
_NEARBY = re.compile(f"(?s:.{{0,{_BEFORE_ITS_WORD}}}?)({_STEP})".encode())


def is_step(message: str) -> bool:
    return next_step(message[:100].encode(errors="replace"), 0) is not None


def next_step(block: bytes, start: int) -> tuple[bytes, int] | None:
    """The next counter or loss as it is written, and where it ends."""
    if not compiled.IS_BUILT:
        return next_step_by_pattern(block, start)
    place = start
    while (place := may_step_from(block, place)) < len(block):
        if step := _NEARBY.match(block, max(place - _BEFORE_ITS_WORD, start)):
            return step[1], step.end()
        # From a count, go on past its slash, or it would be found again.
        place = block.find(b"/", place) + 1 if block[place : place + 1].isdigit() else place + 1
    return None


def next_step_by_pattern(block: bytes, start: int) -> tuple[bytes, int] | None:
    step = _ANYWHERE.search(block, start)
    return (step[0], step.end()) if step else None
