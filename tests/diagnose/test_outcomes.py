"""An outcome decides whether a job failed, and the log decides why."""

import json

import pytest

from tests.support.logs import explained, incident_in, traceback, with_rays_report
from tests.support.timeline import HOUR, MINUTE, Timeline, crash
from traintail.classify.loading import load_classifier
from traintail.cli.main import main
from traintail.model import Outcome

START = "traintail: start\n"
CAUGHT = traceback("KeyError: 'label'").replace("<module>", "load")
CRASH = traceback()
SIGTERM = "W0501 10:00:00.1 7 api.py:7] Received 15 death signal, shutting down workers\n"
SCANCEL = "slurmstepd: error: *** JOB 7 ON gpu1 CANCELLED AT 2025-03-01T10:00:00 ***\n"
TIME_LIMIT = SCANCEL.replace(" ***\n", " DUE TO TIME LIMIT ***\n")


def steps(first, last, total=100):
    return "".join(f"step {n}/{total} loss 1.{n}\n" for n in range(first, last + 1))


def exits(status):
    return f"traintail: exit {status}\n"


@pytest.fixture
def run():
    return Timeline()


@pytest.mark.parametrize(
    ("log", "state", "classes"),
    [
        (steps(1, 5) + exits(0), "finished", []),
        (steps(1, 5) + exits(1), "failed", ["unexplained_exit"]),
        (steps(1, 5) + exits(137), "failed", ["process_killed"]),
        (steps(1, 5) + exits(139), "failed", ["segmentation_fault"]),
        # Ray's client quotes the last steps again, and may exit with 0 although its job has failed.
        (with_rays_report(steps(1, 20), 137) + exits(0), "failed", ["process_killed"]),
        (with_rays_report(steps(1, 20) + CRASH, 1) + exits(0), "failed", ["shape_matmul"]),
        (with_rays_report(CRASH, 1).removeprefix(CRASH) + exits(1), "failed", ["shape_matmul"]),
        (with_rays_report(steps(1, 20) + CRASH, 1) + exits(1), "failed", ["shape_matmul"]),
        (with_rays_report(steps(1, 20) + CRASH, 1) + steps(1, 9) + exits(0), "finished", ["shape_matmul"]),
        (steps(1, 5) + exits(143), "failed", ["terminated_by_signal"]),
        (steps(1, 5) + "Training complete\n" + exits(1), "failed", ["unexplained_exit"]),
        (steps(1, 5) + "\r 5%| | 5/100 [00:01<00:09]" + exits(2), "failed", ["unexplained_exit"]),
        (steps(1, 5) + CRASH + exits(1), "failed", ["shape_matmul"]),
        (steps(1, 5) + CRASH + exits(139), "failed", ["shape_matmul"]),
        # The process outlived its traceback, or it could not have been killed.
        (steps(1, 5) + CRASH + exits(137), "failed", ["process_killed"]),
        (steps(1, 5) + CRASH + steps(6, 9) + exits(1), "failed", ["unexplained_exit"]),
        (steps(1, 5) + CAUGHT + exits(0), "finished", []),
        (steps(1, 5) + CRASH + steps(6, 6) + exits(0), "finished", []),
        (steps(1, 5, 5) + CRASH + exits(0), "finished", []),
        ("ERROR:root:No GPU\n" + CRASH + exits(0), "finished", []),
        (CRASH + steps(1, 5) + exits(0), "finished", []),
        # A script hides the status, as in `python train.py; echo done`.
        (steps(1, 5) + CRASH + "done\n" + exits(0), "failed", ["shape_matmul"]),
        (steps(1, 5) + CRASH + "Training complete\n" + exits(0), "failed", ["shape_matmul"]),
        (CRASH + exits(0), "failed", ["shape_matmul"]),
        (CRASH.replace("<module>", "_run_module_as_main") + steps(1, 5) + exits(0), "failed", ["shape_matmul"]),
        # A person stops it.
        (steps(1, 5) + traceback("KeyboardInterrupt") + exits(130), "unknown", []),
        (steps(1, 5) + "traintail: signal TERM\n" + SIGTERM + CRASH + exits(1), "unknown", []),
        (steps(1, 5) + SCANCEL + "traintail: signal TERM\n" + exits(143), "unknown", []),
        (steps(1, 5) + "traintail: signal TERM\n" + TIME_LIMIT + exits(143), "failed", ["time_limit"]),
        (steps(1, 5) + traceback(prefix="[rank1]: ") + "traintail: signal INT\n" + exits(130), "failed", ["shape_matmul"]),
        # An outcome ends an attempt wherever the counter resumes.
        (steps(1, 5) + exits(137) + steps(6, 9) + exits(0), "finished", ["process_killed"]),
        (steps(1, 5) + CRASH + exits(1) + START + steps(6, 9) + exits(0), "finished", ["shape_matmul"]),
        ((CRASH + exits(1)) * 3, "failed", ["shape_matmul"] * 3),
        ((START + exits(3)) * 3, "failed", ["unexplained_exit"] * 3),
        (START + steps(1, 5) + CAUGHT + exits(0) + START + exits(2), "failed", ["unexplained_exit"]),
        # Each task of a step has a wrapper of its own, and all write to one file.
        (START * 3 + (CRASH + exits(1)) * 2 + exits(0), "failed", ["shape_matmul"]),
        ('+ echo "traintail: exit 1"\nsee traintail: exit 1\n' + steps(1, 5, 5), "finished", []),
    ],
)  # fmt: skip
def test_the_exit_line_decides(log, state, classes):
    job = explained(log)
    assert (job["state"], [each["class"] for each in job["incidents"]]) == (state, classes)


