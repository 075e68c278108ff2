"""The receiver's parts in this process, with limits that a test can reach and a clock that it moves."""

import asyncio
import json

import httpx
import pytest
from starlette.applications import Starlette

from tests.support import forms
from traintail.hub.wire import RefusedError
from traintail.receive import decoding, routes, streams
from traintail.receive.source import ReceivedLogs
from traintail.receive.waiting import Shipments
from traintail.sources.kubernetes.selection import PodSelection
from traintail.sources.options import SourceOptions
from traintail.sources.origins import Origins

NOW = forms.START


@pytest.fixture
def shipments():
    return Shipments()


@pytest.fixture
def source(shipments):
    known = streams.Streams([], Origins(SourceOptions(), {}), PodSelection([], [], []), [], NOW)
    return ReceivedLogs(shipments, known, [])


def shipment(pod, line="hello"):
    body = json.dumps(forms.vector([(NOW, line)], pod)).encode()
    return decoding.shipment_of(body, decoding.shippers_json(body), NOW)


def test_nothing_is_acknowledged_before_its_commit(shipments, source):
    committed = shipments.add(shipment("a"))
    assert source.poll(NOW, 1).is_acknowledged
    assert not committed.done()
    lost = shipments.add(shipment("b"))
    source.poll(NOW, 1)
    source.close()
    assert (committed.result(), lost.exception().status) == (None, 503)


def test_a_new_stream_waits_until_another_is_quiet(shipments, source, monkeypatch):
    monkeypatch.setattr(streams, "MOST_OPEN", 1)
    shipments.add(shipment("a"))
    refused, taken = shipments.add(shipment("b")), shipments.add(shipment("a", "more"))
    assert len(source.poll(NOW, 1).chunks) == 2
    with pytest.raises(RefusedError) as raised:
        refused.result()
    assert [chunk.resting for chunk in source.poll(NOW + 61, 1).chunks] == [True]
    assert (raised.value.status, taken.result()) == (429, None)
    shipments.add(shipment("b"))
    assert [chunk.origin.pod for chunk in source.poll(NOW + 62, 1).chunks] == ["b"]


def test_all_that_is_stored_expires(shipments, source):
    shipments.add(shipment("a"))
    stored = set(source.poll(NOW, 1).positions)
    last = source.poll(NOW + 31 * 86400, 1).positions
    assert stored < set(last)
    assert set(last.values()) == {None}


def test_senders_are_told_to_retry_while_nothing_is_committed(shipments, monkeypatch):
    monkeypatch.setattr(routes, "COMMIT_SECONDS", 0)
    monkeypatch.setattr(routes, "MOST_WAITING_BYTES", 1000)
    app = Starlette(routes=routes.Receiver("token", shipments).routes())

    async def post_twice():
        options = {"base_url": "http://127.0.0.1", "headers": {"Authorization": "Bearer token"}}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), **options) as client:
            return [await client.post("/api/v1/logs", json={"log": "hello"}) for _ in range(2)]

    answers = asyncio.run(post_twice())
    assert [(x.status_code, x.headers["Retry-After"]) for x in answers] == [(503, "1"), (429, "1")]
