"""This module computes the geometry of charts, in percent of the plot, for templates/charts.html to draw."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from traintail.store.summaries import Buckets

_STEPS = [60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440)]
_MOST_BARS = 62
_MOST_TICKS = 6
_LEAST_HEIGHT = 2.5  # One error among a million notices must show.


@dataclass(frozen=True)
class TimeAxis:
    start: int
    step: int
    buckets: int

    @classmethod
    def over(cls, first: float, last: float) -> "TimeAxis":
        step = _round_step((last - first) / _MOST_BARS)
        start = int(first // step * step)
        return cls(start, step, int((last - start) // step) + 1)

    @property
    def seconds(self) -> int:
        return self.step * self.buckets

    def x(self, time: float) -> float:
        return round(min(100, max(0, 100 * (time - self.start) / self.seconds)), 2)

    @property
    def tick_step(self) -> int:
        return _round_step(self.seconds / _MOST_TICKS)

    @property
    def ticks(self) -> list[int]:
        """Return the times to label. Those at the very edge are left out, as their labels would not fit."""
        first = self.start // self.tick_step * self.tick_step
        return [t for t in range(first, self.start + self.seconds, self.tick_step) if 4 < self.x(t) < 96]


@dataclass(frozen=True)
class Segment:
    series: str
    count: int
    y: float
    height: float


@dataclass(frozen=True)
class BarChart:
    axis: TimeAxis
    bars: dict[int, list[Segment]]  # The key is the bucket's start.
    series: list[str]
    levels: list[tuple[float, float]]  # Each grid line has a y and a value.


@dataclass(frozen=True)
class LineChart:
    axis: TimeAxis
    path: str
    levels: list[tuple[float, float]]
    is_logarithmic: bool
    is_timed: bool  # Otherwise the points are spread evenly, in their order.


def bar_chart(axis: TimeAxis, buckets: Buckets, order: Sequence[str]) -> BarChart:
    counts: dict[int, dict[str, int]] = {}
    for (bucket, series), count in buckets.items():
        # A log's clock may be ahead of ours.
        bar = counts.setdefault(min(bucket, axis.buckets - 1), dict.fromkeys(order, 0))
        bar[series] += count
    top = 2 * _round_up(max((sum(bar.values()) for bar in counts.values()), default=1) / 2)
    bars = {axis.start + bucket * axis.step: _stack(bar, top) for bucket, bar in sorted(counts.items())}
    present = {series for _, series in buckets}
    return BarChart(axis, bars, [s for s in order if s in present], [(0, top), (50, top / 2), (100, 0)])


def line_chart(axis: TimeAxis, points: Sequence[tuple[float, float | None]]) -> LineChart | None:
    """Lay out a line that breaks at each missing value, or return None if there are no values."""
    values = [value for _, value in points if value is not None]
    if not values:
        return None
    is_logarithmic = min(values) > 0 and max(values) > 30 * min(values)
    scale: Callable[[float], float] = math.log if is_logarithmic else float
    low, high = scale(min(values)), scale(max(values))
    margin = max((high - low) * 0.06, abs(high) * 0.002, 1e-12)
    low, high = low - margin, high + margin

    def y(value: float) -> float:
        return round(100 * (high - scale(value)) / (high - low), 2)

    # The lines of an old log with no timestamps all have the time of their file.
    is_timed = len(points) < 3 or max(Counter(time for time, _ in points).values()) <= max(len(points) / 4, 2)
    path, is_drawing = [], False
    for index, (time, value) in enumerate(points):
        if value is not None:
            point = f"{axis.x(time) if is_timed else round(100 * index / (len(points) - 1), 2)} {y(value)}"
            path.append(f"L{point}" if is_drawing else f"M{point}h0")  # `h0` makes a lone point a dot.
        is_drawing = value is not None
    marks = _round_powers(min(values), max(values)) if is_logarithmic else _round_values(low, high)
    return LineChart(axis, "".join(path), [(y(mark), mark) for mark in marks], is_logarithmic, is_timed)


def _round_values(low: float, high: float) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= (high - low) / 5)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _round_powers(low: float, high: float) -> list[float]:
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    return [10.0**power for power in powers[:: len(powers) // 5 + 1]]


def _stack(counts: dict[str, int], top: float) -> list[Segment]:
    heights = {name: max(100 * count / top, _LEAST_HEIGHT) for name, count in counts.items() if count}
    shrink = min(1, 100 / (sum(heights.values()) or 1))
    segments, y = [], 100.0
    for name, height in heights.items():
        y -= height * shrink
        segments.append(Segment(name, counts[name], round(y, 2), round(height * shrink, 2)))
    return segments


def _round_step(seconds: float) -> int:
    return next((step for step in _STEPS if step >= seconds), math.ceil(seconds / 86400) * 86400)


def _round_up(value: float) -> int:
    power: int = 10 ** max(0, int(math.log10(max(value, 1))))
    return next(digit * power for digit in (1, 2, 3, 4, 5, 6, 8, 10) if digit * power >= value)
