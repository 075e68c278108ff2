"""An alert never depends on spare room, and detail is shed fairly."""

import dataclasses
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from tests.support.cluster import NOTICES, days_turnover, finished, of_job
from tests.support.readings import ECC, NOISE, SHAPE, unknown_error, with_condition
from traintail.model import ClassInfo, Device
from traintail.store.fair_shares import family_of
from traintail.store.limits import DAY

HOUR = 3600
NAN = ClassInfo("nan_loss", "NaN", "numerics", "warning", "code", by_rule=True)
XID = structs.replace(ECC, id="xid_ecc")


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(series=1000)


def array(cluster, count, *kinds, name="777", **options):
    return [of_job(f"{name}_{n}", cluster.now, *kinds, **options) for n in range(count)]


def node_fault(cluster, node):
    made = of_job(f"kernel-{node}", cluster.now, XID, node=node)
    made.origin = structs.replace(made.origin, kernel=True)
    made.findings.tallies[0].device = Device(node, xid=48)
    return made


def survived(cluster, name, errors):
    made = of_job(name, cluster.now, *map(unknown_error, errors))
    made.findings.timeline.clear()
    return made


def test_a_thousand_quiet_jobs_all_keep_their_class(make_cluster):
    cluster = make_cluster()
    cluster.feed(array(cluster, 1001, NOISE))
    assert len(cluster.values("events_total", "training_job", **{"class": NOISE.id})) == 1001


def test_a_failure_beside_an_array_gets_its_alert_and_its_counters(cluster):
    cluster.feed(array(cluster, 500, NOISE))
    cluster.feed([of_job("900", cluster.now, SHAPE)])
    assert cluster.failed() == {"900"}
    assert cluster.values("incidents_total", "training_job") == {"900": 1}


def test_what_has_no_room_is_counted_with_its_setting(cluster):
    cluster.feed(array(cluster, 500, NOISE))
    shed = cluster.values("shed", "what", setting="--max-series")
    assert shed["jobs"] == 500 - len(cluster.values("job_state", "training_job")) > 0
    assert shed["progress"] == 500 - shed["jobs"] - len(cluster.values("job_step", "training_job")) > 0
    assert (cluster.total("lines_total"), cluster.total("events_total")) == (5000, 500)


def test_namespaces_share_equally_and_so_do_the_arrays_within_one(cluster):
    arrays = [("a", "1"), ("a", "2"), ("b", "3")]
    for namespace, name in arrays * 2:
        cluster.feed(array(cluster, 300, NOISE, name=name, namespace=namespace))
    cluster.feed([of_job("alone", cluster.now, NOISE, namespace="b")])
    for metric in ("job_state", "job_loss"):
        jobs = Counter(name.partition("_")[0] for name in cluster.values(metric, "training_job"))
        assert jobs["alone"] == 1
        assert abs(jobs["1"] - jobs["2"]) <= 2
        assert abs(jobs["1"] + jobs["2"] - jobs["3"] - jobs["alone"]) <= 2


def test_a_full_scrape_keeps_the_same_jobs(cluster):
    def read():
        cluster.feed(array(cluster, 200, NOISE, namespace="a") + array(cluster, 200, NOISE, namespace="b"))
        return cluster.total("series_evicted_total"), cluster.values("job_loss", "training_job").keys()

    read()
    assert read() == read()


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("777_1", "777_20", True),
        ("777_1", "778_1", False),
        ("lr0.1-s1", "lr0.3-s2", True),
        ("bert", "vit", False),
    ],
)
def test_a_family_is_an_array_or_a_sweep(one, other, is_same):
    assert (family_of(one, "kim") == family_of(other, "kim")) is is_same
    assert family_of(one, "kim") != family_of(one, "lee")


def test_a_name_that_is_always_in_use_loses_the_series_of_its_old_runs(cluster):
    cluster.feed([of_job("train", cluster.now, NOTICES[1], SHAPE, run="old", node="gpu-1")])
    for step in range(8):
        cluster.feed([of_job("train", cluster.now, NOISE, run="new", step=step)], then=HOUR)
    labels = [sample.labels for samples in cluster.scrape().values() for sample in samples]
    assert {each.get("class") for each in labels if each.get("training_job")} == {None, NOISE.id}
    assert not any("training_node" in each for each in labels)


def test_a_mass_failure_is_summarized_and_hides_neither_its_class_nor_the_next_failure(cluster):
    lease = unknown_error("lease")
    cluster.feed(array(cluster, 400, lease))
    for name, cause in (("other-cause", SHAPE), ("other-job", lease)):
        cluster.feed([of_job(name, cluster.now, cause)])
    cluster.feed(array(cluster, 400, lease, name="778"))
    assert {"other-cause", "other-job"} <= cluster.failed()
    assert cluster.values("summarized_problems", "class", problem="failed") == {lease.id: 801}
    assert lease.id in cluster.new_classes()
    cluster.wait(HOUR)
    assert cluster.scrape()["summarized_problems"] == []


