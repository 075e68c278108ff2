"""What `run` costs while next to nothing is written."""

import random
import time

from benchmarks.daemon_meter import metered, short_log

_SECONDS = 30
_START_SECONDS = 25  # By then it has asked, once for each file, whether a writer holds it.


def measure(healthy=None):
    log = short_log(healthy, 50)
    lines = log.count(b"\n")
    pods = [f"ml_job{n}-worker-0_{n:08x}/pytorch/0.log" for n in range(1000)]
    with metered(dict.fromkeys(pods, log), age=7200) as meter:
        meter.wait_for_lines(lines * len(pods))
        quiet, memory = _at_rest(meter)
        waits = [_wait_for_a_line(meter, pods[n], lines * len(pods) + n + 1) for n in range(8)]
    with metered({f"slurm-{n}.out": log for n in range(10_000)}, age=86400) as meter:
        meter.wait_for_lines(lines * 10_000)
        finished, finished_memory = _at_rest(meter)
    return [
        (
            "1,000 quiet jobs, scraped every 15 s",
            f"{quiet:.2f}% of a core, {memory:.0f} MB",
            "0.3%, 50 MB",
        ),
        ("A new line in one of them, slowest of 8", f"{max(waits):.1f} s", "5 s"),
        ("10,000 finished Slurm logs", f"{finished:.2f}% of a core, {finished_memory:.0f} MB", "5%"),
    ]


def _at_rest(meter):
    time.sleep(_START_SECONDS)
    return meter.share_of_core(_SECONDS), meter.peak_megabytes()


def _wait_for_a_line(meter, name, total):
    time.sleep(random.random())
    began = time.monotonic()
    with open(meter.logs / name, "ab") as file:
        file.write(b"awake\n")
    meter.wait_for_lines(total)
    return time.monotonic() - began
