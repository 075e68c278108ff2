"""The loss curve is bounded, covers the whole run, and does not depend on how its log was read."""

import itertools
import random

import pytest

from tests.support.logs import catalog
from tests.support.timeline import HOUR, START, Timeline, stamped
from traintail.model import Findings, Origin, Progress
from traintail.reader.log_reader import LogReader
from traintail.serve.page.charts import TimeAxis, line_chart
from traintail.store.curves import MAX_POINTS
from traintail.store.summaries import loss_curve

CURVE = "SELECT time, step, loss FROM progress_points ORDER BY time, number"


def plain(step, loss):
    return f"step {step}/400000 loss {loss:.4f}\n"


def hugging_face(step, loss):
    bar = f"\r  1%|#  | {step}/400000 [00:01<09:00,  2.00it/s]"
    return bar if step % 50 else f"{bar}\n{{'loss': '{loss:.4g}', 'epoch': '{step / 9000:.3f}'}}\n"


def log_of(form, steps, *, has_times):
    chance = random.Random(1)
    lines = (form(step, 10 / (1 + step / 3000) + chance.random() / 9) for step in range(steps))
    return "".join(
        stamped(START - 2 * (steps - n), x) if has_times else x for n, x in enumerate(lines)
    ).encode()


def read_in_pieces(log, sizes):
    run, reader, start = Timeline(), LogReader(catalog()), 0
    run.write("hello")
    while start < len(log):
        reader.feed(log[start : (start := start + next(sizes))], START)
        run.tell(findings=reader.take(), backlog=True)
        reader = LogReader(catalog(), reader.snapshot())
    return run.rows(CURVE)


@pytest.mark.parametrize(("form", "has_times"), [(plain, True), (plain, False), (hugging_face, False)])
def test_a_followed_log_and_one_that_is_read_later_give_one_curve(form, has_times):
    log, chance = log_of(form, 6000, has_times=has_times), random.Random(2)
    whole = read_in_pieces(log, itertools.repeat(len(log)))
    assert len(whole) > 75
    assert read_in_pieces(log, iter(lambda: chance.choice([30, 200, 5000]), None)) == whole


def test_a_week_that_is_read_as_a_backlog_has_no_hole():
    curve = read_in_pieces(log_of(plain, 302_400, has_times=True), itertools.repeat(256 << 10))
    times = [time for time, _, _ in curve]
    assert times[0] == START - 7 * 24 * HOUR
    assert max(b - a for a, b in itertools.pairwise([*times, START])) < 2 * HOUR


def test_ranks_share_one_curve_and_each_new_pod_adds_to_it():
    run = Timeline()
    for attempt in range(5):
        for step in range(100 * attempt, 100 * attempt + 100, 10):
            run.wait(10)
            for rank in range(2):
                text = "".join(plain(each, 2 + rank) for each in range(step, step + 10))
                run.write(text.encode(), f"{attempt}-{rank}", attempt=attempt)
    curve = run.rows(CURVE)
    assert MAX_POINTS / 2 < len(curve) <= MAX_POINTS
    assert ({loss for _, _, loss in curve}, curve[0][1], curve[-1][1]) == ({2}, 0, 499)


def test_the_points_of_an_earlier_releases_reader_are_bounded_too():
    run = Timeline()
    run._origins["train"] = Origin("gpt", "gpt")
    for step in range(0, 1000, 10):
        *earlier, last = (Progress(START + n, n, loss=2.0) for n in range(step, step + 10))
        run.tell(findings=Findings(10, progress=last, earlier_progress=earlier))
    assert [step for _, step, _ in run.rows(CURVE)] == [0, *range(3, 1000, 4)]


def test_a_log_with_no_times_is_drawn_in_its_order():
    run = Timeline()
    run.write(log_of(plain, 50, has_times=False), backlog=True)
    with run.ledger.database.snapshot() as db:
        chart = line_chart(TimeAxis.over(START - 300, START), loss_curve(db, "gpt"))
    assert (chart.is_timed, chart.path[:4], chart.path.count("L"), "L100.0 " in chart.path) == (
        False,
        "M0.0",
        49,
        True,
    )
