"""The arithmetic behind charts, excerpts and figures."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from traintail.report import formats
from traintail.report.excerpt import excerpt
from traintail.serve.page.charts import TimeAxis, bar_chart, line_chart

AXIS = TimeAxis.over(0, 599)


def test_one_error_shows_among_a_million_notices_and_the_bar_still_fits():
    chart = bar_chart(AXIS, {(3, "notice"): 999_999, (3, "error"): 1}, ["error", "warning", "notice"])
    error, notice = chart.bars[180]
    assert error.height > 2
    assert notice.y >= 0
    assert chart.series == ["error", "notice"]


def test_a_missing_loss_breaks_the_line():
    chart = line_chart(AXIS, [(0, 3.0), (60, 2.0), (120, None), (180, 1.0)])
    assert re.findall("[ML]", chart.path) == ["M", "L", "M"]
    assert line_chart(AXIS, [(0, None)]) is None


@given(st.lists(st.floats(-1e299, 1e299), min_size=1))
def test_any_losses_stay_inside_the_plot_with_a_few_grid_lines(losses):
    chart = line_chart(AXIS, list(enumerate(losses)))
    heights = [float(y) for y in re.findall(r" ([^hLM]+)", chart.path)] + [y for y, _ in chart.levels]
    assert all(0 <= y <= 100 for y in heights)
    assert 1 <= len(chart.levels) <= 6


@given(st.integers(0, 2 * 10**9), st.integers(0, 10**9))
def test_any_span_has_a_few_dozen_bars_at_most(first, seconds):
    axis = TimeAxis.over(first, first + seconds)
    assert axis.start <= first <= first + seconds < axis.start + axis.seconds
    assert axis.buckets <= 64
    assert len(axis.ticks) <= 6


def test_a_long_traceback_folds_above_the_users_frame_and_marks_it():
    library = ['  File "/venv/site-packages/torch/module.py", line 1, in call', "    return forward()"]
    own = ['  File "/src/model.py", line 88, in forward', "    q @ k"]
    record = ["Traceback (most recent call last):", *library * 10, *own, *library * 20, "KeyError: 'mask'"]
    in_a_pod = "2025-03-01T10:00:00.1Z stdout F step 1"
    incident = {"record": "\n".join(record), "message": record[-1], "before": [in_a_pod], "after": []}
    folded, shown = excerpt(incident | {"user_frame": "/src/model.py:88 in forward"})
    assert [line for _, line in folded + shown] == ["step 1", *record]
    assert [kind for kind, _ in shown] == ["library"] * 2 + ["frame"] * 2 + ["library"] * 40 + ["cause"]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (formats.rank_ranges([0, 1, 2, 3, 7]), "0\N{EN DASH}3, 7"),
        (formats.rank_ranges(range(0, 100, 2))[-18:], "20, 22 and 38 more"),
        (formats.duration(3725), "1 h 2 min"),
        (formats.age(0, 90000), "1 d ago"),
        (formats.age(7200, 0), "in 2 h"),
        (formats.figure(1_250_000), "1.2M"),
        (formats.figure(9999), "9,999"),
        (formats.counted(2, "class"), "2 classes"),
    ],
)
def test_figures_read_as_people_say_them(shown, expected):
    assert shown == expected
