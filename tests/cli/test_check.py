"""`traintail check`, beside real daemons and servers. Slurm and Kubernetes are checked in their own tests."""

import contextlib
import os

import pytest

from tests.hub.parts import TOKEN, running_hub
from tests.support.alertmanager import alertmanager
from tests.support.checks import check
from tests.support.daemon import daemon
from tests.support.needs import REPOSITORY
from tests.support.processes import free_port, wait_for
from tests.support.prometheus import prometheus
from tests.support.receivers import SECRET, HttpReceiver


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with running_hub(tmp_path_factory.mktemp("hub")) as running:
        yield running


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    for name in ("gpt.log", "slurm-7.out"):
        (tmp_path / "logs" / name).write_text("step 1/9 loss 2.5\n")
    return tmp_path / "logs"


def listening(running):
    return ["--listen", running.url.removeprefix("http://")]


def test_a_working_installation_passes_and_the_same_file_serves_both_commands(tmp_path, logs, capfd):
    config = tmp_path / "traintail.yaml"
    with HttpReceiver().up() as receiver:
        config.write_text(f"paths: [{logs}]\nroutes: [{{name: chat, url: '{receiver.url}'}}]\n")
        with daemon(tmp_path, "--config", config) as running:
            found = check(capfd, "--config", config, *listening(running))
            assert (found.status, receiver.messages) == (0, [])
            assert "2 logs and 2 jobs: gpt, slurm-7" in found["ok logs"]
            assert "follows 2 files" in found["ok daemon"]
            assert check(capfd, "--config", config, *listening(running), "--send").status == 0
            assert receiver.titles() == ["Test message from traintail"]


def test_each_fault_is_named_with_what_to_do(tmp_path, logs, capfd):
    (empty := tmp_path / "empty").mkdir()
    (empty / "linked.log").symlink_to(logs / "gpt.log")
    (tmp_path / "rules.yaml").write_text("rules: [{id: 7}]")
    nowhere = f"127.0.0.1:{free_port()}"
    found = check(
        capfd, tmp_path / "missing", empty, "--state", logs / "gpt.log", "--rules", tmp_path / "rules.yaml",
        "--listen", nowhere, "--prometheus", f"http://{nowhere}", "--kernel-log", tmp_path / "kmsg",
        "--notify", f"json://{nowhere}/{SECRET}", "--notify", "nothing://known", "--send",
        "--tls-cert", tmp_path / "rules.yaml",
    )  # fmt: skip
    failed = ["daemon", "state", "certificate", "rules", "logs", "kernel log", "messages", "prometheus"]
    assert found.status == 1
    assert all("To do: " in found[f"FAILED {subject}"] for subject in failed)
    assert "cannot be reached" in found["FAILED messages"]
    assert "Apprise does not know" in found["FAILED messages"]
    assert "linked.log" in found["warning logs"]
    assert "holds no log yet" in found["warning logs"]
    assert SECRET not in str(found)


def test_a_sidecar_that_waits_for_its_logs_on_any_port_passes_unless_its_state_is_damaged(tmp_path, capfd):
    options = [tmp_path / "later", "--wait-for-paths", "--listen", "127.0.0.1:0", "--state", tmp_path]
    assert check(capfd, *options).status == 0
    (tmp_path / "traintail.db").write_text("damage")
    assert "is damaged" in check(capfd, *options)["FAILED state"]


def test_a_log_that_this_user_cannot_read_fails(logs, capfd, monkeypatch):
    (logs / "gpt.log").chmod(0)
    if os.geteuid() == 0:  # Root may read anything.
        monkeypatch.setattr(os, "access", lambda path, _: bool(os.stat(path).st_mode & 0o400))
    found = check(capfd, logs)
    assert "gpt.log" in found["FAILED logs"]
    assert "1 log and 1 job: slurm-7" in found["ok logs"]


def test_the_hub_is_asked_about_the_token_and_a_hub_without_readers_says_so(hub, capfd):
    assert "accepts" in check(capfd, "--hub", hub.url, "--hub-token", TOKEN)["ok hub"]
    assert "TRAINTAIL_HUB_TOKEN" in check(capfd, "--hub", hub.url, "--hub-token", "wrong")["FAILED hub"]
    found = check(capfd, *listening(hub))
    assert "no reader" in found["warning daemon"]
    assert "nobody is told" in found["warning messages"]
    assert "No Prometheus" in check(capfd, "--prometheus", hub.url)["FAILED prometheus"]


@pytest.mark.slow
def test_prometheus_must_scrape_this_very_daemon_and_have_the_rules_and_an_alertmanager(tmp_path, hub, capfd):
    rules = REPOSITORY / "deploy/prometheus/alerts.yaml"
    with contextlib.ExitStack() as stack:
        pager = stack.enter_context(alertmanager(tmp_path / "alertmanager"))
        good = stack.enter_context(
            prometheus(tmp_path / "good", hub.url, rules=rules, alertmanager=pager.url)
        )
        other = stack.enter_context(running_hub(tmp_path / "other"))
        bare = stack.enter_context(prometheus(tmp_path / "bare", other.url))
        for server in (good, bare):
            wait_for(lambda server=server: server.value("traintail_build_info"), "a scrape")
        wait_for(lambda: good.get("alertmanagers")["activeAlertmanagers"], "the Alertmanager")
        found = check(capfd, *listening(hub), "--prometheus", good.url)
        assert found.status == 0
        assert all(words in found["ok prometheus"] for words in ("scrapes this", "has all", "Alertmanager"))
        faults = check(capfd, *listening(hub), "--prometheus", bare.url)["FAILED prometheus"]
        assert all(words in faults for words in ("not scraped", "none of traintail's", "no Alertmanager"))
