"""Whatever a log holds, the reader's state stays small and the next event counts."""

import random

import pytest

from tests.support.logs import CPU_NOTICE, NOW, SHAPE_ERROR, catalog, incident_in, traceback
from traintail.parse.formats.format import Table
from traintail.parse.limits import MAX_OPEN_RECORDS
from traintail.reader.log_reader import LogReader

FRAME = '  File "/work/train.py", line 3, in f\n    f()\n'


@pytest.mark.parametrize(
    ("flood", "counter"),
    [
        pytest.param(b"x" * 3_000_000, "lines_clipped", id="one line"),
        pytest.param(b"2025-03-01T10:00:00Z stdout P abcdefghijklmnop\n" * 8000, "lines_clipped", id="CRI pieces"),
        pytest.param(b"1/9 [=>..] - ETA: 4s\r" * 100_000, None, id="progress"),
        pytest.param(traceback(FRAME * 5000 + "RecursionError: deep").encode(), "records_clipped", id="frames"),
        pytest.param(random.Random(1).randbytes(500_000), None, id="random bytes"),
    ],
)  # fmt: skip
def test_a_flood_is_bounded_and_counted(flood, counter):
    reader = LogReader(catalog())
    for start in range(0, len(flood), 100_000):
        reader.feed(flood[start : start + 100_000], NOW)
        assert len(reader.snapshot()) < 300_000
    reader.feed(f"\n{CPU_NOTICE}\n".encode(), NOW)
    reader.finish()
    assert [tally.count for tally in reader.take().tallies if tally.kind.id == "cpu_feature"] == [1]
    assert list(reader.take_counters()) == ([counter] if counter else [])


def test_open_records_are_bounded_and_counted():
    reader = LogReader(catalog())
    headers = (b"[rank%d]: Traceback (most recent call last):\n" % n for n in range(MAX_OPEN_RECORDS + 500))
    reader.feed(b"".join(headers), NOW)
    assert len(reader.snapshot()) < 300 * MAX_OPEN_RECORDS
    reader.feed(f"\n{CPU_NOTICE}\n".encode(), NOW)
    reader.finish()
    assert [tally.count for tally in reader.take().tallies if tally.kind.id == "cpu_feature"] == [1]
    assert reader.take_counters() == {"records_evicted": 500}


def test_an_error_glued_to_the_end_of_a_huge_line_is_found():
    assert incident_in("." * 200_000 + " " + traceback())["message"] == SHAPE_ERROR


def test_a_fault_in_the_parser_costs_one_block_and_is_never_silent(monkeypatch):
    reader, faults = LogReader(catalog()), []
    with monkeypatch.context() as patch:
        patch.setattr(Table, "match", lambda *_: int("password=hunter22"))
        with pytest.raises(ValueError, match="invalid literal"):
            LogReader(catalog()).feed(traceback().encode(), NOW)
        reader.on_fault = faults.append
        reader.feed(traceback().encode(), NOW)
    reader.feed(f"{CPU_NOTICE}\n".encode(), NOW)
    found = reader.take()
    assert (found.lines, [tally.kind.id for tally in found.tallies]) == (9, ["cpu_feature"])
    assert reader.take_counters() == {"parse_errors": 1}
    assert [("ValueError" in fault, "hunter22" in fault) for fault in faults] == [(True, False)]


def test_a_quiet_log_gives_out_its_last_record_once():
    reader = LogReader(catalog())
    reader.feed(traceback().encode(), NOW)
    counted = []
    for quiet_seconds in (0, 3, 10, 100):
        reader.idle(quiet_seconds)
        counted.append(sum(tally.count for tally in reader.take().tallies))
    assert counted == [0, 1, 0, 0]
