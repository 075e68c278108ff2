"""This module makes the daily digest, of the new and returning messages that killed no job."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime, timedelta

from traintail.model import FAILING
from traintail.notify.message import Message, clipped, compose
from traintail.phrases import counted
from traintail.store.limits import DAY
from traintail.store.triage import STATUS

_HOUR_OF_DAY = 9
_MOST_LISTED = 15
_NEWS = f"""
    SELECT classes.id, classes.severity, job_classes.template, namespace, owner,
           coalesce(returned_at >= :since, 0) AS has_returned,
           count(*) AS jobs, sum(job_classes.count) AS events
    FROM classes JOIN job_classes ON class = classes.id JOIN jobs ON jobs.id = job_id
    WHERE (new_at >= :since
           OR (has_returned AND absent_seconds >= {7 * DAY} AND job_classes.last_seen > returned_at - {DAY})
           OR (NOT (classes.by_rule OR learned OR has_failed) AND classes.id IN (
                 SELECT class FROM changes WHERE kind = 'class_first_seen' AND time >= :since)))
    AND NOT EXISTS (SELECT 1 FROM incidents WHERE incidents.class = classes.id AND reported_at >= :since)
    AND {STATUS} = 'open'
    GROUP BY classes.id, namespace, owner"""


def latest_digest_time(now: float) -> float:
    """Return the last time, up to now, at which a digest was due. That is each morning by the local clock."""
    day = datetime.fromtimestamp(now) - timedelta(hours=_HOUR_OF_DAY)
    return day.replace(hour=_HOUR_OF_DAY, minute=0, second=0, microsecond=0).timestamp()


def news_since(db: sqlite3.Connection, since: float) -> list[sqlite3.Row]:
    """Return a row for each class with each namespace and owner whose jobs printed it."""
    return db.execute(_NEWS, {"since": since}).fetchall()


def digest_of(news: Iterable[sqlite3.Row], page_url: str) -> Message:
    by_class: dict[str, list[sqlite3.Row]] = {}
    for row in news:
        by_class.setdefault(row["id"], []).append(row)
    classes = sorted(
        by_class.values(), key=lambda rows: (rows[0]["severity"] not in FAILING, -_sum(rows, "jobs"))
    )
    unlisted = len(classes[_MOST_LISTED:])
    return compose(
        f"traintail digest: {counted(len(classes), 'new kind')} of warning or error, and no job died of them",
        *map(_entry, classes[:_MOST_LISTED]),
        f"The page has {unlisted:,} more." if unlisted else "",
        link=f"{page_url}/classes?sort=recent",
    )


def _entry(rows: list[sqlite3.Row]) -> str:
    first, jobs, events = rows[0], counted(_sum(rows, "jobs"), "job"), counted(_sum(rows, "events"), "time")
    kind = f"{first['severity'].capitalize()}{', back after a week or more' * first['has_returned']}"
    return f"{kind}, {events} in {jobs}:\n{clipped(first['template'], 160)}"


def _sum(rows: list[sqlite3.Row], column: str) -> int:
    return sum(row[column] for row in rows)
