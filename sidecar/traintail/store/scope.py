"""This is the one place that limits what a team's token sees.

A temporary view goes before a table of the same name. So each table is covered by a view of the team's rows,
and no query has to know of teams. A table that is not named here is covered by an empty view.
"""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence

from traintail.store.database import Database

_OF_A_JOB = "job_id IN (SELECT id FROM temp.jobs)"
_OF_A_CLASS = "class IN (SELECT id FROM temp.classes)"
_OWN_NOTE = "(writers_namespace IS NULL OR {writers_namespace})"
# Each `{column}` stands for the condition that this column holds one of the team's namespaces.
_VIEWS = {
    "jobs": "SELECT rowid AS rowid, * FROM main.jobs WHERE {namespace}",
    "incidents": "SELECT rowid AS rowid, * FROM main.incidents WHERE {namespace}",
    "variants": "SELECT * FROM main.variants WHERE {namespace}",
    # Most queries of this table begin from one class, which has fewer rows than the team has jobs.
    "job_classes": "SELECT * FROM main.job_classes WHERE (SELECT 1 FROM temp.jobs WHERE id = job_id)",
    **{
        table: f"SELECT * FROM main.{table} WHERE {_OF_A_JOB}"
        for table in (
            "job_conditions",
            "job_files",
            "job_nodes",
            "history",
            "noise",
            "progress_points",
        )
    },
    # A rule's class is shared, so its example and its counts have to be the team's own.
    "classes": """
        SELECT classes.rowid AS rowid, id, title, category, severity, blame, role, advice, by_rule, learned,
               has_failed, new_at, returned_at, own.template, own.count, own.first_seen, own.last_seen,
               coalesce((SELECT example FROM temp.variants WHERE class = id ORDER BY count DESC),
                        own.template) AS example,
               EXISTS (SELECT 1 FROM main.job_classes JOIN main.jobs ON jobs.id = job_id
                       WHERE job_classes.class = classes.id AND NOT {namespace}) AS is_shared
        FROM main.classes JOIN (
          SELECT class, min(template) AS template, sum(count) AS count, min(first_seen) AS first_seen,
                 max(last_seen) AS last_seen
          FROM (SELECT class, template, count, first_seen, last_seen FROM main.job_classes
                WHERE job_id IN (SELECT id FROM temp.jobs) UNION ALL
                SELECT replaced_by, template, 0, first_seen, last_seen
                FROM main.triage CROSS JOIN temp.job_classes USING (class) WHERE replaced_by IS NOT NULL)
          GROUP BY class) AS own ON own.class = id""",
    "triage": f"""SELECT class, status, status_at, replaced_by,
                         CASE WHEN {_OWN_NOTE} THEN note ELSE '' END AS note FROM main.triage""",
    "triage_history": f"SELECT * FROM main.triage_history WHERE {_OWN_NOTE}",
    "mutes": "SELECT * FROM main.mutes WHERE {namespace} OR (namespace IS NULL AND job IS NULL)",
    "changes": f"""
        SELECT rowid AS rowid, id, time, kind, job_id, incident_id, class, details
        FROM (SELECT rowid AS rowid, *, json_extract(details, '$.namespace') AS namespace FROM main.changes)
        WHERE CASE WHEN namespace IS NOT NULL THEN {{namespace}} WHEN job_id IS NOT NULL THEN {_OF_A_JOB}
              WHEN kind IN ('class_triaged', 'class_replaced', 'mute_ended') THEN {_OF_A_CLASS}
              ELSE class IN (SELECT id FROM temp.classes WHERE NOT by_rule) END""",
}
# The index holds no text, and gives only row ids, which lead nowhere without the view of incidents.
_UNCOVERED = "incident_index"


@contextlib.contextmanager
def snapshot_for(database: Database, namespaces: Sequence[str] | None) -> Iterator[sqlite3.Connection]:
    """Yield a snapshot with only the rows of the namespaces that match these globs. None means all."""
    with database.snapshot() as db:
        if namespaces is None:
            yield db
            return
        query = "SELECT name FROM main.sqlite_master WHERE type != 'index' AND type != 'trigger'"
        tables = [name for (name,) in db.execute(query) if not name.startswith(("sqlite_", _UNCOVERED))]
        columns = {name: _matches(db, name, namespaces) for name in ("namespace", "writers_namespace")}
        with _writing_temporaries(db):
            for table in tables:
                view = _VIEWS.get(table, f"SELECT NULL AS rowid, * FROM main.{table} WHERE 0")
                db.execute(f"CREATE TEMP VIEW {table} AS {view.format(**columns)}")
        try:
            yield db
        finally:
            with _writing_temporaries(db):  # On a network file system the writer shares this connection.
                for table in tables:
                    db.execute(f"DROP VIEW temp.{table}")


def _matches(db: sqlite3.Connection, column: str, globs: Sequence[str]) -> str:
    quoted = (
        db.execute("SELECT quote(?)", (glob,)).fetchone()[0] for glob in globs
    )  # A view cannot bind values.
    return "(" + " OR ".join(f"{column} GLOB {glob}" for glob in quoted) + ")"


@contextlib.contextmanager
def _writing_temporaries(db: sqlite3.Connection) -> Iterator[None]:
    (was_read_only,) = db.execute("PRAGMA query_only").fetchone()
    db.execute("PRAGMA query_only=OFF")
    try:
        yield
    finally:
        db.execute(f"PRAGMA query_only={was_read_only}")
