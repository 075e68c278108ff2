import copy
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json, structs

from tests.support.logs import findings, traceback
from tests.support.readings import NOISE, RESET, SHAPE, reading, tally, unknown_error
from traintail.hub.merging import merge_readings
from traintail.hub.outbox import Outbox
from traintail.hub.wire import BATCH_BYTES
from traintail.model import Batch, Origin, Progress, Reading
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.reader_state import counters, positions

T = 1_800_000_000.0


def emptied(outbox):
    readings = []
    while sealed := outbox.seal(BATCH_BYTES):
        assert sum(map(len, sealed.readings)) <= BATCH_BYTES
        readings += [json.decode(text, type=Reading) for text in sealed.readings]
        outbox.settle()
    return readings


def events(readings):
    counts = Counter()
    for each in readings:
        counts[each.source, "lines"] += each.findings.lines
        for counted in each.findings.tallies:
            counts[each.source, counted.kind.id] += counted.count
    return counts


def evidence(readings):
    return [(each.source, entry.kind.id, entry.time) for each in readings for entry in each.findings.timeline]


def counter(database, name):
    with database.snapshot() as db:
        return counters(db).get(name, 0)


def held_bytes(database):
    with database.snapshot() as db:
        return db.execute("SELECT coalesce(sum(length(reading)), 0) FROM outbox").fetchone()[0]


def test_readings_and_positions_commit_together_or_not_at_all(database):
    outbox = Outbox(database)
    with pytest.raises(AssertionError):
        outbox.commit(Batch([reading("a", T, SHAPE), None], {"file": b"1"}), T)
    assert (emptied(outbox), list(positions(database, ""))) == ([], [])
    outbox.commit(Batch([reading("a", T, SHAPE)], {"file": b"2"}), T)
    assert (emptied(outbox), list(positions(database, ""))) == ([reading("a", T, SHAPE)], [("file", b"2")])


def test_a_sealed_batch_stays_the_same_through_new_readings_a_full_outbox_and_a_restart(tmp_path):
    database = Database(tmp_path / "db")
    outbox = Outbox(database, 5000)
    outbox.commit(Batch([reading("a", T, NOISE)]), T)
    sealed = outbox.seal(BATCH_BYTES)
    outbox.commit(Batch([reading("a", T, NOISE), *(reading(f"b{n}", T, SHAPE) for n in range(50))]), T)
    database.close()
    database = Database(tmp_path / "db")
    outbox = Outbox(database)
    assert outbox.seal(BATCH_BYTES) == sealed
    outbox.settle()
    assert outbox.seal(BATCH_BYTES).number == sealed.number + 1
    database.close()


def test_counts_of_one_minute_travel_as_one_reading(database):
    outbox = Outbox(database)
    first = structs.replace(reading("a", T, NOISE, progress=Progress(T, step=7)), alive=True)
    outbox.commit(Batch([first, reading("a", T + 1, NOISE), reading("a", T + 60, NOISE)]), T)
    both, next_minute = emptied(outbox)
    assert (both.findings.lines, both.findings.tallies[0].count, both.alive) == (20, 2, True)
    assert both.findings.progress == Progress(T, step=7, lines_after=10)
    assert next_minute.findings.lines == 10


def test_a_huge_reading_is_cut_into_pieces_that_say_the_same(database):
    outbox, huge = Outbox(database), reading("a", T, *(unknown_error(n) for n in range(3000)))
    huge.closed = True
    outbox.commit(Batch([huge]), T)
    pieces = emptied(outbox)
    assert (events(pieces), evidence(pieces)) == (events([huge]), evidence([huge]))
    assert [piece.closed for piece in pieces] == [False] * (len(pieces) - 1) + [True]
    assert len(pieces) > 4


def test_a_full_outbox_first_folds_notices_into_counts(database):
    outbox, sent = Outbox(database, 20_000), []
    for minute in range(500):
        sent.append(reading("a", T + 60 * minute, SHAPE if minute == 100 else NOISE))
        sent[-1].findings.tallies[0].fingerprint = f"text-{minute}"
        outbox.commit(Batch(sent[-1:]), T)
        assert held_bytes(database) <= 20_000
    assert counter(database, "outbox_folded") > 400
    assert counter(database, "outbox_dropped") == 0
    kept = emptied(outbox)
    assert (events(kept), evidence(kept)) == (events(sent), evidence(sent))


def test_when_folding_is_not_enough_counts_go_before_symptoms_and_causes_go_last(database):
    outbox = Outbox(database, 20_000)
    for kind, many in ((NOISE, 30), (RESET, 20), (SHAPE, 10), (NOISE, 100), (RESET, 100)):
        outbox.commit(Batch([reading(f"{kind.id}-{many}-{n}", T, kind) for n in range(many)]), T)
    assert held_bytes(database) <= 20_000
    kept = Counter(each.findings.tallies[0].kind.id for each in emptied(outbox))
    assert kept[SHAPE.id] == 10
    assert kept[RESET.id] > kept[NOISE.id] == 0
    assert counter(database, "outbox_dropped") == 260 - kept.total()


