"""This module measures the time per step over windows, so that one long pause spoils only one measurement."""

from traintail.reader.progress_lines import Timer
from traintail.reader.state import StepWindow

_LEAST_SECONDS = 10.0
_MISSES_TO_CHANGE_TIMER = 20
_MOST_ARRIVALS = 2000  # More lines than this come in one window only while a backlog is read.


def measure(
    window: StepWindow, step: int, timer: Timer, seconds: float, rate: float | None
) -> tuple[float, int] | None:
    """Add a step. If that ends the window, return its seconds and its number of steps."""
    if timer == "arrival" and rate:
        timer, seconds = "rate", window.last_seconds + max(step - window.last_step, 0) / rate
    if timer != window.timer:
        window.misses += 1
        if window.timer and window.misses < _MISSES_TO_CHANGE_TIMER:
            return None
        window.timer, window.first_step = timer, None
    # The step or the timer starts again with each epoch, and a time of day at midnight.
    if window.first_step is None or step < window.last_step - 1 or seconds < window.last_seconds - 1:
        window.first_step, window.first_seconds, window.reports = step, seconds, 0
    window.last_step, window.last_seconds, window.misses = step, seconds, 0
    window.reports += 1
    length, steps, reports = seconds - window.first_seconds, step - window.first_step, window.reports
    if length < _LEAST_SECONDS or steps <= 0:
        return None
    window.first_step, window.first_seconds, window.reports = step, seconds, 0
    return None if timer == "arrival" and reports > _MOST_ARRIVALS else (length, steps)
