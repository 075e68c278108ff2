import contextlib
import http.server
import shutil
import threading
import time

import pytest

from tests.hub.parts import flush
from tests.support.processes import free_port, traintail
from tests.support.readings import NOISE, reading
from traintail.hub.client import DeliveryError, HubClient
from traintail.hub.outbox import Outbox
from traintail.hub.uploader import Uploader
from traintail.model import Batch, Progress
from traintail.store.database import Database
from traintail.store.reader_state import counters


def dropped(outbox):
    with outbox.database.snapshot() as db:
        return counters(db).get("outbox_dropped", 0)


class LosesAnswers(HubClient):
    losses = 3

    def post(self, path, message, answer):
        receipt = super().post(path, message, answer)
        if message.get("number") and self.losses:
            self.losses -= 1
            raise DeliveryError("the connection was cut")
        return receipt


def test_a_batch_whose_answer_is_lost_counts_once(hub, job, outbox, connect):
    uploader = Uploader(outbox, connect(hub.url, LosesAnswers), "r")
    repeats = hub.metric("traintail_hub_repeated_batches_total")
    for _ in range(8):
        outbox.commit(Batch([reading(job, time.time(), NOISE)]), 0)
        uploader.exchange(0.0)
    assert flush(uploader, outbox)
    assert hub.metric("traintail_events_total", training_job=job) == 8
    assert hub.metric("traintail_hub_repeated_batches_total") == repeats + 3


@pytest.mark.parametrize(
    ("category", "lost", "said"), [('"gremlins"', 0, "'gremlins' as"), ("7", 1, "dropped a")]
)
def test_a_reading_is_kept_if_it_can_be_and_else_dropped_alone(
    hub, job, outbox, connect, capfd, category, lost, said
):
    outbox.commit(Batch([reading(f"{job}-{n}", time.time(), NOISE) for n in range(9)]), 0)
    with outbox.database.transaction() as db:  # As from a later version, with a category of its own.
        db.execute(
            "UPDATE outbox SET reading = CAST(replace(reading, ?, ?) AS BLOB) WHERE id = 4",
            ('"platform"', category),
        )
    assert flush(Uploader(outbox, connect(hub.url), "r"), outbox)
    assert (hub.api("jobs", q=job)["total"], dropped(outbox)) == (9 - lost, lost)
    assert said in capfd.readouterr().err


def test_a_wrong_token_loses_nothing_and_is_said_once(hub, job, outbox, connect, capfd):
    outbox.commit(Batch([reading(job, time.time(), NOISE)]), 0)
    assert not flush(Uploader(outbox, connect(hub.url, hub_token="wrong"), "r"), outbox, most=5)
    assert capfd.readouterr().err.count("TRAINTAIL_HUB_TOKEN") == 1
    assert flush(Uploader(outbox, connect(hub.url), "r"), outbox)
    assert hub.metric("traintail_events_total", training_job=job) == 1


@pytest.mark.parametrize("status", [200, 302, 400, 404, 413, 502])
def test_a_server_that_is_no_hub_costs_no_reading(outbox, connect, status):
    class Other(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"<html>")

    outbox.commit(Batch([reading("a", time.time(), NOISE)]), 0)
    with http.server.HTTPServer(("127.0.0.1", 0), Other) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            assert not flush(
                Uploader(outbox, connect(f"http://127.0.0.1:{server.server_port}"), "r"), outbox, 4
            )
        finally:
            server.shutdown()


def test_retries_slow_down_to_a_limit_and_no_two_readers_keep_step(outbox, connect):
    client, waits = connect(f"http://127.0.0.1:{free_port()}"), []
    uploader = Uploader(outbox, client, "r")
    for _ in range(12):
        assert not uploader.exchange(100.0)
        waits.append(uploader.due() - 100.0)
    assert waits[0] <= 0.5
    assert all(4 <= wait <= 8 for wait in waits[4:])
    assert len(set(waits)) == len(waits)


@pytest.mark.parametrize("skew", [-86400, 0, 3600])
def test_a_readers_clock_is_measured_and_its_times_are_corrected(hub, job, outbox, connect, skew):
    written = time.time() - 1000
    outbox.commit(Batch([reading(job, written + skew, progress=Progress(written + skew, step=1))]), 0)
    uploader = Uploader(outbox, connect(hub.url), job, clock=lambda: time.time() + skew)
    assert flush(uploader, outbox)
    at_the_hub = hub.metric("traintail_job_last_progress_timestamp_seconds", training_job=job)
    assert at_the_hub == pytest.approx(written, abs=30 if skew else 1e-4)
    assert hub.api("readers", name=job)["readers"][0]["clock_offset"] == pytest.approx(-skew, abs=30)


def test_a_state_that_was_restored_from_a_copy_is_not_taken_for_a_repeat(hub, job, tmp_path, connect):
    Database(tmp_path / "first").close()
    shutil.copy(tmp_path / "first", tmp_path / "copy")
    for name in ("first", "copy"):
        with contextlib.closing(Database(tmp_path / name)) as database:
            outbox = Outbox(database)
            outbox.commit(Batch([reading(job, time.time(), NOISE)]), 0)
            assert flush(Uploader(outbox, connect(hub.url), "r"), outbox)
    assert hub.metric("traintail_events_total", training_job=job) == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--hub", "127.0.0.1:9877"], "should be a URL"),
        (["--hub", "http://127.0.0.1:99999"], "--hub"),
        (["--hub", "https://127.0.0.1:1", "--hub-ca", "missing.crt"], "cannot read missing.crt"),
    ],
)
def test_a_wrong_hub_option_is_one_clear_line(tmp_path, arguments, said):
    result = traintail("run", tmp_path, "--listen", "127.0.0.1:0", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert said in result.stderr