def test_a_death_with_no_error_shows_the_last_lines_with_their_secrets_hidden():
    job = explained(steps(1, 5) + "Manifest is stale, token=hunter2hunter2\n" + exits(1))
    (incident,) = job["incidents"]
    first, last = incident["message"].split("\n")
    assert first.startswith("Manifest is stale")
    assert "hunter2" not in json.dumps(job)
    assert (last, incident["before"][-2]) == ("The command exited with status 1.", "step 5/100 loss 1.5")
    assert (incident["basis"], incident["blame"], incident["only_symptoms"]) == ("outcome", "code", False)
    assert job["outcome"] == {"source": "exit_line", "exit_code": 1, "reason": "Error"}


def test_many_runs_in_one_file_are_many_attempts():
    job = explained((START + CRASH + exits(1)) * 2 + START + steps(1, 5))
    assert ([each["attempt"] for each in job["incidents"]], job["attempt"], job["outcome"]) == (
        [0, 1],
        2,
        None,
    )


def test_a_sites_rule_can_name_its_own_exit_code(tmp_path):
    (tmp_path / "site.yaml").write_text("- {id: stale_manifest, category: data, outcomes: 42}")
    (incident,) = explained(exits(42), load_classifier([str(tmp_path)]))["incidents"]
    assert (incident["class"], incident["category"]) == ("stale_manifest", "data")


@pytest.mark.parametrize(
    ("status", "exit_status", "shown"),
    [
        ("0", 0, "exited with status 0"),
        ("137", 1, "Killed by SIGKILL"),
        ("130", 0, "cancelled"),
        ("256", 2, ""),
    ],
)
def test_scan_takes_the_exit_code_for_a_job_of_two_files(tmp_path, capfd, status, exit_status, shown):
    (tmp_path / "train.out").write_text(steps(1, 5))
    (tmp_path / "train.err").write_text(CAUGHT)
    assert main(["scan", "--exit-code", status, str(tmp_path)]) == exit_status
    report = capfd.readouterr().out
    assert shown in report
    assert "times" not in report


@pytest.mark.parametrize(("opening", "counted"), [(START, {"process_killed": 1}), ("hello\n", {})])
def test_a_wrapper_that_vanishes_died_only_if_it_had_announced_itself(run, opening, counted):
    run.write(opening + steps(1, 5), alive=True)
    run.lose_writer()
    run.wait(10)
    assert run.counted == counted


def test_a_wrapper_with_no_exit_line_vouches_for_its_job_where_no_writer_can_be_seen(run):
    run.write(START + steps(1, 5) + CRASH)
    run.wait(14 * MINUTE)
    assert (run.state, run.counted) == ("running", {})
    run.wait(2 * MINUTE)
    assert (run.state, run.counted) == ("stalled", {})


def test_the_exit_line_and_the_scheduler_tell_of_one_death(run):
    run.write(START + steps(1, 5) + exits(137))
    run.wait(MINUTE)
    run.end(Outcome("kubernetes", "failure", 137, "OOMKilled"))
    run.wait(MINUTE)
    assert (run.incident["class"], sum(run.counted.values())) == ("oom_killed", 1)
    assert run.job()["outcome"]["reason"] == "OOMKilled"


