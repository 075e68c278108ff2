"""Who gets which message, and when."""

import pytest
from msgspec import structs

from tests.support.readings import (
    DISK_FULL,
    ECC,
    NOISE,
    QUOTA,
    RESET,
    SHAPE,
    tally,
    unknown_error,
    with_condition,
)
from traintail.model import ClassInfo, Device, Progress
from traintail.notify import queue
from traintail.notify.digest import latest_digest_time
from traintail.store.limits import DAY
from traintail.store.triage import Actor, Edit, edit_class

AUDIENCES = ("owner", "operators", "triage", "digest")
MISSING = ClassInfo("module_not_found", "Module missing", "environment", "error", "environment", by_rule=True)
NAN = ClassInfo("nan_loss", "NaN loss", "numerics", "warning", "code", by_rule=True)


@pytest.fixture
def routes(cluster):
    return {name: cluster.route(name, audience=name) for name in AUDIENCES}


def told(routes):
    return {name: len(route.sent) for name, route in routes.items() if route.sent}


def test_a_message_has_the_answer(cluster):
    route = cluster.route()
    error = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x128 and 256x10)"
    for owner in ("bo", "ada"):
        progress = Progress(cluster.now, 1200, 5000, loss=2.5)
        cluster.fail(
            "vit",
            SHAPE,
            owner=owner,
            message=error,
            frame="train.py:9 in step",
            node="gpu-1",
            progress=progress,
        )
        cluster.wait(7200)
    first, second = (message for _, message in route.sent)
    assert "Seen before: no" in first.body
    assert (
        second.title
        == "team/vit failed: Shapes differ. mat1 and mat2 shapes cannot be multiplied (64x128 and 256x10)"
    )
    text, _, incident_id = second.body.rpartition("/")
    assert text == (
        f"{error}\n\nYour code: train.py:9 in step\n\nWhat to do: Check shapes.\n\n"
        "Last progress: step 1,200 of 5,000, loss 2.5\n"
        "Retry: Do not retry. The cause lies in the job's code or settings, so it would fail in the same way again.\n"
        "Where: node gpu-1, vit.log:1\nOwner: ada\n"
        "Seen before: 1 time on this cluster, most recently 2 h ago\n\nhttps://page.example/incidents"
    )
    with cluster.ledger.database.snapshot() as db:
        assert (
            db.execute("SELECT job_id FROM incidents WHERE id = ?", (incident_id,)).fetchone()[0]
            == "team/ada/vit"
        )


@pytest.mark.parametrize(
    ("cause", "jobs", "expected"),
    [
        (SHAPE, 4, {"owner": 4}),
        (SHAPE, 6, {"owner": 6, "triage": 1}),
        (unknown_error("lease"), 6, {"owner": 6, "triage": 1}),
        (ECC, 3, {"owner": 3, "operators": 1}),
        (DISK_FULL, 1, {"owner": 1}),
        (DISK_FULL, 6, {"owner": 6, "operators": 1}),
        (QUOTA, 4, {"owner": 4}),
    ],
    ids=lambda value: getattr(value, "id", None),
)
def test_each_owner_is_told_and_others_only_of_what_is_theirs(cluster, routes, cause, jobs, expected):
    for number in range(jobs):
        cluster.fail("train", cause, owner=f"user{number}", node="gpu-1")
    assert told(routes) == expected


def test_one_owners_full_disk_and_a_key_error_are_theirs_alone(cluster, routes):
    cluster.fail("a b c", DISK_FULL, owner="ada")
    cluster.fail("d", unknown_error("0123456789"))
    assert told(routes) == {"owner": 4}


def test_different_missing_modules_do_not_spread(cluster, routes):
    for name in ("flax", "peft", "trl", "timm", "einops"):
        cluster.fail(name, MISSING, message=f"ModuleNotFoundError: No module named '{name}'")
    assert told(routes) == {"owner": 5}


def test_a_route_with_all_audiences_gets_one_message_for_an_incident(cluster):
    route = cluster.route()
    cluster.fail("a", ECC, RESET, node="gpu-1")
    cluster.fail("b", unknown_error("lease"))
    assert route.titles() == ["team/a failed: GPU memory fault 7", "team/b failed: KeyError: lease 7"]


def test_an_array_is_one_message_and_a_later_count(cluster):
    route = cluster.route()
    cluster.fail(" ".join(f"777_{task}" for task in range(300)), SHAPE)
    cluster.fail("777_300", ECC)
    assert len(route.sent) == 2
    cluster.wait(600)
    assert route.titles()[2:] == [f"299 more times: {route.titles()[0]}"]
    assert "300 times in all" in route.sent[2][1].body
    assert route.sent[2][1].body.endswith(
        "and others\n\nhttps://page.example/incidents?class=shape_matmul&namespace=team"
    )
    cluster.wait(DAY)
    assert len(route.sent) == 3
    cluster.fail("777_301", SHAPE)
    assert route.titles()[3] == "team/777_301 failed: Shapes differ 7"


