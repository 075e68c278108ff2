import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from tests.support.logs import catalog, explained
from tests.support.timeline import START, Timeline, stamped
from traintail.classify.loading import load_classifier
from traintail.classify.schema import progress_patterns
from traintail.errors import UserError
from traintail.parse.milestones import milestone_of
from traintail.parse.progress import FIELDS
from traintail.reader.envelopes import ENVELOPES
from traintail.reader.log_reader import LogReader
from traintail.reader.rule_checks import findings_in

# Step, total steps, epoch, total epochs, loss, steps per second.
FORMATS = {
    "plain": ("step 120 loss 2.5", 120, None, None, None, 2.5, None),
    "plain, of a total": ("Step 1,200/10,000 | Loss: 2.5 | 4.00 it/s", 1200, 10000, None, None, 2.5, 4),
    "tqdm": (" 30%|███   | 30/100 [01:00<02:20,  2.00s/it, loss=0.75]", 30, 100, None, None, 0.75, 0.5),
    "tqdm, no total": ("Training: 30it [00:06,  5.00it/s]", 30, None, None, None, None, 5),
    "Keras 2": (
        "Epoch 2/10\n 40/500 [=>......] - 9s 250ms/step - loss: 0.61 - val_loss: 0.9", 40, 500, 2, 10, 0.61, 4,
    ),
    "Keras 3": (" 40/500 ━━━━━━━━ 9s 20ms/step - accuracy: 0.8 - loss: 0.61", 40, 500, None, None, 0.61, 50),
    "Estimator": ("INFO:tensorflow:loss = 1.25, step = 300 (4.1 sec)", 300, None, None, None, 1.25, None),
    "Hugging Face": (
        "{'loss': 1.5, 'grad_norm': 2.0, 'epoch': 0.25}\n 25%|██ | 510/2000 [04:00<12:00,  2.00it/s]",
        510, 2000, 0.25, None, 1.5, 2,
    ),
    "Lightning": (
        "Epoch 3:  50%|██  | 50/100 [00:10<00:10,  5.00it/s, v_num=0, val_loss=0.9, train_loss_step=0.4]",
        50, 100, 3, None, 0.4, 5,
    ),
    "Megatron": (
        " iteration      200/   50000 | consumed samples: 6400 | elapsed time per iteration (ms): 500.0 | "
        "lm loss: 6.250000E+00 | loss scale: 4096.0 | number of nan iterations:   0 |",
        200, 50000, None, None, 6.25, 2,
    ),
    "NeMo": (
        "Training epoch 0, iteration 9/99 | global_step: 9 | reduced_train_loss: 7.5 | train_step_timing in s: 2.0",
        9, 99, 0, None, 7.5, 0.5,
    ),
    "DeepSpeed": (
        "[2025-01-01 10:00:00,000] [INFO] [logging.py:96:log_dist] [Rank 0] step=40, skipped=0, lr=[0.001]",
        40, None, None, None, None, None,
    ),
    "DeepSpeed's timer": (
        "epoch=1/micro_step=80/global_step=20, RunningAvgSamplesPerSec=9.5", 20, None, 1, None, None, None,
    ),
    "torchtitan": (
        "[titan] 2025-01-01 10:00:00,000 - root - INFO - step: 10  loss:  8.125  memory: 30.1GiB  tps: 5,000",
        10, None, None, None, 8.125, None,
    ),
    "MLLOG": (
        ':::MLLOG {"namespace": "", "key": "train_loss", "value": 0.5, "metadata": {"epoch_num": 2, "step_num": 70}}',
        70, None, 2, None, 0.5, None,
    ),
    "ImageNet script": ("Epoch: [3][ 20/500]\tTime 0.3 (0.4)\tLoss 4.5e+00 (4.7)", 20, 500, 3, None, 4.5, None),
    "tutorial": ("loss: 2.25  [ 6464/60000]", 6464, 60000, None, None, 2.25, None),
    "with an inner bar": ("step 500 loss 0.3 data 3/10 [00:01<00:02]", 500, None, None, None, 0.3, None),
    "quoted values": ("{'loss': '3', 'grad_norm': '1.5', 'epoch': '0.25'}", None, None, 0.25, None, 3, None),
    "MMEngine": ("11/14 21:50:33 - mmengine - INFO - Iter(train) [ 80/900]  loss: 4.5", 80, 900, None, None, 4.5, None),
    "MMEngine's epochs": ("Epoch(train) [14][ 19/150]  lr: 3.1e-04  loss: 0.5", 19, 150, 14, None, 0.5, None),
    "a counter alone": ("400/20000 train_loss: 3.25 train_time: 8.6m", 400, 20000, None, None, 3.25, None),
    "in parentheses": ("===> Epoch[50](21/250): Loss: 0.25", 21, 250, 50, None, 0.25, None),
    "NumPy's numbers": ("{'step': 7, 'loss': np.float32(0.5)}", 7, None, None, None, 0.5, None),
    "nanoGPT": ("iter 70: loss 2.5, time 250.00ms, mfu 30.00%", 70, None, None, None, 2.5, 4),
    "MaxText": ("completed step: 7, seconds: 2.000, TFLOP/s/device: 90.5, loss: 2.5", 7, None, None, None, 2.5, 0.5),
    "verl": ("step:43 - actor/pg_loss:0.5 - timing_s/step:100.0", 43, None, None, None, 0.5, 0.01),
    "torchtune": ("2|170|Loss: 1.5:  70%|███ | 70/100 [01:10<00:30,  1.00it/s]", 170, None, 2, None, 1.5, 1),
    "OLMo": ("[step=200/1000,epoch=1]", 200, 1000, 1, None, None, None),
    "Stable-Baselines3": ("|    total_timesteps | 4096     |", 4096, None, None, None, None, None),
    "JSON": ('{"step": 7, "loss": 0.5}', 7, None, None, None, 0.5, None),
}  # fmt: skip


