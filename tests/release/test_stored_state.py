"""State that a release wrote opens in every later one. A recorded state is never changed once released."""

import base64
import contextlib
import gzip
import json
import os
import sqlite3
from pathlib import Path

import pytest

from tests.support.following import BANNER, Following, event
from traintail import __version__

RECORDED = Path(__file__).with_name("states")
FRAMES = b'Traceback (most recent call last):\n  File "train.py", line 9, in <module>\n    step()\n'
# One whole traceback, and half of another.
BEFORE = BANNER + FRAMES + event(1) + BANNER + FRAMES + event(2)[:9]
WRITTEN_AT = 1_750_000_000


def point_at(db, path):
    for key, value in db.execute("SELECT key, value FROM positions WHERE key LIKE 'file:%'").fetchall():
        paths = dict.fromkeys(("path", "live_path"), base64.b64encode(os.fsencode(path)).decode())
        value = json.dumps(json.loads(value) | paths | {"inode": 1}).encode()
        db.execute("UPDATE positions SET value = ? WHERE key = ?", (value, key))


@pytest.fixture
def following(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    following = Following(tmp_path, paths=["logs"])
    following.now = WRITTEN_AT
    following.write("train.log", BEFORE)
    yield following
    following.kill()


def test_this_version_has_a_recorded_state(following):
    recording = RECORDED / f"{__version__}.sql.gz"
    if os.environ.get("UPDATE_GOLDEN"):
        following.start().poll()
        with following.database.transaction() as db:
            point_at(db, "/logs/train.log")
            db.execute("DELETE FROM positions WHERE key LIKE 'since:%'")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            # Python cannot dump a full-text index, so the recording builds it again.
            (index,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'incident_index'").fetchone()
            db.execute("DROP TABLE incident_index")
            fill = "INSERT INTO incident_index (rowid, text) SELECT row, text FROM incident_texts"
            statements = [*db.iterdump(), f"{index}; {fill}; PRAGMA user_version={version};"]
        recording.write_bytes(gzip.compress("\n".join(statements).encode(), mtime=0))
    assert recording.exists(), "UPDATE_GOLDEN=1 records it"


@pytest.mark.parametrize("recording", sorted(RECORDED.glob("*.sql.gz")), ids=lambda path: path.name)
def test_it_goes_on_in_the_middle_of_a_traceback(following, recording):
    (following.folder / "state").mkdir()
    with contextlib.closing(sqlite3.connect(following.folder / "state/traintail.db")) as db, db:
        db.executescript(gzip.decompress(recording.read_bytes()).decode())
        point_at(db, following.logs / "train.log")
    following.start().poll()
    following.write("train.log", rest := event(2)[9:])
    following.settle()
    assert b"".join(chunk.text for chunk in following.committed) == rest
    assert (following.count(), following.counter("parse_errors")) == (2, 0)
    assert following.jobs()["train"]["incidents"][0]["category"] == "gpu_memory"