def test_a_schedulers_success_does_not_undo_the_exit_line(run):
    run.write(START + steps(1, 5) + exits(1))
    run.end(Outcome("slurm", "success", 0, "COMPLETED"))
    run.wait(MINUTE)
    assert (run.state, run.job()["outcome"]["exit_code"]) == ("failed", 1)


@pytest.mark.parametrize("log", [SCANCEL, SCANCEL + exits(143), SIGTERM + exits(143), exits(137)])
@pytest.mark.parametrize(
    ("outcome", "counted"),
    [(Outcome("slurm", "cancelled", 0, "CANCELLED"), {}), (Outcome("slurm", "failure", 0, "PREEMPTED"), {"preempted": 1})],
)  # fmt: skip
def test_a_stop_waits_for_the_scheduler_to_say_who_ordered_it(run, log, outcome, counted):
    run.write(steps(1, 5))
    run.tell(alive=True, awaits_outcome=True)
    run.write(log)
    run.wait(MINUTE)
    run.end(outcome)
    run.wait(HOUR)
    assert (run.counted, "failed" in run.states_seen) == (counted, bool(counted))


@pytest.mark.parametrize("owner", ["user1", None])
def test_a_failure_waits_briefly_for_the_scheduler_to_name_its_owner(run, owner):
    run.write(CRASH + exits(1))
    run.tell(awaits_outcome=True)
    run.wait(15)
    assert run.counted == {}
    run.write("", owner=owner)
    run.wait(6)
    assert bool(run.counted) == bool(owner)
    run.wait(10)
    assert run.counted == {"shape_matmul": 1}


def test_a_scheduler_that_never_says_only_delays_it(run):
    run.write(steps(1, 5))
    run.tell(alive=True, awaits_outcome=True)
    run.write(SCANCEL)
    run.wait(3 * MINUTE)
    assert run.counted == {"job_cancelled": 1}


@pytest.mark.parametrize("order", [1, -1])
def test_peers_that_are_deleted_after_a_pod_failed_do_not_hide_it(run, order):
    for pod in "ab":
        run.write(steps(1, 5), pod, pod=pod)
    endings = [
        ("a", Outcome("kubernetes", "failure", 1, "Error")),
        ("b", Outcome("kubernetes", "cancelled", 143, "Deleted")),
    ]
    for pod, outcome in endings[::order]:
        run.end(outcome, pod)
    run.wait(MINUTE)
    assert (run.state, run.counted, run.job()["outcome"]["reason"]) == (
        "failed",
        {"unexplained_exit": 1},
        "Error",
    )


def test_one_pod_that_ends_early_does_not_finish_the_others(run):
    run.write("ready\n" + exits(0), "a", pod="a")
    run.train(range(10), source="b", pod="b")
    assert (run.state, run.job()["outcome"]) == ("running", None)


@pytest.mark.parametrize(
    ("workload", "output", "fails"),
    [("notebook", steps(1, 5), False), ("service", "listening\n", False), ("service", steps(1, 5), True), ("job", "", True)],
)  # fmt: skip
def test_only_a_training_job_can_fail(run, workload, output, fails):
    run.write(output + crash("KeyError: 'x'"), pod="p", workload=workload)
    run.end(Outcome("kubernetes", "failure", 1, "Error"))
    run.wait(2 * HOUR)
    assert (run.state, len(run.incidents)) == (("failed", 1) if fails else ("unknown", 0))
    assert run.job()["classes"]


def test_an_exit_quotes_neither_an_earlier_run_nor_the_wrappers_own_diagnosis():
    diagnosis = "traintail:     Advice    Check the last lines of the log, and the exit status.\n" * 30
    runs = (
        f"{START}loading\n{reason}\n{diagnosis}{exits(1)}" for reason in ("no config", "dataset is empty")
    )
    first, second = explained("".join(runs))["incidents"]
    assert second["before"] == second["message"].split("\n")[:-1] == ["loading", "dataset is empty"]
    assert first["variant"] != second["variant"]


def test_an_exception_that_names_a_step_is_kept_in_rays_quotation():
    crash = traceback("RuntimeError: step 120 grad_norm=1.5e9 is too large")
    assert "is too large" in incident_in(with_rays_report(crash, 1).removeprefix(crash))["message"]
