"""Trouble that has failed no job must still show, and must not leave the verdict calm."""

import time
from datetime import UTC, datetime

from tests.support.daemon import daemon
from tests.support.processes import traintail, wait_for
from tests.support.readings import NOISE, reading
from tests.support.site import text_of

XID = "gpu-3 kernel: NVRM: Xid (PCI:0000:05:00): 79, pid=1, name=python, GPU has fallen off the bus.\n"


def test_a_loss_at_nan_shows_until_it_recovers(tmp_path):
    (log := tmp_path / "vit.log").write_text("step 1/900 loss 2.5\n")
    with daemon(tmp_path, log) as running, log.open("a", buffering=1) as trainer:

        def says(path):
            return text_of(running.client.get(path, follow_redirects=True))

        trainer.write("".join(f"step {step}/900 loss nan\n" for step in range(2, 9)))
        wait_for(lambda: "1 job diverged or slow in the last" in says("/"), "the verdict")
        assert "8 / 900 NaN" in says("/jobs")
        assert "The loss or the gradient became NaN or infinite, from step 2." in says("/jobs?name=vit")
        assert [job["conditions"] for job in running.api("jobs", condition="nan_loss")["jobs"]] == [
            ["nan_loss"]
        ]
        assert running.metric("traintail_job_condition", training_job="vit", condition="nan_loss") == 1
        trainer.write("".join(f"step {step}/900 loss 2.4\n" for step in range(9, 12)))
        wait_for(lambda: "No job has failed" in says("/"), "a calm verdict")
        assert "NaN" not in says("/jobs")
        assert running.metric("traintail_job_condition") == 0
        changes = [
            each["kind"] for each in running.api("changes")["changes"] if "condition" in each["details"]
        ]
        assert changes == ["condition_began", "condition_ended"]


def test_a_fault_on_an_idle_node_shows_on_the_page_and_in_the_report_and_is_no_job(tmp_path):
    (log := tmp_path / "kern.log").touch()
    with daemon(tmp_path, log) as running:
        log.write_text(f"{datetime.now(UTC).isoformat()} {XID}")
        wait_for(lambda: "1 node fault in the last" in text_of(running.client.get("/")), "the verdict")
        assert "Suspect nodesAll nodes gpu-3" in text_of(running.client.get("/"))
        assert "kern kernel log" in text_of(running.client.get("/jobs"))
        assert "Xid 79" in text_of(running.client.get("/jobs?name=kern", follow_redirects=True))
        assert running.metric("traintail_job_state") == 0
    report = traintail("scan", log, "--format", "html").stdout
    assert '<h1 class="verdict wary">1 kernel event</h1>' in report
    assert "Xid 79" in report


def test_silent_readers_are_named(site):
    site.commit(reading("a", time.time(), NOISE))
    with site.ledger.database.transaction() as db:
        query = """INSERT INTO readers (id, name, version, state, applied, clock_offset, last_seen)
                   VALUES (?1, ?1, '1', ?2, 0, 0, ?3)"""
        db.executemany(query, [(f"on-{state}", state, time.time()) for state in ("silent", "active", "left")])
    assert "1 reader went silent without a goodbye: on-silent." in text_of(site.page("/"))
