"""This module tells the training's own counter from those of other loops, such as evaluation's."""

from traintail.model import Progress
from traintail.parse.progress import Kind
from traintail.reader.state import ProgressState

_MIDWAY = 0.8  # A bar that is erased when it ends may last be drawn this far from its start.


def is_trainings(state: ProgressState, latest: Progress, new: Progress, kind: Kind) -> bool:
    """Tell whether a line goes on from the training's latest progress."""
    total, same_total = latest.total_steps or 0, new.total_steps == latest.total_steps
    if kind == "other":
        return False
    if kind == "validation":
        return same_total and total > 0 and (new.step or 0) > (latest.step or 0)
    if same_total or latest.step is None or new.step is None:
        return True
    if kind == "bar":
        if latest.step < _MIDWAY * total and latest.loss is None and not state.follows_a_break:
            return False  # It runs within a bar that is still under way.
        # Where the loss is printed only after each epoch, the longest bar is likely the training's.
        return not state.is_certain and (latest.loss is None or (new.total_steps or 0) > total)
    # Keras evaluates with a line that looks like training, but prints no epoch before it.
    is_between_epochs = latest.step == total and latest.epoch is not None and state.judged_step is not None
    return not (is_between_epochs and new.epoch is None and new.total_steps is not None)


def learn_from(state: ProgressState, latest: Progress, new: Progress) -> None:
    """Use a line that is surely the training's to tell which bar is. This may add a bar's numbers to it."""
    other = state.other_bar
    if new.step is not None:
        state.is_certain |= new.loss is not None or new.total_steps is not None
        if other and new.total_steps is None and abs((other.step or 0) - new.step) <= 1 < new.step:
            new.total_steps = other.total_steps
    elif new.loss is not None and _is_midway(other or latest):
        state.is_certain = True
        if other:
            new.step, new.total_steps = other.step, other.total_steps


def is_at_planned_end(state: ProgressState, latest: Progress) -> bool:
    """Tell whether the progress is at the end that the trainer's settings, or epochs from 0, point to."""
    step, stride = latest.step or 0, latest.stride or 1
    if (
        (steps := state.plan.get("steps"))
        and latest.total_steps in (None, steps)
        and _is_at(step, steps, stride)
    ):
        return True
    if state.has_partial_epochs and latest.total_steps:  # Such a trainer counts its steps over the whole run.
        return _is_at(step, latest.total_steps, stride)
    epochs = latest.total_epochs or state.plan.get("epochs")
    if not epochs or latest.epoch != epochs - (state.first_epoch == 0) or epochs < 2:
        return False
    return _is_at(step, latest.total_steps, stride) if latest.total_steps else latest.step is None


def _is_at(step: int, total: int, stride: int) -> bool:
    """Steps may count from 0, and not all are logged."""
    return step > 0 and 0 <= total - step <= max(1, min(stride, total // 10))


def _is_midway(bar: Progress) -> bool:
    return 0 < (bar.step or 0) < _MIDWAY * (bar.total_steps or 0)
