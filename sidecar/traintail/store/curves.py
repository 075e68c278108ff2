"""This module stores each job's loss curve. Its points are chosen by number, and so not by when they came."""

import sqlite3

from traintail.diagnose.job import Job
from traintail.model import Reading, curve_stride

MAX_POINTS = 400
_QUIET_SECONDS = 300.0  # Another source takes over the curve when its own has been quiet for so long.


def add_points(db: sqlite3.Connection, job: Job, reading: Reading, *, is_new_attempt: bool) -> None:
    curve, progress, points = job.curve, reading.findings.progress, reading.findings.earlier_progress
    if not (last := progress or (points[-1] if points else None)):
        return
    if reading.source != curve.source and not (
        is_new_attempt or last.time > curve.last_time + _QUIET_SECONDS
    ):
        return
    curve.source, curve.last_time = reading.source, last.time
    curve.first_source = curve.first_source or reading.source
    numbered = [(point.number, point) for point in points]
    if not last.number:
        numbered = list(enumerate([*points, last], curve.readings + 1))
        curve.readings += len(numbered)
    stride = max(curve.stride, curve_stride(last.number))
    first = 1 if reading.source == curve.first_source else None
    rows = [
        (job.id, reading.source, n, x.time, x.step, x.loss)
        for n, x in numbered
        if n == first or not n % stride
    ]
    db.executemany("INSERT OR REPLACE INTO progress_points VALUES (?, ?, ?, ?, ?, ?)", rows)
    if stride > curve.stride:
        _thin(db, job, stride)
    count = "SELECT count(*) FROM progress_points WHERE job_id = ?"
    while rows and db.execute(count, (job.id,)).fetchone()[0] > MAX_POINTS:
        _thin(db, job, 2 * curve.stride)


def _thin(db: sqlite3.Connection, job: Job, stride: int) -> None:
    job.curve.stride = stride
    query = "DELETE FROM progress_points WHERE job_id = ? AND number % ? AND (source, number) != (?, 1)"
    db.execute(query, (job.id, stride, job.curve.first_source))