def test_a_sweep_is_known_by_its_owners_line_of_code(cluster):
    route = cluster.route()
    cluster.fail("brisk-river calm-fog", SHAPE, owner="ada", frame="sweep.py:3 in run")
    cluster.fail("other", SHAPE, owner="ada", frame="other.py:8 in run")
    assert len(route.sent) == 2


def test_a_crash_loop_is_counted_ever_less_often_and_none_is_left_out(cluster):
    route = cluster.route()
    for attempt in range(100):
        cluster.fail("gpt", SHAPE, attempt=attempt)
        cluster.wait(290)
    cluster.wait(DAY)
    counts = [int(title.split()[0]) for title in route.titles()[1:]]
    assert (sum(counts), len(counts)) == (99, 7)


def test_a_cause_that_comes_after_the_symptoms_is_sent_and_later_symptoms_are_not(cluster):
    route = cluster.route()
    cluster.fail("gpt", RESET)
    cluster.wait(40)
    for rank, kind in enumerate((SHAPE, RESET)):
        late = cluster.reading("gpt", kind)
        late.findings.timeline[0].time -= 55
        cluster.commit(structs.replace(late, source=f"rank{rank}"))
    assert route.titles() == ["team/gpt failed: A peer has gone", "Cause found for team/gpt: Shapes differ 7"]


def test_a_stall_and_a_nan_loss_reach_the_owner_once(cluster, routes):
    for step in range(1, 30):
        progress = Progress(cluster.now, step, 1000)
        cluster.commit(structs.replace(cluster.reading("gpt", NAN, progress=progress), alive=True))
    for _ in range(20):
        cluster.wait(90)
        alive = cluster.reading("gpt")
        alive.findings.lines = 0
        cluster.commit(structs.replace(alive, alive=True))
    assert routes["owner"].titles() == [
        "team/gpt logged a NaN or infinite loss",
        "team/gpt is stalled at step 29 of 1,000",
    ]
    assert told(routes) == {"owner": 2}


def test_the_count_of_a_crash_loop_tells_when_retrying_has_not_helped(cluster, routes):
    for attempt in range(2):
        cluster.commit(cluster.reading("gpt", unknown_error("flux"), attempt=attempt))
        cluster.wait(400)
    first, count = (message.body for _, message in routes["owner"].sent)
    assert ("Retry: Retry." in first, "The verdict is now: Do not retry." in count) == (True, True)


@pytest.mark.parametrize(("status", "titles"), [("acknowledged", 0), ("muted", 0), ("resolved", 1)])
def test_triage_hears_only_of_a_regression_once_it_has_dealt_with_a_class(cluster, routes, status, titles):
    kind = structs.replace(unknown_error("flux"), id="drifterror_1")
    cluster.fail("first", kind)
    cluster.wait(7200)
    with cluster.ledger.database.transaction() as db:
        edit_class(db, kind.id, Edit(status, "See the ticket."), Actor(), cluster.now - 1)
    for job in ("second", "third"):
        cluster.fail(job, kind)
        cluster.wait(7200)
    assert routes["triage"].titles()[1:] == ["Regressed: KeyError: flux"] * titles
    assert len(routes["owner"].sent) == 3


def test_each_condition_reaches_the_owner_once_with_its_numbers(cluster, routes):
    for kind in ("loss_spike", "loss_spike", "slow"):
        cluster.commit(with_condition(cluster.reading("gpt"), kind))
        cluster.wait(5)
    spike, slow = (message for _, message in routes["owner"].sent)
    assert (slow.title, told(routes)) == ("team/gpt has slowed down", {"owner": 2})
    assert spike.body.startswith("The loss rose from about 1 to 9, from step 7.")


def test_a_nodes_fault_and_the_jobs_that_it_kills_are_one_message_to_operators(cluster, routes):
    xid = structs.replace(ECC, id="xid_ecc", traits=("kernel_event",))
    for _ in range(3):
        kernel = cluster.reading("kernel", node="gpu-1")
        kernel.findings.tallies.append(structs.replace(tally(xid, cluster.now), device=Device(xid=48)))
        cluster.commit(structs.replace(kernel, origin=structs.replace(kernel.origin, kernel=True)))
    cluster.fail("a b", ECC, node="gpu-1.example.org")
    assert routes["operators"].titles() == ["Fault on gpu-1: GPU memory fault"]
    assert told(routes) == {"operators": 1, "owner": 2}
    cluster.wait(600)
    assert "team/a with ecc, team/b with ecc" in routes["operators"].sent[1][1].body


