"""`run --slurm` and the example sbatch script, on a real Slurm of one node."""

import contextlib
import json
import re
import sys
import time

import pytest

from tests.deploy.manifests import DEPLOY
from tests.support.checks import check
from tests.support.daemon import daemon
from tests.support.needs import program
from tests.support.processes import wait_for
from tests.support.receivers import HttpReceiver
from tests.support.slurm import USER, cluster

pytestmark = pytest.mark.slow

SETTLE = 1.0
QUICK_RUN = """\
import functools, sys
from traintail.cli.main import main
from traintail.daemon import slurm
slurm.SlurmScheduler = functools.partial(slurm.SlurmScheduler, interval={interval})
sys.exit(main())
"""
TRACEBACK = r"""printf 'Traceback (most recent call last):\n  File "train.py", line 3, in <module>\n%s\n' """
STEPS = 'for i in $(seq {} {}); do echo "step $i/1000 loss=0.5"; sleep 0.1; done'
HOSTILE_NAME = "a b|FAILED|768 UserId=mallory(0)\n1|1|FAILED|mallory"


@pytest.fixture(scope="module")
def slurm():
    with cluster() as slurm:
        yield slurm


class Site:
    """A daemon on a folder of logs, with a count of its calls to squeue."""

    def __init__(self, slurm, folder, running):
        self.slurm, self.logs, self.calls, self.daemon = slurm, folder / "logs", folder / "calls", running

    def submit(self, name, script, *flags):
        return self.slurm.submit(self.logs, f"--output={name}.out", *flags, "--wrap", script)

    def job(self, name):
        return next((job for job in self.daemon.api("jobs")["jobs"] if job["name"] == name), {})

    def wait_until(self, name, **fields):
        wait_for(lambda: fields.items() <= self.job(name).items(), f"{name} to have {fields}", seconds=30)

    def outcome(self, name, reason):
        """Waits for this word of Slurm's, and returns the exit code."""
        wait_for(
            lambda: (self.job(name).get("outcome") or {}).get("reason") == reason, f"{name} {reason}", 200
        )
        return self.job(name)["outcome"]["exit_code"]

    def incidents(self, name):
        return self.daemon.api("incidents", job=name)["incidents"]

    def the_incident(self, name):
        [incident] = wait_for(lambda: self.incidents(name), f"an incident of {name}")
        return incident

    def count_calls(self):
        return len(self.calls.read_text().splitlines()) if self.calls.exists() else 0

    def settle(self):
        """Waits until whatever Slurm or a log has said by now would have been counted."""
        calls = self.count_calls()
        wait_for(lambda: self.count_calls() >= calls + 2, "two more calls")
        time.sleep(SETTLE + 1.5)


@contextlib.contextmanager
def watching(slurm, folder, *flags, interval=0.5):
    (folder / "logs").mkdir()
    (folder / "squeue").write_text(f'#!/bin/sh\necho >>{folder}/calls\nexec {program("squeue")} "$@"\n')
    (folder / "squeue").chmod(0o755)
    environment = slurm.environment | {"PATH": f"{folder}:{slurm.environment['PATH']}", "SQUEUE_USERS": "bin"}
    command = (sys.executable, "-c", QUICK_RUN.format(interval=interval), "run")
    arguments = ("--slurm", "--settle", SETTLE, *flags, folder / "logs")
    with daemon(folder, *arguments, command=command, env=environment) as running:
        yield Site(slurm, folder, running)


def submit_example(slurm, folder, code, *flags):
    (folder / "train.py").write_text(code)
    return slurm.submit(folder, *flags, DEPLOY / "slurm/train.sbatch")


