"""This module sums what failures cost, by cause, owner or node."""

import sqlite3
from typing import Any, Literal

Grouping = Literal["class", "owner", "node"]


def costs_by(db: sqlite3.Connection, by: Grouping, since: float, until: float) -> list[dict[str, Any]]:
    """Sum the confirmed incidents, with the costliest first. An unknown sum is None, and never 0."""
    title = "(SELECT title FROM classes WHERE classes.id = class) AS title," if by == "class" else ""
    query = f"""SELECT nullif({by}, '') AS {by}, {title} count(*) AS incidents,
                       count(DISTINCT job_id) AS jobs,
                       round(sum(gpu_hours_lost), 4) AS gpu_hours_lost,
                       count(*) - count(gpu_hours_lost) AS incidents_of_unknown_cost
                FROM incidents WHERE state = 'confirmed' AND time >= ? AND time < ?
                GROUP BY 1 ORDER BY sum(gpu_hours_lost) DESC, count(*) DESC, 1"""
    return [dict(row) for row in db.execute(query, (since, until))]


def total_cost(sums: list[dict[str, Any]]) -> dict[str, Any]:
    known = [each["gpu_hours_lost"] for each in sums if each["gpu_hours_lost"] is not None]
    counts = {key: sum(each[key] for each in sums) for key in ("incidents", "incidents_of_unknown_cost")}
    return {"gpu_hours_lost": round(sum(known), 4) if known else None, **counts}
