"""This measures searches and lists, through the real server, on a ledger with 100,000 incidents."""

import random
import statistics
import tempfile
import time
from pathlib import Path

from msgspec import structs

from tests.support.cluster import of_job
from tests.support.logs import traceback
from tests.support.readings import ECC, NOISE, SHAPE, unknown_error
from tests.support.site import served
from traintail.model import Batch
from traintail.store.limits import Limits

_JOBS, _ATTEMPTS = 20_000, 5
_TOKENS = {"api_token": "all", "tokens": [{"name": "team", "token": "team", "namespaces": "team-3"}]}
_REQUESTS = {
    "A search for a frame's file": "/search?q=layer_77.py",
    "A search that all incidents match": "/search?q=train.py",
    "A search that nothing matches": "/search?q=zebra",
    "A pasted traceback": "/search?q=" + traceback("KeyError: e17 7").replace("\n", "%0A"),
    **{
        f"`{path}`": path
        for path in ("/incidents", "/incidents?blame=code&since=7d", "/incidents?offset=90000")
    },
    **{
        f"`{path}`": path
        for path in ("/jobs", "/classes", "/classes?inbox=true", "/nodes", "/noise?since=30d")
    },
    **{f"`{path}`": path for path in ("/costs?since=30d", "/", "/?since=30d")},
}


def measure():
    with tempfile.TemporaryDirectory() as folder, served(Path(folder), _TOKENS) as site:
        _fill(site.ledger)
        site.client.headers["Authorization"] = "Bearer all"
        total = site.api("incidents", limit=1)["total"]
        for name, path in _REQUESTS.items():
            everyone, team = (_milliseconds(site, path, token) for token in ("all", "team"))
            yield (
                f"{name}, with {total:,} incidents",
                f"{everyone:.0f} ms; {team:.0f} ms for a team",
                "200 ms",
            )


def _milliseconds(site, path, token):
    def once():
        began = time.perf_counter()
        site.page(path, Authorization=f"Bearer {token}").raise_for_status()
        return 1000 * (time.perf_counter() - began)

    return statistics.median(once() for _ in range(5))


def _fill(ledger):
    chance, now = random.Random(1), time.time()
    ledger.limits = Limits(incidents=_JOBS * _ATTEMPTS)
    for first in range(0, _JOBS, 500):
        began = now - 29 * 86400 * (1 - first / _JOBS) - 3600
        for attempt in range(_ATTEMPTS):
            at = began + 600 * attempt
            ledger.commit(Batch([_failure(n, at, attempt, chance) for n in range(first, first + 500)]), at)
            ledger.tick(at + 60)


def _failure(number, at, attempt, chance):
    cause = chance.choice([SHAPE, SHAPE, ECC, unknown_error(f"e{chance.randrange(250)}")])
    place = {"namespace": f"team-{number % 20}", "node": f"gpu-{chance.randrange(500)}", "attempt": attempt}
    made = of_job(f"run-{number}", at + chance.random(), NOISE, cause, **place)
    (evidence,) = made.findings.timeline
    evidence.record = traceback(evidence.message).replace("model.py", f"layer_{chance.randrange(2000)}.py")
    evidence.before = tuple(f"step {step}/1000 loss 2.{step} lr 0.0003 tokens/s 15000" for step in range(16))
    return structs.replace(made, origin=structs.replace(made.origin, owner=f"user-{number % 200}"))
