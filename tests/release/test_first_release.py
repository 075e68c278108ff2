"""Release 0.1.0 itself, from the repository's history, beside this release."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from tests.hub.parts import RANK_LOGS, running_hub, with_token
from tests.support.daemon import daemon
from tests.support.needs import REPOSITORY, program
from tests.support.processes import traintail, wait_for

pytestmark = pytest.mark.opt_in  # A shallow clone lacks the commit.


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output([program("git"), "archive", "06749d8", "sidecar"], cwd=REPOSITORY)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")

    def start(state, command, *arguments):
        environment = with_token() | {"PYTHONPATH": os.fspath(folder / "sidecar")}
        return daemon(
            state, *arguments, command=(sys.executable, "-m", "traintail", command), env=environment
        )

    return start


def causes(server):
    return [incident["class"] for incident in server.api("incidents")["incidents"]]


def test_its_reader_delivers_to_this_hub(tmp_path, first_release):
    (logs := tmp_path / "logs").mkdir()
    with running_hub(tmp_path / "hub") as hub, first_release(tmp_path, "run", logs, "--hub", hub.url):
        (logs / "gpt.log").write_text(RANK_LOGS[1])
        wait_for(lambda: causes(hub) == ["shape_matmul"], "the incident")
        assert [reader["version"] for reader in hub.api("readers")["readers"]] == ["0.1.0"]
        assert hub.metric("traintail_hub_missing_batches_total") == 0


def test_its_hub_takes_this_readers_batches(tmp_path, first_release):
    (logs := tmp_path / "logs").mkdir()
    with (
        first_release(tmp_path / "hub", "hub", "--settle", "0.2s") as hub,
        daemon(tmp_path, logs, "--hub", hub.url, env=with_token()),
    ):
        (logs / "gpt.log").write_text(RANK_LOGS[1])
        wait_for(lambda: causes(hub) == ["shape_matmul"], "the incident")


def test_its_state_can_be_backed_up_while_it_runs_and_goes_on_in_this_release(tmp_path, first_release):
    (log := tmp_path / "gpt.log").write_text(RANK_LOGS[1])
    with first_release(tmp_path / "old", "run", log, "--settle", "0.2s") as old:
        old.wait_for_metric("traintail_incidents_total", 1)
        events, (incident,) = old.metric("traintail_events_total"), old.api("incidents")["incidents"]
        assert (
            traintail("backup", "--state", tmp_path / "old/state", "--out", tmp_path / "copy").returncode == 0
        )
    assert traintail("restore", "--state", tmp_path / "restored/state", tmp_path / "copy").returncode == 0
    with log.open("a") as file:
        file.write("x.py:1: DeprecationWarning: `fit` is deprecated\n")
    for name in ("old", "restored"):
        with daemon(tmp_path / name, log) as new:
            wait_for(lambda new=new: new.metric("traintail_events_total") > events, "the new line")
            assert new.metric("traintail_events_total") == events + 1
            assert [each["id"] for each in new.api("incidents")["incidents"]] == [incident["id"]]
