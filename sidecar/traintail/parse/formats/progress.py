"""Trainers write their steps, epochs, losses and rates in these ways."""

from collections.abc import Sequence

from traintail.parse.formats.format import Format, Table


class Spelling(Format):
    """A spelling may match anywhere in a message. It is matched against the message in lower case.

    It names one or more of `step`, `total_steps`, `epoch`, `total_epochs`, `loss`, `steps_per_second`,
    `seconds_per_step`, `ms_per_step` and `us_per_step`. For each, the first spelling that matches wins.

    `in_prose` marks words that other messages use too. They are progress only where the line has a
    measurement, or nothing but counters. With `beside`, it is progress only beside one of those fields.
    A `bar` counts anything, so the reader decides from the lines around it whether it is the training's.
    `uneven` steps differ in length by their nature, so they show no slowdown.
    A `loose` spelling is never the training's progress, but does show that a job went on after an error.
    """

    def __init__(
        self,
        *declared: str,
        in_prose: bool = False,
        beside: Sequence[str] = (),
        bar: bool = False,
        uneven: bool = False,
        loose: bool = False,
    ) -> None:
        super().__init__(*declared)
        self.in_prose, self.beside, self.loose = in_prose, beside, loose
        self.bar, self.uneven = bar, uneven


_IS = r"(?:\", \"value)?[\"']? {0,3}[:=#]? {0,12}[\[\"']? {0,12}"  # MLPerf has `"key": "loss", "value": 2.5`.
_COUNT = r"(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d{1,15})(?!\.?\d)"
_STEP = rf"(?P<step>{_COUNT})(?:\]? ?(?:/|of) {{0,12}}(?P<total_steps>{_COUNT}))?"
_DECIMAL = r"\d{1,15}(?:\.\d{1,20})?"
_STEP_WORD = r"(?<![\w/.-])(?:train_|ch_|acc_)?(?:step|iter(?:ation)?(?:\(train\))?)"
_IN_BRACKETS = rf"[\d\]][:,]? {{0,3}}[\[(] *(?P<step>\d{{1,15}})/ *(?P<total_steps>{_COUNT})"
_TQDM = r"(?:\| ?|^|: )(?P<step>\d{1,15})(?:/(?P<total_steps>\d{1,15})|it) (?:\[|[━╸╺ ]+)\d+:\d\d"
# Bars also show downloads and datasets, so the unit must be one of training, and so must any caption.
_UNIT = r"(?=.*(?:it/s|s/it|step|iter|batch|epoch))"
_CAPTION = r"^(?=[^%]*(?:train|epoch|step|iter))(?![^%]*(?:dataset|tokeniz| split))"
_NO_CAPTION = r"^(?=[ \d]*(?:[%|/]|it ))"

