"""This module filters, sorts and pages the jobs, incidents, classes, readers and changes."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field

from traintail.store.limits import DAY

NEW_SECONDS = DAY  # A class is shown as new for this long.
Value = str | float | bool


@dataclass(frozen=True)
class Listing:
    """A listing holds all the SQL to search one table. A request only chooses from it and binds values."""

    table: str
    filters: Mapping[str, str]  # Each parameter has a condition, which names it as `:parameter`.
    orders: Mapping[str, str]  # The first is the default.
    text: str  # The words of `q` are searched for in this expression.
    joined: str = ""  # Only `text` needs this join.


@dataclass(frozen=True)
class Search:
    filters: Mapping[str, Value] = field(default_factory=dict)
    q: str = ""
    sort: str | None = None
    limit: int = 100
    offset: int = 0


@dataclass(frozen=True)
class Found:
    rows: list[sqlite3.Row]
    total: int


IS_NEW = f"coalesce(new_at > :now - {NEW_SECONDS}, 0)"

JOBS = Listing(
    "jobs",
    filters={
        "namespace": "namespace = :namespace",
        "name": "name = :name",
        "owner": "owner = :owner",
        "state": "state = :state",
        "class": "id IN (SELECT job_id FROM job_classes WHERE class = :class)",
        "condition": "id IN (SELECT job_id FROM job_conditions WHERE kind = :condition)",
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
    text="namespace || '/' || name || ' ' || owner || ' ' || id",
)

INCIDENTS = Listing(
    "incidents",
    filters={
        "namespace": "job_id IN (SELECT id FROM jobs WHERE namespace = :namespace)",
        "job": "job_id IN (SELECT id FROM jobs WHERE name = :job)",
        "owner": "job_id IN (SELECT id FROM jobs WHERE owner = :owner)",
        "job_id": "job_id = :job_id",
        "state": "incidents.state = :state",
        "class": "class = :class",
        "category": "category = :category",
        "blame": "blame = :blame",
        "node": "node = :node",
        "since": "time >= :since",
        "until": "time < :until",
    },
    orders={"recent": "time DESC, incidents.rowid DESC", "oldest": "time, incidents.rowid"},
    text="""namespace || '/' || name || ' ' || class || ' ' || category || ' ' || node || ' ' || message
            || ' ' || owner || ' ' || coalesce((SELECT title FROM classes WHERE classes.id = class), '')""",
    joined="JOIN jobs ON jobs.id = job_id",
)

CLASSES = Listing(
    "classes",
    filters={
        "category": "category = :category",
        "severity": "severity = :severity",
        "blame": "blame = :blame",
        "owner": "id IN (SELECT class FROM job_classes JOIN jobs ON jobs.id = job_id WHERE owner = :owner)",
        "by_rule": "by_rule = :by_rule",
        "new": f"{IS_NEW} = :new",
        "since": "last_seen >= :since",
        "until": "last_seen < :until",
    },
    orders={
        "name": "id",
        "recent": "last_seen DESC, id",
        "count": "count DESC, id",
        "attention": f"""{IS_NEW} DESC, {IS_NEW} AND by_rule, severity IN ('error', 'fatal') DESC,
                         role = 'cause' DESC, severity = 'notice', count DESC, id""",
    },
    text="id || ' ' || title || ' ' || category || ' ' || template || ' ' || example",
)

READERS = Listing(
    "readers",
    filters={"name": "name = :name", "state": "state = :state"},
    orders={"recent": "last_seen DESC, id", "name": "name, id"},
    text="name || ' ' || id || ' ' || version",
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
    text="kind || ' ' || coalesce(class, '') || ' ' || details",
)


def find(db: sqlite3.Connection, listing: Listing, search: Search, now: float) -> Found:
    words = {f"word{n}": word for n, word in enumerate(search.q.split())}
    conditions = [listing.filters[name] for name in search.filters]
    conditions += [f"instr(lower({listing.text}), lower(:{name}))" for name in words]
    source = f"{listing.table} {listing.joined if words else ''} WHERE {' AND '.join(conditions) or 1}"
    values = {**search.filters, **words, "now": now, "limit": search.limit, "offset": search.offset}
    order = listing.orders[search.sort or next(iter(listing.orders))]
    (total,) = db.execute(f"SELECT count(*) FROM {source}", values).fetchone()
    # All that match are sorted as row ids, since records are large.
    page = f"SELECT {listing.table}.rowid FROM {source} ORDER BY {order} LIMIT :limit OFFSET :offset"
    query = f"SELECT * FROM {listing.table} WHERE rowid IN ({page}) ORDER BY {order}"
    return Found(db.execute(query, values).fetchall(), total)


def find_by_id(db: sqlite3.Connection, listing: Listing, row_id: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(f"SELECT * FROM {listing.table} WHERE id = ?", (row_id,)).fetchone()
    return row
