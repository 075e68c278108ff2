"""The ledger takes batches, and keeps counts, classes and incidents. `scan`, `run` and `hub` share it."""

import sqlite3
from collections.abc import Callable, Iterable

from traintail.diagnose.incident_tracker import IncidentTracker
from traintail.diagnose.job import Job
from traintail.diagnose.lifecycle import Timeouts
from traintail.model import Batch, ClassInfo, Reading, Tally
from traintail.store.classes import Classes
from traintail.store.counting import Counting
from traintail.store.curves import add_points
from traintail.store.database import Database
from traintail.store.limits import Limits
from traintail.store.nodes import add_job_nodes, attach_faults, only_kernel_events, record_faults
from traintail.store.reader_state import save_reader_state
from traintail.store.retention import apply_retention
from traintail.store.runs import assign_to_run
from traintail.store.trackers import describe_incidents, load_tracker, save_incidents, save_job
from traintail.store.triage import acknowledge_regression, end_expired_mutes

_EXPIRE_EVERY_SECONDS = 60.0
_CATCH_UP_SECONDS = 120.0  # After a start, stalls wait while we read the progress logged in our downtime.


class Ledger:
    """A ledger keeps all that it knows in the database, so a call that fails has changed nothing."""

    def __init__(self, database: Database, limits: Limits | None = None, timeouts: Timeouts | None = None):
        self.database = database
        self.limits = limits or Limits()
        self.observer: Callable[[IncidentTracker], None] | None = None  # It sees each tracker that is saved.
        self._timeouts = timeouts or Timeouts()
        self._expired_at = float("-inf")
        self._started_at = float("inf")

    def commit(self, batch: Batch, now: float) -> None:
        with self.database.transaction() as db:
            save_reader_state(db, batch)
            counting = Counting(db, self.limits, now)
            trackers: dict[str, IncidentTracker] = {}
            explained: set[str] = set()  # These jobs may have failed of a node's fault.
            for sent in batch.readings:
                reading = assign_to_run(db, sent)
                if reading.origin.kernel:
                    reading = only_kernel_events(reading)
                    if not (reading.findings.tallies or reading.closed):
                        continue  # A node with nothing to tell takes no series.
                    explained |= record_faults(db, reading, now)
                job_id = reading.origin.job_id
                if job_id not in trackers:
                    trackers[job_id] = load_tracker(db, job_id, self._timeouts) or self._new_tracker(
                        db, reading, now
                    )
                _read(db, counting, trackers[job_id], reading, now)
            for job_id in explained - trackers.keys():
                if tracker := load_tracker(db, job_id, self._timeouts):
                    trackers[job_id] = tracker
            for tracker in trackers.values():
                attach_faults(db, tracker)
                tracker.update_state(now, self._stalls_from(now))
                self._save(db, counting, tracker, now)
            counting.flush()

    def tick(self, now: float) -> None:
        """Settle the incidents that are due and delete expired rows. Call this about once a second."""
        with self.database.transaction() as db:
            self._advance(db, now, conclude=False)
            end_expired_mutes(db, now)
            if abs(now - self._expired_at) >= _EXPIRE_EVERY_SECONDS:
                apply_retention(db, self.limits, now)
                self._expired_at = now

    def conclude(self, now: float) -> None:
        """Settle everything at once, since no more will be read."""
        with self.database.transaction() as db:
            self._advance(db, now, conclude=True)

    def learn(self, tallies: Iterable[Tally], now: float) -> None:
        """Mark classes as known, and count nothing."""
        with self.database.transaction() as db:
            classes = Classes(db, self.limits, now)
            for tally in tallies:
                classes.learn(tally)

    def adopt_rules(self, rule_for: Callable[[str, bool], ClassInfo | None], now: float) -> None:
        """Hand each class that had no rule over to the rule that now knows its example."""
        with self.database.transaction() as db:
            classes = Classes(db, self.limits, now)
            query = """SELECT * FROM classes WHERE NOT by_rule
                       AND id NOT IN (SELECT class FROM triage WHERE replaced_by IS NOT NULL)"""
            for row in db.execute(query).fetchall():
                if kind := rule_for(row["example"], bool(row["has_failed"])):
                    digest, times = row["id"].rpartition("_")[2], (row["first_seen"], row["last_seen"])
                    acknowledge_regression(db, row["id"], now)
                    classes.adopt(
                        Tally(kind, digest, row["template"], row["example"], row["severity"], 0, *times)
                    )

    def _new_tracker(self, db: sqlite3.Connection, reading: Reading, now: float) -> IncidentTracker:
        tracker = IncidentTracker(Job.first_seen_in(reading), [], self._timeouts)
        save_job(db, tracker, now)
        return tracker

    def _advance(self, db: sqlite3.Connection, now: float, *, conclude: bool) -> None:
        counting, stalls_from = Counting(db, self.limits, now), self._stalls_from(now)
        due = "SELECT id FROM jobs WHERE " + ("? IS NOT NULL" if conclude else "due <= ?")
        for (job_id,) in db.execute(due, (now,)).fetchall():
            if tracker := load_tracker(db, job_id, self._timeouts):
                tracker.advance(now, conclude=conclude)
                tracker.update_state(now, stalls_from, is_over=conclude)
                self._save(db, counting, tracker, now)
        counting.flush()

    def _save(self, db: sqlite3.Connection, counting: Counting, tracker: IncidentTracker, now: float) -> None:
        incidents = describe_incidents(db, tracker)  # This adds to the job's history, so it comes first.
        save_job(db, tracker, now)
        counting.add_conclusions(tracker, save_incidents(db, tracker, incidents, now))
        if self.observer:
            self.observer(tracker)

    def _stalls_from(self, now: float) -> float:
        self._started_at = min(self._started_at, now)
        return self._started_at + min(_CATCH_UP_SECONDS, self._timeouts.stall)


def _read(
    db: sqlite3.Connection, counting: Counting, tracker: IncidentTracker, reading: Reading, now: float
) -> None:
    had_progress = tracker.job.progress is not None
    attempt, has_trained = (tracker.job.attempt, tracker.job.reruns), tracker.job.timing.moved_at is not None
    known_nodes = len(tracker.job.nodes)
    tracker.read(reading, now)
    if len(tracker.job.nodes) > known_nodes:
        add_job_nodes(db, tracker.job.id, reading.origin)
    if reading.findings.lines or reading.alive is None:  # Word of a writer names its log by another path.
        db.execute("INSERT OR IGNORE INTO job_files VALUES (?, ?)", (tracker.job.id, reading.path))
    is_new_attempt = not has_trained or attempt != (tracker.job.attempt, tracker.job.reruns)
    add_points(db, tracker.job, reading, is_new_attempt=is_new_attempt)
    counting.add_reading(tracker, reading, had_progress=had_progress)
