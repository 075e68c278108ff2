"""This is the one place that changes a class's status, note and mutes. Each change leaves a history."""

import json
import sqlite3
from typing import Any, Literal, NamedTuple

from traintail.store.changes import ChangeKind, add_change

Status = Literal["open", "acknowledged", "resolved", "regressed", "muted"]
_MOST_HISTORY = 100
_MOST_MUTES = 100

_COVERS_THE_JOB = """mutes.class = {0} AND coalesce(mutes.namespace = jobs.namespace, 1)
                     AND coalesce(mutes.job = jobs.name, 1)"""
# This SQL gives the status of a row of `classes`. Limited mutes count only if they cover all its jobs.
STATUS = f"""
    CASE WHEN classes.id IN (SELECT class FROM mutes) AND NOT EXISTS (
           SELECT 1 FROM job_classes JOIN jobs ON jobs.id = job_id WHERE job_classes.class = classes.id
           AND NOT EXISTS (SELECT 1 FROM mutes WHERE {_COVERS_THE_JOB.format("classes.id")}))
         THEN 'muted' ELSE coalesce((SELECT status FROM triage WHERE class = classes.id), 'open') END"""
# A class leaves the inbox when someone has dealt with it, and not when it grows old.
IS_IN_INBOX = f"""(CASE {STATUS} WHEN 'regressed' THEN 1 WHEN 'open' THEN new_at IS NOT NULL ELSE 0 END
                   AND classes.id NOT IN (SELECT class FROM triage WHERE replaced_by IS NOT NULL))"""


class Mute(NamedTuple):
    namespace: str | None = None
    job: str | None = None
    until: float | None = None


class Actor(NamedTuple):
    name: str | None = None  # This is the token's name, if it has one.
    namespaces: tuple[str, ...] = ()  # A team's token has printed the class in these. Others have none.
    shares_the_class: bool = False  # Other teams print it too, so its status and note are not this team's.

    @property
    def namespace(self) -> str | None:
        return self.namespaces[0] if self.namespaces else None


class Edit(NamedTuple):
    status: Status | None = None
    note: str | None = None
    mute: Mute = Mute()


_TRAINTAIL = Actor("traintail")


def edit_class(db: sqlite3.Connection, class_id: str, edit: Edit, actor: Actor, now: float) -> None:
    """Apply a person's edit. Any status but `muted` ends the mutes, or a team's own ones."""
    mutes = [edit.mute] if edit.status == "muted" else []
    if actor.namespaces and edit.mute.namespace is None:  # A team's mute never reaches another team.
        mutes = [mute._replace(namespace=each) for mute in mutes for each in actor.namespaces]
    for mute in mutes:
        _add_mute(db, class_id, mute)
    if edit.status and not mutes:
        query = """DELETE FROM mutes WHERE class = ?1
                   AND (?2 = '[]' OR namespace IN (SELECT value FROM json_each(?2)))"""
        db.execute(query, (class_id, json.dumps(actor.namespaces)))
        if not actor.shares_the_class:
            _set(db, class_id, status=edit.status, status_at=now)
    if edit.note is not None and not actor.shares_the_class:
        _set(db, class_id, note=edit.note, writers_namespace=actor.namespace)
    shown = mutes[0]._asdict() if mutes else None
    _record(db, class_id, "class_triaged", actor, now, status=edit.status, note=edit.note, mute=shown)


def resolved_among(db: sqlite3.Connection, class_ids: list[str]) -> dict[str, float]:
    """Return those of the classes that are resolved, with the time of that."""
    query = """SELECT class, status_at FROM triage
               WHERE status = 'resolved' AND class IN (SELECT value FROM json_each(?))"""
    return dict(map(tuple, db.execute(query, (json.dumps(class_ids),))))


def regress(db: sqlite3.Connection, class_id: str, job_id: str, now: float) -> None:
    if not is_muted_for(db, class_id, job_id):
        _set(db, class_id, status="regressed", status_at=now)
        _record(db, class_id, "class_regressed", _TRAINTAIL, now, job_id, status="regressed")