def progress_in(log, rules=None):
    progress = findings_in(log if isinstance(log, bytes) else log.encode(), rules or catalog()).progress
    fields = ("step", "total_steps", "epoch", "total_epochs", "loss", "steps_per_second")
    return progress and tuple(getattr(progress, field) for field in fields)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "envelope", ["plain", "colour", "CRI in pieces", "Docker", "srun and torchrun", "Ray"]
)
def test_a_trainers_line_is_read(name, envelope):
    text, *expected = FORMATS[name]
    assert progress_in(ENVELOPES[envelope](text)) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    "line",
    [
        "Loading checkpoint shards:  50%|██  | 2/4 [00:05<00:05,  2.50s/it]",
        "Map: 100%|████| 9000/9000 [00:01<00:00, 9000.00 examples/s]",
        "Tokenizing train dataset: 100%|████| 909/909 [00:00<00:00, 1200.50 examples/s]",
        "Applying chat template to train dataset:  50%|██  | 5/10 [00:01<00:01,  5.00it/s]",
        '{"split": "val", "step": 3, "loss": 0.5}',
        "Validation DataLoader 0:  50%|██  | 5/10 [00:01<00:01,  5.00it/s]",
        "{'eval_loss': 0.9, 'eval_runtime': 4.0, 'epoch': 1.0}",
        "1/1 [==============================] - 0s 20ms/step",
        "Epoch(val) [3][ 50/100]  eta: 0:00:09  loss: 0.5",
        "Epoch 3/9 [Val]:  50%|██  | 5/10 [00:01<00:01,  5.00it/s]",
        "Namespace(epoch=10, lr=0.1, step=5)",
        "  Total optimization steps = 1000",
        "  warmup_steps: 500",
        "Step 3/9 : RUN make install",
        "aux_weight_loss = 0.5",
        "RuntimeError: bad batch at step 12",
    ],
)
def test_what_only_looks_like_progress_is_not(line):
    assert progress_in(line) is None


@pytest.mark.parametrize("name", FORMATS)
def test_the_block_scan_passes_over_healthy_progress(name):
    assert catalog().block_scanner.line_ends(f"{FORMATS[name][0]}\n".encode()) == []


def test_an_evaluation_bar_does_not_replace_the_trainings():
    reader = LogReader(catalog())
    reader.feed(FORMATS["Hugging Face"][0].encode() + b"\n", 1.0)
    assert reader.take().progress.step == 510
    reader.feed(b"100%|####| 40/40 [00:04<00:00, 10.00it/s]\n", 2.0)
    assert reader.take().progress is None