def test_absurd_values_from_a_log_are_cut_and_cost_no_evidence(database):
    outbox, odd = (
        Outbox(database),
        reading("a", T, SHAPE, progress=Progress(1e300, 10**30, loss=float("inf"))),
    )
    odd.findings.tallies.append(tally(NOISE, float("nan")))
    odd.findings.timeline[0].record = "x" * 10**6
    outbox.commit(Batch([odd]), T)
    (kept,) = emptied(outbox)
    assert evidence([kept]) == [("a", SHAPE.id, T)]
    assert len(json.encode(kept)) < 20_000


_STEPS = st.one_of(
    st.tuples(st.sampled_from("ab"), st.sampled_from([NOISE, NOISE, NOISE, SHAPE]), st.integers(0, 90)),
    st.sampled_from(["seal", "deliver", "unseal"]),
)


@settings(max_examples=60)
@given(st.lists(_STEPS, max_size=60))
def test_whatever_is_not_counted_as_dropped_arrives_once_and_in_order(steps):
    database = Database()
    outbox, sent, arrived, now = Outbox(database, 6000), [], [], T
    for step in steps:
        if step == "unseal":
            outbox.unseal()
        elif isinstance(step, tuple):
            sent.append(reading(step[0], now := now + step[2], step[1]))
            outbox.commit(Batch(sent[-1:]), now)
        elif (sealed := outbox.seal(1500)) and step == "deliver":
            arrived += [json.decode(text, type=Reading) for text in sealed.readings]
            outbox.settle()
    arrived += emptied(outbox)
    if counter(database, "outbox_dropped"):
        assert events(arrived) < events(sent)
    else:
        assert (events(arrived), evidence(arrived)) == (events(sent), evidence(sent))
    database.close()


def test_what_is_delivered_gives_its_disk_space_back(tmp_path):
    outbox = Outbox(database := Database(tmp_path / "state.db"))
    outbox.commit(Batch([reading(f"job{n}", T, NOISE) for n in range(500)]), T)
    assert len(emptied(outbox)) == 500
    with database.snapshot() as db:
        assert db.execute("PRAGMA freelist_count").fetchone()[0] == 0
    database.close()


def parsed(job, text):
    return Reading(job, job, Origin(job, job), T, findings(text, at=T))


def steps(first):
    return "".join(f"step {n}/9000000 loss 0.5\n" for n in range(first, first + 3))


def rollouts(first, count, function="score"):
    caught = "ERROR:reward:scoring failed\n" + traceback("IndexError: no such item").replace(
        "<module>", function
    )
    return steps(first) + "".join(caught + steps(first + 3 * n) for n in range(1, count + 1))


def incidents(readings):
    ledger = Ledger(Database())
    ledger.commit(Batch(readings), T)
    ledger.conclude(T)
    with ledger.database.snapshot() as db:
        return [tuple(row) for row in db.execute("SELECT job_id, class FROM incidents ORDER BY 1, 2")]


@pytest.mark.parametrize("function", ["score", "<module>"])
def test_survived_errors_go_first_and_from_the_job_that_made_most(database, function):
    outbox, oom = Outbox(database, 60_000), traceback("torch.OutOfMemoryError: CUDA out of memory.")
    sent = [
        parsed("modest", rollouts(0, 2)),
        parsed("rl", rollouts(0, 20, function) + oom + steps(0)),  # It crashes, and is run again.
        parsed("pretrain", steps(0) + oom),
        *(parsed("rl", rollouts(100 * n, 20, function)) for n in range(1, 30)),
    ]
    expected = incidents(copy.deepcopy(sent))
    for each in sent:
        outbox.commit(Batch([each]), T)
    kept = emptied(outbox)
    assert incidents(kept) == expected == [("pretrain", "cuda_out_of_memory"), ("rl", "cuda_out_of_memory")]
    assert (events(kept), kept[0]) == (events(sent), sent[0])
    assert (counter(database, "outbox_dropped"), counter(database, "outbox_survived_errors") > 500) == (
        0,
        True,
    )


def test_a_crash_loop_that_fills_the_outbox_keeps_its_ends_and_costs_no_other_job_its_failure(database):
    outbox = Outbox(database, 30_000)
    others = [parsed("diverged", "step 2 loss nan\n"), parsed("killed", "traintail: exit 137\n")]
    for n in range(300):
        outbox.commit(Batch([reading("loop", T + n, SHAPE), *(others if n == 150 else [])]), T)
    kept = emptied(outbox)
    assert [each for each in kept if each.source != "loop"] == others
    assert (kept[0].time, kept[-1].time) == (T, T + 299)
    assert counter(database, "outbox_dropped") == 302 - len(kept) > 200


def test_a_failure_goes_out_ahead_of_another_jobs_flood(database):
    outbox = Outbox(database)
    outbox.commit(
        Batch([*(reading("flood", T + n, RESET) for n in range(100)), reading("dead", T, SHAPE)]), T
    )
    first = [json.decode(text, type=Reading) for text in outbox.seal(3000).readings]
    assert [(each.source, each.time) for each in (first[0], first[-1])] == [("flood", T), ("dead", T)]


def test_merged_readings_keep_a_condition_that_has_ended():
    nans = "".join(f"step {n} loss nan\n" for n in range(1, 9))
    first = parsed("gpt", nans + "".join(f"step {n} loss 2.0\n" for n in range(9, 13)))
    merged = merge_readings(first, parsed("gpt", nans))
    assert [(x.kind, x.has_ended) for x in merged.findings.conditions] == [
        ("nan_loss", True),
        ("nan_loss", False),
    ]
