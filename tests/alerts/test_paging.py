"""From a line in a log to a webhook, through real daemons, Prometheus and Alertmanager."""

import contextlib
import os
import re
import time

import pytest

from tests.dashboards.viewer import Viewer
from tests.support.alertmanager import alertmanager
from tests.support.daemon import daemon
from tests.support.needs import REPOSITORY
from tests.support.processes import TRAINTAIL, traintail, wait_for
from tests.support.prometheus import prometheus, promtool

pytestmark = pytest.mark.slow

NEW, FAILED = "TraintailNewErrorClass", "TraintailJobFailed"
UNKNOWN = "ledgers.DriftError: shard 17 of the vocabulary has drifted"
SHAPE = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x128 and 256x10)"
ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
WORDS = ("has drifted", "cannot be multiplied", "uncorrectable ECC")
DOCUMENTED = re.findall(r"```promql\n(.*?)```", (REPOSITORY / "docs/dashboards.md").read_text(), re.DOTALL)


def crash(log, message):
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(
        f'Traceback (most recent call last):\n  File "train.py", line 9, in <module>\n    step()\n{message}\n'
    )


@pytest.fixture
def monitoring(tmp_path):
    rules = tmp_path / "rules.yaml"
    assert traintail("alerts", "--gather-time", "1s", "--out", rules).returncode == 0
    with (
        alertmanager(tmp_path / "alertmanager") as pager,
        prometheus(tmp_path / "prometheus", rules=rules, alertmanager=pager.url) as server,
    ):
        yield server, pager
        broken = [r for g in server.get("rules")["groups"] for r in g["rules"] if r["health"] == "err"]
        assert broken == []


def paged(pager, name, label):
    return sorted((alert["labels"][label], receiver) for receiver, alert in pager.pages(name))


def let_rules_come_round(server, times=4):
    """Each time, Prometheus sends what fires to Alertmanager again."""
    for _ in range(times):
        query = "max(timestamp(ALERTS))"
        last = server.value(query)
        wait_for(lambda last=last, query=query: server.value(query) > last, "another evaluation")


def test_failures_are_counted_and_page_once_those_who_must_act(tmp_path, monitoring):
    server, pager = monitoring
    logs = tmp_path / "logs"
    crash(logs / "last-week.log", "ledgers.StaleError: this was over before traintail first started")
    crash(logs / "last-month.log", ECC)
    with daemon(tmp_path, logs, "--settle", "0.5s", "--owner", "ada") as first:
        for job, message in {"vit": SHAPE, "llama": ECC, "bert": UNKNOWN}.items():
            crash(logs / f"{job}.log", message)
        (logs / "calm.log").write_text("x.py:1: DeprecationWarning: `fit` is deprecated\n")
        first.wait_for_metric("traintail_incidents_total", 5)
        server.scrape(first.url)
        wait_for(lambda: len(pager.pages()) >= 5, "five pages")
        promtool("check", "metrics", input=first.client.get("/metrics").text)

        counted = server.query("sum by (training_job, category) (traintail_incidents_total)")
        assert {("vit", "shape", 1), ("bert", "code", 1)} < {
            (labels["training_job"], labels["category"], count) for labels, count in counted
        }
        assert server.value('traintail_events_total{training_job="vit", class="shape_matmul"}') == 1
        assert server.value('traintail_lines_total{training_job="bert"}') == 4
        by_blame = {labels["blame"]: count for labels, count in server.query(DOCUMENTED[0])}
        assert by_blame == {"code": 3, "infrastructure": 2}

        ((unknown, _),) = server.query('traintail_class_info{known="false", severity="error"}')
        assert len(server.firing(NEW)) == 1
        for _, alert in pager.pages():
            path = alert["annotations"]["evidence_url"].removeprefix("http://127.0.0.1:9877")
            page = first.client.get(path).raise_for_status().text
            assert any(word in page and word in alert["annotations"]["summary"] for word in WORDS), alert

    with daemon(tmp_path, logs, "--owner", "ada") as second:  # After kill -9, and at another address.
        server.scrape(second.url)
        wait_for(lambda: is_scraped(server, second), "a scrape of the second daemon")
        let_rules_come_round(server)

    assert paged(pager, NEW, "class") == [(unknown["class"], "triage")]
    assert paged(pager, FAILED, "training_job") == [
        ("bert", "job-owners"),
        ("llama", "cluster-operators"),
        ("vit", "job-owners"),
    ]
    assert paged(pager, "TraintailJobHitByNodeFault", "owner") == [("ada", "job-owners")]
    assert len(pager.pages()) == 5


