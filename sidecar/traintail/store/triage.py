"""This is the one place that changes a class's status, note and mutes. Each change leaves a history."""

import json
import sqlite3
from typing import Any, Literal, NamedTuple

from traintail.store.changes import ChangeKind, add_change

Status = Literal["open", "acknowledged", "resolved", "regressed", "muted"]
LONGEST_NOTE = 4000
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
    shown_note: str | None = None  # Its author saw this note. Any other is added to, and not replaced.


_TRAINTAIL = Actor("traintail")


def edit_class(db: sqlite3.Connection, class_id: str, edit: Edit, actor: Actor, now: float) -> None:
    """Apply a person's edit. A team's edit touches only its own mutes."""
    mutes = [edit.mute] if edit.status == "muted" else []
    if actor.namespaces and edit.mute.namespace is None:  # A team's mute never reaches another team.
        mutes = [mute._replace(namespace=each) for mute in mutes for each in actor.namespaces]
    for mute in mutes:
        _add_mute(db, class_id, mute)
    if edit.status and not mutes:
        _end_mutes(db, class_id, actor, limited_too=edit.status == "open")
        if not actor.shares_the_class:
            _set(db, class_id, status=edit.status, status_at=now)
    if edit.note is not None and not actor.shares_the_class:
        _set_note(db, class_id, edit.note, edit.shown_note, actor)
    shown = mutes[0]._asdict() if mutes else None
    _record(db, class_id, "class_triaged", actor, now, status=edit.status, note=edit.note, mute=shown)


def triaged_since(db: sqlite3.Connection, since: float, most: int) -> list[sqlite3.Row]:
    """Return the `id`, `title` and `status` of the classes that were edited last."""
    query = f"""SELECT classes.id, title, {STATUS} AS status FROM classes JOIN (
                  SELECT class, max(id) AS latest FROM triage_history
                  WHERE time >= ? AND json_extract(entry, '$.by') IS NOT 'traintail' GROUP BY class) AS edited
                ON edited.class = classes.id ORDER BY latest DESC LIMIT ?"""
    return db.execute(query, (since, most)).fetchall()


def resolved_among(db: sqlite3.Connection, class_ids: list[str]) -> dict[str, float]:
    """Return those of the classes that are resolved, with the time of that."""
    query = """SELECT class, status_at FROM triage
               WHERE status = 'resolved' AND class IN (SELECT value FROM json_each(?))"""
    return dict(map(tuple, db.execute(query, (json.dumps(class_ids),))))


def regress(db: sqlite3.Connection, class_id: str, job_id: str, now: float) -> None:
    if not is_muted_for(db, class_id, job_id):
        _set(db, class_id, status="regressed", status_at=now)
        _record(db, class_id, "class_regressed", _TRAINTAIL, now, job_id, status="regressed")


def acknowledge_regression(db: sqlite3.Connection, class_id: str, now: float) -> None:
    """Take a regressed class out of the inbox, since whoever wrote a rule for it has seen it."""
    if db.execute("SELECT 1 FROM triage WHERE class = ? AND status = 'regressed'", (class_id,)).fetchone():
        _set(db, class_id, status="acknowledged", status_at=now)
        _record(db, class_id, "class_triaged", _TRAINTAIL, now, status="acknowledged", note=None, mute=None)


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


def _end_mutes(db: sqlite3.Connection, class_id: str, actor: Actor, *, limited_too: bool) -> None:
    """A mute for one namespace or job is likely someone else's, so it ends only when that is asked for."""
    for namespace in actor.namespaces or (None,):
        query = """DELETE FROM mutes WHERE class = ?1 AND
                   CASE WHEN ?3 THEN ?2 IS NULL OR namespace = ?2 ELSE namespace IS ?2 AND job IS NULL END"""
        db.execute(query, (class_id, namespace, limited_too))


def _set_note(db: sqlite3.Connection, class_id: str, note: str, shown: str | None, actor: Actor) -> None:
    row = db.execute("SELECT note, writers_namespace FROM triage WHERE class = ?", (class_id,)).fetchone()
    held, writer = row or ("", None)
    is_visible = not actor.namespaces or writer in (None, *actor.namespaces)
    if held and is_visible and shown is not None and shown != held:
        note = f"{held}\n{note.removeprefix(shown).strip()}".strip()[-LONGEST_NOTE:]
        _set(db, class_id, note=note, writers_namespace=writer or actor.namespace)
    else:
        _set(db, class_id, note=note, writers_namespace=actor.namespace)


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
