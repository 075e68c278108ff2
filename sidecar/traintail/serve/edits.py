"""This module checks an edit of a class's status or note, from the API or the page, and has it applied."""

import sqlite3
import time
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from starlette.exceptions import HTTPException

from traintail.config import Duration, suggestion
from traintail.serve.access import Grant
from traintail.serve.site import Site
from traintail.store.state_folder import is_storage_error
from traintail.store.triage import LONGEST_NOTE, Actor, Edit, Mute, edit_class

_MOST_CLASSES = 1000
_LONGEST_MUTE_SECONDS = 3650 * 86400


class EditSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    status: Literal["open", "acknowledged", "resolved", "muted"] | None = None
    note: str | None = Field(default=None, max_length=LONGEST_NOTE)
    mute_for: Duration | None = Field(default=None, gt=0, le=_LONGEST_MUTE_SECONDS)
    namespace: str | None = Field(default=None, max_length=256)
    job: str | None = Field(default=None, min_length=1, max_length=256)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.status is None and self.note is None:
            raise ValueError("give a status, a note or both")
        if self.status != "muted" and (self.mute_for, self.namespace, self.job) != (None, None, None):
            raise ValueError("mute_for, namespace and job go only with the status muted")
        return self


def from_json(site: Site, grant: Grant, class_id: str, body: bytes) -> None:
    _check_may_triage(grant)
    try:
        spec = EditSpec.model_validate_json(body)
    except ValidationError as error:
        raise _refusal(error) from None
    _apply(site, grant, [class_id], spec)


def from_form(site: Site, grant: Grant, form: Mapping[str, list[str]]) -> None:
    """A form sends all its fields. Only a class's own page, which shows the note, may empty it."""
    _check_may_triage(grant)
    given = {name: values[-1].replace("\r\n", "\n") for name, values in form.items()}
    names = ("status", "note", *(("mute_for", "namespace", "job") if given.get("status") == "muted" else ()))
    fields = {name: given[name] for name in names if given.get(name)}
    if "shown_note" in given:
        fields.pop("note", None)
        fields |= {} if given.get("note", "") == given["shown_note"] else {"note": given.get("note", "")}
    if not 0 < len(class_ids := list(dict.fromkeys(form.get("class", [])))) <= _MOST_CLASSES:
        raise HTTPException(400, f"Choose from 1 to {_MOST_CLASSES:,} classes first.")
    try:
        if fields:
            _apply(site, grant, class_ids, EditSpec.model_validate(fields), given.get("shown_note", ""))
    except ValidationError as error:
        raise _refusal(error) from None


def _check_may_triage(grant: Grant) -> None:
    if not grant.may_triage:
        raise HTTPException(403, "This token may only read. Triage needs one with `access: triage`.")


def _refusal(error: ValidationError) -> HTTPException:
    problem = error.errors()[0]
    key, reason = ".".join(map(str, problem["loc"]))[:80], problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        return HTTPException(400, f"unknown key {key!r}{suggestion(key, EditSpec.model_fields)}")
    return HTTPException(400, f"{key}: {reason.removeprefix('Input ')}" if key else reason)


def _apply(
    site: Site, grant: Grant, class_ids: list[str], spec: EditSpec, shown_note: str | None = None
) -> None:
    """Edit all the classes or none."""
    now = time.time()
    mute = Mute(spec.namespace, spec.job, spec.mute_for and now + spec.mute_for)
    edit = Edit(spec.status, spec.note, mute, shown_note)
    try:
        with site.database.durable_transaction() as db:
            for class_id in class_ids:
                _edit_one(db, grant, class_id, edit, now)
    except sqlite3.Error as error:
        if not is_storage_error(error):
            raise
        raise HTTPException(503, f"The state cannot be written, so nothing was changed: {error}") from None


def _edit_one(db: sqlite3.Connection, grant: Grant, class_id: str, edit: Edit, now: float) -> None:
    query = """SELECT DISTINCT namespace FROM job_classes JOIN jobs ON id = job_id
               WHERE class IN (SELECT ?1 UNION SELECT class FROM triage WHERE replaced_by = ?1) ORDER BY 1"""
    printed_in = [namespace for (namespace,) in db.execute(query, (class_id,))]
    own = [each for each in printed_in if _allows(db, grant, each)]
    exists = db.execute("SELECT 1 FROM classes WHERE id = ?", (class_id,)).fetchone()
    if not exists or (grant.namespaces is not None and not own):
        raise HTTPException(404, f"None of the classes has the id {class_id[:200]!r}. It may have expired.")
    is_shared = own != printed_in
    if edit.mute.namespace is not None and not _allows(db, grant, edit.mute.namespace):
        raise HTTPException(403, f"This token does not cover the namespace {edit.mute.namespace!r}.")
    if (edit.mute.namespace, edit.mute.job) != (None, None) and not _covers_a_job(db, grant, edit.mute):
        raise HTTPException(
            400, "No job on record has that namespace and name. Give `job` without its namespace."
        )
    if is_shared and edit.status not in ("muted", "open"):
        raise HTTPException(
            403, f"Other teams print {class_id} too, so this token can only mute and unmute it."
        )
    actor = Actor(grant.name, () if grant.namespaces is None else tuple(own), is_shared)
    edit_class(db, class_id, edit, actor, now)


def _covers_a_job(db: sqlite3.Connection, grant: Grant, mute: Mute) -> bool:
    query = "SELECT DISTINCT namespace FROM jobs WHERE coalesce(namespace = ?, 1) AND coalesce(name = ?, 1)"
    found = db.execute(query, (mute.namespace, mute.job)).fetchall()
    return any(_allows(db, grant, namespace) for (namespace,) in found)


def _allows(db: sqlite3.Connection, grant: Grant, namespace: str) -> bool:
    """SQLite matches the globs, as it does for what the token reads."""
    matches = (
        db.execute("SELECT ? GLOB ?", (namespace, glob)).fetchone()[0] for glob in grant.namespaces or ["*"]
    )
    return any(matches)
