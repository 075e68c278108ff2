"""This module diagnoses finished logs, with a ledger that lives in memory."""

import contextlib
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from traintail.classify.classifier import Classifier
from traintail.diagnose.explain import Explainer
from traintail.model import Batch
from traintail.reader.outcomes import outcome_of_status
from traintail.scanning.reading import readings_of
from traintail.scanning.unread import Unread
from traintail.sources.finished import FinishedLog
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.limits import Limits
from traintail.store.queries import Json, explained_jobs

SCHEMA_VERSION = 1
# Nothing is scraped, and a limit for the whole cluster would let one job's log change another's result.
_LIMITS = Limits(classes=sys.maxsize, series=sys.maxsize)


class Diagnosis(NamedTuple):
    jobs: list[Json]
    unread: list[Unread]

    def as_json(self) -> Json:
        unread = [{"path": each.path, "reason": each.reason} for each in self.unread]
        return {"schema_version": SCHEMA_VERSION, "jobs": self.jobs, "unread": unread}


def diagnose_logs(
    logs: Sequence[FinishedLog],
    classifier: Classifier,
    *,
    exit_code: int | None = None,
    explain: bool = False,
    on_progress: Callable[[int], None] = lambda _: None,
    may_fork: bool = False,
) -> Diagnosis:
    if exit_code is not None:
        logs = _with_exit_code(logs, exit_code)
    now, explainer, unread = time.time(), Explainer(), list[Unread]()
    with contextlib.closing(Database()) as database:
        ledger = Ledger(database, _LIMITS)
        ledger.observer = explainer.see if explain else None
        for readings in readings_of(logs, classifier, on_progress, unread, may_fork=may_fork):
            ledger.commit(Batch(readings), now)
        ledger.conclude(now)
        with database.snapshot() as db:
            jobs = explained_jobs(db)
    settled = {
        file for job in jobs if job["incidents"] or job["state"] == "finished" for file in job["files"]
    }
    unread = [each for each in unread if not (each.is_a_doubt and each.path in settled)]
    paths = {each.path for each in unread}
    for job in jobs:
        job["fully_read"] = not any(_lies_in(file, paths) for file in job["files"])
        if explain:
            job["explanation"] = explainer.explanation(job["id"])
    return Diagnosis(jobs, unread)


def _lies_in(file: str, paths: set[str]) -> bool:
    """Tell whether the file is one of these, or comes from an archive or an export that is."""
    parts = file.split("/")
    return bool(paths) and any("/".join(parts[:end]) in paths for end in range(1, len(parts) + 1))


def _with_exit_code(logs: Sequence[FinishedLog], status: int) -> list[FinishedLog]:
    """Give the outcome to the file of each job that was written last, so that it is counted once."""
    outcome = outcome_of_status("exit_code", status)
    last = {log.origin.job_id: log for log in logs if not log.origin.kernel}
    return [replace(log, outcome=outcome) if last.get(log.origin.job_id) is log else log for log in logs]
