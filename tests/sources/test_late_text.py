"""Text that comes late or under another name: after NFS's zeros, dated rotations and repointed links."""

import lzma
import os
import subprocess
import sys

import pytest

import traintail
from tests.support.following import BANNER, STEP, Following


@pytest.mark.parametrize("before", [b"", BANNER], ids=["in a new file", "after text"])
def test_zeros_that_turn_into_text_lose_nothing(following, before):
    following.start().write("train.log", before)
    following.catch_up()
    text = following.events(3) + STEP
    following.write("train.log", bytes(len(text)) + (following.events() + STEP if before else b""))
    following.catch_up((0.5, 0.5))
    with open(following.logs / "train.log", "r+b") as file:
        file.seek(len(before))
        file.write(text)
    following.assert_each_event_counted_once()
    assert following.counter("files_truncated") == 0


def test_zeros_that_stay_are_passed_over(following):
    following.start().write("train.log", BANNER + (bytes(100) + b"\n") * 50 + following.events() + STEP)
    following.catch_up((3, 6, 3))
    assert following.count() == 1


@pytest.mark.parametrize("is_named", [False, True], ids=["folder", "file"])
@pytest.mark.parametrize(
    "name",
    ["train.2026-01-0{}_10-00-00_123456.log", "train-2026-01-0{}T10-00-00.000.log", "train-2026010{}.log"],
)
def test_a_rotation_with_its_time_before_the_suffix_goes_on_with_the_job(following, pause, name, is_named):
    following.paths = [following.logs / "train.log"] if is_named else following.paths
    following.write("train.log", BANNER + following.events())
    pause()
    for day in (5, 6):
        cut = following.events(2)
        following.write("train.log", cut[:-20])
        os.rename(following.logs / "train.log", following.logs / name.format(day))
        following.write("train.log", cut[-20:] + following.events() + STEP)
    following.assert_each_event_counted_once()
    assert [(job["name"], job["attempt"]) for job in following.jobs().values()] == [("train", 0)]
    assert [(job.name, job.classes[0].count) for job in traintail.scan(following.logs).jobs] == [("train", 7)]


def test_dated_logs_with_no_live_file_are_jobs_of_their_own(following):
    for day in (5, 6):
        following.write(f"train.2026-01-0{day}_10-00-00_123456.log", following.events() + STEP)
    following.settle()
    assert len(following.jobs()) == 2


@pytest.mark.parametrize("link_to", ["{}/train.log", "{}"], ids=["a file", "a folder"])
def test_a_link_that_is_repointed_while_down_gives_the_rest_of_the_old_and_all_of_the_new(tmp_path, link_to):
    following = Following(tmp_path, [link := tmp_path / "latest"])
    following.write("a/train.log", BANNER + following.events() + STEP)
    link.symlink_to(following.logs / link_to.format("a"))
    following.catch_up()
    following.kill()
    following.write("a/train.log", following.events(2) + STEP)
    following.write("b/train.log", BANNER + following.events(2) + STEP)
    link.unlink()
    link.symlink_to(following.logs / link_to.format("b"))
    following.start().poll(budget=1)
    following.kill()
    following.assert_each_event_counted_once()
    assert not any(chunk.backlog for chunk in following.committed if "/b/" in chunk.path)
    following.kill()


def test_the_daemon_says_that_it_cannot_follow_xz(following):
    following.write("train.log", lzma.compress(following.events()))
    following.catch_up()
    assert (following.polled.unreadable_files, following.jobs()) == (1, {})


def test_no_librarys_warning_is_printed_as_a_jobs_would_be():
    code = """import logging, warnings, traintail.logging_setup as setup; setup.configure_logging()
warnings.warn("slow"); logging.getLogger("watchdog.observers").warning("slow"); logging.getLogger("a").error("b")"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b"traintail: b\n"
