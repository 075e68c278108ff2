"""`run --receive`, as a process."""

import gzip
import json
import logging
import os

import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource

from tests.support import forms
from tests.support.daemon import daemon
from tests.support.logs import CPU_NOTICE, SHAPE_ERROR, traceback
from tests.support.processes import TRAINTAIL, traintail, wait_for
from tests.support.shipping import TOKEN, receiver

CRASH = forms.timed([CPU_NOTICE, *traceback().splitlines()])
PROTOBUF = "application/x-protobuf"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with receiver(tmp_path_factory.mktemp("receiver"), "--select-namespace", "!kube-system") as running:
        yield running


def incident_of(running, job):
    (incident,) = wait_for(lambda: running.api("incidents", job=job)["incidents"], "an incident")
    return incident


def test_it_needs_a_token_or_a_path():
    assert "TRAINTAIL_HUB_TOKEN" in traintail("run", "--receive").stderr
    assert "PATH is required, or --receive" in traintail("run").stderr


def test_what_is_acknowledged_survives_a_kill_and_counts_once_when_it_comes_again(tmp_path):
    first, second = (json.dumps(forms.vector(part)) for part in (CRASH[:4], CRASH[4:]))
    with receiver(tmp_path) as running:
        assert running.send(first).json() == {"records": 4}
    with receiver(tmp_path) as running:
        assert running.metric("traintail_lines_total") == 4
        for body in (first, second, second):
            running.send(body, compress=gzip.compress).raise_for_status()
        incident = incident_of(running, "gpt")
        assert (incident["message"], incident["user_frame"]) == (SHAPE_ERROR, "/work/model.py:31 in forward")
        assert (incident["pod"], incident["node"], incident["backlog"]) == ("gpt-worker-0", "gpu-7", False)
        assert running.metric("traintail_lines_total") == len(CRASH)
        assert running.metric("traintail_receive_repeated_requests_total") == 2


def test_the_opentelemetry_sdk_is_understood(running, caplog):
    provider = LoggerProvider(Resource.create({"service.name": "sdk", "host.name": "gpu-3"}))
    exporter = OTLPLogExporter(f"{running.url}/v1/logs", headers={"Authorization": f"Bearer {TOKEN}"})
    provider.add_log_record_processor(BatchLogRecordProcessor(exporter))
    logger = provider.get_logger("train")
    logger.emit(body="step 7/100 loss 2.5", severity_number=SeverityNumber.INFO)
    logger.emit(body="slow disk", severity_number=SeverityNumber.WARN)
    failure = {"exception.message": "shapes", "exception.stacktrace": traceback()}
    logger.emit(body="fit failed", severity_text="ERROR", attributes=failure)
    provider.shutdown()
    incident = incident_of(running, "sdk")
    assert (incident["message"], incident["step"], incident["node"]) == (SHAPE_ERROR, 7, "gpu-3")
    assert running.api("classes", q="slow disk", severity="warning")["total"] == 1
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_a_line_that_is_not_utf_8_spoils_nothing(running):
    body = forms.as_protobuf(forms.otlp([(forms.START, "@@"), *CRASH], {"service.name": "stray"}))
    assert running.send(body.replace(b"@@", b"\xff\xc0"), "/v1/logs", PROTOBUF).status_code == 200
    assert incident_of(running, "stray")["message"] == SHAPE_ERROR


def test_a_files_path_gives_the_job_and_the_rank_that_it_gives_on_disk(running):
    path = "/scratch/tune_abcdefgh/attempt_1/3/stderr.log"
    records = [{"message": line, "file": path, "host": "gpu-1"} for _, line in CRASH]
    running.send(forms.json_lines(records)).raise_for_status()
    incident = incident_of(running, "tune")
    assert (incident["rank"], incident["attempt"], incident["file"]) == (3, 1, f"gpu-1:{path}")


def test_a_pods_labels_give_its_job_and_owner_and_a_service_cannot_fail(running):
    labels = {"training.kubeflow.org/job-name": "llama", "traintail/owner": "user1"}
    for pod in (
        {"pod_name": "web-7d9f8-x2b4c", "labels": {"pod-template-hash": "7d9f8"}},
        {"pod_name": "left-out-worker-0", "namespace_name": "kube-system"},
        {"pod_name": "own-worker-0", "labels": {"traintail/sidecar": "true"}},
        {"pod_name": "odd", "labels": labels, "docker_id": "a"},
    ):
        running.send(json.dumps(forms.fluent_bit(CRASH, **pod))).raise_for_status()
    assert incident_of(running, "llama")["owner"] == "user1"
    failed = {incident["job"] for incident in running.api("incidents")["incidents"]}
    assert not [job for job in failed if job.startswith(("web", "left-out", "own"))]
    running.send(json.dumps(forms.fluent_bit(CRASH[:1], pod_name="odd", labels=labels, docker_id="b")))
    assert running.api("jobs", name="llama")["jobs"][0]["attempt"] == 1


@pytest.mark.parametrize(
    ("body", "options", "status", "words"),
    [
        ("{}", {"token": "wrong"}, 401, "TRAINTAIL_HUB_TOKEN"),
        ('{"log": "cut', {}, 400, "Unterminated string"),
        ("[1]", {}, 400, "JSON object"),
        ('{"what": "hello"}', {}, 400, "no record has a message"),
        ("[" * 100_000, {}, 400, "nested too deeply"),
        ("{}", {"kind": "application/msgpack"}, 415, "json_lines"),
        ("{}", {"compress": lambda body: body}, 400, "not gzip"),
        (" " * (17 << 20), {"compress": gzip.compress}, 413, "once decompressed"),
        ("{}", {"path": "/v1/logs", "kind": "text/plain"}, 415, "Content-Type"),
        ('{"log": "hello"}', {"path": "/v1/logs"}, 400, "/api/v1/logs"),
        ('{"resourceLogs": [{"scopeLogs": 7}]}', {"path": "/v1/logs"}, 400, "scopeLogs"),
        ('[{"log": "a"}]', {"path": "/v1/logs"}, 400, "/api/v1/logs"),
        ('{"resourceLogs": []}', {}, 400, "is OTLP"),
        (b"\x1f\x8b\x08", {}, 400, "Content-Encoding"),
        ("hello", {"path": "/v1/logs", "kind": PROTOBUF}, 400, "ExportLogsServiceRequest"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_with_the_reason(running, body, options, status, words):
    answer = running.send(body, **options)
    said = Status.FromString(answer.content).message if options.get("kind") == PROTOBUF else answer.text
    assert (answer.status_code, words in said) == (status, True), said


def test_a_receiver_may_send_to_a_hub(tmp_path):
    environment = os.environ | {"TRAINTAIL_HUB_TOKEN": TOKEN}
    with (
        daemon(tmp_path / "hub", "--settle", "1s", command=(TRAINTAIL, "hub"), env=environment) as hub,
        receiver(tmp_path / "receiver", "--hub", hub.url) as running,
    ):
        running.send_otlp(forms.otlp(CRASH)).raise_for_status()
        assert incident_of(hub, "gpt")["message"] == SHAPE_ERROR