def test_old_logs_and_what_came_before_a_route_send_nothing(cluster):
    cluster.fail("earlier", SHAPE)
    route = cluster.route()
    cluster.fail("old", ECC, NAN, unknown_error("old"), backlog=True)
    cluster.wait(2 * DAY)
    assert route.sent == []


def test_the_digest_comes_once_a_day_if_it_has_news(cluster, routes):
    cluster.now = latest_digest_time(cluster.now) + DAY + 3600
    cluster.wait(0)
    warning = ClassInfo("userwarning_1", "Slow tokenizer", "unknown", "warning", "unknown")
    cluster.fail("a b", warning, NOISE)
    cluster.fail("c", unknown_error("fatal"))
    cluster.wait(DAY - 7200)
    assert routes["digest"].sent == []
    for _ in range(72):
        cluster.wait(3600)
    ((_, digest),) = routes["digest"].sent
    assert (
        digest.body
        == "Warning, 2 times in 2 jobs:\nSlow tokenizer <N>\n\nhttps://page.example/classes?sort=recent"
    )


def test_routes_choose_by_namespace_and_owner(cluster):
    vision, ada = cluster.route("vision", namespace="vis*"), cluster.route("ada", owner=["ada", "cy"])
    cluster.fail("a", SHAPE, namespace="vision", owner="bo")
    cluster.fail("b", SHAPE, namespace="speech", owner="ada")
    cluster.fail("c", SHAPE, namespace="speech")
    assert (vision.titles(), ada.titles()) == (
        ["vision/a failed: Shapes differ 7"],
        ["speech/b failed: Shapes differ 7"],
    )


@pytest.mark.parametrize(
    "owner", [None, "x@evil.example", "a&to=b", "a,b", "../up", "#general", "ada\n", "a" * 65, "{owner}"]
)
def test_only_a_plain_name_fills_a_url(cluster, owner):
    url = "json://127.0.0.1/{owner}"
    strict, lenient = (
        cluster.route("strict", url=url),
        cluster.route("lenient", url=url, default_owner="team"),
    )
    cluster.fail("a", SHAPE, owner=owner)
    cluster.fail("b", SHAPE, owner="ada.l")
    assert [recipient for recipient, _ in strict.sent] == [{"owner": "ada.l"}]
    assert [recipient for recipient, _ in lenient.sent] == [{"owner": "team"}, {"owner": "ada.l"}]
    assert (cluster.counts("strict")["dropped"], cluster.counts("lenient")["dropped"]) == (1, 0)


def test_a_refused_recipient_or_message_holds_up_no_other(cluster):
    route = cluster.route(url="json://127.0.0.1/{owner}")
    route.refuses = lambda message, recipient: recipient["owner"] == "gone" or "/a " in message.title
    cluster.fail("p q r s t u", SHAPE, owner="gone")
    cluster.fail("a b", SHAPE, owner="ada")
    for _ in range(6):
        cluster.wait(1)
    assert route.titles() == ["team/b failed: Shapes differ 7"]
    for _ in range(12):
        cluster.wait(DAY)
    cluster.wait(3600), cluster.wait(3600)
    assert cluster.counts()["dropped"] + cluster.counts()["waiting"] == 7
    assert cluster.counts()["dropped"] > 0


def test_an_outage_outlasts_the_changes_and_loses_nothing(cluster):
    route = cluster.route()
    route.refuses = lambda *_: True
    cluster.fail("a b c", SHAPE)
    with cluster.ledger.database.transaction() as db:
        db.execute("DELETE FROM changes")
    cluster.wait(3 * DAY)
    route.refuses = lambda *_: False
    cluster.wait(3601)
    assert sorted(route.titles()) == [f"team/{job} failed: Shapes differ 7" for job in "abc"]
    assert cluster.counts() == {"sent": 3, "failed": 2, "dropped": 0, "waiting": 0}


def test_a_full_queue_drops_from_the_recipient_with_the_most(cluster, monkeypatch):
    monkeypatch.setattr(queue, "MOST_WAITING", 4)
    route = cluster.route(url="json://127.0.0.1/{owner}")
    route.refuses = lambda *_: True
    cluster.fail("a b c d e", SHAPE, owner="many")
    cluster.fail("z", SHAPE, owner="one")
    route.refuses = lambda *_: False
    cluster.wait(10)
    assert sorted(recipient["owner"] for recipient, _ in route.sent) == ["many", "many", "many", "one"]
    assert cluster.counts()["dropped"] == 2
