"""This module filters, sorts and pages the jobs, incidents, classes, nodes, readers and changes."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from traintail.store.limits import DAY
from traintail.store.triage import IS_IN_INBOX, STATUS

NEW_SECONDS = DAY  # A class is shown as new for this long.
_MOST_WORDS = 16  # A longer text is a paste, which is found by its fingerprints.
Value = str | float | bool


@dataclass(frozen=True)
class Listing:
    """A listing holds all the SQL to search one table. A request only chooses from it and binds values."""

    table: str
    filters: Mapping[str, str]  # Each parameter has a condition, which names it as `:parameter`.
    orders: Mapping[str, str]  # The first is the default.
    text: str  # Each word of `q` is searched for in this expression, which is in lower case.
    # A row that meets this condition matches `q` too. It may name `:phrases` and a paste's lists.
    or_else: str = "0"
    rows: str = ""  # This query gives the rows where they are not stored as a table.


@dataclass(frozen=True)
class Search:
    filters: Mapping[str, Value] = field(default_factory=dict)
    q: str = ""
    sort: str | None = None
    limit: int = 100
    offset: int = 0
    # These tell what `q` holds if it was pasted from a log: see classify/pasted.py.
    pasted_text: str = ""
    fingerprints: Sequence[str] = ()
    classes: Sequence[str] = ()


@dataclass(frozen=True)
class Found:
    rows: list[sqlite3.Row]
    total: int


IS_NEW = f"(CASE WHEN new_at > :now - {NEW_SECONDS} THEN {IS_IN_INBOX} AND {STATUS} = 'open' ELSE 0 END)"
_JOBS_WITH_AN_INCIDENT = "SELECT job_id FROM incidents WHERE state ="
_PASTED = "(SELECT value FROM json_each(:fingerprints))"
_HARM = "(SELECT {} FROM incidents WHERE class = classes.id AND state = 'confirmed') DESC"

JOBS = Listing(
    "jobs",
    filters={
        "namespace": "namespace = :namespace",
        "name": "name = :name",
        "owner": "owner = :owner",
        "state": "state = :state",
        "class": "id IN (SELECT job_id FROM job_classes WHERE class = :class)",
        "condition": "id IN (SELECT job_id FROM job_conditions WHERE kind = :condition)",
        "has_condition": "(id IN (SELECT job_id FROM job_conditions)) = :has_condition",
        "node": "id IN (SELECT job_id FROM job_nodes WHERE node = :node)",
        "failed_on": "id IN (SELECT job_id FROM incidents WHERE node = :failed_on AND state = 'confirmed')",
        "failed_since": f"id IN ({_JOBS_WITH_AN_INCIDENT} 'confirmed' AND time >= :failed_since)",
        "suspected_since": f"id IN ({_JOBS_WITH_AN_INCIDENT} 'suspected' AND time >= :suspected_since)",
        "since": "last_time >= :since",
        "until": "last_time < :until",
    },
    orders={
        "name": "namespace, name, id",
        "recent": "last_time DESC, id",
        # Live jobs are sorted by name, or they would change places at every refresh.
        "attention": """CASE WHEN state = 'stalled' THEN 0
                        WHEN state = 'running' AND id IN (SELECT job_id FROM job_conditions) THEN 0
                        WHEN state = 'failed' AND last_time > :now - 86400 THEN 1
                        WHEN state IN ('running', 'starting') THEN 2 ELSE 3 END,
                        CASE WHEN state IN ('running', 'starting') THEN 0 ELSE last_time END DESC,
                        namespace, name, id""",
    },
    text="lower(namespace || '/' || name || ' ' || owner || ' ' || id)",
    or_else="id IN (SELECT job_id FROM job_nodes WHERE node = :word0 AND :word1 IS NULL)",
)

INCIDENTS = Listing(
    "incidents",
    filters={
        "namespace": "namespace = :namespace",
        "job": "job_id IN (SELECT id FROM jobs WHERE name = :job)",
        "owner": "owner = :owner",
        "job_id": "job_id = :job_id",
        "state": "incidents.state = :state",
        "class": "class = :class",
        "category": "category = :category",
        "blame": "blame = :blame",
        "node": "node = :node",
        "variant": "variant = :variant",
        "fault": "fault = :fault",
        "since": "time >= :since",
        "until": "time < :until",
    },
    orders={"recent": "time DESC, incidents.rowid DESC", "oldest": "time, incidents.rowid"},
    text="words",
    or_else=f"""incidents.rowid IN (SELECT rowid FROM incident_index WHERE incident_index MATCH :phrases)
                OR variant IN {_PASTED}""",
)

CLASSES = Listing(
    "classes",
    filters={
        "category": "category = :category",
        "severity": "severity = :severity",
        "blame": "blame = :blame",
        "owner": "id IN (SELECT class FROM job_classes JOIN jobs ON jobs.id = job_id WHERE owner = :owner)",
        "by_rule": "by_rule = :by_rule",
        "namespace": """id IN (SELECT class FROM job_classes JOIN jobs ON jobs.id = job_id
                               WHERE namespace = :namespace)""",
        "new": f"{IS_NEW} = :new",
        "status": f"{STATUS} = :status",
        "inbox": f"{IS_IN_INBOX} = :inbox",
        "since": "last_seen >= :since",
        "until": "last_seen < :until",
    },
    orders={
        "name": "id",
        "recent": "last_seen DESC, id",
        "count": "count DESC, id",
        "attention": f"""{IS_NEW} DESC, {IS_NEW} AND by_rule, severity IN ('error', 'fatal') DESC,
                         role = 'cause' DESC, severity = 'notice', count DESC, id""",
        "harm": f"""{_HARM.format("count(DISTINCT job_id)")}, {_HARM.format("total(gpu_hours_lost)")},
                    (SELECT count(*) FROM job_classes WHERE class = classes.id) DESC, count DESC, id""",
    },
    text="""lower(id || ' ' || title || ' ' || category || ' ' || template || ' ' || example || ' '
                  || coalesce((SELECT note FROM triage WHERE class = id), '') || ' '
                  || coalesce((SELECT group_concat(example, ' ') FROM variants WHERE class = id), ''))""",
    or_else=f"""id IN (SELECT class FROM variants WHERE fingerprint IN {_PASTED})
                OR (NOT by_rule AND substr(id, -10) IN {_PASTED})
                OR id IN (SELECT value FROM json_each(:classes))""",
)

READERS = Listing(
    "readers",
    filters={"name": "name = :name", "state": "state = :state"},
    orders={"recent": "last_seen DESC, id", "name": "name, id"},
    text="lower(name || ' ' || id || ' ' || version)",
)

# The kernel may know a node by its short name, as `host_of` does.
_HOST = "lower(CASE WHEN name GLOB '[0-9]*' THEN name ELSE substr(name, 1, instr(name || '.', '.') - 1) END)"
NODES = Listing(
    "nodes",
    filters={"name": "name = :name", "faulty_since": "last_fault >= :faulty_since"},
    orders={
        "name": "name",
        "attention": """max(coalesce(last_fault, 0), coalesce(last_job_fault, 0)) DESC, is_silent DESC,
                        failed_jobs DESC, name""",
    },
    text="lower(name)",
    rows=f"""
        WITH named AS (
          SELECT name, {_HOST} AS host FROM (
            SELECT node AS name FROM job_nodes UNION SELECT node FROM incidents WHERE node != ''
            UNION SELECT node FROM readers WHERE node IS NOT NULL))
        SELECT name AS id, name, host, coalesce(incidents, 0) AS incidents,
               coalesce(failed_jobs, 0) AS failed_jobs, coalesce(job_faults, 0) AS job_faults, last_job_fault,
               (SELECT max(time) FROM node_faults WHERE node_faults.host = known.host) AS last_fault,
               name IN (SELECT coalesce(node, name) FROM readers WHERE state = 'silent') AS is_silent
        FROM (SELECT * FROM named UNION
              SELECT host, host FROM node_faults WHERE host NOT IN (SELECT host FROM named)) AS known
        LEFT JOIN (SELECT node, count(*) AS incidents, count(DISTINCT job_id) AS failed_jobs,
                          sum(fault = 'node') AS job_faults,
                          max(CASE WHEN fault = 'node' THEN time END) AS last_job_fault
                   FROM incidents WHERE state = 'confirmed' GROUP BY node) ON node = name""",
)


CHANGES = Listing(
    "changes",
    filters={
        "after": "id > :after",
        "kind": "kind = :kind",
        "job_id": "job_id = :job_id",
        "incident_id": "incident_id = :incident_id",
        "class": "class = :class",
        "since": "time >= :since",
        "until": "time < :until",
    },
    orders={"oldest": "id", "recent": "id DESC"},
    text="lower(kind || ' ' || coalesce(class, '') || ' ' || details)",
)


def find(db: sqlite3.Connection, listing: Listing, search: Search, now: float) -> Found:
    conditions = [listing.filters[name] for name in search.filters]
    values = {**search.filters, "now": now, "limit": search.limit, "offset": search.offset}
    if words := _words(search.q)[:_MOST_WORDS]:
        parts = " AND ".join(f"instr({listing.text}, lower(:word{n}))" for n in range(len(words)))
        conditions.append(f"({parts} OR {listing.or_else})")
        values["phrases"] = _phrases(_words(search.pasted_text)[-_MOST_WORDS:] or words)
        values |= {"fingerprints": json.dumps(search.fingerprints), "classes": json.dumps(search.classes)}
        values |= {f"word{n}": word for n, word in enumerate(words)}
    source = f"{_source(listing)} WHERE {' AND '.join(conditions) or 1}"
    order = listing.orders[search.sort or next(iter(listing.orders))]
    bound: dict[str, Value | None] = {"word1": None, **values}
    (total,) = db.execute(f"SELECT count(*) FROM {source}", bound).fetchone()
    if not total:
        return Found([], 0)
    query = f"SELECT * FROM {source} ORDER BY {order} LIMIT :limit OFFSET :offset"
    if not listing.rows:  # All that match are sorted as row ids, since records are large.
        page = query.replace("*", f"{listing.table}.rowid", 1)
        query = f"SELECT * FROM {listing.table} WHERE rowid IN ({page}) ORDER BY {order}"
    return Found(db.execute(query, bound).fetchall(), total)


def find_by_id(db: sqlite3.Connection, listing: Listing, row_id: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(
        f"SELECT * FROM {_source(listing)} WHERE id = ?", (row_id,)
    ).fetchone()
    return row


def _source(listing: Listing) -> str:
    return f"({listing.rows})" if listing.rows else listing.table


def _words(text: str) -> list[str]:
    return text.replace("\0", " ").split()


def _phrases(words: list[str]) -> str:
    """Quote each word for the full-text index, so that its quotes and operators are only text."""
    quoted = (word.replace('"', '""') for word in words if any(map(str.isalnum, word)))
    return " ".join(f'"{word}"' for word in quoted) or '""'
