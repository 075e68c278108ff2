"""NaN losses, loss spikes and slowdowns, and the healthy runs that only look like them."""

import itertools
import math
import random

import pytest

from tests.support.logs import explained, findings
from tests.support.readings import reading
from tests.support.timeline import MINUTE, START, Timeline, crash, stamped
from traintail.model import Batch, ClassInfo, Progress


def steps(losses, first=1):
    return "".join(f"step {step} loss {loss:.4f}\n" for step, loss in enumerate(losses, first))


def falling(count, noise=0.1):
    chance = random.Random(1)
    return [2 + 8 * 0.97**n + chance.gauss(0, noise) for n in range(count)]


def episodes(log):
    return [(x["condition"], x["step"], x["holds"]) for x in explained(log)["condition_details"]]


def paced(seconds, form=lambda step, time: stamped(time, f"step {step} loss 2.{step % 7}")):
    times = itertools.accumulate(seconds, initial=START - sum(seconds))
    return "".join(form(step, time) + "\n" for step, time in enumerate(times))


def dicts(pairs):
    line = (
        "\r 1%|# | {0}/900 [00:01<00:09, 9.00it/s]\n{{'loss': '{1}', 'grad_norm': '{2}', 'epoch': '0.{0}'}}\n"
    )
    return "".join(line.format(step, *pair) for step, pair in enumerate(pairs, 11))


def noisy(draw, count=3000):
    chance = random.Random(3)
    return steps(draw(chance, n) for n in range(count))


HEALTHY = {
    "a few skipped steps": steps([2, math.nan, math.nan, 2, math.inf, 2, math.nan, math.nan, math.nan, 2]),
    "one skipped step on eight ranks": "step 1 loss 2.0\n"
    + "".join(f"[rank{n}]: step 2 loss nan\n[rank{n}]: Loss is NaN, skipping\n" for n in range(8))
    + "step 3 loss 2.0\n",
    "a loss scaler's start": dicts([("2.5", "nan")] * 16 + [("2.4", "1.5")]),
    "a loss of 0 in RL": dicts([("0", "0")] * 20 + [("0.04", "0.5")] * 20),
    "a batch skipped now and then": "".join(
        f"step {n}/900\n" + "NaN loss detected, skipping batch\n" * (n % 20 == 0) for n in range(800)
    ),
    "a NaN validation loss": "".join(f"step {n} loss 2.0\nval_loss nan\n" for n in range(1, 9)),
    "one bad batch": steps([*falling(100), 90, *falling(200)[100:]]),
    "a running average after it": steps([0.5] * 20 + [0.5 + 90 / n for n in range(20, 200)]),
    "a policy's loss": noisy(lambda chance, n: chance.gauss(0, 3)),
    "a negative loss that shrinks": noisy(lambda chance, n: chance.gauss(-50 + n / 60, 1)),
    "a heavy tail": noisy(lambda chance, n: chance.lognormvariate(0, 1.5)),
    "a value loss that grows": noisy(lambda chance, n: (1 + n / 20) * chance.uniform(0.5, 1.5)),
    "a slow wave": noisy(lambda chance, n: 5 * math.sin(n / 40) + chance.gauss(0, 1)),
    "the next fold": steps(falling(200)) * 3,
    "folds that share a counter": "Fold 1\n" + steps(falling(200)) + "Fold 2\n" + steps(falling(200), 201),
    "a checkpoint after each step, from some point on": paced(
        [1] * 300 + [60] * 30,
        lambda n, time: stamped(time, f"step {n} loss 2.0") + "\nSaving checkpoint to /ckpt" * (n >= 300),
    ),
    "one term of the loss": "".join(f"step {n} actor/kl_loss:{0.01 if n < 50 else 5.0}\n" for n in range(99)),
    "a sweep's trial": "A new study created in memory\n" + steps([math.nan] * 9),
    "warm-up and compilation": paced([300, 60, 20, 9, 5] + [1] * 600),
    "evaluations and checkpoints": paced(([1] * 100 + [600] + [1] * 3 + [200]) * 9),
    "frequent evaluations": paced(([5] * 4 + [90]) * 60),
    "uneven steps": paced([random.Random(n).lognormvariate(3, 0.5) for n in range(900)]),
    "episodes that grow": paced(
        [1] * 200 + [9] * 99, lambda n, time: stamped(time, f"episode {n} reward 0.5")
    ),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_run_has_no_condition(name):
    assert episodes(HEALTHY[name]) == []


def bar(step, time):
    elapsed = int(time - START + 700)
    return f"\r 5%|# | {step}/9000 [{elapsed // 60:02}:{elapsed % 60:02}<59:00,  1.00s/it]"


def megatron(step, _):
    return f" iteration {step}/ 9000 | elapsed time per iteration (ms): {1000 if step <= 300 else 4000}.0 |"


SLOWED = [1] * 300 + [4] * 100
UNWELL = {
    "NaN": (steps([2] * 9 + [math.nan] * 5), "nan_loss", 10),
    "NaN in most steps": (steps([2] * 9 + [math.nan, math.nan, math.nan, 2] * 9), "nan_loss", 10),
    "NaN as the last loss": (steps([2, 2, math.inf]), "nan_loss", 3),
    "NaN that is printed as 0": (dicts([("2.5", "1")] * 3 + [("0", "nan")] * 6), "nan_loss", 14),
    "a gradient that stays NaN": (dicts([("2.5", "1")] + [("2.5", "nan")] * 40), "nan_loss", 12),
    "every batch skipped": (steps([2] * 5) + "Loss is NaN, skipping this batch\n" * 30, "nan_loss", 5),
    "an explosion": (steps(falling(50) + [10.0**n for n in range(2, 9)]), "loss_spike", 51),
    "back to the start": (steps(falling(80) + [9, 9.1, 8.9] * 4), "loss_spike", 81),
    "from below zero": (steps([-3 + n % 3 / 9 for n in range(60)] + [40, 41] * 4), "loss_spike", 61),
    "deep in a long log": (steps(falling(50_000) + [9, 9.1] * 300), "loss_spike", 50_001),
    "by timestamps": (paced(SLOWED), "slow", pytest.approx(303, abs=4)),
    "by times of day": (
        paced(SLOWED, lambda n, time: f"{stamped(time, '')[:19]} INFO step {n} loss 2.0"),
        "slow",
        pytest.approx(303, abs=4),
    ),
    "by a bar's clock": (paced(SLOWED, bar), "slow", pytest.approx(303, abs=4)),
    "by printed step times": (paced(SLOWED, megatron), "slow", pytest.approx(303, abs=4)),
}


@pytest.mark.parametrize("name", UNWELL)
def test_a_condition_is_found_with_the_step_at_which_it_began(name):
    log, kind, step = UNWELL[name]
    assert episodes(log) == [(kind, step, True)]


def test_a_steady_growth_is_a_spike_in_the_end():
    assert explained(steps(2 * 1.02**n for n in range(600)))["conditions"] == ["loss_spike"]


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        (steps(falling(30_000) + [math.nan] * 6 + falling(30_000)[500:]), "nan_loss"),
        (steps(falling(200) + [9, 9.1] * 9 + falling(300)[200:]), "loss_spike"),
        (paced(SLOWED + [1] * 60), "slow"),
    ],
    ids=["nan_loss", "loss_spike", "slow"],
)
def test_one_that_has_passed_is_only_history(log, kind):
    job = explained(log)
    assert (job["conditions"], [x["condition"] for x in job["condition_details"]]) == ([], [kind])


