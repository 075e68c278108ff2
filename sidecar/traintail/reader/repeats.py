"""Remembering what a line comes to, where it comes to the same with any numbers in it.

A job may print one warning a million times with other ranks and times in it. Reading each costs
tens of microseconds, and recalling it costs one or two.
"""

import functools
import re
import weakref
from collections import Counter

from msgspec import Struct

from traintail.classify.classifier import Classifier
from traintail.model import ClassInfo
from traintail.parse.assembler import Assembler, AssemblerState, may_be_quoted
from traintail.parse.layouts import only_line
from traintail.parse.milestones import Milestone, milestone_of
from traintail.parse.prefixes import has_zone
from traintail.parse.shapes import ShapeMemory, divider
from traintail.reader.collector import TallyKey, tally_key


class Repeat(Struct, gc=False):
    """A whole line that the scan hit, while no record is open."""

    must_be_read: bool = False
    event: tuple[TallyKey, ClassInfo] | None = None
    lead_in: str = ""  # As the assembler notes it for the lines that follow.
    stamp: re.Pattern[bytes] | None = None  # Its second group is the line's time.
    milestone: Milestone | None = None

    @property
    def is_only_counted(self) -> bool:
        """Neither its place nor a time of its own matters."""
        return not (self.must_be_read or self.stamp or self.milestone)


_MUST_BE_READ = Repeat(must_be_read=True)


def _read_alone(classifier: Classifier, segment: bytes) -> Repeat:
    line, state = only_line(segment), AssemblerState()
    assembler = Assembler(state, Counter())
    if line is None or assembler.begin(line, 0.0, str) or state.summary:
        return _MUST_BE_READ
    repeat = Repeat(lead_in=state.lead_in[2] if state.lead_in else "", milestone=milestone_of(line.text))
    for record in assembler.records:
        if not classifier.ignores_digits(record):
            return _MUST_BE_READ
        if judgement := classifier.judge(record):
            if judgement.strength:
                return _MUST_BE_READ
            repeat.event = tally_key(judgement), judgement.kind
    if (repeat.event or repeat.lead_in) and may_be_quoted(line):
        return _MUST_BE_READ
    if line.stamp and has_zone(line.stamp):
        start = segment.find(written := line.stamp.encode())
        if start != segment.rfind(written):
            return _MUST_BE_READ
        repeat.stamp = divider(segment[: start + len(written)], start)
    return repeat


_of_classifier: weakref.WeakKeyDictionary[Classifier, ShapeMemory[Repeat]] = weakref.WeakKeyDictionary()


def repeats_of(classifier: Classifier) -> ShapeMemory[Repeat]:
    """One for all of a classifier's sources, and gone with it when the rules are reloaded."""
    if classifier not in _of_classifier:
        study = functools.partial(_read_alone, weakref.proxy(classifier))
        _of_classifier[classifier] = ShapeMemory(study, most_bytes=2 << 20)
    return _of_classifier[classifier]
