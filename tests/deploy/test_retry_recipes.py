"""The recipes in deploy/retry, with a real Slurm and a real Job controller. No other operator is run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.deploy.manifests import DEPLOY
from tests.exec.test_retries import CRASH, HTTP, UNKNOWN
from tests.support import slurm as slurm_support
from tests.support.needs import program
from tests.support.processes import TRAINTAIL, running, wait_for


def recipe(name):
    return yaml.safe_load((DEPLOY / "retry" / name).read_text())


def status_of(template, error, folder):
    """Run a pod's command, with a trainer that fails in this way."""
    (container,) = template["spec"]["containers"]
    variables = {
        "PATH": f"{Path(TRAINTAIL).parent}:{os.environ['PATH']}",
        "TRAINTAIL_HISTORY": f"{folder}/history",
    }
    assert "TRAINTAIL_HISTORY" in [each["name"] for each in container["env"]]
    command = [*container["command"], sys.executable, "-c", error]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, timeout=60).returncode


@pytest.fixture(scope="module")
def controller(cluster):
    flags = [
        f"--kubeconfig={cluster.kubeconfig}",
        "--controllers=job",
        "--leader-elect=false",
        "--secure-port=0",
    ]
    with running([program("kube-controller-manager"), *flags], cluster.folder / "controller.log"):
        yield cluster


def reason_after(cluster, name, spec, status):
    """Let a Job's first pod end with this status. Return why the Job fails, or None if it gets another pod."""
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name, "namespace": "traintail"}}
    cluster.create(job | {"spec": spec})
    path, count = "/api/v1/namespaces/traintail/pods", spec.get("parallelism", 1)

    def pods():
        return cluster.call("GET", path, labelSelector=f"job-name={name}")["items"]

    def reasons():
        found = cluster.call("GET", f"/apis/batch/v1/namespaces/traintail/jobs/{name}")["status"]
        return [each["reason"] for each in found.get("conditions", [])]

    wait_for(lambda: len(pods()) == count, "the pods", seconds=60)
    # An old time of death spares the test the controller's back-off.
    ended = {"terminated": {"exitCode": status, "finishedAt": "2020-01-01T00:00:00Z"}}
    container = {
        "name": "trainer",
        "image": "x",
        "imageID": "",
        "ready": False,
        "restartCount": 0,
        "state": ended,
    }
    failed = {"status": {"phase": "Failed", "containerStatuses": [container]}}
    cluster.call("PATCH", f"{path}/{pods()[0]['metadata']['name']}/status", failed)
    wait_for(lambda: reasons() or len(pods()) > count, "the controller's decision", seconds=60)
    return next(iter(reasons()), None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "error", "reason"), [("stop", CRASH, "PodFailurePolicy"), ("retry", HTTP, None)]
)
def test_a_job_fails_at_once_or_gets_another_pod(controller, tmp_path, name, error, reason):
    spec = recipe("job.yaml")["spec"]
    assert (
        reason_after(controller, f"job-{name}", spec, status_of(spec["template"], error, tmp_path)) == reason
    )


@pytest.mark.slow
@pytest.mark.parametrize(("name", "error", "is_final"), [("stop", CRASH, True), ("retry", HTTP, False)])
def test_a_jobsets_job_gives_the_reason_that_its_rule_needs(controller, tmp_path, name, error, is_final):
    jobset = recipe("jobset.yaml")["spec"]
    (rule,), spec = jobset["failurePolicy"]["rules"], jobset["replicatedJobs"][0]["template"]["spec"]
    reason = reason_after(controller, f"set-{name}", spec, status_of(spec["template"], error, tmp_path))
    assert (reason is not None, reason in rule["onJobFailureReasons"]) == (True, is_final)


def test_a_pytorchjobs_pod_asks_for_one_retry_of_an_unknown_error_and_then_for_none(tmp_path):
    worker = recipe("pytorchjob.yaml")["spec"]["pytorchReplicaSpecs"]["Worker"]
    first, second = (status_of(worker["template"], UNKNOWN, tmp_path) for _ in range(2))
    assert (worker["restartPolicy"], first >= 128, 0 < second < 128) == ("ExitCode", True, True)


def is_requeued(slurm, job):
    shown = slurm.ask("scontrol", "show", "job", job)
    return "Restarts=1" in shown and "JobState=PENDING" in shown


@pytest.mark.slow
def test_slurm_requeues_an_unknown_error_once_and_a_shape_error_never(tmp_path):
    with slurm_support.cluster() as slurm:
        for name, error, starts in (("shape", CRASH, 1), ("unknown", UNKNOWN, 2)):
            (folder := tmp_path / name).mkdir()
            (folder / "train.py").write_text(error)
            job = slurm.submit(folder, DEPLOY / "retry/requeue.sbatch")

            if starts > 1:
                wait_for(lambda job=job: is_requeued(slurm, job), "the requeue", seconds=120)
                # It would wait for two minutes. Within the same second, its node would refuse it.
                slurm.ask("scontrol", "update", f"JobId={job}", "StartTime=now+3")
            assert slurm.wait_for_end(job) == ("FAILED", 1)
            assert (folder / f"slurm-{job}.out").read_text().count("traintail: start") == starts
