"""This module diagnoses one command from the end of its output, with no daemon and no state."""

from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from traintail.classify.classifier import Classifier
from traintail.diagnose.history import Failure, History
from traintail.diagnose.incident_tracker import IncidentTracker
from traintail.diagnose.job import Job
from traintail.diagnose.lifecycle import Timeouts
from traintail.model import Batch, Origin, Outcome, Reading
from traintail.reader.log_reader import LogReader
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.queries import Json, explained_jobs
from traintail.store.trackers import load_tracker, save_job


class Diagnosis(Struct):
    job: Json  # This is as `scan` gives it.
    failures: list[Failure]  # These are the earlier failures that were given, and then its own.


def diagnose_tail(
    pieces: Iterable[tuple[float, bytes]],
    outcome: Outcome,
    ended_at: float,
    classifier: Classifier,
    *,
    name: str,
    lines_before: int = 0,
    earlier: Sequence[Failure] = (),
) -> Diagnosis:
    """Each piece comes with the time at which it was written. `earlier` failures bear on the verdict."""
    reader, ledger = LogReader(classifier), Ledger(Database())
    reader.skip_lines(lines_before)
    for time, text in pieces:
        reader.feed(text, time)
    reader.end(outcome, ended_at)
    reading = Reading(name, name, Origin(name, name), ended_at, reader.take(), closed=True)
    job = Job.first_seen_in(reading)
    # Each run numbers its incidents anew. The end of a log does not tell the whole job's goodput.
    failures = [structs.replace(each, id=f"earlier-{number}") for number, each in enumerate(earlier)]
    job.history = History(failures, earlier_lost_seconds=None)
    try:
        with ledger.database.transaction() as db:
            save_job(db, IncidentTracker(job, [], Timeouts()), ended_at)
        ledger.commit(Batch([reading]), ended_at)
        ledger.conclude(ended_at)
        with ledger.database.snapshot() as db:
            tracker = load_tracker(db, name, Timeouts())
            return Diagnosis(explained_jobs(db)[0], tracker.job.history.failures if tracker else failures)
    finally:
        ledger.database.close()
