"""The real server over a ledger that the test fills."""

import contextlib
import html
import re
import time
from dataclasses import dataclass

import httpx

from tests.support.logs import findings
from traintail.health import Health
from traintail.model import Batch, Origin, Reading
from traintail.serve.options import ServeOptions
from traintail.serve.server import serving
from traintail.store.database import Database
from traintail.store.ledger import Ledger


def text_of(response):
    content = re.search(r"<main.*</main>", response.text, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", content)).split())


@dataclass
class ServedLedger:
    url: str
    client: httpx.Client
    ledger: Ledger
    health: Health

    def commit(self, *readings):
        """Also lets their incidents settle."""
        now = time.time()
        self.ledger.commit(Batch(list(readings)), now - 10)
        self.ledger.tick(now)

    def log(self, job, text, *, namespace="team", at=None, node=None, owner=None, **flags):
        """Read a whole log, or take its findings."""
        at = at or time.time()
        found = findings(text, at=at) if isinstance(text, str) else text
        origin = Origin(f"{namespace}/{job}", job, namespace, node=node, owner=owner)
        self.commit(Reading(origin.job_id, f"{job}.log", origin, at, found, **flags))
        self.ledger.conclude(time.time())

    def triage(self, class_id, token=None, **edit):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.client.patch(f"/api/v1/classes/{class_id}", json=edit, headers=headers)

    def api(self, path, **parameters):
        return self.client.get(f"/api/v1/{path}", params=parameters or None).raise_for_status().json()

    def page(self, path, **headers):
        return self.client.get(path, headers={"Accept": "text/html", **headers})


@contextlib.contextmanager
def served(folder, options=None, verify=False, **arguments):
    health = Health(time.time(), ready=True)
    with (
        contextlib.closing(Database(folder / "ledger.db")) as database,
        serving(ServeOptions(listen="127.0.0.1:0", **options or {}), database, health, **arguments) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60, verify=verify) as client,
    ):
        yield ServedLedger(url, client, Ledger(database), health)