PROGRESS = Table(
    Spelling(
        rf"loss(?:_step|_epoch|/train| \(?(?:avg|mse|ce)\)?)?{_IS}(?:(?:tensor|array|np\.float\d\d)\()?"
        r"(?P<loss>-?(?:\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]?\d+|(?:nan|inf(?:inity)?)\b"
        r"|\d+(?=[\"'][,}])))",
        "train_loss: 2.5",
        "{'loss': '7', 'epoch': '1'}",
        in_prose=True,
    ),
    Spelling(
        r"^ *(?P<epoch>\d{1,6})/(?P<total_epochs>\d{1,6}) +[\d.]+g .{0,120}?: +\d+%.{0,200}?"  # Ultralytics
        r"[ |](?P<step>\d{1,9})/(?P<total_steps>\d{1,9}) ",
        "   2/80   11.3G   1.5   1.4   17   960: 7% ╸──── 245/3471 8.7it/s 27.8s<6:11",
    ),
    Spelling(
        rf"(?<![a-z_/-])epoch(?:_num|\(train\))?{_IS}(?P<epoch>{_DECIMAL})(?!\d*%)"
        r"(?:\]? ?(?:/|of) {0,4}(?P<total_epochs>\d{1,9}))?",
        "Epoch 2/10",
        in_prose=True,
    ),
    Spelling(
        rf"^epoch \d+, global step (?P<step>{_COUNT})", "Epoch 7, global step 700: 'acc' was not in top 1"
    ),  # Lightning
    Spelling(
        r"^ *(?P<step>\d{1,15})/(?:(?P<total_steps>\d{1,15})|unknown) (?:\[[=>.]+\]|━|- \d+m?s)",  # Keras
        " 40/500 [=>......] - ETA: 9s - loss: 0.61",
        beside=("loss",),
    ),
    Spelling(r"^(?P<epoch>\d{1,6})\|(?P<step>\d{1,15})\|loss", "2|70|Loss: 1.5"),  # torchtune
    Spelling(rf"^\[step={_STEP}[,\]]", "[step=200/1000,epoch=1]"),  # OLMo
    Spelling(
        r"^[| ]*total_timesteps +\| (?P<step>\d{1,15}) ", "|    total_timesteps | 4096  |", uneven=True
    ),  # Stable-Baselines3
    Spelling(f"{_CAPTION}{_UNIT}.*?{_TQDM}", "Training: 30it [00:06, 5.00it/s]"),
    Spelling(f"{_NO_CAPTION}{_UNIT}.*?{_TQDM}", " 30%|███   | 30/100 [01:00<02:20,  2.00s/it]", bar=True),
    Spelling(_TQDM, "Fold A:  30%|###   | 30/100 [01:00<02:20, loss=0.75]", beside=("loss",)),
    Spelling(rf"(?:global[_ ]steps?|num_updates|step_num){_IS}{_STEP}", "num_updates=70", in_prose=True),
    Spelling(rf"{_STEP_WORD}{_IS}{_STEP}", "Step 1,200/10,000", "train_step=70", in_prose=True),
    Spelling(rf"(?<![\w/.-])update{_IS}{_STEP}", "update=70 reward=0.5", in_prose=True),
    Spelling(rf"(?<![\w/.-])episode{_IS}{_STEP}", "episode 70 reward 0.5", in_prose=True, uneven=True),
    Spelling(
        r"^\[(?P<step>\d{1,9})\]\s+[\w'-]+[ -][\w@-]+: ?\d", "[17]\tvalid-error:0.25"
    ),  # XGBoost, LightGBM
    Spelling(rf"{_STEP_WORD}s{_IS}{_STEP}", "steps: 70, loss: 2.5", beside=("loss",), in_prose=True),
    Spelling(
        rf"(?<![\w-])batch(?:_idx)?{_IS}{_STEP}", "Epoch 2, batch 70", beside=("epoch", "loss"), in_prose=True
    ),
    Spelling(
        r"(?<![\d.])(?P<step>\d{1,15})/ *(?P<total_steps>\d{1,15}) batches",
        "| epoch 5 | 200/ 2983 batches | loss 4.5",
        beside=("loss",),
        in_prose=True,
    ),
    Spelling(
        rf"(?:epoch|loss).{{0,200}}?{_IN_BRACKETS}",
        "Epoch: [3][ 20/500]",
        "loss: 2.5  [ 64/600]",
        in_prose=True,
    ),
    Spelling(
        rf"{_IN_BRACKETS}.{{0,500}}?(?:loss|epoch)", "[3/9][20/500] Loss_D: 0.5 loss: 4.5", in_prose=True
    ),
    Spelling(
        rf"^[\[(]? *(?P<step>\d{{1,15}})(?: ?/ *(?P<total_steps>{_COUNT})[\])]?|\])[ :|-]+[\w/ ]{{0,24}}loss",
        "70/500 train_loss: 2.5",
        "[  70] train/loss=2.5",
        in_prose=True,
    ),
    Spelling(
        r"(?:\b(?:steps?|iter(?:ation)?s?|batch)|[/-]epoch)[ :=\[#\"']{1,6}(?P<step>\d+)",
        "mini-batch 70",
        loose=True,
    ),
    Spelling(r"(?<!\d)(?P<step>\d+)/\d+ (?:\[[\d=.>]|- \d+s|━)", "Loading 70/90 [00:05<00:05]", loose=True),
    Spelling(rf"(?P<steps_per_second>{_DECIMAL}) ?(?:it|steps?|batch(?:es)?)/s", "step 7, 4.00 it/s"),
    Spelling(
        rf'(?:steps?/s(?:ec)?|steps_per_second|"ups){_IS}(?P<steps_per_second>{_DECIMAL})',
        "step 7, steps/s: 4.5",
    ),
    Spelling(rf"(?P<seconds_per_step>{_DECIMAL}) ?s/(?:it|step|batch)", "step 7, 2.00s/it"),
    Spelling(rf"(?P<ms_per_step>{_DECIMAL}) ?ms/(?:it|step|batch)", "step 7, loss 0.5, 250ms/step"),
    Spelling(rf"(?P<us_per_step>{_DECIMAL}) ?us/(?:it|step|batch)", "step 7, loss 0.5, 250us/step"),
    Spelling(
        rf"time per iteration \(ms\): *(?P<ms_per_step>{_DECIMAL})", "step 7 time per iteration (ms): 5.0"
    ),
    Spelling(
        rf"[,|] (?:time|dt):? (?P<ms_per_step>{_DECIMAL}) ?ms", "iter 7: loss 2.5, time 250.5ms"
    ),  # nanoGPT
    Spelling(
        rf"(?:completed step: \d+, seconds: |timing_s/step:)(?P<seconds_per_step>{_DECIMAL})",
        "completed step: 7, seconds: 2.0, loss: 2.5",  # MaxText
        "step:7 - timing_s/step:140.5",  # verl
    ),
    Spelling(
        rf"(?:time per iteration \(s\): *|train_step_timing in s[:=] ?)(?P<seconds_per_step>{_DECIMAL})",
        "global_step: 9 | train_step_timing in s: 2.0",
    ),
    scanned=False,
)

