import os
import re
from pathlib import Path

import pytest
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.needs import REPOSITORY
from tests.support.prometheus import promtool
from tests.support.readings import ECC, NOISE, RESET, SHAPE, reading, tally, unknown_error
from traintail.health import Health
from traintail.model import Batch, Progress
from traintail.serve.metrics import Exporter
from traintail.serve.metrics.reference import reference
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.limits import DAY, Limits

GOLDEN = Path(__file__).with_name("golden.prom")
NOW = 1_700_000_000


@pytest.fixture
def ledger(tmp_path):
    ledger = Ledger(Database(tmp_path / "state.db"))
    yield ledger
    ledger.database.close()


def feed(ledger, now, *readings):
    ledger.commit(Batch(list(readings)), now)
    ledger.tick(now + 60)


def scrape(ledger, **options):
    return generate_latest(Exporter(ledger.database, Health(NOW, files=3), **options).scrape()).decode()


def samples(ledger, name=""):
    families = text_string_to_metric_families(scrape(ledger))
    return [sample for family in families for sample in family.samples if sample.name.startswith(name)]


def values(ledger, name, label):
    return {sample.labels[label]: sample.value for sample in samples(ledger, name)}


@pytest.fixture
def cluster(ledger):
    feed(ledger, NOW, reading("old", NOW - 3 * DAY, SHAPE, backlog=True))
    feed(
        ledger,
        NOW + 100,
        reading("bert", NOW + 100, NOISE, NOISE, progress=Progress(NOW + 100, 120, 1000, 0.5, 2.25, 1.5)),
        reading("gpt", NOW + 100, SHAPE, RESET, node="gpu-1"),
        reading("vit", NOW + 100, unknown_error("secret")),
    )
    return ledger


def test_the_scrape_is_the_golden_one(cluster):
    text = re.sub(r'(ledger|version|incident)="[^"]+"', r'\1="..."', scrape(cluster))
    text = re.sub(
        r"(?m)^(# HELP|traintail_cpu_seconds_total|traintail_resident_memory_bytes|traintail_start_timestamp_seconds) .*\n",
        "",
        text,
    )
    text = "".join(sorted(text.splitlines(keepends=True)))
    if os.environ.get("UPDATE_GOLDEN"):
        GOLDEN.write_text(text)
    assert text == GOLDEN.read_text(), "a published name is never changed; UPDATE_GOLDEN=1 takes in additions"


def test_promtool_finds_no_fault(cluster):
    promtool("check", "metrics", input=scrape(cluster))


def test_the_manual_lists_every_metric():
    assert (REPOSITORY / "docs/metrics.md").read_text() == reference(), "run `make generate`"


def test_a_reader_with_a_hub_exports_no_counts(cluster):
    text = scrape(cluster, has_ledger=False)
    assert "traintail_files 3.0" in text
    assert "training_job" not in text
    assert "traintail_class" not in text


def test_without_templates_no_text_of_a_log_is_served(cluster):
    assert "KeyError: secret" in scrape(cluster)
    assert "KeyError: secret" not in scrape(cluster, templates=False)


def test_odd_text_stays_one_label(ledger):
    name = 'a"b\\c\nd{e="f"} 1\x01é'
    feed(ledger, NOW, reading(name, NOW, SHAPE))
    assert values(ledger, "traintail_lines_total", "training_job") == {name: 10}
    promtool("check", "metrics", input=scrape(ledger))


def test_a_loss_that_is_no_number_does_not_break_the_scrape(ledger):
    losses = {"nan": float("nan"), "inf": float("inf"), "huge": 1.7976931348623157e308, "fine": 1e-9}
    feed(ledger, NOW, *(reading(job, NOW, progress=Progress(NOW, 1, loss=x)) for job, x in losses.items()))
    assert values(ledger, "traintail_job_loss", "training_job") == {"fine": 1e-9}


