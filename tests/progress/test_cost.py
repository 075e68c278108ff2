"""Costs against a timeline that is worked out here, with no help from the code."""

import json

import pytest

from tests.progress.test_real_logs import scan
from tests.support.logs import findings
from tests.support.timeline import HOUR, MINUTE, START, Timeline, crash, stamped
from traintail.model import Outcome
from traintail.store.costs import costs_by

STEP, GPUS = 30, 16
ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
TIMEOUT = "[rank0]:[E101 10:00:00.0 ProcessGroupNCCL.cpp:6] [Rank 0] Watchdog caught collective operation timeout: Work"


def story(*, logs_checkpoints=True, saved=40):
    """It saves at step 40, hangs for 10 minutes after step 60, takes 4 minutes to restart, and ends at 100."""
    lines, time = [], 0
    for step in range(61):
        time = step * STEP
        lines.append((time, f"step {step}/100 loss 2.{step}"))
        lines += [(time, "Saving checkpoint to /ckpt")] * (step == 40 and logs_checkpoints)
    time += 10 * MINUTE
    lines += [(time, TIMEOUT), (time, "traintail: exit 1"), (time + 5, "traintail: start")]
    time += 4 * MINUTE
    return lines + [
        (time + (step - saved) * STEP, f"step {step}/100 loss 2.{step}") for step in range(saved, 101)
    ]


def followed(lines):
    run = Timeline()
    for time, text in lines:
        run.wait(START + time - run.now)
        run.write(text, gpus=GPUS, owner="ada", node="gpu-1")
    return run


def read_later(lines):
    run = Timeline()
    run.write("hello", gpus=GPUS, owner="ada", node="gpu-1", backlog=True)
    log = "".join(stamped(START - 9 * HOUR + time, text) + "\n" for time, text in lines)
    run.tell(findings=findings(log, at=START), closed=True)
    run.ledger.conclude(START)
    return run


@pytest.mark.parametrize("read", [followed, read_later])
@pytest.mark.parametrize(("logs_checkpoints", "saved"), [(True, 40), (False, 40), (True, 0)])
def test_the_cost_is_how_much_later_the_job_ends(read, logs_checkpoints, saved):
    lines = story(logs_checkpoints=logs_checkpoints, saved=saved)
    took, needed = lines[-1][0], 100 * STEP
    run = read(lines)
    parts = {"unsaved_seconds": (60 - saved) * STEP, "hang_seconds": 600, "restart_seconds": 240}
    assert run.incident["cost"] == {"gpus": GPUS, **parts}
    assert run.incident["gpu_hours_lost"] == pytest.approx((took - needed) * GPUS / HOUR, abs=1e-3)
    assert run.job()["goodput"] == pytest.approx(needed / took, abs=1e-3)


@pytest.mark.parametrize(
    ("logs_checkpoints", "unsaved", "hours"), [(True, 600, 16 / 3), (False, None, 8 / 3)]
)
def test_before_a_restart_only_the_known_parts_count(logs_checkpoints, unsaved, hours):
    lines = story(logs_checkpoints=logs_checkpoints)
    run = followed(lines[: [text for _, text in lines].index("traintail: start")])
    parts = {"unsaved_seconds": unsaved, "hang_seconds": 600, "restart_seconds": None}
    assert run.incident["cost"] == {"gpus": GPUS, **parts}
    assert run.incident["gpu_hours_lost"] == pytest.approx(hours, abs=1e-3)
    assert run.job()["goodput"] == (0.5 if logs_checkpoints else None)


def test_a_wait_in_the_queue_costs_no_gpu_time():
    run = Timeline()
    run.train(range(10), gpus=8)
    run.write("Saving checkpoint to /ckpt", gpus=8)
    run.end(Outcome("slurm", "failure", reason="NODE_FAIL"))
    run.wait(5 * MINUTE)
    run.write("hello", gpus=8, attempt=1)
    run.train(range(10, 20), every=30, gpus=8, attempt=1)
    assert run.incident["cost"] == {"gpus": 8, "unsaved_seconds": 0, "hang_seconds": 0, "restart_seconds": 30}
    assert run.job()["goodput"] == pytest.approx(1 - 30 / (90 + 300), abs=1e-3)


def test_a_log_with_no_times_has_no_cost_and_no_goodput():
    run = Timeline()
    run.write("\n".join(text for _, text in story()), gpus=GPUS, backlog=True)
    assert (run.incident["gpu_hours_lost"], run.job()["goodput"]) == (None, None)
    assert set(run.incident["cost"].values()) == {GPUS, None}


def test_sums_keep_the_unknown_apart_from_zero():
    run = followed(story())
    for job, owner in (("bert", "ada"), ("vit", "bo")):
        run.write(crash("KeyError: 'x'", rank=0), job, job=job, owner=owner)
    with run.ledger.database.snapshot() as db:
        sums = [tuple(each.values()) for each in costs_by(db, "owner", 0, run.now + 1)]
    assert sums == [("ada", 2, 2, 6.4, 1), ("bo", 1, 1, None, 1)]


def test_a_diverged_job_does_not_claim_a_full_goodput():
    run = Timeline()
    run.train(range(9))
    assert run.job()["goodput"] == 1
    run.write("".join(f"step {step} loss nan\n" for step in range(9, 15)))
    assert run.job()["goodput"] is None


def test_a_checkpoint_that_could_not_be_written_does_not_count_as_saved():
    run = Timeline()
    run.train(range(9), gpus=GPUS)
    run.write("Saving checkpoint to /ckpt", gpus=GPUS)
    run.wait(5)
    run.write(crash("OSError: [Errno 28] No space left on device", rank=0), gpus=GPUS)
    assert run.incident["gpu_hours_lost"] is None


def ranks_log(rank, error, form):
    """It saves at step 40, fails 5 seconds after step 60, and is at step 41 again 150 seconds later."""
    first = [(n * STEP, f"step {n}/100 loss 2.{n}") for n in range(1, 61)]
    first.insert(40, (40 * STEP, "Saving checkpoint to /ckpt"))
    first += [(60 * STEP + 5, line) for line in crash(error, rank=rank).splitlines()]
    second = [(155 + (n + 19) * STEP, f"step {n}/100 loss 2.{n}") for n in range(41, 101)]
    return "".join(form(START - 9 * HOUR + time, text) + "\n" for time, text in first + second)


FORMS = {
    "timestamps": stamped,
    "dates": lambda time, text: text if "[rank" in text else f"{stamped(time, '')[:19]} INFO {text}",
    "no times": lambda _, text: text,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "others", [ECC, "RuntimeError: [gloo/transport/tcp/pair.cc:5] Read error"], ids=["all", "one"]
)
def test_a_failure_in_each_ranks_own_old_file_is_paid_for_once(tmp_path, form, others):
    for rank in range(3):
        (tmp_path / f"rank{rank}.log").write_text(ranks_log(rank, ECC if rank == 1 else others, FORMS[form]))
    (job,) = json.loads(scan("--format", "json", "--job", "gpt", "--gpus", "3", tmp_path))["jobs"]
    (incident,) = job["incidents"]
    hours = None if form == "no times" else pytest.approx((155 + 19 * STEP) * 3 / HOUR, abs=1e-3)
    assert (incident["step"], incident["category"], incident["gpu_hours_lost"]) == (60, "hardware", hours)