def is_scraped(server, target):
    return server.value(f'up{{instance="{target.url.removeprefix("http://")}"}}') == 1


def test_two_hubs_page_once_and_one_that_returns_elsewhere_invents_no_events(tmp_path, monitoring):
    server, pager = monitoring
    environment = os.environ | {"TRAINTAIL_HUB_TOKEN": "shared"}

    def hub(name):
        return daemon(tmp_path / name, "--settle", "0.5s", command=(TRAINTAIL, "hub"), env=environment)

    with contextlib.ExitStack() as stack:
        hubs = {name: stack.enter_context(hub(name)) for name in ("east", "west")}
        readers = []
        for name, one in hubs.items():
            (logs := tmp_path / name / "logs").mkdir()
            flags = ["--hub", one.url, "--namespace", name]
            readers.append(
                stack.enter_context(daemon(logs.with_name("reader"), logs, *flags, env=environment))
            )
            crash(logs / "bert.log", UNKNOWN)
        for one in hubs.values():
            one.wait_for_metric("traintail_incidents_total", 1)
        server.scrape(*(one.url for one in [*hubs.values(), *readers]))
        wait_for(lambda: len(pager.pages()) >= 3, "three pages")
        assert server.value("count(traintail_class_new_timestamp_seconds > 0)") == 2
        assert len(server.firing(NEW)) == 1

        health = Viewer(server, "health", 60)
        assert sorted(x[-1] for x in health.values("Readers at the hub")) == [0, 0, 2]
        assert len(health.values("Oldest unsent batch")) == 2
        wait_for(lambda: len(Viewer(server, "health", 60).values("Delivery")) == 5, "two scrapes")

        let_rules_come_round(server, 2)
        quiet_since = time.time()
        assert hubs["east"].stop() == 0
        returned = stack.enter_context(hub("east"))
        server.scrape(returned.url, hubs["west"].url)
        wait_for(lambda: is_scraped(server, returned), "a scrape of the hub that returned")
        let_rules_come_round(server)

        assert server.value("count(last_over_time(traintail_events_total[1h]))") == 3  # The trap is set.
        assert Viewer(server, "cluster").values("Failed jobs") == [2]
        assert len(Viewer(server, "cluster").values("Latest incidents")) == 2
        # The table's values are the time of the last sighting, and then any events.
        wait_for(lambda: Viewer(server, "classes").values("All errors")[1:] == [2], "both events")
        assert Viewer(server, "classes", int(time.time() - quiet_since)).values("All errors")[1:] == []
        assert server.value(DOCUMENTED[1]) == 2
        assert server.value(DOCUMENTED[1].replace("10m", f"{int(time.time() - quiet_since)}s")) == 0

    assert len(pager.pages(NEW)) == 1
    assert paged(pager, FAILED, "training_namespace") == [("east", "chat"), ("west", "chat")]
    assert len(pager.pages()) == 3


def test_acknowledging_ends_the_new_class_alert_and_a_regression_has_its_own(tmp_path, monitoring):
    server, pager = monitoring
    (logs := tmp_path / "logs").mkdir()

    def firing():
        rules = (rule for group in server.get("rules")["groups"] for rule in group["rules"])
        return {rule["name"] for rule in rules if rule.get("state") == "firing"}

    with daemon(tmp_path, logs, "--settle", "0.2") as running:
        server.scrape(running.url)
        crash(logs / "gpt.log", UNKNOWN)
        wait_for(lambda: firing() == {NEW, FAILED}, "both alerts", seconds=120)
        path = f"/api/v1/classes/{running.api('classes', inbox='true')['classes'][0]['class']}"
        running.client.patch(path, json={"status": "acknowledged"})
        wait_for(lambda: firing() == {FAILED}, "the new class's alert to end")
        running.client.patch(path, json={"status": "resolved"})
        crash(logs / "bert.log", UNKNOWN)
        wait_for(lambda: pager.pages("TraintailClassRegressed"), "the regression", seconds=120)
        assert NEW not in firing()
