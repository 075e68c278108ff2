"""A state that release 0.1.0 wrote in the middle of several failures ends as if nothing had been upgraded."""

import base64
import contextlib
import gzip
import json
import os
import sqlite3
from pathlib import Path

import pytest

from tests.support.following import Following
from tests.support.logs import SHAPE_ERROR, traceback
from traintail.store.conditions import jobs_with_conditions
from traintail.store.queries import job_summary

RECORDED = Path(__file__).with_name("states") / "crashes" / "0.1.0.sql.gz"
STOP = "<the daemon stops here>"


def steps(first, last, loss="1.5"):
    return "".join(f"step {step}/900 loss {loss}\n" for step in range(first, last))


def timeout(rank):
    return f"[rank{rank}]:[E501 10:00:00.5 ProcessGroupNCCL.cpp:563] Watchdog caught collective operation timeout\n"


# The recording holds checksums of what comes before STOP, so that text never changes.
LOGS = {
    "crash.log": (
        steps(1, 9)
        + "Saving checkpoint to /ckpt/8\n"
        + traceback("RuntimeError: Connection closed by peer [10.0.0.2]:4711", "[rank0]: ")
        + "[rank0]:[W501 10:00:00.5 Utils.cpp:12] shutting down\n"
        + traceback(prefix="[rank3]: ").replace("mat2 ", f"mat2 {STOP}")
    ),
    "caught.log": steps(1, 4) + traceback("KeyError: 'label'").replace("<module>", "load") + steps(4, 5) + STOP + steps(5, 300),
    "hang.log": steps(1, 9) + timeout(0) + timeout(1) + timeout(3) + STOP + "srun: error: gpu7: task 0: Terminated\n",
    "nan.log": steps(1, 4) + steps(4, 9, "nan") + STOP,
    "killed.log": steps(1, 4) + "run.sh: line 4:  77 Killed  python a.py\n" + STOP + traceback(prefix="[rank1]: "),
    "summary.log": (
        "Root Cause (first observed failure):\n[0]:\n  host      : gpu7\n  rank      : 5 (local_rank: 1)\n"
        f"{STOP}  exitcode  : -11 (pid: 4711)\n"
    ),
    "container.log": "".join(
        f"2025-06-15T15:06:40Z stderr {line}\n"
        for line in ("F Traceback (most recent call last):", "P KeyErr", f"{STOP}F or: 'x'")
    ),
}  # fmt: skip


@contextlib.contextmanager
def following_in(folder):
    folder.mkdir()
    with contextlib.chdir(folder):
        following = Following(folder, paths=["logs"])
        following.now = 1_750_000_000
        try:
            yield following
        finally:
            following.kill()


def write_part(following, part):
    for name, text in LOGS.items():
        following.write(name, text.split(STOP)[part].encode())


def read_first_part(following):
    for name in LOGS:
        following.write(name, b"")
    following.start().poll()
    write_part(following, 0)
    following.catch_up((0.5, 0.5))


def read_second_part(following):
    write_part(following, 1)
    following.settle()
    assert following.counter("parse_errors") == 0
    keys = ("class", "message", "line", "rank", "node", "suspects", "count", "record", "state")
    return {
        name: {
            "state": job["state"],
            "lines": job["lines"],
            "classes": {entry["class"]: entry["count"] for entry in job["classes"]},
            "incidents": [{key: incident[key] for key in keys} for incident in job["incidents"]],
        }
        for name, job in following.jobs().items()
    }


def move_logs(db, folder):
    for key, value in db.execute("SELECT key, value FROM positions WHERE key LIKE 'file:%'").fetchall():
        position = json.loads(value)
        path = folder / os.path.basename(os.fsdecode(base64.b64decode(position["path"])))
        position |= dict.fromkeys(("path", "live_path"), base64.b64encode(os.fsencode(path)).decode())
        if path.exists():
            position |= {"device": path.stat().st_dev, "inode": path.stat().st_ino, "generation": 0}
        db.execute("UPDATE positions SET value = ? WHERE key = ?", (json.dumps(position).encode(), key))


@pytest.fixture
def upgraded(tmp_path):
    with following_in(tmp_path / "upgraded") as following:
        write_part(following, 0)
        (following.folder / "state").mkdir()
        with contextlib.closing(sqlite3.connect(following.folder / "state/traintail.db")) as db, db:
            db.executescript(gzip.decompress(RECORDED.read_bytes()).decode())
            move_logs(db, following.logs)
        following.now += 1.5
        following.start().poll()
        yield following


def test_each_failure_ends_as_it_would_have_without_the_upgrade(upgraded, tmp_path):
    jobs = read_second_part(upgraded)
    with following_in(tmp_path / "uninterrupted") as following:
        read_first_part(following)
        assert jobs == read_second_part(following)
    (crash,), (hang,), (summary,) = (jobs[name]["incidents"] for name in ("crash", "hang", "summary"))
    assert (crash["message"], crash["rank"]) == (SHAPE_ERROR, 3)
    assert (hang["class"], hang["suspects"]) == ("collective_timeout", [2])
    assert (summary["rank"], summary["node"]) == (5, "gpu7")
    assert [incident["message"] for incident in jobs["killed"]["incidents"]] == [SHAPE_ERROR]
    assert [incident["message"] for incident in jobs["container"]["incidents"]] == ["KeyError: 'x'"]
    assert jobs["caught"]["incidents"] == []


def test_a_job_at_nan_is_still_shown(upgraded):
    with upgraded.database.snapshot() as db:
        (job,) = map(job_summary, jobs_with_conditions(db))
    assert (job["name"], job["conditions"]) == ("nan", ["nan_loss"])
