"""The demo's alerts, on a real Prometheus."""

import re

import pytest

from tests.support.demo import scraped_demo
from tests.support.needs import REPOSITORY
from tests.support.processes import wait_for

NEW = ("skewerror", "gpu_ecc_error", "xid_double_bit_ecc")


@pytest.fixture
def server(tmp_path):
    with scraped_demo(tmp_path, REPOSITORY / "deploy/prometheus/alerts.yaml") as (server, _):
        yield server


def plain(name):
    return re.sub(r"_[0-9a-f]{10}$", "", name)


@pytest.mark.slow
def test_the_live_failures_raise_their_alerts_and_the_old_ones_and_the_noisy_job_none(server):
    def raised():
        alerts = (alert["labels"] for alert in server.get("alerts")["alerts"])
        return sorted(
            (x["alertname"][9:], plain(x.get("training_job") or x.get("training_node") or x["class"]))
            for x in alerts
        )

    failed = ("vit-large", "two-tower", "moe-router", "diffusion-xl", "diarization", "reward-model")
    failed += ("ctr-hourly", "video-mae")
    expected = [("CrashLoop", "reward-model"), ("NanLoss", "tts-flow")]
    expected += [("JobHitByNodeFault", "diffusion-xl"), ("JobHitByNodeFault", "diarization")]
    expected += [("NodeFault", "gpu-07"), ("SuspectNode", "gpu-07")]
    expected += [*(("JobFailed", job) for job in failed), *(("NewErrorClass", name) for name in NEW)]
    wait_for(lambda: set(expected) <= set(raised()), "the alerts")
    assert [alert for alert in raised() if alert != ("JobStalled", "sft-mixture")] == sorted(expected)

    noisy = 'traintail_events_total{training_job="asr-finetune", severity="error"}'
    assert server.value(f"sum({noisy})") > 100
    assert server.query('last_over_time(ALERTS{training_job="asr-finetune"}[10m])') == []
    owners = {
        x["training_job"]: x.get("owner") for x, _ in server.query('ALERTS{alertname="TraintailJobFailed"}')
    }
    assert (owners["video-mae"], owners["ctr-hourly"]) == ("vision-user-2", "ranking-user-1")
