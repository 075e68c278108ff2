"""How fast `run` reads: against `scan`, in CRI envelopes, and with ten times the files."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.cost import TRAINTAIL, cost_of
from benchmarks.daemon_meter import healthy_lines, metered, short_log
from benchmarks.workloads import repeated

_BYTES = 680_000_000


def measure(healthy=None):
    text = b"".join(healthy_lines(healthy))
    plain = repeated(text, _BYTES)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.log").write_bytes(plain)
        # In turn, so that both meet the same load on the machine.
        turns = [
            (cost_of(TRAINTAIL, "scan", folder, runs=1)[0], _cost({"train.log": plain})[0]) for _ in range(9)
        ]
    scan, run = (len(plain) / 1e6 / statistics.median(seconds) for seconds in zip(*turns, strict=True))
    enveloped = _in_cri(text) * (len(plain) // len(text))
    seconds = statistics.median(_cost({"train.log": enveloped})[0] for _ in range(3))
    cri, cri_text = len(enveloped) / 1e6 / seconds, len(plain) / 1e6 / seconds
    log = short_log(text, 200)
    one, ten = (_cost({f"slurm-{n}.out": log for n in range(files)}) for files in (1000, 10_000))
    return [
        (
            "`run` against `scan`, 680 MB, with their starts",
            f"{run:.0f} MB/s against {scan:.0f}, {run / scan:.0%}",
            "80%",
        ),
        (
            "`run` on CRI envelopes, against plain",
            f"{cri:.0f} MB/s, {cri / run:.0%} ({cri_text / run:.0%} without the envelopes' own bytes)",
            "50%",
        ),
        (
            "`run` on ten times the files (10,000)",
            f"{ten[0] / one[0]:.1f}x the time, {one[1]:.0f} to {ten[1]:.0f} MB",
            "11x",
        ),
    ]


def _cost(files):
    """CPU seconds from its start until all is committed, and peak megabytes."""
    lines = sum(text.count(b"\n") for text in files.values())
    with metered(files, age=86400) as meter:
        meter.wait_for_lines(lines)
        return meter.cpu_seconds(), meter.peak_megabytes()


def _in_cri(text):
    lines = enumerate(text.removesuffix(b"\n").split(b"\n"))
    return b"".join(b"2025-03-01T10:00:00.%09dZ stdout F %s\n" % each for each in lines)
