"""The monitor judges a source's losses and step times against its own recent ones.

A condition begins only after several bad measurements in a row, and ends after several good ones.
docs/jobs.md gives the method in words.
"""

import itertools
import math

from msgspec import structs

from traintail.classify.redact import presentable
from traintail.model import Checkpoint, ClassInfo, Condition, ConditionKind, Progress
from traintail.parse.progress import Layout
from traintail.reader.progress_lines import Timer
from traintail.reader.state import ConditionState, StepWindow, Streak
from traintail.reader.step_windows import measure

_GOOD_TO_END = 3
_MOST_ENDED = 8
# Signs of NaN add up by weight. A loss scaler skips up to twenty steps in a row as it finds its scale.
_NAN_LIMIT, _NAN_LOSS, _NAN_MESSAGE, _NAN_GRADIENT = 60, 12, 3, 2

_LEAST_LOSSES, _MOST_LOSSES, _LOSSES_PER_LIMIT = 5, 60, 10
_SPIKE_REPORTS = 5
_SPIKE_SPREADS, _SPIKE_RISES, _SPIKE_SHARE, _LEAST_SPIKE = 3.0, 5.0, 0.5, 1.0
_HUGE_FACTOR, _RUNAWAY_FACTOR = 10.0, 1000.0

_LEAST_WINDOWS, _MOST_WINDOWS = 5, 60
_SLOW_FACTOR, _UNEVEN_FACTOR, _RECOVERED_FACTOR = 1.75, 1.5, 1.4
_SLOW_WINDOWS, _SLOW_SECONDS = 6, 120.0


def bears_on_conditions(kind: ClassInfo) -> bool:
    return kind.has("non_finite_loss") or kind.has("straggler")