def test_a_bar_that_is_drawn_again_has_not_moved_even_after_a_restart():
    reader = LogReader(catalog())
    reader.feed(b"hello\n 30%|# | 30/100 [01:00<02:20,  2.00s/it]\r", 1.0)
    assert reader.take().progress.step == 30
    reader = LogReader(catalog(), reader.snapshot())
    reader.feed(b" 30%|# | 30/100 [09:00<21:00, 18.00s/it]\r", 2.0)
    assert reader.take().progress is None


def test_progress_is_found_behind_a_long_crash():
    assert progress_in("step 7 loss 1.5\n" + "frame #1: some::function() + 0x10\n" * 20_000)[0] == 7


def test_progress_has_its_lines_own_time():
    reader = LogReader(catalog())
    reader.feed(f"{stamped(START, 'step 1 loss 2.0')}\n{stamped(START + 50, 'hello')}\n".encode(), START + 99)
    assert reader.take().progress.time == START


@given(st.lists(st.integers(0, 1500), max_size=8), st.booleans())
def test_the_last_progress_and_the_count_of_nans_do_not_depend_on_cuts(cuts, restart):
    lines = (f"Epoch {n // 9}/5\n{n}/40 - 1s - loss: {'nan' if n % 7 == 0 else n / 8}\n" for n in range(40))
    log, reader, last, nans = "".join(lines).encode(), LogReader(catalog()), None, 0
    edges = [0, *sorted(cuts), None]
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        reader.feed(log[start:end], 1.0)
        findings = reader.take()
        last, nans = findings.progress or last, nans + sum(tally.count for tally in findings.tallies)
        reader = LogReader(catalog(), reader.snapshot()) if restart else reader
    whole = findings_in(log, catalog()).progress
    assert (nans, last.step, last.epoch, last.loss) == (6, 39, 4, 39 / 8)
    assert structs.replace(last, time=0.0, lines_after=0) == structs.replace(whole, time=0.0, lines_after=0)


@given(
    st.lists(
        st.sampled_from([*FIELDS, " ", "/", ":", "9" * 30, "0", ".", "e999", "nan", "s/it", "|", " [0:00"])
    )
)
def test_no_line_breaks_the_parser(words):
    reader = LogReader(catalog())
    reader.feed("".join(words).encode() + b"\n", 1.0)
    progress = reader.take().progress
    assert progress is None or 0 <= (progress.step or 0) < 2**63


