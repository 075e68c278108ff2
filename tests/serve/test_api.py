import itertools
import time
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.needs import REPOSITORY
from tests.support.readings import ECC, NOISE, RESET, SHAPE, reading, unknown_error
from tests.support.site import served
from traintail.store.queries import rfc3339
from traintail.store.search import CLASSES, INCIDENTS, JOBS

NOW = int(time.time())
LISTINGS = (JOBS, INCIDENTS, CLASSES)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(tmp_path_factory.mktemp("api")) as site:
        site.commit(
            reading("old", NOW - 7200, SHAPE, backlog=True),
            reading("exp/100%_é?", NOW - 600, unknown_error("mask")),
            reading("big", NOW - 300, NOISE, RESET, ECC, node="gpu-7"),
            reading("quiet", NOW - 20, NOISE),
        )
        yield site


def names(site, query):
    table = query.partition("?")[0]
    key = {"jobs": "name", "incidents": "job", "classes": "class"}[table]
    return [item[key] for item in site.api(query)[table]]


def test_an_incident_has_the_fields_of_the_contract(site):
    incident = site.api("incidents")["incidents"][0]
    expected = {
        "job": "big", "namespace": "team", "time": rfc3339(NOW - 300), "state": "confirmed", "class": "ecc",
        "category": "hardware", "blame": "infrastructure", "rank": None, "pod": None, "node": "gpu-7",
        "message": "GPU memory fault 7", "file": "big.log", "line": 1, "advice": "Drain.",
    }  # fmt: skip
    assert {key: incident[key] for key in expected} == expected
    assert [(symptom["class"], symptom["count"]) for symptom in incident["symptoms"]] == [("peer_gone", 1)]
    job = site.api("jobs/team/big")
    assert (job["incident_count"], job["latest_incident_id"]) == (1, incident["id"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("incidents?sort=oldest", ["old", "exp/100%_é?", "big"]),
        ("incidents?blame=code&since=1h", ["exp/100%_é?"]),
        ("incidents?namespace=team&job=old", ["old"]),
        ("incidents?namespace=", []),
        ("incidents?job_id=team/big&node=gpu-7&class=ecc&category=hardware&state=confirmed", ["big"]),
        (f"incidents?until={NOW - 600}", ["old"]),
        (f"incidents?since={rfc3339(NOW - 300)}", ["big"]),
        (f"incidents?since={rfc3339(NOW + 3300).replace('Z', '+01:00')}", ["big"]),
        ("incidents?q=FAULT+gpu-7&state=confirmed", ["big"]),
        ("jobs?q=%25_", ["exp/100%_é?"]),
        ("jobs?class=cpu_feature", ["big", "quiet"]),
        ("jobs?sort=recent&limit=2&offset=1", ["big", "exp/100%_é?"]),
        ("classes?new=true", ["ecc", "keyerror_mask"]),
        ("classes?by_rule=false", ["keyerror_mask"]),
        ("classes?sort=count&limit=1", ["cpu_feature"]),
        ("classes?severity=error&blame=code&q=shapes", ["shape_matmul"]),
    ],
    ids=itertools.count(),  # Some hold the time, and every test process must name them alike.
)
def test_filters_and_orders(site, query, expected):
    assert names(site, query) == expected


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda listing: listing.table)
def test_following_next_gives_each_item_once_and_each_has_an_address(site, listing):
    table = listing.table
    for sort in listing.orders:
        items, address = [], f"/api/v1/{table}?limit=2&sort={sort}"
        while address:
            page = site.client.get(address).json()
            items, address = items + page[table], page["next"]
        assert items == site.api(table, sort=sort)[table]
        assert len(items) == page["total"] > 2
    for item in items:
        assert site.api(f"{table}/{quote(item.get('id') or item['class'], safe='')}") == item


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("jobs?limt=1", 400, "did you mean limit?"),
        ("jobs?limit=0", 400, "limit: should be a whole number from 1 to 1000"),
        ("jobs?offset=-1", 400, "offset: should be"),
        ("jobs?state=confirmed", 400, "one of starting, running"),
        ("jobs?name=a&name=b", 400, "name: given twice"),
        ("jobs?since=2026-01-01T00:00:00", 400, "since: should be a time such as"),
        ("jobs?q=" + "a+" * 10_001, 400, "at most 20,000 characters"),
        ("incidents?sort=name", 400, "one of recent, oldest"),
        ("incidents/nothing", 404, "'nothing'"),
        ("nothing", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_told_what_is_wrong(site, path, status, words):
    response = site.page(f"/api/v1/{path}")
    assert response.status_code == status
    assert words in response.json()["error"]


@settings(max_examples=200)
@given(st.data(), st.sampled_from(LISTINGS), st.sampled_from(["/api/v1/", "/"]))
def test_no_parameter_is_a_fault_of_ours(site, data, listing, prefix):
    name = st.sampled_from([*listing.filters, "q", "sort", "limit", "offset"])
    odd = ["9" * 400 + "d", "1.2.3s", "0001-01-01T00:00+23:00", "nan", "'--", "\0", "\N{SUPERSCRIPT TWO}"]
    parameters = data.draw(st.dictionaries(name, st.text() | st.sampled_from(odd), max_size=2))
    response = site.client.get(prefix + listing.table, params=parameters, headers={"Accept": "text/html"})
    assert response.status_code in (200, 303, 400)


def test_the_manual_names_every_parameter_and_field(site):
    manual = (REPOSITORY / "docs/api.md").read_text()
    for listing in LISTINGS:
        words = [*listing.filters, *listing.orders, *site.api(listing.table)[listing.table][0]]
        assert [word for word in words if f"`{word}`" not in manual] == []