def hand_over(db: sqlite3.Connection, old: str, new: str, now: float, *, is_only_source: bool) -> None:
    """Point a class to the rule's class that replaces it.

    The status goes along only if the new class has no other messages, which a mute would silence too.
    """
    row = db.execute("SELECT * FROM triage WHERE class = ?", (old,)).fetchone()
    if row and row["replaced_by"] == new:
        return
    held = db.execute("SELECT * FROM triage WHERE class = ?", (new,)).fetchone()
    if row and row["note"] and not (held and held["note"]):
        _set(db, new, note=row["note"], writers_namespace=row["writers_namespace"])
    if is_only_source and not (held and held["status_at"]):
        if row:
            _set(db, new, status=row["status"], status_at=row["status_at"])
        db.execute("INSERT INTO mutes SELECT ?, namespace, job, until FROM mutes WHERE class = ?", (new, old))
    _set(db, old, replaced_by=new)
    _record(db, old, "class_replaced", _TRAINTAIL, now, replaced_by=new)
    writer = _traintail_for(row["writers_namespace"] if row else None)
    _add_history(db, new, writer, now, {"replaces": old, "note": (row and row["note"]) or None})


def end_expired_mutes(db: sqlite3.Connection, now: float) -> None:
    for row in db.execute("SELECT rowid, * FROM mutes WHERE until <= ?", (now,)).fetchall():
        db.execute("DELETE FROM mutes WHERE rowid = ?", (row["rowid"],))
        mute = {key: row[key] for key in Mute._fields}
        _record(db, row["class"], "mute_ended", _traintail_for(row["namespace"]), now, mute=mute)


def is_muted_for(db: sqlite3.Connection, class_id: str, job_id: str | None) -> bool:
    """With no job, tell whether the class is muted everywhere."""
    query = f"""SELECT 1 FROM mutes WHERE class = ?1 AND namespace IS NULL AND job IS NULL UNION ALL
                SELECT 1 FROM mutes, jobs WHERE jobs.id = ?2 AND {_COVERS_THE_JOB.format("?1")}"""
    return db.execute(query, (class_id, job_id)).fetchone() is not None


def _traintail_for(namespace: str | None) -> Actor:
    return _TRAINTAIL if namespace is None else _TRAINTAIL._replace(namespaces=(namespace,))


def _add_mute(db: sqlite3.Connection, class_id: str, mute: Mute) -> None:
    query = "DELETE FROM mutes WHERE class = ? AND namespace IS ? AND job IS ?"
    db.execute(query, (class_id, mute.namespace, mute.job))
    db.execute("INSERT INTO mutes VALUES (?, ?, ?, ?)", (class_id, *mute))
    _keep_latest(db, "mutes", class_id, _MOST_MUTES)


def _set(db: sqlite3.Connection, class_id: str, **columns: object) -> None:
    db.execute("INSERT OR IGNORE INTO triage (class) VALUES (?)", (class_id,))
    assignments = ", ".join(f"{name} = ?" for name in columns)
    db.execute(f"UPDATE triage SET {assignments} WHERE class = ?", (*columns.values(), class_id))


def _record(
    db: sqlite3.Connection,
    class_id: str,
    kind: ChangeKind,
    actor: Actor,
    now: float,
    job_id: str | None = None,
    **entry: Any,
) -> None:
    _add_history(db, class_id, actor, now, entry)
    details = entry | {"by": actor.name} | ({} if actor.namespace is None else {"namespace": actor.namespace})
    add_change(db, now, kind, details, class_id=class_id, job_id=job_id)


def _add_history(
    db: sqlite3.Connection, class_id: str, actor: Actor, now: float, entry: dict[str, Any]
) -> None:
    row = (class_id, now, actor.namespace, json.dumps(entry | {"by": actor.name}, ensure_ascii=False))
    db.execute("INSERT INTO triage_history VALUES (NULL, ?, ?, ?, ?)", row)
    _keep_latest(db, "triage_history", class_id, _MOST_HISTORY)


def _keep_latest(db: sqlite3.Connection, table: str, class_id: str, most: int) -> None:
    surplus = f"SELECT rowid FROM {table} WHERE class = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM {table} WHERE rowid IN ({surplus})", (class_id, most))
