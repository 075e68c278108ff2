import pytest

from tests.support.timeline import HOUR, MINUTE, START, Timeline, crash, stamped


@pytest.fixture
def run():
    return Timeline()


def test_a_job_starts_runs_and_finishes(run):
    run.write("Loading the data")
    assert run.state == "starting"
    run.train(range(20), total=100)
    assert run.state == "running"
    run.write("Training complete.")
    run.wait(5 * HOUR)
    assert (run.state, "stalled" in run.states_seen) == ("finished", False)


def test_a_stall_begins_at_the_floor_pages_once_and_ends_with_progress(run):
    run.train(range(20), total=100)
    run.wait(14 * MINUTE)
    assert run.state == "running"
    run.wait(2 * MINUTE)
    began = run.stored().stalled_at
    assert (run.state, began) == ("stalled", pytest.approx(START + 200 + 15 * MINUTE, abs=MINUTE))
    run.write("still waiting for the others")
    run.wait(HOUR)
    assert (run.state, run.stored().stalled_at) == ("stalled", began)
    run.train([20], total=100)
    assert (run.state, run.stored().stalled_at) == ("running", None)


def test_a_slow_job_is_judged_by_its_own_rhythm(run):
    run.train(range(10), every=40 * MINUTE, total=100)
    run.wait(2 * HOUR)
    assert "stalled" not in run.states_seen
    run.wait(HOUR)
    assert run.state == "stalled"


def test_one_long_pause_is_forgotten_in_time(run):
    run.train(range(10), total=9999)
    run.train([10], every=30 * MINUTE, total=9999)
    run.train(range(11, 700), every=10 * MINUTE, total=9999)
    run.wait(41 * MINUTE)
    assert run.state == "stalled"


def test_compiling_after_the_first_step_is_given_room(run):
    run.train([1], total=100)
    run.wait(50 * MINUTE)
    assert run.state == "running"


def test_a_checkpoint_is_given_room(run):
    run.train(range(20), total=100)
    run.write("Saving checkpoint to /ckpt/20")
    run.wait(28 * MINUTE)
    assert run.state == "running"
    run.wait(4 * MINUTE)
    assert run.state == "stalled"


def test_other_output_puts_a_stall_off_but_not_for_ever(run):
    run.train(range(20), total=100)
    states = []
    for _ in range(13):
        run.wait(5 * MINUTE)
        run.write("Evaluating another shard")
        states.append(run.state)
    assert states == ["running"] * 11 + ["stalled"] * 2


def test_without_a_total_only_a_living_writer_tells_a_hang_from_an_end(run):
    run.train(range(20))
    run.wait(HOUR)
    assert (run.state, run.stored().stalled_at) == ("unknown", None)
    assert "do not tell an end from a hang" in run.job()["state_reason"]
    run.tell(alive=True)
    assert run.state == "stalled"


@pytest.mark.parametrize("steps", [range(100), range(1, 101), range(0, 100, 10)])
def test_the_last_step_is_an_end(run, steps):
    run.train(steps, total=100)
    run.held_open = {"train"}
    run.wait(2 * HOUR)
    assert (run.state, "stalled" in run.states_seen) == ("finished", False)


@pytest.mark.parametrize(("epoch", "state"), [(3, "stalled"), (9, "unknown"), (10, "finished")])
def test_an_epochs_last_step_is_an_end_only_in_the_last_epoch(run, epoch, state):
    run.write(f"Epoch {epoch}/10\n500/500 - 9s - loss: 0.5")
    run.wait(2 * HOUR)
    assert run.state == state


@pytest.mark.parametrize("news", [{"closed": True}, {"alive": False}])
def test_a_job_whose_file_or_writer_has_gone_does_not_page(run, news):
    run.train(range(20), total=100)
    run.tell(alive=True)
    run.tell(**news)
    run.wait(2 * HOUR)
    assert (run.state, "stalled" in run.states_seen) == ("unknown", False)


def test_a_file_that_was_never_held_open_says_nothing_by_being_closed(run):
    run.train(range(20), total=100)
    run.tell(alive=False)
    run.wait(HOUR)
    assert run.state == "stalled"


def test_a_failed_job_is_not_also_stalled_and_stays_failed(run):
    run.train(range(20), total=100)
    run.write(crash("KeyError: 'x'"))
    run.wait(10 * 24 * HOUR)
    assert (run.state, "stalled" in run.states_seen) == ("failed", False)


def test_a_new_attempt_starts_again_and_the_wait_is_no_part_of_its_rhythm(run):
    run.train(range(20), total=100)
    run.write(crash("KeyError: 'x'"))
    run.wait(5 * HOUR)
    run.write("Loading the data", attempt=1)
    assert run.state == "starting"
    run.train(range(10, 20), total=100, attempt=1)
    run.wait(16 * MINUTE)
    assert run.state == "stalled"


def test_a_second_stage_undoes_the_firsts_end(run):
    run.write("Finished training")
    run.train(range(20), total=100)
    assert run.state == "running"


def test_an_old_log_does_not_page_but_a_job_that_hangs_just_before_our_start_does():
    def old(age):
        run = Timeline()
        lines = (stamped(START - age - 10 * (99 - n), f"step {n}/500 loss 2.{n}") for n in range(100))
        run.write("\n".join(lines), at=START - age, backlog=True)
        run.wait(2 * HOUR)
        return run.state, run.stored().stalled_at is not None

    assert old(5 * HOUR) == ("unknown", False)
    assert old(MINUTE) == ("stalled", True)


def test_our_own_downtime_is_no_stall(run):
    run.train(range(20), total=100)
    run.now += HOUR
    run.restart()
    run.wait(30)
    run.train([80], total=100)
    assert "stalled" not in run.states_seen


def test_unread_text_is_no_silence(run):
    run.train(range(20), total=100, behind=True)
    run.wait(2 * HOUR)
    assert run.state == "running"


def test_a_clock_that_is_behind_is_no_stall(run):
    for step in range(30):
        run.wait(MINUTE)
        run.write(stamped(run.now - 2 * HOUR, f"step {step}/100 loss 2.0"))
    assert run.states_seen == {"running"}


def test_the_rate_is_measured_where_none_is_printed(run):
    run.train(range(0, 200, 20), every=5)
    assert run.job()["progress"]["steps_per_second"] == 4


@pytest.mark.parametrize("backlog", [False, True])
def test_a_nan_loss_is_an_event_whose_time_is_kept_unless_it_is_old(run, backlog):
    run.write("step 1 loss 2.0\nstep 2 loss nan", backlog=backlog)
    job = run.job()
    assert [(each["class"], each["category"]) for each in job["classes"]] == [("nan_loss", "numerics")]
    assert (job["incidents"], job["progress"]["loss"]) == ([], None)
    assert run.stored().nan_loss_at == (None if backlog else START)


def test_a_loss_scalers_first_overflows_are_no_numerics_event(run):
    overflow = "[deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: {}, reducing to {}"
    for scale in (65536, 32768, 16384):
        run.write(overflow.format(scale, scale // 2) + "\nnumber of nan iterations:   0")
    assert [each["category"] for each in run.job()["classes"]] == ["performance"]
    run.write("\n".join(overflow.format(scale, scale // 2) for scale in (64, 32, 16)))
    assert {each["class"]: each["count"] for each in run.job()["classes"]}["loss_scale_collapsing"] == 1
