"""Lines that mark a turn in a job's life."""

import functools
import re
from typing import Literal

import re2

from traintail.parse.shapes import bare

Milestone = Literal["restarted", "launched", "finished", "checkpoint"]

# Each is also given to the block scan, so it needs a rare literal and no anchor.
MILESTONES: dict[Milestone, tuple[str, ...]] = {
    "restarted": (r"will restart worker group", r"Restarting worker group"),
    "launched": (
        r"Setting OMP_NUM_THREADS environment variable for each",
        r"cmd = \S+ -u -m deepspeed\.launcher",
    ),
    "finished": (
        r"[Tt]raining (?:has |is )?(?:[Cc]omplete|[Ff]inished|[Dd]one)",
        r"(?:[Ff]inished|[Dd]one) [Tt]raining",
        r"`Trainer\.fit` stopped",
        r"'train_runtime': ",
        r'"key": "run_stop"',
        r"Successfully completed\.",
        r"Loss for final step: ",
        r"Optimization Done\.",
        r"worker group successfully finished",
        r"\d exits successfully\.",
        r"\d: early stopping|[Ee]arly stopping (?:triggered|at )",
    ),
    "checkpoint": (
        r"[Ss]av(?:ing|ed) (?:[a-z]+ ){0,3}[Cc]heckpoint",
        r"[Ss]av(?:ing|ed) (?:the |new |best |trained ){0,3}model to ",
        r"[Cc]heckpoint (?:has been |successfully |was )?saved",
        r"Model (?:weights )?saved (?:in|to) ",
        r"Saving current state to ",
        r"Snapshotting to ",
        r"Finished (?:asynchronous )?save ",
    ),
}
_ANY = re.compile("|".join(f"(?P<{kind}>{'|'.join(forms)})" for kind, forms in MILESTONES.items()))
_ANY_QUICKLY = re2.compile(re.sub(r"\?P<\w+>", "?:", _ANY.pattern).encode())  # To rule most lines out.
_NOT_SO = re.compile(r"(?i)\b(?:not|failed|error|skip\w*|will|when|once|until|if)\b|^\++ |print\(")
_OF_A_PART = re.compile(r"(?i)\w*[ :]+(?:for |of |on )?(?:epoch|step|round|batch|fold)\b")


def milestone_of(message: str) -> Milestone | None:
    return _milestone_of_bare(bare(message[:500].encode()))


@functools.lru_cache(maxsize=1024)
def _milestone_of_bare(text: bytes) -> Milestone | None:
    message = text.decode()
    match = _ANY.search(message) if _ANY_QUICKLY.search(text) else None
    if match is None:
        return None
    if match["restarted"] or match["launched"]:
        return "restarted" if match["restarted"] else "launched"
    if _NOT_SO.search(message, 0, match.start()):
        return None
    if match["checkpoint"]:
        return "checkpoint"
    return None if _OF_A_PART.match(message, match.end()) and "stopping" not in match[0] else "finished"