@pytest.mark.parametrize("problem", ["stalled", "nan_loss", "slow", "node_fault", "new_class"])
def test_every_kind_of_alert_is_summarized_past_the_reserve(cluster, problem):
    readings = {
        "stalled": [structs.replace(each, alive=True) for each in array(cluster, 300)],
        "nan_loss": [with_condition(each, "nan_loss") for each in array(cluster, 300, NAN)],
        "slow": [with_condition(each, "slow") for each in array(cluster, 300)],
        "node_fault": [node_fault(cluster, f"gpu-{n}") for n in range(300)],
        "new_class": [survived(cluster, f"job-{n}", [n]) for n in range(300)],
    }
    cluster.feed(readings[problem], then=2 * HOUR if problem == "stalled" else 6)
    assert cluster.values("summarized_problems", "problem") == {problem: 300}


def test_a_job_that_recovers_from_a_stall_is_seen_to_run_in_a_full_scrape(cluster):
    cluster.feed([of_job("777_999", cluster.now)], then=0)
    for step in range(5):
        cluster.feed(array(cluster, 300, NOISE, step=step), then=1000)
    assert cluster.values("job_stalled_timestamp_seconds", "training_job").keys() == {"777_999"}
    cluster.feed([of_job("777_999", cluster.now, step=2), *array(cluster, 300, NOISE, step=9)])
    assert cluster.values("job_state", "state", training_job="777_999") == {"running": 1}


def test_a_lower_limit_holds_at_once(make_cluster):
    cluster = make_cluster()
    cluster.feed(array(cluster, 500, *NOTICES[:3]) + [node_fault(cluster, f"gpu-{n}") for n in range(99)])
    cluster.limits = dataclasses.replace(cluster.limits, series=400)
    cluster.restart()
    assert len(cluster.values("job_state", "training_job")) > 5


def test_the_limits_of_jobs_and_incidents_spare_what_may_page(make_cluster):
    cluster = make_cluster(jobs=5, incidents=2)
    cluster.feed([of_job("quiet", cluster.now), *(of_job(f"dead-{n}", cluster.now, SHAPE) for n in range(9))])
    cluster.feed([finished(each) for each in array(cluster, 50)], then=120)
    assert (len(cluster.failed()), cluster.total("jobs_evicted_total")) == (9, 50)
    cluster.wait(2 * HOUR)
    assert cluster.values("job_stalled_timestamp_seconds", "training_job").keys() == {"quiet"}
    assert len(cluster.failed()) == 2


def test_class_counters_outlive_jobs_and_are_shared_among_namespaces(cluster):
    kinds = [structs.replace(NOISE, id=f"notice_{n}") for n in range(200)]
    cluster.feed([finished(of_job("loud", cluster.now, *kinds, namespace="a"))])
    cluster.feed([finished(of_job("calm", cluster.now, NOISE, NOISE, namespace="b"))], then=40 * DAY)
    assert cluster.scrape()["lines_total"] == []
    assert cluster.values("class_events_total", "class", training_namespace="b") == {NOISE.id: 2}


_SIZES = st.integers(1, 150)
_HISTORY = st.lists(
    st.one_of(
        st.tuples(
            st.sampled_from(["healthy", "die_alike", "die_apart", "noise", "nan", "nodes", "day"]), _SIZES
        ),
        st.tuples(st.just("wait"), st.sampled_from([1, 61, 900, 2 * HOUR, DAY, 40 * DAY])),
        st.just(("restart", 0)),
    ),
    max_size=8,
)


def _happen(cluster, number, what, size):
    now = cluster.now
    readings = {
        "healthy": lambda: array(cluster, size, *NOTICES[:3], name=str(number), namespace=f"n{number % 2}"),
        "die_alike": lambda: array(cluster, size, SHAPE, name=str(number)),
        "die_apart": lambda: [
            of_job("x" * n, now, unknown_error(f"{number}-{n}"), namespace=f"n{n}") for n in range(1, size)
        ],
        "noise": lambda: [survived(cluster, "next", [f"{number}-{n}" for n in range(size)])],
        "nan": lambda: array(cluster, size, NAN, name=str(number)),
        "nodes": lambda: [node_fault(cluster, f"gpu-{n}") for n in range(size)],
        "day": lambda: days_turnover(size, now, number),
    }
    if what == "restart":
        cluster.restart()
    elif what == "wait":
        cluster.wait(size)
    else:
        cluster.feed(readings[what]())


@settings(max_examples=40, deadline=None)
@given(_HISTORY, st.sampled_from([300, 1000]))
def test_after_any_history_the_next_failure_stall_and_fatal_new_class_are_exported(
    make_cluster, history, series
):
    cluster = make_cluster(series=series, classes=20, jobs=100, incidents=50)
    for number, (what, size) in enumerate(history):
        _happen(cluster, number, what, size)
    cluster.feed([of_job("next", cluster.now, unknown_error("fatal"))])
    assert "next" in cluster.failed()
    assert "keyerror_fatal" in cluster.new_classes()
    cluster.wait(2 * HOUR)  # The history's live jobs stall now, so that the next stall is the latest.
    cluster.feed([of_job("hung", cluster.now)], then=2 * HOUR)
    assert "hung" in cluster.values("job_stalled_timestamp_seconds", "training_job")
