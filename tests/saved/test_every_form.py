"""The same logs go through every form and both receivers, and get the same diagnosis."""

import gzip
import json

import pytest

import traintail
from tests.support import forms
from tests.support.logs import CPU_NOTICE, traceback
from tests.support.needs import REPOSITORY
from tests.support.processes import wait_for
from tests.support.shipping import receiver

STEPS = "".join(f"step {n}/100 loss 3.{n}\n" for n in range(1, 9))
LOGS = {
    "unknown": CPU_NOTICE + "\n" + STEPS + traceback("KeyError: 'größe, \"label\"'"),
    "torchrun": (REPOSITORY / "tests/hub/fixtures/rank1.log").read_text(),
    "killed": STEPS + "traintail: exit 137\n",
    "healthy": STEPS
    + traceback().replace("<module>", "load")
    + "step 98/100 loss 2.5\nstep 99/100 loss 2.5\nstep 100/100 loss 2.5\n",
}
INCIDENT_KEYS = ("class", "message", "rank", "user_frame", "step")


def diagnosis(job, incidents):
    classes = {each["class"]: each["count"] for each in job["classes"]}
    return (
        classes,
        (job["progress"] or {}).get("step"),
        [[each[key] for key in INCIDENT_KEYS] for each in incidents],
    )


def scanned(*paths):
    jobs = json.loads(json.dumps(traintail.scan(*paths).as_json()))["jobs"]
    return [diagnosis(job, job["incidents"]) for job in jobs]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    plain = {name: scanned(forms.saved(folder, f"{name}.log", text))[0] for name, text in LOGS.items()}
    assert [len(incidents) for *_, incidents in plain.values()] == [1, 1, 1, 0]
    return plain


@pytest.mark.parametrize(("name", "form"), (forms.EXPORTS | forms.PACKED).items())
def test_a_saved_log(name, form, expected, tmp_path):
    for log, text in LOGS.items():
        assert scanned(forms.saved(tmp_path / log, name, form(text.splitlines()))) == [expected[log]], log


@pytest.mark.slow
def test_a_received_log_that_is_split_between_requests(expected, tmp_path):
    def resource(pod):
        return {"k8s.namespace.name": "ml", "k8s.pod.name": pod, "k8s.container.name": "pytorch"}

    with receiver(tmp_path) as running:
        senders = {
            "fluentbit": lambda x, pod: running.send(forms.json_lines(forms.fluent_bit(x, pod_name=pod))),
            "vector": lambda x, pod: running.send(json.dumps(forms.vector(x, pod)), compress=gzip.compress),
            "json": lambda x, pod: running.send_otlp(forms.otlp(x, resource(pod)), as_json=True),
            "protobuf": lambda x, pod: running.send_otlp(
                forms.otlp(x, resource(pod)), compress=gzip.compress
            ),
        }
        for sender, send in senders.items():
            for log, text in LOGS.items():
                records = forms.timed(text.splitlines())
                for part in (records[:-4], records[-4:]):
                    send(part, f"{sender}{log}-worker-0").raise_for_status()

        def received():
            incidents = running.api("incidents")["incidents"]
            jobs = (running.api(f"jobs/{job['id']}") for job in running.api("jobs")["jobs"])
            return {x["name"]: diagnosis(x, [y for y in incidents if y["job_id"] == x["id"]]) for x in jobs}

        wanted = {sender + log: expected[log] for sender in senders for log in LOGS}
        running.wait_for_metric("traintail_incidents_total", 3 * len(senders))
        wait_for(lambda: len(received()) == len(wanted), "every job")
        assert received() == wanted
