"""A hub that is restored from an older copy gets its lost batches again, or says what is missing."""

import time

import msgspec
import pytest

from tests.hub.parts import CAUSE_ALONE, delivery, flush, running_hub, running_reader
from tests.support.processes import free_port, traintail, wait_for
from tests.support.readings import NOISE, SHAPE, reading
from traintail.hub import wire
from traintail.hub.batch_applier import BatchApplier
from traintail.hub.outbox import Outbox
from traintail.hub.uploader import Uploader
from traintail.model import Batch
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.reader_state import counters

NOW = time.time()


class Hub:
    """This is a real applier in the place of the client, so that its state can be swapped between requests."""

    url = "the hub"

    def __init__(self):
        self.now = NOW
        self.start(Database())

    def start(self, database):
        self.database, self.applier = database, BatchApplier(Ledger(database), 1, 60, self.now)

    def backup(self):
        copy = Database()
        with self.database.writer() as source, copy.writer() as target:
            source.backup(target)
        return copy

    def post(self, path, message, answer):
        (applied,) = self.applier.apply(
            [wire.decode(msgspec.json.encode(message), wire.Delivery)[0]], self.now
        )
        return wire.Receipt(applied, self.now, self.now, 1, 15, hub=self.applier.hub_id)

    def events(self, kind):
        with self.database.snapshot() as db:
            return db.execute(
                "SELECT coalesce(sum(count), 0) FROM classes WHERE id = ?", (kind.id,)
            ).fetchone()[0]

    def missing(self):
        with self.database.snapshot() as db:
            return counters(db).get("hub_missing_batches", 0)


class Pair:
    def __init__(self, outbox):
        self.hub, self.outbox = Hub(), outbox
        self.uploader = Uploader(outbox, self.hub, "r", clock=lambda: self.hub.now)

    def deliver(self, kind=NOISE, times=1, job="a"):
        for _ in range(times):
            self.outbox.commit(Batch([reading(job, NOW, kind)]), NOW)
            assert flush(self.uploader, self.outbox)


@pytest.mark.parametrize("before_the_backup", [0, 2])
@pytest.mark.parametrize("first_request", ["heartbeat", "batch"])
def test_each_event_counts_once_after_a_restore(outbox, before_the_backup, first_request):
    pair = Pair(outbox)
    pair.deliver(times=before_the_backup)
    backup = pair.hub.backup()
    pair.deliver(times=3)
    pair.hub.start(backup)
    if first_request == "heartbeat":
        pair.uploader.exchange(0.0)
    pair.deliver()
    assert (pair.hub.events(NOISE), pair.hub.missing()) == (before_the_backup + 4, 3)


def test_one_backup_can_be_restored_twice(outbox):
    pair = Pair(outbox)
    pair.deliver()
    for backup in [pair.hub.backup(), pair.hub.backup()]:
        pair.deliver(times=2)
        pair.hub.start(backup)
        pair.deliver()
    assert pair.hub.events(NOISE) == 7


def test_a_failure_is_kept_longer_than_counts_and_a_loss_is_said(database, capfd):
    pair = Pair(Outbox(database, max_bytes=20_000))
    backup = pair.hub.backup()
    pair.deliver(SHAPE, job="failed")
    pair.deliver(times=60)
    with database.snapshot() as db:
        assert db.execute("SELECT sum(length(reading)) FROM sent").fetchone()[0] <= 10_000
    pair.hub.start(backup)
    pair.deliver()
    assert pair.hub.events(SHAPE) == 1
    assert 5 < pair.hub.events(NOISE) < 61
    assert "the rest is no longer kept" in capfd.readouterr().err


def test_a_reader_that_moves_to_a_second_hub_does_not_repeat_its_past_there(outbox, capfd):
    pair = Pair(outbox)
    pair.deliver(times=3)
    pair.hub.start(Database())
    pair.deliver()
    assert (pair.hub.events(NOISE), pair.hub.missing()) == (1, 0)
    assert "another hub than before" in capfd.readouterr().err


def test_a_backup_is_completed_although_an_empty_state_was_served_in_between(outbox):
    pair = Pair(outbox)
    pair.deliver()
    backup = pair.hub.backup()
    pair.deliver(SHAPE, job="failed")
    pair.hub.start(Database())  # A hub does this when it finds its database corrupt.
    pair.deliver()
    pair.hub.start(backup)
    pair.deliver()
    assert (pair.hub.events(SHAPE), pair.hub.events(NOISE)) == (1, 2)


def test_a_reader_that_was_away_for_longer_than_the_retention_repeats_nothing(outbox):
    pair = Pair(outbox)
    pair.deliver(times=3)
    pair.hub.now += 40 * 86400
    with pair.hub.database.transaction() as db:
        db.execute("DELETE FROM readers")
    pair.deliver()
    assert (pair.hub.events(NOISE), pair.hub.missing()) == (4, 0)


def test_the_gap_of_an_earlier_releases_reader_is_reported(capfd):
    hub = Hub()
    for number in (1, 5):
        hub.applier.apply([delivery(reading("a", NOW, NOISE), number=number, reader="gpu-7")], NOW)
    assert (hub.events(NOISE), hub.missing()) == (2, 3)
    assert "batches 2 to 4 of the reader 'gpu-7' are missing" in capfd.readouterr().err


def test_a_failure_since_the_backup_comes_back_even_from_a_reader_that_is_stopping(tmp_path):
    listen, state = ("--listen", f"127.0.0.1:{free_port()}"), ("--state", tmp_path / "hub/state")
    with running_reader(tmp_path, f"http://{listen[1]}", "--job", "gpt") as reader:
        with running_hub(tmp_path / "hub", *listen) as hub:
            assert traintail("backup", *state, "--out", tmp_path / "backup.db").returncode == 0
            (tmp_path / "logs/train.log").write_text(CAUSE_ALONE + "traintail: exit 1\n")
            hub.wait_for_metric("traintail_incidents_total", 1)
            wait_for(lambda: not reader.metric("traintail_outbox_bytes"), "an empty outbox")
        assert traintail("restore", *state, tmp_path / "backup.db").returncode == 0
        with running_hub(tmp_path / "hub", *listen) as hub:
            assert reader.stop() == 0
            hub.wait_for_metric("traintail_incidents_total", 1, category="shape")
            assert hub.metric("traintail_events_total", category="shape") == 1
            assert "as after a restore" in hub.said()
