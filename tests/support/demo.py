"""The demo, alone or scraped by a real Prometheus. What tests expect of it follows from demo/scenario.py."""

import contextlib
import re

from tests.support.processes import TRAINTAIL, running, wait_for
from tests.support.prometheus import prometheus

INCIDENTS = 18  # These are the history's and the first minute's.


@contextlib.contextmanager
def started_demo(folder):
    """Yield the demo's URL, and what it printed as it started."""
    output = folder / "output"
    with running([TRAINTAIL, "demo", "--listen", "127.0.0.1:0"], output):
        wait_for(lambda: "Ctrl-C" in output.read_text(), "the demo")
        greeting = output.read_text()
        yield re.search(r"open (\S+)/", greeting)[1], greeting


@contextlib.contextmanager
def scraped_demo(folder, rules=None):
    """Yield Prometheus and the demo's URL, once the failures of its first minute have been scraped."""
    with started_demo(folder) as (url, _), prometheus(folder / "prometheus", url, rules=rules) as server:
        wait_for(lambda: (server.value("sum(traintail_incidents_total)") or 0) >= INCIDENTS, "the failures")
        wait_for(lambda: server.value("count(traintail_job_condition)"), "the NaN loss")
        yield server, url
