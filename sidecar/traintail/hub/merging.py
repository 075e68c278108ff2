"""This module merges and splits readings for the outbox, and gives each a priority for when it is full."""

from collections.abc import Hashable, Iterator
from enum import IntEnum

from msgspec import json, structs

from traintail.diagnose.faults import is_fault
from traintail.model import SEVERITY_ORDER, Condition, Evidence, Findings, Mark, Reading, Tally
from traintail.store.tallies import add_tally

_MAX_PART_BYTES = 128 << 10
_MAX_MERGED_TALLIES = 100
_MAX_POINTS = 400
_MAX_CONDITIONS = _MAX_CONTEXTS = 16


class Priority(IntEnum):
    """A full outbox drops low priorities first. The values are stored, and the first four are severities."""

    NOTICES = 0
    WARNINGS = 1
    ERRORS = 2
    FATALS = 3
    HINTS = 4  # Checkpoints have this priority too.
    SYMPTOMS = 5
    CAUSES = 6
    DEATHS = 7  # So do other problems that page, and the marks that tell whether a job survived.
    OUTCOMES = 8  # So do deaths that a launcher or a scheduler reports.


def priority_of(reading: Reading) -> Priority:
    findings = reading.findings
    least = Priority.DEATHS if findings.conditions else Priority.NOTICES
    return max(
        [least, *map(_priority_of_entry, findings.timeline), *map(_priority_of_tally, findings.tallies)]
    )


def _priority_of_tally(tally: Tally) -> Priority:
    pages = tally.kind.has("non_finite_loss") or (tally.device and is_fault(tally.kind, tally.severity))
    return Priority.DEATHS if pages else Priority(SEVERITY_ORDER[tally.severity])


def _priority_of_entry(entry: Evidence | Mark) -> Priority:
    if entry.outcome:
        return Priority.OUTCOMES
    if isinstance(entry, Mark):
        return Priority.HINTS if entry.kind == "checkpoint" else Priority.DEATHS
    # Even a hint of a GPU fault ranks higher, since it may explain other failures.
    if entry.strength == "hint" and entry.kind.category != "hardware":
        return Priority.HINTS
    if entry.strength == "deadly" and entry.role in ("cause", "ending"):
        return Priority.DEATHS if entry.is_tentative else Priority.OUTCOMES
    if entry.strength == "deadly":  # It may be all that tells of the death.
        return Priority.DEATHS
    return Priority.CAUSES if entry.role in ("cause", "ending") else Priority.SYMPTOMS


def split_reading(reading: Reading) -> Iterator[tuple[Reading, bytes]]:
    """Split a reading into parts that are small enough for any batch, and yield each with its JSON."""
    text, findings = json.encode(reading), reading.findings
    entries = len(findings.tallies) + len(findings.timeline)
    if len(text) <= _MAX_PART_BYTES or entries < 2:
        yield reading, text
        return
    tallies = min(entries // 2, len(findings.tallies))
    timeline = entries // 2 - tallies
    first = Findings(
        0, findings.tallies[:tallies], findings.timeline[:timeline], conditions=findings.conditions
    )
    rest = structs.replace(
        findings, tallies=findings.tallies[tallies:], timeline=findings.timeline[timeline:]
    )
    yield from split_reading(structs.replace(reading, findings=first, closed=False))
    yield from split_reading(structs.replace(reading, findings=rest))


def merge_readings(earlier: Reading, later: Reading, *, coarse: bool = False) -> Reading | None:
    """Return `later` with the counts of `earlier` but not its timeline, or None if they cannot merge.

    `coarse` also counts all notices of a class under the first one's text.
    """
    if _identity(earlier) != _identity(later):
        return None
    tallies: dict[Hashable, Tally] = {}
    for tally in (*earlier.findings.tallies, *later.findings.tallies):
        is_by_class = coarse and tally.severity == "notice"
        add_tally(tallies, tally, key=(tally.kind, tally.device) if is_by_class else None)
    if len(tallies) > _MAX_MERGED_TALLIES:
        return None
    if progress := earlier.findings.progress:
        progress = structs.replace(progress, lines_after=progress.lines_after + later.findings.lines)
    if (latest := later.findings.progress) and progress and latest.longest_pause is not None:
        progress = structs.replace(
            latest, longest_pause=max(latest.longest_pause, progress.longest_pause or 0)
        )
    elif latest:
        progress = latest
    findings = structs.replace(
        later.findings,
        lines=earlier.findings.lines + later.findings.lines,
        tallies=list(tallies.values()),
        progress=progress,
        earlier_progress=[*earlier.findings.earlier_progress, *later.findings.earlier_progress][
            -_MAX_POINTS:
        ],
        has_other_progress=earlier.findings.has_other_progress or later.findings.has_other_progress,
        contexts=[*earlier.findings.contexts, *later.findings.contexts][-_MAX_CONTEXTS:],
        conditions=_merged_conditions(earlier.findings.conditions, later.findings.conditions),
    )
    # A reading with no text, as when a file is removed, says nothing of when the job last wrote.
    has_text = later.findings.lines or later.findings.progress
    time = later.time if has_text else earlier.time
    alive = earlier.alive if later.alive is None else later.alive
    return structs.replace(later, findings=findings, time=time, alive=alive)


def _merged_conditions(
    earlier: list[Condition] | None, later: list[Condition] | None
) -> list[Condition] | None:
    if earlier is None or later is None:
        return earlier if later is None else later
    return [*(each for each in earlier if each.has_ended), *later][-_MAX_CONDITIONS:]


def _identity(reading: Reading) -> Hashable:
    return (reading.source, reading.path, reading.origin, reading.backlog)
