"""A fault in the parser never lets unread text pass for healthy."""

import json
import subprocess
import sys

import pytest

from tests.support.daemon import daemon
from tests.support.logs import CPU_NOTICE, traceback

FAULTY = (
    sys.executable,
    "-c",
    """
import sys
from traintail.cli.main import main
from traintail.parse.formats.format import Table
candidates = Table.candidates
Table.candidates = lambda table, text: 1 / 0 if "poison" in text else candidates(table, text)
sys.exit(main())
""",
)


@pytest.mark.parametrize("padding", [0, 9 << 20], ids=["in one process", "in workers"])
@pytest.mark.parametrize("poison", ["ERROR: poison\n", "ERROR: poison", "step 1 loss 2.5 poison\n"])
def test_scan_reports_the_rest_names_the_file_and_exits_2(tmp_path, poison, padding):
    filler = ("x" * 99 + "\n") * (padding // 100)
    (tmp_path / "bad.log").write_text(filler + poison)
    (tmp_path / "good.log").write_text(filler + traceback())
    done = subprocess.run([*FAULTY, "scan", tmp_path, "--format", "json"], capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "bad.log: " in line and "ZeroDivisionError" in line, "good.log" in line) == (
        2,
        True,
        False,
    )
    assert [len(job["incidents"]) for job in json.loads(done.stdout)["jobs"]] == [0, 1]


def test_the_daemon_warns_counts_and_goes_on(tmp_path):
    (log := tmp_path / "train.log").write_text("ERROR: poison\n")
    with daemon(tmp_path / "run", log, command=(*FAULTY, "run")) as running:
        running.wait_for_metric("traintail_parse_errors_total", 1)
        with log.open("a") as file:
            file.write(CPU_NOTICE + "\n")
        running.wait_for_metric("traintail_events_total", 1, {"class": "cpu_feature"})
        assert running.said().count(f"skipped some text of {log} ") == 1
