"""This measures what each dashboard costs a real Prometheus that holds a week of a full scrape."""

import random
import re
import statistics
import struct
import tempfile
import time
from pathlib import Path

import httpx

from tests.dashboards.libraries import BOARDS
from tests.dashboards.viewer import Viewer
from tests.support.cluster import crowd
from tests.support.processes import wait_for
from tests.support.prometheus import prometheus
from traintail.health import Health
from traintail.serve.metrics import Exporter
from traintail.store.database import Database
from traintail.store.ledger import Ledger

_WEEK, _SCRAPE_SECONDS, _BATCH_SECONDS = 7 * 86400, 15, 1800
_SLOT = struct.pack("<d", -1.2345e-67)  # This stands for a series' value in an encoded batch.
_FLAGS = ["--web.enable-remote-write-receiver"]


def measure():
    end = int(time.time())
    with tempfile.TemporaryDirectory() as folder, prometheus(Path(folder), flags=_FLAGS) as server:
        series = fill(server, end)
        yield from costs(server, end, series)


def fill(server, end):
    """Write a week in which every series of one real scrape lasts, and return their number."""
    ledger = Ledger(Database())
    crowd(ledger, end - 120)
    families = Exporter(ledger.database, Health(end)).scrape().families
    series = [(_labels(x.name, x.labels), x.name, x.value) for each in families for x in each.samples]
    series.append((_labels("up", {}), "up", 1))
    chance, count = random.Random(1), 0
    for start in range(end - _WEEK, end, _BATCH_SECONDS):
        times = range(start + _SCRAPE_SECONDS, start + _BATCH_SECONDS + 1, _SCRAPE_SECONDS)
        steady = b"".join(_sample(_SLOT, at) for at in times)
        rising = b"".join(
            _sample(struct.pack("<d", count := count + chance.randrange(3)), at) for at in times
        )
        body = b"".join(
            _field(1, labels + (rising if _varies(name) else steady.replace(_SLOT, struct.pack("<d", value))))
            for labels, name, value in series
        )
        # This is Snappy's format for one literal, which needs no library.
        packed = _varint(len(body)) + b"\xfc" + struct.pack("<I", len(body) - 1) + body
        httpx.post(
            f"{server.url}/api/v1/write", content=packed, timeout=600, trust_env=False
        ).raise_for_status()
    return len(series)


def costs(server, end, series):
    def cpu_seconds():
        text = httpx.get(f"{server.url}/metrics", trust_env=False).text
        return float(re.search(r"(?m)^process_cpu_seconds_total (\S+)", text)[1])

    def cost(work):
        before = cpu_seconds()
        work()
        return cpu_seconds() - before

    wait_for(lambda: cost(lambda: time.sleep(70)) < 1, "the end of compaction", seconds=3600)
    job = server.get("query", query="topk(1, traintail_job_loss)", time=end)["result"][0]["metric"]
    for name in BOARDS:
        viewer = Viewer(server, name, _WEEK, end, **({"job": job["training_job"]} if name == "job" else {}))
        seconds = statistics.median(cost(viewer.load) for _ in range(3))
        yield f"The dashboard `{name}`, over 7 days of {series:,} series", f"{seconds:.2f} CPU s", "3 s"


def _varies(name):
    return name.endswith(("_total", "_step", "_loss", "_per_second"))


def _labels(name, labels):
    pairs = sorted({"__name__": name, "job": "traintail", "instance": "hub", **labels}.items())
    return b"".join(_field(1, _field(1, key.encode()) + _field(2, x.encode())) for key, x in pairs if x)


def _sample(value, at):
    return _field(2, b"\x09" + value + b"\x10" + _varint(1000 * at))


def _field(number, content):
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
