import json
import subprocess

import pytest

from tests.progress.replay import paced, play
from tests.support import needs
from tests.support.processes import TRAINTAIL
from tests.support.timeline import HOUR, START, crash, stamped


def scan(*arguments):
    return subprocess.run([TRAINTAIL, "scan", *arguments], capture_output=True, text=True, timeout=120).stdout


def job_in(path):
    (job,) = json.loads(scan("--format", "json", needs.corpus() / path))["jobs"]
    return job


def categories(job):
    return {each["category"] for each in job["classes"]}


@pytest.mark.parametrize("path", ["torchrun/logs/nan_silent.log", "other/logs/other-072.log"])
def test_a_nan_run_gives_numerics_events_and_no_incident(path):
    job = job_in(path)
    assert ("numerics" in categories(job), job["incidents"]) == (True, [])


@pytest.mark.parametrize(
    ("number", "category", "xids"),
    [(1, "hardware", {119: 5}), (2, "hardware", {48: 1, 63: 1, 94: 9}), (3, "cuda", {13: 629, 43: 7})],
)
def test_saved_kernel_logs(number, category, xids):
    job = job_in(f"kernel/dmesg-{number}.log")
    assert categories(job) == {category}
    assert {each["xid"]: each["count"] for each in job["kernel_events"]} == xids


def test_the_suspect_of_a_hang_is_not_the_rank_that_torchrun_blames():
    (incident,) = job_in("torchrun/logs/hang_timeout.log")["incidents"]
    assert (incident["suspects"], incident["rank"]) == ([1], None)


def test_scan_tells_progress_fault_and_cost(tmp_path):
    failure = crash("RuntimeError: CUDA error: unspecified launch failure").splitlines()
    lines = [(-HOUR, "Saving checkpoint to /ckpt"), (-9, "step 90/100 loss 1.5"), *((0, x) for x in failure)]
    (tmp_path / "train.log").write_text("".join(stamped(START + at, text) + "\n" for at, text in lines))
    (tmp_path / "syslog").write_text(
        stamped(START - 1, "gpu-1 kernel: NVRM: Xid (PCI:0000:3b:00): 79, gone\n")
    )
    text = scan(tmp_path, "--node", "gpu-1", "--gpus", "8")
    assert "Reached step 90 of 100, loss 1.5." in text
    assert "\n  Xid 79: GPU has fallen off the bus [hardware: xid_fell_off_bus]" in text
    assert "8.0 GPU-hours: 1 h of unsaved work" in text
    assert "syslog: HARDWARE FAULT" in text


def healthy_timestamped_logs():
    for labels in sorted(needs.corpus().glob("*/labels.jsonl")):
        for label in map(json.loads, labels.read_text().splitlines()):
            if not label["failed"] and len(pieces := paced((labels.parent / label["file"]).read_bytes())) > 9:
                yield label["file"], pieces


@pytest.mark.slow
def test_healthy_logs_never_stall_at_their_own_pace_and_do_when_cut_off():
    false_stalls, states_when_cut = [], {}
    for name, pieces in healthy_timestamped_logs():
        run = play(pieces)
        moves = [time for (time,) in run.rows("SELECT DISTINCT time FROM progress_points ORDER BY time")]
        run.held_open = set()
        run.tell(alive=True)
        run.tell(alive=False)
        run.wait(12 * HOUR)
        false_stalls += [name] * ("stalled" in run.states_seen)
        if len(moves) > 2:  # In the others, only the lines around the training have times.
            run = play([piece for piece in pieces if START + piece[0] <= moves[len(moves) // 2]])
            run.wait(3 * HOUR)
            states_when_cut[name] = run.state
    assert false_stalls == []
    assert len(states_when_cut) >= 15
    assert states_when_cut == dict.fromkeys(states_when_cut, "stalled")
