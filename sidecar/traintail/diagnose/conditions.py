"""This module keeps a job's conditions. Each source judges its own lines, and any one of them is enough."""

from typing import Any

from msgspec import Struct, structs

from traintail.diagnose.checkpoints import LogTime, last_before
from traintail.model import Condition, ConditionKind, Findings, Reading

_MOST_KEPT = 12
_MOST_SOURCES = 4096
_OTHERS_FOLLOW_SECONDS = (
    90.0  # Ranks wait for each other, so one is the slow one only if the others stay well.
)


class JobCondition(Struct, omit_defaults=True):
    condition: Condition  # This is as its first source told it.
    source: str
    file: str
    is_timed: bool
    sources: set[str] = set()  # It holds while any of these shows it.
    told_at: float = 0.0
    seen_at: float | None = None  # This is when it was last read outside an old log, by the ledger's clock.
    rank: int | None = None  # These two are its first source's.
    node: str | None = None
    others_are_well: bool = False
    is_of_earlier_attempt: bool = False


class Conditions(Struct, omit_defaults=True):
    all: list[JobCondition] = []  # These are in the order in which they began, and may have ended.

    @property
    def holding(self) -> dict[ConditionKind, JobCondition]:
        return {each.condition.kind: each for each in self.all if each.sources}

    def begin_again(self) -> None:
        for each in self.all:
            each.is_of_earlier_attempt = True

    def update_from(
        self, reading: Reading, now: float, checkpoints: list[LogTime], *, another_has_ended: bool
    ) -> None:
        """`another_has_ended` says that another source with progress has been read to its end."""
        findings = reading.findings
        told = _by_earlier_release(findings) if findings.conditions is None else findings.conditions
        if told is None:
            return
        for each in self.holding.values():
            if each.is_of_earlier_attempt and findings.progress:
                each.sources, each.is_of_earlier_attempt = set(), False
            each.sources.discard(reading.source)
        for condition in told:
            each = self._find(condition, reading) or self._add(condition, reading, now, checkpoints)
            if each.source == reading.source:
                saved = condition.checkpoint or each.condition.checkpoint
                each.condition = structs.replace(condition, checkpoint=saved)
                each.others_are_well |= another_has_ended and not each.sources
            else:
                each.others_are_well = False
            if not condition.has_ended and len(each.sources) < _MOST_SOURCES:
                each.sources.add(reading.source)
                each.seen_at = each.seen_at if reading.backlog else now
        for each in self.holding.values():
            if findings.progress and each.sources == {each.source} != {reading.source}:
                each.others_are_well |= reading.closed or reading.time > each.told_at + _OTHERS_FOLLOW_SECONDS

    def _find(self, condition: Condition, reading: Reading) -> JobCondition | None:
        for each in reversed(self.all):
            known, is_own = each.condition, each.source == reading.source
            is_same = known.line == condition.line if is_own else known.step == condition.step
            if known.kind == condition.kind and (is_same or (each.sources and not condition.has_ended)):
                return each
        return None

    def _add(
        self, condition: Condition, reading: Reading, now: float, checkpoints: list[LogTime]
    ) -> JobCondition:
        began = LogTime.of(condition.time, None, condition.line, reading, now)
        elsewhere = (x for x in checkpoints if x.source != reading.source and x.is_timed and began.is_timed)
        if saved := last_before(elsewhere, began):
            condition = structs.replace(condition, checkpoint=saved.saved)
        added = JobCondition(condition, reading.source, reading.path, began.is_timed, told_at=reading.time)
        added.rank, added.node = reading.origin.rank, reading.origin.node
        if len(self.all) >= _MOST_KEPT:
            self.all.remove(next(each for each in self.all if not each.sources))
        self.all.append(added)
        return added


def details_of(each: JobCondition) -> dict[str, Any]:
    """Return a condition as the JSON shows it, with its time still in seconds."""
    condition = each.condition
    is_only_one = condition.kind == "slow" and each.others_are_well
    is_named = condition.rank is not None or condition.node is not None
    rank, node = (each.rank, each.node) if is_only_one and not is_named else (condition.rank, condition.node)
    return {
        "condition": condition.kind,
        "holds": bool(each.sources),
        "time": condition.time if each.is_timed else None,
        **{key: getattr(condition, key) for key in ("step", "epoch", "ended_step", "usual", "worst", "line")},
        "file": each.file,
        "checkpoint": condition.checkpoint and structs.asdict(condition.checkpoint),
        "rank": rank,
        "node": node,
    }


def _by_earlier_release(findings: Findings) -> list[Condition] | None:
    """A reader of an earlier release tells only that it read a NaN, and what the last loss was."""
    progress = findings.progress
    if progress and progress.loss is not None:
        return []
    nans = [tally for tally in findings.tallies if tally.kind.has("non_finite_loss")]
    return (
        [Condition("nan_loss", nans[0].first_time, 0, progress.step if progress else None)] if nans else None
    )
