import pytest

from tests.support.timeline import HOUR, MINUTE, START, Timeline, crash, stamped

CRASH = crash("KeyError: 'x'")


def nccl(rank, text):
    return f"[rank{rank}]:[E101 10:00:00.000000000 ProcessGroupNCCL.cpp:600] {text}"


def timeouts(ranks):
    text = "[Rank {}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=90, OpType=ALLREDUCE)"
    return "\n".join(nccl(rank, text.format(rank)) for rank in ranks)


def counts(rank, enqueued, completed, group=0):
    return nccl(
        rank,
        f"[PG {group} Rank {rank}] Exception (either an error or timeout) detected by watchdog at work: 90, "
        f"last enqueued NCCL work: {enqueued}, last completed NCCL work: {completed}.",
    )


@pytest.mark.parametrize(
    ("reported", "gpus", "suspects"),
    [
        ([0, 1, 3], None, [2]),
        ([1, 2, 3], None, [0]),
        ([0, 1, 2], None, []),  # Nothing says that there is a rank 3.
        ([0, 1, 2], 4, [3]),
        ([0, 1, 2, 3], 4, []),
        ([8, 9, 10, 11, 12, 14, 15], 8, [13]),  # One pod's share.
        ([0, 31], 32, []),  # The others were stopped before they could report.
    ],
)
def test_a_rank_that_reported_no_timeout_is_a_suspect_and_not_the_rank(reported, gpus, suspects):
    run = Timeline()
    run.write(timeouts(reported), gpus=gpus)
    assert (run.incident["suspects"], run.incident["rank"]) == (suspects, None)


def test_a_rank_that_reports_late_is_cleared():
    run = Timeline()
    run.write(timeouts([0, 3]), "a")
    assert run.incident["suspects"] == [1, 2]
    run.write(timeouts([2]), "b")
    assert run.incident["suspects"] == [1]


def test_of_ranks_that_all_time_out_the_one_behind_is_the_suspect():
    run = Timeline()
    run.write(
        "\n".join([timeouts(range(4)), *(counts(rank, 90 if rank == 2 else 93, 89) for rank in range(4))])
    )
    assert (run.incident["class"], run.incident["suspects"]) == ("collective_timeout", [2])


def test_counts_of_different_groups_are_not_compared():
    run = Timeline()
    run.write(
        "\n".join([timeouts(range(4)), *(counts(rank, 50 + rank // 2, 49, rank // 2) for rank in range(4))])
    )
    assert run.incident["suspects"] == []


def test_there_are_no_suspects_once_the_cause_is_known():
    run = Timeline()
    run.write(timeouts([0, 1, 3]) + "\n" + crash("KeyError: 'x'", rank=2))
    assert (run.incident["suspects"], run.incident["rank"]) == ([], 2)


def cost(incident):
    return incident["seconds_since_checkpoint"], incident["gpu_hours_lost"]


def test_cost_is_from_the_last_checkpoint_and_of_all_pods():
    run = Timeline()
    run.write("hello", "b", pod="b", gpus=8)
    for _ in range(2):
        run.write("Saving checkpoint to /ckpt", "a", pod="a", gpus=8)
        run.wait(30 * MINUTE)
    run.write(CRASH, "b", pod="b", gpus=8)
    assert cost(run.incident) == (1800, 8)


def test_what_is_not_known_is_null():
    run = Timeline()
    run.write(CRASH, gpus=8)
    run.write("Saving checkpoint to /ckpt", "no-gpus", job="no-gpus")
    run.wait(MINUTE)
    run.write(CRASH, "no-gpus", job="no-gpus")
    run.write(f"Saving checkpoint to /ckpt\n{CRASH}", "no-times", job="no-times", backlog=True, gpus=8)
    assert cost(run.incident) == (None, None)
    assert cost(run.job("no-gpus")["incidents"][0]) == (60, None)
    assert cost(run.job("no-times")["incidents"][0]) == (None, None)


def test_an_old_logs_dates_need_no_zone():
    run = Timeline()
    log = f"2025-01-01 23:00:00 INFO Saving checkpoint to /ckpt\n2025-01-02 00:30:00 INFO step 9 loss 1.0\n{CRASH}"
    run.write(log, backlog=True, gpus=4)
    assert cost(run.incident) == (5400, 6)


def test_a_checkpoint_that_is_read_after_the_failure_still_counts():
    run = Timeline()
    run.write(CRASH, "err")
    run.write(stamped(START - HOUR, "Saving checkpoint to /ckpt"), "out")
    assert cost(run.incident) == (3600, None)


def test_a_crash_loop_loses_each_hour_once_and_counts_replaced_pods_once():
    run = Timeline()
    run.write("Saving checkpoint to /ckpt", "a", pod="a", gpus=8)
    run.wait(HOUR)
    run.write(CRASH, "a", pod="a", gpus=8)
    run.wait(10 * MINUTE)
    run.train([1], every=5 * MINUTE, source="b", pod="b", gpus=8)
    run.wait(15 * MINUTE)
    run.write(CRASH, "b", pod="b", gpus=8)
    assert [cost(incident) for incident in run.incidents] == [(3600, 10), (5400, 2)]
