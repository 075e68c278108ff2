"""This module turns a change in the ledger into a notification for each audience that should hear of it."""

import json
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, urlencode

from traintail.model import Audience
from traintail.notify import wording
from traintail.notify.audiences import Grouping, by_node, for_others, for_owner
from traintail.notify.message import Message
from traintail.phrases import counted
from traintail.report.formats import age
from traintail.store.queries import Json, incident_json, job_summary
from traintail.store.triage import is_muted_for


class Notification(NamedTuple):
    """A notification is what one audience should hear of one change."""

    audience: Audience
    grouping: Grouping
    message: Message
    list_link: str  # This leads to all of its group.
    problem_id: str  # Several changes may be about one problem.
    namespace: str = ""
    owner: str | None = None


class Notifications:
    def __init__(self, db: sqlite3.Connection, page_url: str) -> None:
        self._db, self._page_url = db, page_url

    def of(self, change: sqlite3.Row) -> Iterator[Notification]:
        """Yield a notification for each audience of the change. A route takes the first that it wants."""
        kind, details = change["kind"], json.loads(change["details"])
        if kind == "node_fault_logged":
            if not is_muted_for(self._db, change["class"], None):
                yield self._node_fault(change, details)
        elif not (row := self._db.execute("SELECT * FROM jobs WHERE id = ?", (change["job_id"],)).fetchone()):
            return
        elif kind in ("incident_confirmed", "incident_revised"):
            yield from self._failure(change, details, row)
        elif kind == "class_regressed":
            yield self._regression(change, row)
        elif kind == "condition_began":
            yield from self._condition(change, details["condition"], row)
        elif details.get("to") == "stalled" and row["stalled_at"]:  # A stall in an old log has no time.
            job = job_summary(row["record"])
            yield self._of_live_job(change, row, kind, wording.stall(job, self._link("jobs", job["id"])))

    def _condition(self, change: sqlite3.Row, kind: str, row: sqlite3.Row) -> Iterator[Notification]:
        job = job_summary(row["record"])
        for details in job["condition_details"]:
            if details["holds"] and details["condition"] == kind and not self._is_dying_of_nan(change):
                message = wording.condition(job, details, self._link("jobs", job["id"]))
                yield self._of_live_job(change, row, kind, message)

    def _of_live_job(
        self, change: sqlite3.Row, row: sqlite3.Row, kind: str, message: Message
    ) -> Notification:
        grouping = Grouping((kind, row["namespace"], row["family"]), wording.job_name(dict(row)))
        jobs = self._link("jobs", namespace=row["namespace"], owner=row["owner"])
        return Notification(
            "owner", grouping, message, jobs, str(change["id"]), row["namespace"], row["owner"] or None
        )

    def _is_dying_of_nan(self, change: sqlite3.Row) -> bool:
        query = """SELECT 1 FROM incidents WHERE job_id = :job_id AND category = 'numerics'
                   AND coalesce(reported_at >= :time, 1)"""
        return self._db.execute(query, dict(change)).fetchone() is not None

    def _failure(self, change: sqlite3.Row, details: Json, job_row: sqlite3.Row) -> Iterator[Notification]:
        row = self._db.execute("SELECT * FROM incidents WHERE id = ?", (change["incident_id"],)).fetchone()
        if row is None or row["backlog"]:
            return
        job, incident = job_summary(job_row["record"]), incident_json(row["record"])
        if (previous := details["previous_class"]) and not self._is_worth_correcting(incident, previous):
            return
        is_known = bool(self._of_class(row["class"], "by_rule"))
        seen, link = self._seen_before(row), self._link("incidents", row["id"])
        for each in (
            for_owner(job, incident, job_row["family"], is_known=is_known, is_correction=bool(previous)),
            for_others(job, incident, is_known=is_known or self._is_triaged(row["class"])),
        ):
            if each and not (
                each.audience == "triage" and is_muted_for(self._db, row["class"], row["job_id"])
            ):
                message = wording.failure(
                    each.title, job, incident, is_known=is_known, more_facts=seen, link=link
                )
                incidents = self._link("incidents", **each.filters)
                yield Notification(
                    each.audience,
                    each.grouping,
                    message,
                    incidents,
                    row["id"],
                    job["namespace"],
                    job["owner"],
                )

    def _is_triaged(self, class_id: str) -> bool:
        """Tell whether triage knows of the class. It has its own message if it has regressed."""
        query = "SELECT 1 FROM triage WHERE class = ? AND status != 'open'"
        return self._db.execute(query, (class_id,)).fetchone() is not None

    def _regression(self, change: sqlite3.Row, job: sqlite3.Row) -> Notification:
        query = "SELECT title, note FROM classes JOIN triage ON class = id WHERE id = ?"
        title, note = self._db.execute(query, (change["class"],)).fetchone() or (change["class"], "")
        link, name = self._link("classes", change["class"]), wording.job_name(dict(job))
        grouping = Grouping(("regressed", str(change["id"])), name)
        message = wording.regression(title, name, note, link)
        return Notification(
            "triage", grouping, message, link, str(change["id"]), job["namespace"], job["owner"] or None
        )

    def _node_fault(self, change: sqlite3.Row, details: Json) -> Notification:
        link, node = self._link("classes", change["class"]), details["node"]
        message = wording.node_fault(details, str(self._of_class(change["class"], "advice") or ""), link)
        incidents = self._link("incidents", node=node)
        grouping = by_node(node, node, change["class"])
        return Notification("operators", grouping, message, incidents, str(change["id"]))

    def _is_worth_correcting(self, incident: Json, previous_class: str) -> bool:
        """Tell whether the first message had no cause, or blamed the job for what is the cluster's fault."""
        if incident["fault"] and self._of_class(previous_class, "blame") != "infrastructure":
            return True
        return not incident["only_symptoms"] and self._of_class(previous_class, "role") != "cause"

    def _of_class(self, class_id: str, column: str) -> object:
        row = self._db.execute(f"SELECT {column} FROM classes WHERE id = ?", (class_id,)).fetchone()
        return row and row[0]

    def _seen_before(self, incident: sqlite3.Row) -> str:
        count, latest = self._db.execute(
            """SELECT count(*), max(time) FROM incidents WHERE class = :class AND variant IN (:variant, '')
               AND (reported_at, rowid) < (SELECT reported_at, rowid FROM incidents WHERE id = :id)""",
            dict(incident),
        ).fetchone()
        if not count:
            return "Seen before: no"
        when = age(latest, incident["time"])
        return f"Seen before: {counted(count, 'time')} on this cluster, most recently {when}"

    def _link(self, section: str, row_id: str = "", /, **query: str) -> str:
        path = f"{self._page_url}/{section}" + (f"/{quote(row_id, safe='')}" if row_id else "")
        given = urlencode({key: value for key, value in query.items() if value})
        return f"{path}?{given}" if given else path
