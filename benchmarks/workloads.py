"""The text that benchmarks read: a folder of real logs, or logs made up here."""

import json
import random
import re
from pathlib import Path

from traintail.classify.loading import load_classifier
from traintail.demo import failures, output
from traintail.reader.rule_checks import findings_in

_RANK = rb"\[rank\d+\]:|\[\d+,\d+\]<std|(?<=\n) *\d+: |"  # In a launcher's prefix.
_TRAINERS = (output.PLAIN, output.MEGATRON, output.TENSORFLOW, output.NOISY_TORCH)


def healthy_and_failing(folders):
    """Two texts, each the logs of its kind joined."""
    logs = [log for folder in folders for log in _logs_in(Path(folder))] if folders else _generated()
    joined = {False: b"", True: b""}
    for text, has_failed in logs:
        # mtail stops at the first byte that is not UTF-8, and at U+FFFD.
        joined[has_failed] += text.decode(errors="ignore").replace("\ufffd", "").rstrip("\n").encode() + b"\n"
    return joined[False], joined[True]


def repeated(text, size):
    return text * _copies(text, size)


def with_random_numbers(text, size, *, keeps_ranks=False, may_grow=False):
    """Repeated, with every number on every line drawn anew. If they may grow, one in eleven gains a digit.

    A new rank on each line also tears each traceback into as many as ten.
    """
    chance, limits = random.Random(1).random, []

    def blank(match):
        if not match["number"]:
            return match[0]
        limits.append(10 ** (digits := len(match[0][:18])) * (10 + may_grow) // 10)
        return b"%%0%dd" % digits

    form = re.sub(_RANK * keeps_ranks + rb"(?P<number>\d+)", blank, text.replace(b"%", b"%%"))
    copies = range(_copies(text, size))
    return b"".join(form % tuple([int(chance() * limit) for limit in limits]) for _ in copies)


def _copies(text, size):
    return max(1, round(size / len(text)))


def _logs_in(folder):
    """Each with whether it failed: by a labels.jsonl where there is one, else as we read it."""
    if (labels := folder / "labels.jsonl").exists():
        for label in map(json.loads, labels.read_text().splitlines()):
            yield (folder / label["file"]).read_bytes(), label["failed"]
        return
    classifier = load_classifier()
    for text in (file.read_bytes() for file in sorted(folder.rglob("*")) if file.is_file()):
        timeline = findings_in(text, classifier).timeline
        yield text, any(getattr(entry, "strength", "") == "deadly" for entry in timeline)


def _generated():
    chance = random.Random(1)
    for trainer in _TRAINERS:
        yield _training(trainer, 10_000, chance), False
        for failure in (failures.SHAPE, failures.OUT_OF_MEMORY, failures.ONE_RANK_OF_MANY):
            yield _training(trainer, 1000, chance) + "\n".join(failure).encode(), True


def _training(trainer, steps, chance):
    lines = [trainer.banner]
    for step in range(1, steps + 1):
        lines.append(trainer.step_line(step, steps, output.loss_at(step, chance), chance.uniform(1, 2)))
        if trainer.chatter and step % 8 == 0:
            lines.append(chance.choice(trainer.chatter))
    # Drawn anew, this count would make a warning of every step.
    return re.sub(r" number of nan iterations: +0 \|", "", "\n".join([*lines, ""])).encode()