def test_a_users_pattern_goes_first(tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text(r"progress: ['tick (?P<step>[\d,]+) of (?P<total_steps>\d+) err=(?P<loss>\S+)']")
    log = "[rank0]: tick 1,200 of 5000 err=0.25 (step 3 loss 9.0)\n" + "other text\n" * 500
    assert progress_in(log, load_classifier([str(rules)])) == (1200, 5000, None, None, 0.25, None)


@pytest.mark.parametrize(
    ("given_", "complaint"),
    [
        ("['tick (\\d+)']", "needs a group"),
        ("['(?P<step>\\d+) (?P<speed>\\d+)']", "may name only"),
        ("['(?P<step>\\d+']", "missing"),
        ("['(?P<step>\\d*)']", "empty text"),
        ("[{step: 1}]", "list of patterns"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_file(given_, complaint):
    with pytest.raises(UserError, match=f"^mine.yaml: progress: .*{complaint}"):
        progress_patterns([("mine.yaml", f"progress: {given_}".encode())])


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Training completed. Do not forget to share your model", "finished"),
        ("Epoch 12: early stopping", "finished"),
        ("Finished training epoch 3", None),
        ("The model is uploaded once training is complete", None),
        ("Saving model checkpoint to out/checkpoint-500", "checkpoint"),
        ("  successfully saved checkpoint at iteration 500 to /ckpt", "checkpoint"),
        ("Epoch 4: saving model to cp.ckpt", "checkpoint"),
        ("Not saving a checkpoint, since the loss rose", None),
        ("Error while saving checkpoint", None),
    ],
)
def test_milestones(line, kind):
    assert milestone_of(line) == kind
    marks = [entry.kind for entry in findings_in(line.encode(), catalog()).timeline]
    assert marks == ([kind] if kind else [])


def test_a_long_evaluation_does_not_hide_the_trainings_bar():
    reader = LogReader(catalog())
    for step in (100, 200, 300):
        reader.feed(
            f" 10%|#  | {step}/1000 [00:10<00:20,  1.00it/s]\n{{'loss': 1.5, 'epoch': 0.5}}\n".encode(), START
        )
    for step in range(1, 6):
        reader.feed(f" 10%|#  | {step}/50 [00:10<00:20,  1.00it/s]\n".encode(), START)
    progress = reader.take().progress
    assert (progress.step, progress.total_steps) == (300, 1000)


def bar(step, total):
    return f"\r 50%|## | {step}/{total} [00:10<00:10,  1.00it/s]"


LOSS = "\n{'loss': 1.5, 'epoch': 0.5}\n"
SEVERAL_COUNTERS = {
    "a longer evaluation at the end": (bar(5, 10) + LOSS + bar(10, 10) + "\n" + bar(578, 578), 10),
    "the same with no loss": (bar(10, 10) + "\n{'train_runtime': 9.5}\n" + bar(578, 578), 10),
    "an evaluation before any loss": (bar(5, 90) + "\n" + bar(300, 512), 5),
    "evaluations and never a loss": (bar(5, 9) + bar(68, 68) + bar(6, 9) + bar(9, 9) + bar(68, 68), 9),
    "a dataset's bar first": (bar(900, 900) + "\n" + bar(5, 10) + LOSS + bar(6, 10), 6),
    "a second run": (bar(50, 90) + LOSS + bar(90, 90) + "\n" + bar(5, 20) + LOSS + bar(6, 20), 6),
    "generation between steps": ("step 40 loss 2.0\n" + bar(300, 512), 40),
    "a bar that goes with the steps": (
        f"step 1 loss 2.0\n{bar(39, 90)}\nstep 40 loss 2.0\n{bar(44, 90)}",
        44,
    ),
    "a bar one step behind": ("step:435 - loss:0.5\nTraining: 99%|#| 434/435 [09:00<00:01,  1.00it/s]", 435),
    "a validation at the last step": ("step:28/900 loss:3.0\nstep:29/900 val_loss:3.5", 29),
    "Keras's evaluate": ("Epoch 3/9\n42/42 - 1s - loss: 0.5\n23/23 - 1s - loss: 0.75", 42),
    "a logger's line on the bar": (
        bar(15, 16) + bar(16, 16) + "[INFO|trainer.py:38] 2025-01-25 20:26:20,844 >> hi",
        16,
    ),
}


@pytest.mark.parametrize("name", SEVERAL_COUNTERS)
def test_the_step_is_the_trainings_own(name):
    log, step = SEVERAL_COUNTERS[name]
    assert progress_in(log + "\n")[0] == step


@pytest.mark.parametrize(
    ("log", "is_finished"),
    [
        ("Namespace(epochs=12)\nEpoch [1][50/1221] loss: 2.0\nEpoch [12][1220/1221] loss: 0.5", True),
        ("Namespace(epochs=12)\nEpoch [1][50/1221] loss: 2.0\nEpoch [11][1220/1221] loss: 0.5", False),
        ("Namespace(epochs=12)\nEpoch [0][50/1221] loss: 2.0\nEpoch [11][1220/1221] loss: 0.5", True),
        ("Namespace(epochs=12)\nEpoch [1][50/1221] loss: 2.0\nEpoch [12][600/1221] loss: 0.5", False),
        ("Namespace(warmup_epochs=2)\nEpoch 1 loss 2.0\nEpoch 2 loss 1.0", False),
        ("total number of steps 58\nstep:58 - train/loss:0.5", True),
        ("total number of steps 58\nstep:30 - train/loss:0.5", False),
    ],
)
def test_a_log_that_ends_where_its_settings_say_has_finished(log, is_finished):
    assert (explained(log + "\n")["state"] == "finished") == is_finished


def test_a_long_evaluation_is_no_stall():
    run = Timeline()
    run.train(range(10), total=900, alive=True)
    for batch in range(1, 30):
        run.wait(600)
        run.write(f"Evaluating: 5%|# | {batch}/500 [09:00<59:00, 600.00s/it]", alive=True)
    assert ("stalled" in run.states_seen, run.job()["progress"]["step"]) == (False, 9)