def test_the_last_checkpoint_is_the_one_before_it_began():
    saves = [f"Saving model checkpoint to out/checkpoint-{step}\n" for step in (100, 200, 210)]
    log = saves[0] + steps([2] * 5, 196) + saves[1] + steps([2, *[math.nan] * 9], 201) + saves[2]
    (details,) = explained(log)["condition_details"]
    assert (details["step"], details["checkpoint"]) == (202, {"message": saves[1].strip(), "step": 200})


def test_a_checkpoint_in_another_file_counts_too():
    run = Timeline()
    run.write("Saving checkpoint to /ckpt/step_40", "err")
    run.wait(MINUTE)
    run.write(steps([math.nan] * 6, 50), "out")
    assert run.job()["condition_details"][0]["checkpoint"]["step"] == 40


def test_a_log_with_no_times_shows_a_slowdown_when_it_is_followed():
    run, seen = Timeline(), []
    for first, last, every in ((0, 20, 15), (20, 30, 60), (30, 34, 15)):
        run.train(range(first, last), every=every)
        seen.append(run.job()["conditions"])
    assert seen == [[], ["slow"], []]


def test_a_new_pod_clears_what_the_old_one_had():
    run = Timeline()
    run.write(steps([math.nan] * 6) + crash("KeyError: 'x'"), "old")
    assert run.job()["conditions"] == ["nan_loss"]
    run.wait(MINUTE)
    run.write(steps([2]), "new", attempt=1)
    assert run.job()["conditions"] == []


def slow_one(job):
    (details,) = job["condition_details"]
    return details["rank"], details["node"]


def test_a_straggler_that_the_log_names_is_named():
    warning = "STRAGGLER DETECTION WARNING: Some GPUs have worse relative performance. Affected ranks: "
    log = paced(SLOWED) + warning + "{StragglerId(rank=11, node='gpu-2')}\n"
    assert slow_one(explained(log)) == (11, "gpu-2")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize(("others", "named"), [([1] * 700, (1, "gpu-1")), (SLOWED, (None, None))])
def test_a_rank_is_named_only_if_the_others_keep_their_speed(order, others, named):
    run = Timeline()
    for rank in order:
        run.write("hello", f"rank{rank}", rank=rank, node=f"gpu-{rank}")
        run.tell(f"rank{rank}", findings(paced(SLOWED if rank else others)), closed=True)
    assert slow_one(run.job()) == named


def test_an_old_logs_condition_pages_only_once_the_job_shows_it_again():
    run, query = Timeline(), "SELECT kind FROM changes WHERE kind LIKE 'condition%'"
    run.write(steps([math.nan] * 6), backlog=True)
    assert (run.job()["conditions"], run.rows(query)) == (["nan_loss"], [])
    run.write(steps([math.nan], 7))
    assert run.rows(query) == [("condition_began",)]


def test_an_earlier_releases_reader_still_tells_of_nan():
    run, nan = Timeline(), ClassInfo("nan_loss", "NaN", "numerics", "warning", "code", by_rule=True)
    for kinds, loss, expected in (([nan], None, ["nan_loss"]), ([], 2.0, [])):
        run.ledger.commit(
            Batch([reading("gpt", START, *kinds, progress=Progress(START, 5, loss=loss))]), START
        )
        assert run.job()["conditions"] == expected
