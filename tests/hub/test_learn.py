import sqlite3

import pytest

from tests.hub.parts import running_hub, running_reader, with_token
from tests.support.daemon import daemon
from tests.support.processes import free_port, traintail
from traintail.cli.main import main
from traintail.store.state_folder import open_state


def crash(words):
    return (
        f'Traceback (most recent call last):\n  File "train.py", line 3, in main\nLedgerError: {words}\nbye\n'
    )


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.log").write_text(crash("the abacus lost bead 7") * 2)
    return tmp_path / "old.log"


def check_only_the_other_is_new(ledger, logs, job):
    assert [(each["learned"], each["count"]) for each in ledger.api("classes", q="abacus")["classes"]] == [
        (True, 0)
    ]
    assert ledger.api("jobs", name="old")["total"] == 0
    (logs / f"{job}.log").write_text(crash("the abacus lost bead 12") + crash("the quill is dry"))
    ledger.wait_for_metric("traintail_events_total", 2, training_job=job)
    new = ledger.api("classes", q="ledgererror", new="true")["classes"]
    assert [each["template"] for each in new] == ["LedgerError: the quill is dry"]


@pytest.mark.parametrize("is_running", [False, True])
def test_what_is_learned_in_a_state_folder_is_not_new_and_not_counted(tmp_path, old, job, is_running):
    def run_learn():
        result = traintail("learn", old, "--state", tmp_path / "state")
        assert (result.returncode, "classes: 1 (errors: 1)" in result.stdout) == (0, True)

    (tmp_path / "logs").mkdir()
    if not is_running:
        run_learn()
    with daemon(tmp_path, tmp_path / "logs") as ledger:
        if is_running:
            run_learn()
        check_only_the_other_is_new(ledger, tmp_path / "logs", job)


def test_what_is_learned_at_a_hub_is_not_new_for_any_reader(tmp_path, old, job, hub):
    assert traintail("learn", old, "--hub", hub.url, env=with_token()).returncode == 0
    with running_reader(tmp_path, hub.url):
        check_only_the_other_is_new(hub, tmp_path / "logs", job)


def test_learn_says_why_the_hub_took_nothing(old, hub):
    for url, said in ((hub.url, "TRAINTAIL_HUB_TOKEN"), (f"http://127.0.0.1:{free_port()}", "refused")):
        result = traintail("learn", old, "--hub", url, env=with_token("wrong"))
        assert (result.returncode, result.stdout, said in result.stderr) == (2, "", True)


def test_only_the_daemon_writes_while_it_holds_the_state(tmp_path, old, monkeypatch, capfd):
    monkeypatch.setattr("traintail.store.requests._WAIT_SECONDS", 0.0)
    with open_state(tmp_path / "state") as database:
        assert main(["learn", str(old), "--state", str(tmp_path / "state")]) == 2
        assert "took nothing in time" in capfd.readouterr().err
        with database.snapshot() as db:
            assert db.execute("SELECT count(*) FROM classes").fetchone()[0] == 0
            with pytest.raises(sqlite3.OperationalError, match="readonly"):
                db.execute("DELETE FROM classes")
    assert list(tmp_path.glob("state/learn-*")) == []


def test_a_running_hub_takes_what_is_learned_in_its_state(tmp_path, old):
    with running_hub(tmp_path) as hub:
        assert traintail("learn", old, "--state", tmp_path / "state").returncode == 0
        assert [change["kind"] for change in hub.api("changes")["changes"]][-1] == "class_learned"
