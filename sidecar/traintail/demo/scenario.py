"""The scenario has five hours of history, a first minute full of failures, and then an occasional job."""

import heapq
import itertools
from collections.abc import Iterator

from traintail.demo import failures
from traintail.demo.output import MEGATRON, NOISY_TORCH, TENSORFLOW
from traintail.demo.runs import Output, Run, kernel

MINUTE, HOUR = 60, 3600
BAD_NODE = "gpu-07"
_HUNG = -13 * MINUTE  # The default --stall-after runs out two minutes into the demo.
_SWEEP_SECONDS = 25 * MINUTE
_SWEEP_ENDS = (
    failures.OUT_OF_MEMORY,
    (),
    failures.BAD_IMAGE,
    (),
    failures.missing_module("pycocotools"),
    failures.DISK_FULL,
    failures.OUT_OF_MEMORY,
    (),
    failures.missing_module("albumentations"),
    (),
    failures.missing_module("timm"),
    failures.BAD_IMAGE,
)


def _on(*numbers: int) -> tuple[str, ...]:
    return tuple(f"gpu-{number:02d}" for number in numbers)


NOISY = Run("speech", "asr-finetune", _on(4), -2 * HOUR, trainer=NOISY_TORCH, survives=failures.SURVIVED)
# It is the last to fail at the start, so it heads the overview's list of incidents.
SILENT = Run("vision", "video-mae", _on(17), -35 * MINUTE, 9, failure=failures.SILENT, status=137)
ON_BAD_NODE = Run("speech", "diarization", (BAD_NODE,), -40 * MINUTE, 7, failure=failures.ECC)

RUNS = [
    Run("llm", "gpt-8b-pretrain", _on(1, 2), -5 * HOUR, trainer=MEGATRON),
    Run("vision", "resnet50-baseline", _on(3), -4 * HOUR, trainer=TENSORFLOW),
    NOISY,
    Run("ranking", "ctr-daily", _on(5), -5 * HOUR, -90 * MINUTE, trainer=TENSORFLOW),
    Run("llm", "long-context", _on(13, 14), -4 * HOUR, -140 * MINUTE, failure=failures.HANG, silence=1800),
    # These go wrong once the demo runs, and so they page.
    Run("vision", "vit-large", _on(6), -70 * MINUTE, 2, failure=failures.SHAPE),
    Run("ranking", "two-tower", _on(5), -45 * MINUTE, 3, failure=failures.skew(20417)),
    Run("ranking", "ctr-hourly", _on(18), -30 * MINUTE, 4, failure=failures.skew(20418)),
    Run("llm", "moe-router", _on(8, 9, 10, 11), -3 * HOUR, 4, MEGATRON, failures.ONE_RANK_OF_MANY),
    Run("speech", "tts-flow", _on(12), -100 * MINUTE, nan_from=3),
    Run("vision", "diffusion-xl", (BAD_NODE,), -2 * HOUR, 5, failure=failures.ECC),
    ON_BAD_NODE,
    SILENT,
    Run("llm", "sft-mixture", _on(13, 14), -30 * MINUTE, _HUNG, failure=failures.HANG, silence=30 * MINUTE),
    *(
        Run("llm", "reward-model", _on(15), 3 * n + 1, 3 * n + 2, failure=failures.BAD_CHECKPOINT, attempt=n)
        for n in range(3)
    ),
]


def _sweep() -> Iterator[Output]:
    for trial in itertools.count():
        start = -290 * MINUTE + trial * _SWEEP_SECONDS
        failure = _SWEEP_ENDS[trial % len(_SWEEP_ENDS)]
        run = Run("vision", f"augment-trial-{trial}", _on(16), start, start + 22 * MINUTE, failure=failure)
        yield from run.output()


def all_output() -> Iterator[Output]:
    """Return the output of the whole cluster, in time order and without end."""
    return heapq.merge(
        kernel(-3 * HOUR, "gpu-16", failures.APPLICATION_XID),
        kernel(4, BAD_NODE, failures.ECC_XID),
        _sweep(),
        *(run.output() for run in RUNS),
        key=lambda text: text.at,
    )