# A trainer may print its settings as it starts. These tell of its end, and never that it stopped short.
_SETTING = r"[\"']?[ .]{0,60}[:= ] *[\"']?"
PLANS = Table(
    Format(
        r"(?<![\w/])(?:(?:num|n|max|total|train|training)[_ -]?){0,2}"
        rf"epochs{_SETTING}(?P<epochs>\d{{1,6}})\b",
        "Namespace(lr=0.1, num_train_epochs=12)",
    ),
    Format(r"(?:max:|training for) (?P<epochs>\d{1,6}) epochs", "Starting training for 12 epochs"),
    Format(
        r"(?<![\w/])(?:(?:num|n|max|total|train|training|optimization|number of)[_ -]){1,3}"
        rf"(?:steps|iters?|iterations|updates?){_SETTING}(?P<steps>{_COUNT})",
        "Total optimization steps = 1,200",
    ),
    Format(rf"config param steps: (?P<steps>{_COUNT})", "config param steps: 100"),  # MaxText
    Format(r"^\W*(?:starting |training )?(?:fold|stage|phase|task) (?P<stage>\d{1,4})\b", "=== fold 2/5 ==="),
    scanned=False,
)

# A bar does not end its line, so the next writer's line is glued to it.
BAR_ENDS = Table(
    Format(
        r"\[[\d:]+<[\d:?]+,[^\[\]]{0,300}\]", "[01:00<02:20,  2.00s/it]", split_after=r"(?=[^ ]| +[A-Z/\[])"
    ),
    Format(
        r"ETA: .{0,1000}?\d",
        "ETA: 9s - loss: 0.61",
        split_after=r"(?=/\S{1,300}\.py:\d+: \w*Warning: |[A-Z]\w+Error: )",
    ),
    scanned=False,
)
