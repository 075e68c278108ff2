"""This runs every command of the Slurm tutorial on a real Slurm, except the two that install traintail."""

import pytest

from tests.support.processes import free_port
from tests.support.slurm import cluster
from tests.tutorials.reader import INSTALLATION, following


@pytest.mark.slow
def test_a_batch_job_fails_and_someone_is_told(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    addresses = {"8765": free_port(), "127.0.0.1:9877": address}
    options = {"TRAINTAIL_LISTEN": address, "TRAINTAIL_SETTLE": "0.5s"}
    with (
        cluster() as slurm,
        following("slurm.md", tmp_path, addresses, slurm.environment | options) as reader,
    ):
        reader.skip(*INSTALLATION)
        reader.run_through("cat daemon.txt", repeat=True)
        reader.run_through("cat messages.txt", repeat=True)
        reader.run_through("cat logs/", repeat=True)
        reader.run_through("traintail check")
        reader.run_through("kill")
