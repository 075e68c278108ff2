"""This module limits the classes that no rule knows. No limit applies to an error that ends a job."""

import json
import sqlite3
from collections.abc import Collection

from traintail.model import FAILING, SEVERITY_ORDER, ClassInfo, Tally
from traintail.store.limits import DAY, Limits

OVERFLOW = ClassInfo(
    id="overflow",
    title="Messages beyond the limit of classes",
    category="unknown",
    severity="warning",
    blame="unknown",
    role="symptom",
    advice="Write rules for the messages that vary so much, or raise --max-classes-per-job or --max-classes.",
    by_rule=True,
)
SURVIVED = ClassInfo(
    id="survived_errors",
    title="Many different errors that a job survived",
    category="unknown",
    severity="error",
    blame="code",
    role="wrapper",
    advice="This is usual where a job runs generated code. The variants show the most frequent errors. "
    "Write a rule for them, or raise --max-classes-per-job to keep a class for each.",
    by_rule=True,
)
_MAX_RULE_CLASSES = 2000  # Readers bring their own rules, so a hub cannot know how many there are.
_STALE_SECONDS = 3600.0
_LEAST_VARIETY, _VARIETY_DIVISOR = 10, 5  # A job's errors are grouped past a fifth of its limit.
_ERROR = SEVERITY_ORDER["error"]
# Rules' classes, unknown errors and unknown warnings each have a limit of their own.
# A class that a person has dealt with is kept, and takes no room.
_POOL = """by_rule = :by_rule AND (by_rule OR (severity IN ('error', 'fatal')) = :fails)
           AND id NOT IN (SELECT class FROM triage WHERE status_at OR note != ''
                          UNION ALL SELECT class FROM mutes)"""
_ACTIVE_AT = "max(last_seen, coalesce(new_at, 0), coalesce(returned_at, 0))"


class ClassLimits:
    """This applies the limits for one transaction. A job's limit counts the classes of its last day."""

    def __init__(self, db: sqlite3.Connection, limits: Limits) -> None:
        self._db, self._limits = db, limits
        self._full_jobs: set[tuple[str, bool]] = set()
        self._full_pools: set[tuple[bool, bool]] = set()

    def is_held(self, class_id: str) -> bool:
        return self._db.execute("SELECT 1 FROM classes WHERE id = ?", (class_id,)).fetchone() is not None

    def is_in_job(self, job_id: str, class_id: str) -> bool:
        query = "SELECT 1 FROM job_classes WHERE job_id = ? AND class = ?"
        return self._db.execute(query, (job_id, class_id)).fetchone() is not None

    def has_new_error(self, job_id: str, now: float) -> bool:
        """Tell whether the job has printed an unknown error that was new within the last day."""
        query = """SELECT 1 FROM job_classes JOIN classes ON id = class
                   WHERE job_id = ? AND NOT classes.by_rule AND new_at > ? LIMIT 1"""
        return self._db.execute(query, (job_id, now - DAY)).fetchone() is not None

    def groups_errors(self, job_id: str, errors: Collection[Tally], *, goes_on: bool) -> bool:
        """Tell whether the job survives so many different unknown errors that these are to be grouped."""
        variety = max(self._limits.classes_per_job // _VARIETY_DIVISOR, _LEAST_VARIETY)
        if not errors or variety >= self._limits.classes_per_job:
            return False
        query = """SELECT class FROM job_classes WHERE job_id = ? AND last_seen > ?
                   AND (class = ? OR (NOT by_rule AND severity >= ?))"""
        since = max(tally.last_time for tally in errors) - DAY
        recent = {class_id for (class_id,) in self._db.execute(query, (job_id, since, SURVIVED.id, _ERROR))}
        if SURVIVED.id in recent:
            return True
        if not goes_on or len(recent.union(tally.kind.id for tally in errors)) <= variety:
            return False
        self._db.execute(
            """UPDATE classes SET is_incidental = 1, new_at = NULL
               WHERE id IN (SELECT value FROM json_each(?2)) AND NOT learned
               AND NOT EXISTS (SELECT 1 FROM job_classes WHERE class = classes.id AND job_id != ?1)
               AND NOT EXISTS (SELECT 1 FROM incidents WHERE job_id = ?1 AND class = classes.id
                                                             AND reported_at IS NOT NULL)""",
            (job_id, json.dumps(sorted(recent))),
        )
        return True

    def fits_job(self, job_id: str, tally: Tally) -> bool:
        if tally.kind.by_rule or self.is_in_job(job_id, tally.kind.id):
            return True
        key = (job_id, tally.severity in FAILING)
        if key in self._full_jobs:
            return False
        rows = f"job_classes WHERE job_id = ? AND NOT by_rule AND (severity >= {_ERROR}) = ?"
        query = f"SELECT count(*), total(last_seen > ?) FROM {rows}"
        held, recent = self._db.execute(query, (tally.last_time - DAY, *key)).fetchone()
        if recent >= self._limits.classes_per_job:
            self._full_jobs.add(key)
            return False
        if held >= self._limits.classes_per_job:  # A job that runs for months would add to them for ever.
            self._db.execute(
                f"DELETE FROM {rows} AND last_seen < ?", (*key, tally.last_time - self._limits.retention)
            )
        return True

    def make_room(self, tally: Tally) -> bool:
        """Find room for a class that is not held. A stale one is removed, or old logs would fill it all."""
        key = (tally.kind.by_rule, tally.kind.severity in FAILING)
        if key in self._full_pools:
            return False
        most = _MAX_RULE_CLASSES if tally.kind.by_rule else self._limits.classes
        if _shrink_pool(self._db, *key, most - 1, tally.last_time):
            return True
        self._full_pools.add(key)
        return False


def remove_surplus_classes(db: sqlite3.Connection, limits: Limits, now: float) -> None:
    """Remove the classes that causes of failure took beyond the limit, once they are stale."""
    _shrink_pool(db, False, True, limits.classes, now)


def _shrink_pool(db: sqlite3.Connection, by_rule: bool, fails: bool, most: int, time: float) -> bool:
    values = {"by_rule": by_rule, "fails": fails, "stale": time - _STALE_SECONDS}
    surplus: int = db.execute(f"SELECT count(*) FROM classes WHERE {_POOL}", values).fetchone()[0] - most
    if surplus <= 0:
        return True
    removed = db.execute(
        f"""DELETE FROM classes WHERE id IN (
              SELECT id FROM classes WHERE {_POOL} AND (is_incidental OR {_ACTIVE_AT} <= :stale)
              ORDER BY is_incidental DESC, {_ACTIVE_AT} LIMIT :surplus)""",
        values | {"surplus": surplus},
    ).rowcount
    return removed >= surplus