class ConditionMonitor:
    def __init__(self, state: ConditionState) -> None:
        self._state = state
        self._ended: list[Condition] = []
        self.has_news = False

    @property
    def is_calm(self) -> bool:
        return not (self._state.nan_loss.bad or self._state.loss_spike.bad or self._state.slow.bad)

    def is_usual(self, loss: float) -> bool:
        return self._state.loss_limit is None or loss <= self._state.loss_limit

    def take(self) -> list[Condition]:
        """Return the conditions that have ended since the last call, and then those that hold."""
        state, ended = self._state, self._ended
        self._ended, self.has_news = [], False
        streaks = (state.nan_loss, state.loss_spike, state.slow)
        return ended + [structs.replace(x.condition) for x in streaks if x.holds and x.condition]

    def start_over(self, at: Progress) -> None:
        """Forget what is usual. A NaN loss is bad in any run, so that still has to end by itself."""
        state = self._state
        self._end(state.loss_spike, at)
        self._end(state.slow, at)
        state.losses, state.loss_limit, state.step_times, state.window = [], None, [], StepWindow()

    def finish(self) -> None:
        """Take a NaN as the last loss for a condition, since no finite one can follow."""
        if self._state.nan_loss.bad >= _NAN_LOSS and self._state.loss_is_nan:
            self._begin(self._state.nan_loss)

    def add_loss(self, at: Progress, loss: float, layout: Layout) -> None:
        state = self._state
        # Hugging Face leaves NaN out of its average, and so prints a loss of 0.
        state.loss_is_nan = not math.isfinite(loss) or (layout.has_bad_gradient and loss == 0)
        if state.loss_is_nan or layout.has_bad_gradient:
            self._add_nan(at, _NAN_LOSS if state.loss_is_nan else _NAN_GRADIENT)
        elif state.nan_loss.bad > _NAN_LOSS and not state.nan_loss.holds:
            state.nan_loss.bad -= _NAN_LOSS  # A job that skips most of its steps does not train either.
        elif state.nan_loss.bad:
            self._add_good(state.nan_loss, at)
        if layout.has_whole_loss and not state.loss_is_nan:
            self._judge_level(at, loss)
            state.last_loss = loss

    def add_step_without_loss(self, at: Progress, layout: Layout) -> None:
        streak = self._state.nan_loss
        if layout.has_bad_gradient:
            self._add_nan(at, _NAN_GRADIENT)
        elif streak.bad and at.loss is None:  # It prints no loss, so these steps are its only good sign.
            streak.bad -= 1
            if not streak.bad:
                self._end(streak, at)

    def add_nan_message(self, at: Progress, rank: int | None) -> None:
        state = self._state
        if not state.nan_loss.bad:
            state.nan_rank = rank
        if rank == state.nan_rank:
            self._add_nan(at, _NAN_MESSAGE)

    def declare_nan(self, at: Progress) -> None:
        self._add_nan(at, _NAN_LIMIT)

    def correct_step(self, line: int, step: int | None) -> None:
        """Give a condition that began in this line the step of a bar that had lagged behind."""
        for condition in (self._state.nan_loss.condition, self._state.loss_spike.condition):
            if condition and condition.line == line and (step or 0) > (condition.step or 0) + 1:
                condition.step = step

    def add_straggler(self, rank: int | None, node: str | None) -> None:
        state = self._state
        state.straggler = (rank, presentable(node) if node else None)
        if condition := state.slow.condition:
            condition.rank, condition.node = state.straggler
            self.has_news |= state.slow.holds

    def add_checkpoint(self, saved: Checkpoint) -> None:
        """Saving takes time that is no step's, so the window begins anew."""
        self._state.checkpoint, self._state.window.first_step = saved, None

    def add_step(self, at: Progress, timer: Timer, seconds: float, rate: float | None) -> None:
        if measured := measure(self._state.window, at.step or 0, timer, seconds, rate):
            self._judge_speed(at, *measured)

    def _add_nan(self, at: Progress, weight: int) -> None:
        streak = self._state.nan_loss
        self._add_bad(streak, "nan_loss", at, weight)
        if streak.bad >= _NAN_LIMIT:
            streak.bad = _NAN_LIMIT
            self._begin(streak)

    def _judge_level(self, at: Progress, loss: float) -> None:
        state, streak, losses = self._state, self._state.loss_spike, self._state.losses
        if state.loss_limit is not None and loss > state.loss_limit:
            condition = self._add_bad(streak, "loss_spike", at, 1)
            if streak.bad == 1:
                condition.usual = min(_median(losses), _median(losses[-_LEAST_LOSSES:]))
            condition.worst = max(loss, loss if condition.worst is None else condition.worst)
            # A running average falls at every step after one bad batch, and soon is most of the way back.
            is_passing = (
                loss < state.last_loss or loss - state.loss_limit < (condition.worst - state.loss_limit) / 4
            )
            if streak.bad >= _SPIKE_REPORTS and not (
                is_passing and loss < _HUGE_FACTOR * abs(state.loss_limit)
            ):
                self._begin(streak)
            return
        if streak.bad:
            if not streak.holds and streak.condition and streak.condition.worst is not None:
                losses.append(streak.condition.worst)  # A peak that passed by itself is part of the noise.
            self._add_good(streak, at)
        losses.append(loss)
        if len(losses) >= _MOST_LOSSES + _LOSSES_PER_LIMIT:
            del losses[:-_MOST_LOSSES]
        if _LEAST_LOSSES <= len(losses) <= _MOST_LOSSES:
            if state.loss_limit is None:
                state.first_loss = max(map(abs, losses))
            state.loss_limit = _loss_limit(losses, state.first_loss)

    def _judge_speed(self, at: Progress, seconds: float, steps: int) -> None:
        state, streak, step_time = self._state, self._state.slow, seconds / steps
        ordered = sorted(state.step_times) if len(state.step_times) >= _LEAST_WINDOWS else [math.inf]
        usual, high = _quantile(ordered, 0.5), _quantile(ordered, 0.8)
        limit = (
            usual * _RECOVERED_FACTOR if streak.holds else max(usual * _SLOW_FACTOR, high * _UNEVEN_FACTOR)
        )
        if step_time <= limit:
            # Slow stretches that pass by themselves show that the job's speed is uneven.
            passed = streak.condition.worst if streak.condition and not streak.holds else None
            uneven = [passed] * (streak.bad - 1) if passed else []
            self._add_good(streak, at)
            state.step_times = [*state.step_times, *uneven, step_time][-_MOST_WINDOWS:]
            if not streak.holds:
                state.straggler = (None, None)
            return
        condition = self._add_bad(streak, "slow", at, 1)
        # The first window may be long only for a pause in it, as for evaluation, so its time does not count.
        state.slow_seconds = state.slow_seconds + seconds if streak.bad > 1 else 0.0
        condition.usual, condition.worst = usual, step_time
        condition.rank, condition.node = state.straggler
        if streak.bad >= _SLOW_WINDOWS and state.slow_seconds >= _SLOW_SECONDS:
            self._begin(streak)

    def _add_bad(self, streak: Streak, kind: ConditionKind, at: Progress, weight: int) -> Condition:
        if streak.condition is None:
            streak.condition = Condition(kind, at.time, at.line, at.step, at.epoch)
            streak.condition.checkpoint = self._state.checkpoint
        streak.bad, streak.good = streak.bad + weight, 0
        return streak.condition

    def _add_good(self, streak: Streak, at: Progress) -> None:
        streak.good += 1
        if not streak.holds or streak.good >= _GOOD_TO_END:
            self._end(streak, at)

    def _begin(self, streak: Streak) -> None:
        self.has_news |= not streak.holds
        streak.holds = True

    def _end(self, streak: Streak, at: Progress) -> None:
        if streak.holds and streak.condition:
            streak.condition.has_ended, streak.condition.ended_step = True, at.step
            self._ended, self.has_news = [*self._ended[1 - _MOST_ENDED :], streak.condition], True
        streak.condition, streak.holds, streak.bad, streak.good = None, False, 0, 0


def _median(values: list[float]) -> float:
    return sorted(values)[len(values) // 2]


def _loss_limit(losses: list[float], first: float) -> float:
    """Return the loss above which a spike begins. Quantiles suit noisy and negative losses too."""
    ordered, rises = sorted(losses), sorted(b - a for a, b in itertools.pairwise(losses))
    spread = _quantile(ordered, 0.9) - _quantile(ordered, 0.1)
    return min(
        _well_above(_quantile(ordered, 0.5), _SPIKE_SPREADS * spread),
        # A loss that has been falling has a wide spread, so it is also judged by its last few values.
        _well_above(_median(losses[-_LEAST_LOSSES:]), _SPIKE_RISES * _quantile(rises, 0.9)),
        _RUNAWAY_FACTOR * max(first, 1.0),  # The other two would follow a slow and steady growth.
    )


def _well_above(level: float, noise: float) -> float:
    return level + max(noise, _SPIKE_SHARE * abs(level), _LEAST_SPIKE)


def _quantile(ordered: list[float], share: float) -> float:
    return ordered[round(share * (len(ordered) - 1))]
