"""This measures `scan` on logs that are mostly errors, which no prefilter or cache can pass over."""

import itertools
import random
import string
import tempfile
from pathlib import Path

from benchmarks.cost import TRAINTAIL, cost_of

_BYTES = 3_000_000
_REWARD_ERRORS = (
    "ValueError: could not convert string to float: '{word}'",
    "KeyError: '{word}'",
    "TimeoutError: the sandbox gave no answer within {number} seconds",
    "ZeroDivisionError: division by zero",
)


def measure():
    rows = []
    with tempfile.TemporaryDirectory() as root:
        log = Path(root, "train.log")
        for name, pieces in (
            ("survived tracebacks", survived_tracebacks),
            ("distinct errors", distinct_errors),
        ):
            costs = []
            for size in (_BYTES, 10 * _BYTES):
                log.write_text(first_bytes(pieces(random.Random(1)), size))
                costs.append(cost_of(TRAINTAIL, "scan", log))
            one, ten = costs
            speed = f"{10 * _BYTES / 1e6 / ten.cpu_seconds:.1f} MB per CPU second"
            growth = f"{ten.cpu_seconds / one.cpu_seconds:.1f}x the time"
            memory = f"{one.peak_megabytes:.0f} to {ten.peak_megabytes:.0f} MB"
            rows += [(f"30 MB of {name}", speed, ""), ("The same against 3 MB", f"{growth}, {memory}", "11x")]
    return rows


def first_bytes(pieces, size):
    taken = []
    while size > 0:
        taken.append(next(pieces))
        size -= len(taken[-1])
    return "".join(taken)


def survived_tracebacks(chance):
    """Yield the log of a reinforcement-learning job whose reward function fails on some answers."""
    for step in itertools.count(1):
        yield f"step {step}/1000000 loss {chance.uniform(0.5, 0.6):.4f} reward {chance.random():.3f}\n"
        for _ in range(5):
            error = chance.choice(_REWARD_ERRORS).format(word=_word(chance), number=chance.randint(5, 60))
            yield (
                "Traceback (most recent call last):\n"
                '  File "/workspace/rewards.py", line 88, in score\n'
                "    return check(answer, reference)\n"
                f'  File "/workspace/checks.py", line {chance.randint(10, 40)}, in check\n'
                "    value = parse(answer)\n"
                f"{error}\n"
            )


def distinct_errors(chance):
    while True:
        yield f"2026-01-05 10:00:00,000 ERROR loader: {' '.join(_word(chance) for _ in range(6))} failed\n"


def _word(chance):
    return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9)))