# The jobs of one test run side by side, since each takes seconds and xdist would start a cluster for each test.
def test_slurm_decides_whether_a_job_failed(slurm, tmp_path):
    with watching(slurm, tmp_path) as site:
        began, logs = time.monotonic(), site.logs
        (tmp_path / "link").symlink_to(logs)
        site.submit("silent", "echo 'bad config'; exit 3", "--gres=gpu:2", "--job-name", HOSTILE_NAME)
        site.submit("killed", "echo 'step 1/9 loss=2.0'; kill -9 $$")
        site.submit("empty", "exit 4")
        site.submit("nowhere/unopened", "true")
        site.submit("caught", f"{STEPS.format(1, 3)}; {TRACEBACK} 'KeyError: 1'; {STEPS.format(4, 9)}")
        site.submit("apart", f"echo go; {TRACEBACK} 'KeyError: 1' >&2; exit 1", "--error=errors-%j.txt")
        array = slurm.submit(tmp_path / "link", "--array=0-2", "--wrap", "echo go; exit $SLURM_ARRAY_TASK_ID")
        named = site.submit("../link/%x/%u-%4j-%N", "echo go; exit 5", "--job-name=.")
        cancelled = site.submit("cancelled", STEPS.format(1, 999))
        code = "import atexit, os\natexit.register(os._exit, 3)\nimport flash_attn_9"
        example = submit_example(slurm, logs, code, "--ntasks=2", "--output=example.out")
        site.wait_until("cancelled", owner=USER, state="running")
        slurm.ask("scancel", cancelled)

        assert site.outcome("silent", "FAILED") == 3
        incident = site.the_incident("silent")
        assert (incident["owner"], incident["node"]) == (USER, "node-0")
        assert "bad config" in incident["message"]
        assert site.outcome("killed", "FAILED") == 137
        assert site.outcome("empty", "FAILED") == 4
        assert "could not be opened" in site.the_incident("unopened")["message"]
        assert site.outcome("caught", "COMPLETED") == 0
        assert site.outcome("apart", "FAILED") == 1
        assert "KeyError" in site.the_incident("apart")["message"]
        assert site.outcome(f"slurm-{array}_0", "COMPLETED") == 0
        assert [site.outcome(f"slurm-{array}_{task}", "FAILED") for task in (1, 2)] == [1, 2]
        [by_host] = [log.stem for log in logs.glob(f"{USER}-{named:0>4}-*.out")]
        assert site.outcome(by_host, "FAILED") == 5
        site.outcome("cancelled", "CANCELLED")
        assert slurm.wait_for_end(example) == ("FAILED", 3)
        assert "No module named 'flash_attn_9'" in (logs / "example.diagnosis").read_text()
        assert site.outcome("example", "FAILED") == 3

        site.settle()
        failed = ["silent", "killed", "empty", "unopened", "apart", "example", by_host]
        failed += [f"slurm-{array}_1", f"slurm-{array}_2"]
        assert sorted(each["job"] for each in site.daemon.api("incidents")["incidents"]) == sorted(failed)
        assert site.daemon.metric("traintail_incidents_total") == len(failed)
        states = {job["name"]: job["state"] for job in site.daemon.api("jobs")["jobs"]}
        others = {"caught": "finished", f"slurm-{array}_0": "finished", "cancelled": "unknown"}
        assert states == dict.fromkeys(failed, "failed") | others
        assert site.count_calls() <= (time.monotonic() - began) / 0.5 + 8


def test_a_job_that_is_cancelled_before_any_call_has_listed_it_does_not_page(slurm, tmp_path):
    with watching(slurm, tmp_path, interval=7) as site:
        job = site.submit("young", STEPS.format(1, 999))
        site.wait_until("young", state="running")
        slurm.ask("scancel", job)
        site.outcome("young", "CANCELLED")
        time.sleep(SETTLE + 1)
        assert site.daemon.metric("traintail_incidents_total") == 0
        assert site.incidents("young") == []


def requeue(site, *, is_hurried):
    """Requeues jobs whose second attempt succeeds, and checks that each has one incident."""
    first = f'if [ -z "$SLURM_RESTART_COUNT" ]; then {STEPS.format(1, 999)}; fi; '
    jobs = {
        "truncated": site.submit("truncated", first + STEPS.format(1, 20), "--open-mode=truncate"),
        "appended": site.submit("appended", first + STEPS.format(1, 20), "--open-mode=append"),
        "quiet": site.submit("quiet", first + "sleep 3", "--open-mode=append"),
    }
    for name, job in jobs.items():
        site.wait_until(name, owner=USER, state="running")
        site.slurm.ask("scontrol", "requeue", job)
    for name in jobs:
        site.outcome(name, "REQUEUED")
        assert site.job(name)["state"] == "failed"
    for job in jobs.values() if is_hurried else ():
        # Slurm can fail a launch that follows the requeue within a second or two.
        site.slurm.ask("scontrol", "update", f"JobId={job}", "StartTime=now+3")
    for name in jobs:
        site.outcome(name, "COMPLETED")
    site.settle()
    for name in jobs:
        assert site.job(name)["state"] == "finished"
        assert site.the_incident(name)["class"] == "preempted"