def test_only_errors_outside_the_backlog_are_new_or_reported(cluster):
    new = values(cluster, "traintail_class_new_timestamp_seconds", "class")
    assert new == {"shape_matmul": 0, "peer_gone": 0, "keyerror_secret": NOW + 100}
    reported = values(cluster, "traintail_recent_incident_reported", "training_job")
    assert reported == {"gpt": NOW + 160, "vit": NOW + 160}


def test_a_new_rule_for_a_known_message_makes_no_new_class(cluster):
    renamed = reading("later", NOW + 300, ECC)
    renamed.findings.tallies[0].fingerprint = tally(unknown_error("secret"), NOW).fingerprint
    feed(cluster, NOW + 300, renamed)
    assert values(cluster, "traintail_class_new_timestamp_seconds", "class")["ecc"] == 0


def test_learning_makes_a_class_known_and_not_new(cluster):
    assert values(cluster, "traintail_class_info", "known").keys() == {"true", "false"}
    cluster.learn([tally(unknown_error("secret"), NOW)], NOW + 200)
    assert values(cluster, "traintail_class_info", "known").keys() == {"true"}
    assert not any(values(cluster, "traintail_class_new_timestamp_seconds", "class").values())


def test_a_corrected_cause_moves_the_gauge_and_not_the_counter(ledger):
    feed(ledger, NOW, reading("gpt", NOW, RESET))
    feed(ledger, NOW + 100, reading("gpt", NOW - 1, ECC))
    assert values(ledger, "traintail_incidents_total", "class") == {"peer_gone": 1}
    assert values(ledger, "traintail_incident_timestamp_seconds", "class") == {"ecc": NOW - 1}


def test_an_incident_has_no_gauge_until_it_is_counted(ledger):
    feed(ledger, NOW, reading("gpt", NOW, SHAPE))
    ledger.commit(Batch([reading("gpt", NOW + 100, ECC, attempt=1)]), NOW + 100)
    assert values(ledger, "traintail_incident_timestamp_seconds", "class") == {"shape_matmul": NOW}
    ledger.tick(NOW + 200)
    assert values(ledger, "traintail_incident_timestamp_seconds", "class") == {"ecc": NOW + 100}


def test_a_jobs_gauges_go_with_its_counters(cluster):
    cluster.tick(NOW + 2 * DAY)
    assert "training_job" not in scrape(cluster)


@pytest.mark.parametrize("backlog", [True, False])
def test_overflow_in_old_logs_is_counted_but_has_no_time(ledger, backlog):
    ledger.limits = Limits(classes_per_job=1)
    feed(ledger, NOW, reading("gpt", NOW, unknown_error("a"), unknown_error("b"), backlog=backlog))
    found = [sample.value for sample in samples(ledger, "traintail_class_overflow")]
    assert found == ([1] if backlog else [1, NOW])


def test_the_limit_of_series_holds_and_the_latest_failure_shows(ledger):
    progress = Progress(NOW, 1, 2, 3, 4, 5)
    for attempt in range(25):
        now = NOW + attempt * 10
        feed(ledger, now, *(reading(f"loop-{n}", now, SHAPE, attempt=attempt) for n in range(30)))
    feed(ledger, NOW + 300, *(reading(f"job-{n}", NOW, NOISE, progress=progress) for n in range(900)))
    feed(ledger, NOW + 400, *(reading(f"job-{n}", NOW + 400, unknown_error(n)) for n in range(1, 600)))
    feed(ledger, NOW + 500, reading("job-0", NOW + 500, ECC))
    assert 7000 < len(samples(ledger)) <= 10_000
    assert "job-0" in values(ledger, "traintail_recent_incident_reported", "training_job")
    assert "ecc" in values(ledger, "traintail_class_new_timestamp_seconds", "class")


def test_old_logs_make_way_for_the_gauge_of_a_new_failure(ledger):
    feed(ledger, NOW, *(reading(f"old-{n}", NOW - 10 * DAY, NOISE, backlog=True) for n in range(1000)))
    feed(ledger, NOW + 70, reading("today", NOW + 70, SHAPE))
    assert list(values(ledger, "traintail_recent_incident_reported", "training_job")) == ["today"]
    assert len(samples(ledger)) <= 10_000
