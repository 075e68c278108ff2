import contextlib
import sqlite3
import subprocess
import threading

import pytest

from tests.support.daemon import daemon
from tests.support.processes import TRAINTAIL, traintail
from traintail.cli.main import main
from traintail.mounts import Mount
from traintail.store import backups, state_folder
from traintail.store.ledger import Ledger
from traintail.store.reader_state import add_to_counters, counters
from traintail.store.requests import apply_requests
from traintail.store.state_folder import open_state

WARNING = "x.py:1: DeprecationWarning: `fit` is deprecated\n"


def counted_in(folder):
    with open_state(folder) as database, database.snapshot() as db:
        return counters(db)


@pytest.fixture
def state(tmp_path):
    with open_state(tmp_path / "state") as database, database.transaction() as db:
        add_to_counters(db, {"a": 1})
    return tmp_path / "state"


def test_a_restored_daemon_has_its_triage_and_counts_each_event_once(tmp_path):
    log, state = tmp_path / "train.log", ("--state", tmp_path / "state")
    log.write_text(WARNING * 2)
    with daemon(tmp_path, log) as running:
        running.wait_for_metric("traintail_events_total", 2)
        route = f"classes/{running.api('classes')['classes'][0]['class']}"
        running.client.patch(f"/api/v1/{route}", json={"status": "muted", "note": "Harmless."})
        backup = subprocess.run([TRAINTAIL, "backup", *state, "--out", "-"], capture_output=True).stdout
        with log.open("a") as file:
            file.write(WARNING * 3)
        running.client.patch(f"/api/v1/{route}", json={"status": "open", "note": "Later."})
        running.wait_for_metric("traintail_events_total", 5)
        assert "stop it first" in traintail("restore", *state, log).stderr
    assert (
        (tmp_path / "state/traintail.db-wal").stat().st_size
    )  # The kill left it, and it must not be applied.
    subprocess.run([TRAINTAIL, "restore", *state, "-"], input=backup, check=True)
    with daemon(tmp_path, log) as running:
        running.wait_for_metric("traintail_events_total", 5)
        assert [running.api(route)[key] for key in ("status", "note", "count")] == ["muted", "Harmless.", 5]
    (replaced,) = tmp_path.glob("state/traintail.db.replaced-*[0-9]")
    assert traintail("restore", *state, replaced).returncode == 0
    with daemon(tmp_path, log) as running:
        assert running.api(route)["note"] == "Later."


@pytest.mark.parametrize("filesystem", ["ext4", "nfs4"])
def test_a_corrupt_state_does_not_replace_a_good_backup(tmp_path, state, monkeypatch, filesystem):
    monkeypatch.setattr(backups, "mount_table", lambda: [Mount("/", filesystem)])
    command = ["backup", "--state", str(state), "--out", str(tmp_path / "copy")]
    assert main(command) == 0
    good = (tmp_path / "copy").read_bytes()
    (state / "traintail.db").write_bytes(b"damage" * 1000)
    assert (main(command), (tmp_path / "copy").read_bytes()) == (2, good)


@pytest.mark.parametrize("filesystem", ["ext4", "nfs4"])
def test_a_backup_is_of_one_moment_while_the_state_is_written(tmp_path, monkeypatch, filesystem):
    for module in (backups, state_folder):
        monkeypatch.setattr(module, "mount_table", lambda: [Mount("/", filesystem)])
    has_written, is_done = threading.Event(), threading.Event()

    def keep_writing():
        while not is_done.wait(0.001):
            with database.transaction() as db:
                add_to_counters(db, {"a": 1})
                db.execute("INSERT INTO positions VALUES (hex(randomblob(8)), randomblob(20000))")
            has_written.set()
            apply_requests(Ledger(database), 0)

    with open_state(tmp_path / "state") as database:
        (writer := threading.Thread(target=keep_writing)).start()
        has_written.wait()
        status = main(["backup", "--state", str(tmp_path / "state"), "--out", str(tmp_path / "new/copy")])
        is_done.set()
        writer.join()
    assert status == 0
    with contextlib.closing(sqlite3.connect(tmp_path / "new/copy")) as db:
        assert counters(db)["a"] == db.execute("SELECT count(*) FROM positions").fetchone()[0] > 0
    assert [(file.name, file.stat().st_mode & 0o077) for file in (tmp_path / "new").iterdir()] == [
        ("copy", 0)
    ]
    assert not list(tmp_path.glob("state/backup-*"))


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-5000], lambda data: b"text\n" * 900])
def test_a_file_that_is_no_whole_backup_changes_nothing(tmp_path, state, spoil, capfd):
    copy = tmp_path / "copy"
    assert main(["backup", "--state", str(state), "--out", str(copy)]) == 0
    copy.write_bytes(spoil(copy.read_bytes()))
    assert main(["restore", "--state", str(state), str(copy)]) == 2
    assert "is not a whole backup" in capfd.readouterr().err
    assert counted_in(state) == {"a": 1}


@pytest.mark.parametrize(
    ("folder", "out", "said"),
    [("missing", "copy", "holds no traintail.db"), ("state", "state/traintail.db", "another name"),
     ("state", ".", "not a regular file"), ("state", "state/traintail.lock", "another name")],
)  # fmt: skip
def test_a_wrong_path_is_named_and_harms_nothing(tmp_path, state, folder, out, said, capfd):
    assert main(["backup", "--state", str(tmp_path / folder), "--out", str(tmp_path / out)]) == 2
    assert said in capfd.readouterr().err
    assert counted_in(state) == {"a": 1}
