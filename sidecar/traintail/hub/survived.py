"""This module finds, in one source's waiting readings, the errors that the job is known to have survived."""

from traintail.model import Evidence, Mark, Reading

Entry = Evidence | Mark


def remove_survived_errors(readings: list[Reading]) -> int:
    """Take survived errors out of the timelines, and return their number. Their tallies stay.

    A stretch of the timeline is survived if it holds no report of a death or a restart, and then the
    job's steps go on from where they were. Of the marks that say so, the last stays, for any errors that
    the hub has already.
    """
    removed: list[Entry] = []
    stretch: list[Entry] = []
    proof: Mark | None = None
    is_survivable = True
    for entry in (entry for reading in readings for entry in reading.findings.timeline):
        if isinstance(entry, Mark) and _shows_survival(entry, stretch):
            if is_survivable:
                removed += stretch
                if proof and (proof.kind, proof.detail) == (entry.kind, entry.detail):
                    removed.append(proof)
            stretch, is_survivable, proof = [], True, entry if is_survivable else None
        elif _may_be_survived(entry):
            stretch.append(entry)
        elif entry.kind != "checkpoint":
            is_survivable = False
    identities, gone = set(map(id, removed)), {each.line for each in removed if isinstance(each, Evidence)}
    for reading in readings:
        reading.findings.timeline = [x for x in reading.findings.timeline if id(x) not in identities]
        reading.findings.contexts = [x for x in reading.findings.contexts if x.line not in gone]
        if removed:  # The first progress after each error is among these points, and is of no use now.
            reading.findings.earlier_progress = []
    return sum(isinstance(entry, Evidence) for entry in removed)


def _shows_survival(mark: Mark, stretch: list[Entry]) -> bool:
    if mark.kind not in ("resumed", "carried_on") or mark.detail == "went_on":
        return False
    return mark.detail == "kept_going" or not any(
        isinstance(each, Evidence) and each.strength == "deadly" for each in reversed(stretch)
    )


def _may_be_survived(entry: Entry) -> bool:
    if isinstance(entry, Mark):
        return entry.detail == "went_on" or entry.kind == "carried_on"
    is_reported_death = entry.strength == "deadly" and not entry.is_tentative
    return not (is_reported_death or entry.kind.has("kernel_event"))
