"""The demo, scraped by a real Prometheus. What tests expect of it follows from demo/scenario.py."""

import contextlib
import re

from tests.support.processes import TRAINTAIL, running, wait_for
from tests.support.prometheus import prometheus


@contextlib.contextmanager
def scraped_demo(folder, rules=None):
    """Yield Prometheus and the demo's URL, once the failures of its first minute have been scraped."""
    with running([TRAINTAIL, "demo", "--listen", "127.0.0.1:0"], folder / "output"):
        url = wait_for(lambda: re.search(r"open (\S+)/", (folder / "output").read_text()), "the demo")[1]
        with prometheus(folder / "prometheus", url, rules=rules) as server:
            wait_for(lambda: (server.value("sum(traintail_incidents_total)") or 0) >= 16, "all the failures")
            wait_for(lambda: server.value("count(traintail_job_condition)"), "the NaN loss")
            yield server, url
