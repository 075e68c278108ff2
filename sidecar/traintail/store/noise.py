"""This module counts warnings and notices by job and hour, and ranks them over a period."""

import sqlite3
from typing import Any, Literal

from traintail.model import FAILING, Tally

_SHOWN_JOBS = 5
Order = Literal["events", "jobs"]


def add_noise(db: sqlite3.Connection, job_id: str, tallies: list[Tally]) -> None:
    db.executemany(
        """INSERT INTO noise VALUES (?, ?, ?, ?)
           ON CONFLICT (class, job_id, hour) DO UPDATE SET count = count + excluded.count""",
        [
            (x.kind.id, job_id, int(x.last_time // 3600), x.count)
            for x in tallies
            if x.severity not in FAILING and x.count
        ],
    )


def loudest(db: sqlite3.Connection, since: float, order: Order, most: int) -> list[dict[str, Any]]:
    """Rank the classes by their events or their jobs since the start of the hour in which `since` lies."""
    values = {"hour": since // 3600, "most": most, "shown": _SHOWN_JOBS}
    ranking = f"""SELECT class, title, category, severity, by_rule, advice, events, jobs AS job_count
                  FROM (SELECT class, sum(count) AS events, count(DISTINCT job_id) AS jobs FROM noise
                        WHERE hour >= :hour GROUP BY class) JOIN classes ON id = class
                  WHERE severity IN ('notice', 'warning')
                  ORDER BY {order} DESC, events DESC, class LIMIT :most"""
    jobs = """SELECT id, namespace, name, events FROM jobs JOIN (
                SELECT job_id, sum(count) AS events FROM noise WHERE class = :class AND hour >= :hour
                GROUP BY job_id ORDER BY events DESC, job_id LIMIT :shown) ON id = job_id
              ORDER BY events DESC, id"""
    return [
        {
            **row,
            "by_rule": bool(row["by_rule"]),
            "matters": _matters(row),
            "jobs": [dict(job) for job in db.execute(jobs, values | {"class": row["class"]})],
        }
        for row in db.execute(ranking, values).fetchall()
    ]


def _matters(row: sqlite3.Row) -> str:
    if row["category"] == "deprecation":
        return "later"
    if not row["by_rule"]:
        return "unknown"
    return "no" if row["severity"] == "notice" else "speed" if row["category"] == "performance" else "yes"
