"""This module records the classes that the ledger has met, and notes which are new."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable

from msgspec import structs

from traintail.model import FAILING, SEVERITY_ORDER, ClassInfo, Reading, Tally
from traintail.store.changes import ChangeKind, add_change
from traintail.store.class_limits import OVERFLOW, SURVIVED, ClassLimits
from traintail.store.limits import DAY, Limits
from traintail.store.reader_state import add_to_counters
from traintail.store.tallies import add_tally
from traintail.store.triage import hand_over
from traintail.store.variants import add_variants


class Classes:
    """This counts classes for one transaction, which must end with `flush`."""

    def __init__(self, db: sqlite3.Connection, limits: Limits, now: float) -> None:
        self._db, self._limits, self._now = db, ClassLimits(db, limits), now
        self._recorded: set[Hashable] = set()
        self._shed: Counter[str] = Counter()
        self._namespaces: dict[str, str] = {}
        self._repeats: dict[bool, dict[Hashable, Tally]] = {False: {}, True: {}}  # The key is `backlog`.
        # The key is a class and a namespace.
        self._variants: defaultdict[tuple[str, str], dict[Hashable, Tally]] = defaultdict(dict)

    def count(self, reading: Reading, causes: Collection[str], *, goes_on: bool) -> list[Tally]:
        """Count a reading's tallies, and return them under the classes that they were counted in.

        `causes` are the classes that seem to be ending the job. `goes_on` says that it is training.
        """
        job_id, tallies, backlog = reading.origin.job_id, reading.findings.tallies, reading.backlog
        errors = [tally for tally in tallies if _is_unknown_error(tally) and tally.kind.id not in causes]
        is_grouping = self._limits.groups_errors(job_id, errors, goes_on=goes_on)
        counted = []
        for tally in tallies:
            if tally.kind.id in causes:
                self._make_room(tally)
                stand_in = None
            elif is_grouping and _is_unknown_error(tally):
                has_class = self._limits.is_held(tally.kind.id) and self._limits.fits_job(job_id, tally)
                stand_in = None if has_class else SURVIVED
            else:
                stand_in = (
                    None if self._limits.fits_job(job_id, tally) and self._make_room(tally) else OVERFLOW
                )
            # Errors come in bunches, and only a job's first or the one that kills it is worth an alert.
            is_secondary = (
                stand_in is None
                and _is_unknown_error(tally)
                and tally.kind.id not in causes
                and (bool(causes) or self._limits.has_new_error(job_id, self._now))
            )
            counted.append(self.add(job_id, tally, backlog, stand_in, is_secondary=is_secondary))
        return counted

    def add(
        self,
        job_id: str,
        tally: Tally,
        backlog: bool,
        stand_in: ClassInfo | None = None,
        *,
        is_secondary: bool = False,
    ) -> Tally:
        """Count a tally whatever the limits, in its own class or as a variant of `stand_in`."""
        add_tally(
            self._variants[(stand_in or tally.kind).id, self._namespace_of(job_id)],
            tally,
            key=tally.fingerprint,
        )
        if stand_in:
            if backlog:
                self._remember_fingerprint(tally)
            elif stand_in is OVERFLOW:
                self._db.execute("UPDATE ledger SET class_overflow_at = ?", (self._now,))
            self._shed["class_overflow" if stand_in is OVERFLOW else "errors_grouped"] += tally.count
            tally = structs.replace(tally, kind=stand_in, fingerprint=stand_in.id, template=stand_in.title)
        if (key := _text_key(tally, backlog)) in self._recorded:
            add_tally(self._repeats[backlog], tally)  # A hub's readers mostly say the same.
        else:
            self._recorded.add(key)
            self._record(tally, backlog, is_secondary=is_secondary)
        kind = tally.kind
        self._db.execute(
            """INSERT INTO job_classes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT (job_id, class) DO UPDATE SET
               title = excluded.title, category = excluded.category, by_rule = by_rule OR excluded.by_rule,
               count = count + excluded.count, severity = max(severity, excluded.severity),
               first_seen = min(first_seen, excluded.first_seen),
               last_seen = max(last_seen, excluded.last_seen)""",
            (job_id, kind.id, kind.title, kind.category, SEVERITY_ORDER[tally.severity], kind.by_rule,
             tally.template, tally.count, tally.first_time, tally.last_time),
        )  # fmt: skip
        return tally

    def keep_cause(self, job_id: str, tally: Tally, backlog: bool) -> bool:
        """Give the cause of a failure its own class. Tell whether its events had been counted in another."""
        self.flush()
        was_displaced = not self._limits.is_in_job(job_id, tally.kind.id)
        if was_displaced:
            self._take_back(job_id, tally)
            self.add(job_id, tally, backlog)
        elif not self._limits.is_held(tally.kind.id):
            self._record(tally, backlog)
        self._db.execute(
            "UPDATE classes SET is_incidental = 0, new_at = ? WHERE id = ? AND is_incidental",
            (None if backlog else self._now, tally.kind.id),
        )
        return was_displaced

    def flush(self) -> None:
        for backlog, tallies in self._repeats.items():
            while tallies:
                self._record(tallies.popitem()[1], backlog)
        while self._variants:
            (class_id, namespace), variants = self._variants.popitem()
            add_variants(self._db, class_id, namespace, variants.values())
        if self._shed:
            add_to_counters(self._db, self._shed)
            self._shed.clear()

    def learn(self, tally: Tally) -> None:
        if self._make_room(tally):
            query = "SELECT 1 FROM classes WHERE id = ? AND learned AND new_at IS NULL"
            was_learned = self._db.execute(query, (tally.kind.id,)).fetchone()
            self._record(structs.replace(tally, count=0), backlog=True)
            if not was_learned:
                self._add_change("class_learned", tally, is_new=False)
            self._db.execute(
                "UPDATE classes SET learned = 1, new_at = NULL, is_incidental = 0 WHERE id = ?",
                (tally.kind.id,),
            )
        else:
            self._remember_fingerprint(tally)

    def adopt(self, tally: Tally) -> None:
        """Give a known message the class of a new rule, and count nothing."""
        if self._make_room(tally):
            self._record(tally, backlog=False)

    def _namespace_of(self, job_id: str) -> str:
        if job_id not in self._namespaces:
            query = "SELECT namespace FROM jobs WHERE id = ?"
            self._namespaces[job_id] = self._db.execute(query, (job_id,)).fetchone()[0]
        return self._namespaces[job_id]

    def _replace_unknown(self, tally: Tally) -> None:
        """Hand over the classes that this message had before a rule knew it."""
        query = """SELECT DISTINCT id FROM variants JOIN classes ON id = class
                   WHERE fingerprint = :print AND NOT by_rule AND id != :class"""
        values = {"print": tally.fingerprint, "class": tally.kind.id}
        for (old,) in self._db.execute(query, values).fetchall():
            others = "SELECT 1 FROM variants WHERE class = :class AND fingerprint != :print"
            is_only_source = self._db.execute(others, values).fetchone() is None
            hand_over(self._db, old, tally.kind.id, self._now, is_only_source=is_only_source)

    def _make_room(self, tally: Tally) -> bool:
        if self._limits.is_held(tally.kind.id):
            return True
        self.flush()  # Otherwise a class that is in use could look stale.
        self._recorded.clear()  # One of them may be removed now.
        return self._limits.make_room(tally)

    def _take_back(self, job_id: str, tally: Tally) -> None:
        """Subtract a tally from the class that stood in for its own, so that the job's events count once."""
        for stand_in in (SURVIVED, OVERFLOW):
            values = {"count": tally.count, "class": stand_in.id, "job": job_id, "print": tally.fingerprint}
            less = "SET count = count - :count WHERE count >= :count"
            if self._db.execute(
                f"UPDATE job_classes {less} AND job_id = :job AND class = :class", values
            ).rowcount:
                self._db.execute(f"UPDATE classes {less} AND id = :class", values)
                self._db.execute("DELETE FROM variants WHERE class = :class AND fingerprint = :print", values)
                return

    def _record(self, tally: Tally, backlog: bool, *, is_secondary: bool = False) -> None:
        kind = tally.kind
        first_seen, last_seen, had_failed, is_held = self._db.execute(
            """SELECT min(first_seen), max(last_seen), total(has_failed) > 0, total(is_class) FROM (
                 SELECT first_seen, last_seen, has_failed, 1 AS is_class FROM classes WHERE id = ? UNION ALL
                 SELECT first_seen, last_seen, has_failed, 0 FROM fingerprints WHERE fingerprint = ?)""",
            (kind.id, tally.fingerprint),
        ).fetchone()
        if first_seen is None:
            first_seen = last_seen = tally.first_time
        fails = tally.severity in FAILING
        may_page = fails and kind.role == "cause" and not backlog
        absent = tally.first_time - last_seen
        has_returned = may_page and had_failed and absent >= DAY
        # A fresh installation meets every common mistake for the first time, and that is no news.
        is_new = may_page and not had_failed and (not kind.by_rule or kind.fault is not None)
        if not is_held or is_new or has_returned:
            later: ChangeKind = "class_first_failed" if is_new else "class_returned"
            self._add_change(later if is_held else "class_first_seen", tally, is_new=is_new)
        self._db.execute(
            """INSERT INTO classes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, ?)
               ON CONFLICT (id) DO UPDATE SET title = excluded.title, category = excluded.category,
               severity = excluded.severity, blame = excluded.blame, role = excluded.role,
               advice = excluded.advice, by_rule = by_rule OR excluded.by_rule,
               count = count + excluded.count,
               first_seen = min(first_seen, excluded.first_seen),
               last_seen = max(last_seen, excluded.last_seen),
               learned = learned OR excluded.learned, has_failed = has_failed OR excluded.has_failed,
               new_at = CASE WHEN excluded.learned AND excluded.has_failed THEN NULL
                             WHEN excluded.by_rule AND NOT by_rule THEN NULL
                             ELSE coalesce(new_at, excluded.new_at) END,
               returned_at = coalesce(excluded.returned_at, returned_at),
               absent_seconds = coalesce(excluded.absent_seconds, absent_seconds),
               is_secondary = is_secondary OR excluded.is_secondary""",
            (kind.id, kind.title, kind.category, kind.severity, kind.blame, kind.role, kind.advice,
             kind.by_rule, tally.template, tally.example, tally.count,
             min(tally.first_time, first_seen), tally.last_time,
             backlog, fails or had_failed, self._now if is_new else None,
             self._now if has_returned else None, absent if has_returned else None,
             is_new and is_secondary),
        )  # fmt: skip
        if kind.by_rule and kind not in (OVERFLOW, SURVIVED):
            self._replace_unknown(tally)
        self._remember_fingerprint(tally)

    def _add_change(self, change: ChangeKind, tally: Tally, *, is_new: bool) -> None:
        kind = tally.kind
        details = {"title": kind.title, "category": kind.category, "severity": tally.severity, "new": is_new}
        add_change(self._db, self._now, change, {**details, "template": tally.template}, class_id=kind.id)

    def _remember_fingerprint(self, tally: Tally) -> None:
        self._db.execute(
            """INSERT INTO fingerprints VALUES (?, ?, ?, ?)
               ON CONFLICT (fingerprint) DO UPDATE SET
               first_seen = min(first_seen, excluded.first_seen),
               last_seen = max(last_seen, excluded.last_seen),
               has_failed = has_failed OR excluded.has_failed""",
            (tally.fingerprint, tally.first_time, tally.last_time, tally.severity in FAILING),
        )


def _is_unknown_error(tally: Tally) -> bool:
    return not tally.kind.by_rule and tally.severity in FAILING


def _text_key(tally: Tally, backlog: bool) -> Hashable:
    return (tally.kind.id, tally.fingerprint, tally.severity, backlog)