def test_a_requeue_is_one_incident_and_the_next_attempt_can_succeed(slurm, tmp_path):
    with watching(slurm, tmp_path) as site:
        requeue(site, is_hurried=True)


@pytest.mark.opt_in
def test_the_same_holds_after_slurms_own_wait_of_two_minutes(slurm, tmp_path):
    with watching(slurm, tmp_path) as site:
        requeue(site, is_hurried=False)


@pytest.mark.opt_in
def test_a_suspended_job_is_not_stalled(slurm, tmp_path):
    with watching(slurm, tmp_path, "--stall-after=130") as site:
        suspended = site.submit("suspended", STEPS.format(1, 999))
        site.submit("hung", STEPS.format(1, 150) + "; sleep 999")
        wait_for(
            lambda: (site.job("suspended").get("progress") or {"step": 0})["step"] > 120,
            "enough steps to know its pace",
        )
        slurm.ask("scontrol", "suspend", suspended)
        wait_for(lambda: site.job("hung")["state"] == "stalled", "the other job's stall", seconds=400)
        assert site.job("suspended")["state"] == "running"


@pytest.mark.opt_in
def test_the_example_hits_its_time_limit(slurm, tmp_path):
    with watching(slurm, tmp_path) as site:
        code = "import time; print('epoch 1'); time.sleep(999)"
        job = submit_example(slurm, site.logs, code, "--time=1")
        assert slurm.wait_for_end(job)[0] == "TIMEOUT"
        assert "DUE TO TIME LIMIT" in (site.logs / f"slurm-{job}.diagnosis").read_text()
        site.outcome(f"slurm-{job}", "TIMEOUT")
        site.settle()
        assert site.the_incident(f"slurm-{job}")["class"] == "time_limit"


@pytest.mark.opt_in
def test_the_example_succeeds_or_is_cancelled(slurm, tmp_path):
    with watching(slurm, tmp_path) as site:
        job = submit_example(slurm, site.logs, "print('done')")
        assert slurm.wait_for_end(job) == ("COMPLETED", 0)
        assert "finished" in (site.logs / f"slurm-{job}.diagnosis").read_text()
        job = submit_example(slurm, site.logs, "import time; print('step 1/9 loss=2.0'); time.sleep(999)")
        site.wait_until(f"slurm-{job}", state="running")
        slurm.ask("scancel", job)
        site.outcome(f"slurm-{job}", "CANCELLED")
        site.settle()
        assert site.daemon.api("incidents")["incidents"] == []
        assert "no failure" in (site.logs / f"slurm-{job}.diagnosis").read_text()


def test_check_names_the_jobs_whose_logs_are_not_read(slurm, tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", slurm.environment["SLURM_CONF"])
    slurm.wait_for_end(slurm.submit(tmp_path, "--output=train.out", "--wrap", "true"))
    (elsewhere := tmp_path / "elsewhere").mkdir()

    def unread(path):
        found = check(capfd, path, "--slurm")
        assert "squeue shows" in found["ok slurm"]
        return int(re.search(r"logs of (\d+) job|$", found.get("warning slurm", ""))[1] or 0)

    assert unread(elsewhere) == unread(tmp_path) + 1


def test_the_owner_is_told_of_a_job_that_fails_long_before_the_next_call(slurm, tmp_path):
    with HttpReceiver().up() as receiver:
        route = {"name": "owners", "audience": "owner", "url": f"{receiver.url}/{{owner}}"}
        (tmp_path / "config.yaml").write_text(json.dumps({"routes": [route]}))
        with watching(slurm, tmp_path, "--config", tmp_path / "config.yaml", interval=600) as site:
            wait_for(site.count_calls, "the first call")
            site.submit("quick", f"{TRACEBACK} 'KeyError: 1'; echo 'traintail: exit 1'; exit 1")
            (message,) = wait_for(lambda: receiver.messages, "the message")
            assert (message["path"].rpartition("/")[2], site.count_calls()) == (USER, 2)
