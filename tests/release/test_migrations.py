"""The migrations fill their new columns from what release 0.1.0 stored."""

import contextlib
import gzip
import sqlite3

import pytest

from tests.release.test_stored_state import RECORDED
from traintail.model import ClassInfo
from traintail.store.database import Database
from traintail.store.queries import class_json, incident_json
from traintail.store.search import CLASSES, INCIDENTS, Search, find, find_by_id


@contextlib.contextmanager
def upgraded(folder, statements):
    with contextlib.closing(sqlite3.connect(folder / "state.db")) as db:
        db.executescript(gzip.decompress((RECORDED / "0.1.0.sql.gz").read_bytes()).decode() + statements)
    with contextlib.closing(Database(folder / "state.db")) as database, database.snapshot() as db:
        yield db


@pytest.mark.parametrize(
    ("name", "category"), [("gpu_lost", "hardware"), ("disk_full", "storage"), ("disk_quota", "storage")]
)
def test_an_earlier_incident_gets_the_fault_that_a_new_one_would(tmp_path, name, category):
    statements = f"""UPDATE classes SET id = '{name}' WHERE id = (SELECT class FROM incidents);
                     UPDATE incidents SET class = '{name}', category = '{category}', blame = 'infrastructure';"""
    fault = ClassInfo(name, "", category, "error", "infrastructure", by_rule=True).fault
    with upgraded(tmp_path, statements) as db:
        row = db.execute("SELECT * FROM incidents").fetchone()
    assert (row["fault"] or None, incident_json(row["record"])["fault"]) == (fault, fault)


def test_a_sealed_batch_a_nodes_fault_and_a_stall_are_kept(tmp_path):
    statements = """
        INSERT INTO outbox VALUES (1, 'a', 0, 1, CAST('{"origin": {"job_id": "a"}}' AS BLOB)),
                                  (2, 'b', 0, 1, CAST('{"origin": {"job_id": "b"}}' AS BLOB));
        UPDATE outbox_state SET sealed = 1;
        INSERT INTO series_nodes VALUES ('gpu-1', 'xid', 'hardware', 'error', '48', 3, 70, 80);
        UPDATE jobs SET record = CAST(json_set(CAST(record AS TEXT), '$.stalled_at', 90) AS BLOB);"""
    with upgraded(tmp_path, statements) as db:
        queries = (
            "job_id, is_sealed FROM outbox",
            "* FROM node_alerts",
            "count FROM series_nodes",
            "stalled_at FROM jobs",
        )
        found = [[tuple(row) for row in db.execute(f"SELECT {query}")] for query in queries]
    assert found == [[("a", 1), ("b", 0)], [("gpu-1", "xid", 70)], [(3,)], [(90,)]]


def test_earlier_incidents_are_searched_and_have_a_verdict_and_their_classes_are_open(tmp_path):
    with upgraded(tmp_path, "") as db:
        (row,) = find(db, INCIDENTS, Search(q="train.py memory"), 0).rows
        kind = class_json(db, find_by_id(db, CLASSES, row["class"]), 0)
    assert (incident_json(row["record"])["retry"]["verdict"], kind["status"], kind["failed_jobs"]) == (
        "stop",
        "open",
        1,
    )
