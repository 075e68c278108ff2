"""Real hubs and readers, and the recorded failure of a job on three nodes, whose rank 1 got a bad batch."""

import contextlib
import os
import uuid
from pathlib import Path

from msgspec import structs

from tests.support.daemon import daemon
from tests.support.processes import TRAINTAIL
from traintail.hub import wire

TOKEN = "shared-secret"
FIXTURES = Path(__file__).with_name("fixtures")
RANK_LOGS = [(FIXTURES / f"rank{rank}.log").read_text() for rank in range(3)]
CAUSE_ALONE = RANK_LOGS[1][: RANK_LOGS[1].index("16x1)\n") + 6]  # Up to the exception's own line.


def with_token(token=TOKEN):
    return os.environ | {"TRAINTAIL_HUB_TOKEN": token}


@contextlib.contextmanager
def running_hub(folder, *arguments, **options):
    arguments = ("--settle", "0.2s", *arguments)
    with daemon(folder, *arguments, command=(TRAINTAIL, "hub"), env=with_token(), **options) as hub:
        yield hub


def running_reader(folder, url, *arguments):
    """It follows `folder`/logs."""
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    return daemon(folder, folder / "logs", "--hub", url, *arguments, env=with_token())


def as_pod(rank):
    return [
        "--namespace",
        "team",
        "--pod",
        f"gpt-worker-{rank}",
        "--pod-uid",
        f"uid-{rank}",
        "--node",
        f"gpu-{rank}",
    ]


def delivery(*readings, number=1, reader=None, **more):
    identity = wire.Reader(reader or uuid.uuid4().hex, reader or "reader", "0.1.0")
    return wire.Delivery(wire.VERSION, identity, number if readings else 0, list(readings), **more)


def post(hub, content, path=wire.INGEST_PATH, token=TOKEN, encoding="gzip"):
    headers = {"Content-Encoding": encoding} | ({"Authorization": f"Bearer {token}"} if token else {})
    is_message = isinstance(content, wire.Delivery | dict)
    return hub.client.post(path, content=wire.pack(content) if is_message else content, headers=headers)


def changed(reading, **origin):
    return structs.replace(reading, origin=structs.replace(reading.origin, **origin))


def flush(uploader, outbox, most=30):
    for _ in range(most):
        uploader.exchange(0.0)
        if outbox.waiting() is None:
            return True
    return False
