"""This runs every command of the tutorial for one job, except the two that install traintail."""

import pytest

from tests.support.processes import free_port
from tests.tutorials.reader import INSTALLATION, fits, following


@pytest.mark.slow
def test_a_job_fails_and_its_owner_is_told(tmp_path):
    with following("exec.md", tmp_path, {"8765": free_port()}, {}) as reader:
        reader.skip(*INSTALLATION)
        reader.run_through("traintail exec", status=1)
        reader.run_through("traintail exec", status=137)
        reader.run_through("traintail notify", repeat=True)
        reader.run_through("traintail exec", status=1)
        reader.run_through("kill")
    assert (tmp_path / "home/one-job/train.log").read_text().count("traintail: start") == 1


def test_output_fits_only_if_it_has_all_that_the_page_shows():
    assert fits("job ... failed\n...\nexit 1\n", "job 7  failed\nwhy\nexit 1\n")
    assert not fits("job ... failed\n...\nexit 1\n", "job 7 finished\nexit 1\n")
    assert not fits("", "an error\n")
