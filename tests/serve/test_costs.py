"""Costs and verdicts, as the API, the page and the metrics show them."""

import time

import pytest

from tests.support.daemon import daemon
from tests.support.processes import wait_for
from tests.support.site import text_of
from tests.support.timeline import HOUR, crash, stamped

ECC = crash("RuntimeError: CUDA error: uncorrectable ECC error encountered", rank=0)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder, now = tmp_path_factory.mktemp("costs"), time.time()
    steps = [(-4 * HOUR + 600 * n, f"step {n}/900 loss 2.{n}") for n in range(24)]
    lines = [
        *steps[:19],
        (-HOUR, "Saving checkpoint to /ckpt"),
        *steps[19:],
        *((0, x) for x in ECC.split("\n")),
    ]
    (folder / "logs").mkdir()
    (folder / "logs/gpt.log").write_text("".join(stamped(now - 60 + at, text) + "\n" for at, text in lines))
    (folder / "logs/vit.log").write_text(crash("KeyError: 'x'", rank=0) + "\n")
    flags = ("--gpus", "8", "--node", "gpu-1", "--owner", "ada", "--settle", "0.2")
    with daemon(folder, folder / "logs", *flags) as running:
        wait_for(lambda: running.metric("traintail_incidents_total") == 2, "both incidents")
        yield running


def test_the_api_sums_by_cause_owner_and_node(running):
    costs = running.api("costs", since="1d")
    assert costs["total"] == {"gpu_hours_lost": 8, "incidents": 2, "incidents_of_unknown_cost": 1}
    assert [(x["title"], x["gpu_hours_lost"]) for x in costs["by_class"]] == [
        ("Uncorrectable ECC error", 8),
        ("KeyError: 'x'", None),
    ]
    assert [(x["owner"], x["jobs"]) for x in costs["by_owner"]] == [("ada", 2)]
    assert [(x["node"], x["gpu_hours_lost"]) for x in costs["by_node"]] == [("gpu-1", 8)]
    assert running.api("costs", until="1d")["total"]["gpu_hours_lost"] is None
    assert running.client.get("/api/v1/costs?by=owner").status_code == 400


def test_the_metrics_agree_and_leave_out_the_unknown(running):
    for by, labels in (("class", {"class": "gpu_ecc_error"}), ("owner", {"owner": "ada"}), ("node", {})):
        assert running.metric(f"traintail_{by}_lost_gpu_seconds", labels) == 8 * HOUR
    goodputs = [x for x in running.samples() if x.name == "traintail_job_goodput_ratio"]
    assert [(x.labels["training_job"], x.value) for x in goodputs] == [("gpt", pytest.approx(0.75, abs=0.01))]


def test_the_page_says_what_is_known_and_what_is_not(running):
    def says(path):
        return text_of(running.client.get(path, follow_redirects=True))

    assert "At least 8.0 GPU-hours lost" in says("/costs")
    assert "Uncorrectable ECC error 8.0 1 1 KeyError: 'x' unknown 1 1" in says("/costs")
    assert "GoodputUnknown" in says("/jobs?name=vit")
    (incident,) = running.api("incidents", job="gpt")["incidents"]
    page = says(f"/incidents/{incident['id']}")
    assert "Retry on other nodes. The fault lies in gpu-1" in page
    assert "8.0 GPU-hours: 1 h of unsaved work" in page
