"""This module runs a command again where that can help, and turns the last verdict into an exit status."""

import itertools
import os
from pathlib import Path
from typing import NamedTuple

from traintail.logging_setup import PREFIX
from traintail.wrapper.attempt import NextAttempt, Settings, complain, run_once

_LONGEST_PAUSE_SECONDS = 300.0
_MOST_HISTORY_CHARS = 1 << 20


class RetryPolicy(NamedTuple):
    retries: int
    pause: float
    exit_on_stop: int | None
    exit_on_retry: int | None
    history_file: str | None


def run_with_retries(settings: Settings, policy: RetryPolicy) -> int:
    history, pause = _read_history(policy.history_file), policy.pause
    for number in itertools.count(1):
        following = (
            NextAttempt(f"retry {number} of {policy.retries}", pause) if number <= policy.retries else None
        )
        result = run_once(settings, history, following)
        if result.history and result.status:
            history = result.history
            _write_history(policy.history_file, history)
        elif result.status == 0 and history.startswith('[{"id":'):
            _write_history(policy.history_file, "[]")
        if not (following and result.verdict == "retry"):
            break
        pause = max(min(2 * pause, _LONGEST_PAUSE_SECONDS), policy.pause)
    if result.verdict is None:
        return result.status
    wanted = policy.exit_on_stop if result.verdict == "stop" else policy.exit_on_retry
    return result.status if wanted is None else wanted


def _read_history(path: str | None) -> str:
    """No trouble with this file may cost the job, so it only gives a warning."""
    if path is None or not os.path.exists(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MOST_HISTORY_CHARS).strip()
    except OSError as error:
        complain(f"{PREFIX}cannot read the history {path}: {error.strerror}")
        return ""


def _write_history(path: str | None, history: str) -> None:
    if path is None:
        return
    try:
        draft = Path(f"{path}.{os.getpid()}")
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(history, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        complain(f"{PREFIX}cannot write the history {path}: {error.strerror}")
