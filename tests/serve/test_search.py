"""Words and pastes, the lines around a cause, noise, nodes, and the overview's figures."""

import html
import re
import time

import pytest

from tests.support.logs import CPU_NOTICE, SHAPE_ERROR, catalog, incident_in, job_of, traceback
from tests.support.readings import ECC, reading, with_condition
from tests.support.site import served, text_of
from tests.support.timeline import HOUR
from traintail.model import Progress
from traintail.reader.log_reader import LogReader

FLUX = "RuntimeError: flux table {} of /data/{}/a.bin drifted apart by {} after the third pass over the long shelf"
LOGGED = "[rank{0}]: 2026-0{0}-01 10:00:0{0},123 - loader - ERROR - shard {0}7 has no index and so cannot be put in order"
WARNED = "/work/{}.py:{}: UserWarning: the tuner is {} days out of date"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with served(tmp_path_factory.mktemp("search")) as site:
        site.log(
            "gpt", traceback(FLUX.format(7, "x", 0.5)).replace("model.py", "moe_router.py"), node="gpu-3"
        )
        site.log("vit", f"{LOGGED.format(1)}\n{WARNED.format('a', 1, 9)}\n{traceback()}", owner="ada")
        yield site


def found(site, table, text):
    rows = site.api(table, q=text)[table]
    return [row.get("job") or row.get("name") or row["template"] for row in rows]


OTHER = traceback(FLUX.format(123, "y", 9), "2027-01-01T00:00:00Z stderr F [rank5]: ")


@pytest.mark.parametrize(
    ("paste", "word"),
    [
        (OTHER, "flux"),
        (OTHER.replace("\n", " "), "flux"),
        (OTHER.replace("\n", "\r\n"), "flux"),
        (f"\x1b[31m{FLUX.format(1, 'z', 2)}\x1b[0m", "flux"),
        (LOGGED.format(4), "no index"),
        (WARNED.format("other", 99, 12), "tuner"),
        ("[rank2]: " + SHAPE_ERROR.replace("32x512", "8x9"), "shapes"),
        ("mat1 and mat2 shapes cannot be multiplied (2x3 and 4x5)", "shapes"),
    ],
    ids=["traceback", "in one line", "CRLF", "colour", "logged", "warning", "a rule's", "a part of it"],
)
def test_a_paste_finds_its_class_whatever_its_time_rank_and_numbers(cluster, paste, word):
    (template,) = found(cluster, "classes", paste)
    assert word in template


@pytest.mark.parametrize(
    ("table", "words", "expected"),
    [
        ("incidents", "moe_router.py", ["gpt"]),
        ("incidents", "/work/model.py forward", ["vit"]),
        ("incidents", '2027-01-01T00:00:00Z stderr F [rank5]:   File "/work/moe_router.py", line', ["gpt"]),
        ("incidents", "ultipli", ["vit"]),
        ("incidents", "ada", ["vit"]),
        ("incidents", OTHER, ["gpt"]),
        ("jobs", "gpu-3", ["gpt"]),
        ("nodes", "GPU", ["gpu-3"]),
    ],
    ids=range(8),
)
def test_words_find_frames_parts_of_words_owners_and_nodes(cluster, table, words, expected):
    assert found(cluster, table, words) == expected


@pytest.mark.parametrize(
    "text", ['"', "flux OR mat1", "NOT flux", "zz*", "NEAR(a b)", "text:", "%", "a\0zz", "'; --"]
)
def test_quotes_and_operators_are_only_text(cluster, text):
    assert found(cluster, "incidents", text) == []
    assert cluster.client.get("/search", params={"q": text}).status_code == 200


def test_the_index_follows_incidents_that_change_and_go(site):
    site.log("gpt", traceback())
    site.log("gpt", "hello\n", owner="late-owner")
    assert found(site, "incidents", "late-owner model.py") == ["gpt"]
    site.ledger.tick(time.time() + 90 * 86400)
    site.ledger.tick(time.time() + 180 * 86400)
    with site.ledger.database.snapshot() as db:
        assert (
            db.execute("SELECT rowid FROM incident_index WHERE incident_index MATCH 'model'").fetchall() == []
        )


@pytest.mark.parametrize("size", [7, 100, 10_000])
def test_an_incident_has_the_lines_around_its_cause_however_they_come(size):
    after = ["wandb: syncing", "token=hf_" + "a" * 34, *(f"cleanup {n}" for n in range(20))]
    log = ("".join(f"setup {n}\n" for n in range(30)) + traceback() + "\n".join(after) + "\n").encode()
    reader, parts = LogReader(catalog()), []
    for start in range(0, len(log), size):
        reader.feed(log[start : start + size], 1.0)
        parts.append(reader.take())
        reader = LogReader(catalog(), reader.snapshot())
    (incident,) = job_of(*parts)["incidents"]
    assert incident["before"] == [f"setup {n}" for n in range(14, 30)]
    assert incident["after"] == [after[0], "token=[REDACTED]", *after[2:10]]


def test_a_wrappers_diagnosis_is_not_among_the_lines_after():
    log = f"traintail: start\n{traceback()}traintail: python: FAILED\ntraintail: exit 1\n"
    assert incident_in(log)["after"] == ["traintail: exit 1"]


def test_noise_is_ranked_by_events_or_jobs_within_its_time(site):
    site.log("loud", f"{WARNED.format('a', 1, 9)}\n" * 50)
    site.log("old", f"{CPU_NOTICE}\n" * 500, at=time.time() - 30 * HOUR)
    for job in "abc":
        site.log(job, CPU_NOTICE + "\n")

    def ranking(**how):
        return [(x["events"], x["job_count"], x["matters"]) for x in site.api("noise", **how)["noise"]]

    assert ranking() == [(50, 1, "unknown"), (3, 3, "no")]
    assert ranking(sort="jobs") == [(3, 3, "no"), (50, 1, "unknown")]
    assert ranking(since="7d")[0] == (503, 4, "no")
    page = text_of(site.page("/noise?since=7d"))
    assert ("harmless" in page, "TF_CPP_MIN_LOG_LEVEL" in page, "team/old 500" in page) == (True, True, True)


def test_a_node_has_its_faults_its_failed_jobs_and_its_reader(site):
    now = time.time()
    site.commit(
        reading("a", now, ECC, node="gpu-7"), reading("b", now, node="gpu-7"), reading("c", now, node="gpu-8")
    )
    with site.ledger.database.transaction() as db:
        db.execute(
            "INSERT INTO readers VALUES ('r', 'agent-x', '1', 'silent', 0, 0, ?, NULL, 'gpu-8')", (now,)
        )
    bad, quiet = site.api("nodes", sort="attention")["nodes"]
    assert [bad[key] for key in ("name", "job_count", "failed_jobs", "job_faults")] == ["gpu-7", 2, 1, 1]
    assert [(each["name"], each["state"]) for each in quiet["readers"]] == [("agent-x", "silent")]
    assert site.api("nodes/gpu-8") == quiet
    assert re.search(r"agent-x.*gpu-8.*silent just now", text_of(site.page("/readers")))


@pytest.mark.parametrize("path", ["/?since=1h", "/?since=7d", "/nodes"])
def test_each_figure_is_the_length_of_the_list_that_it_links_to(site, path):
    now = time.time()
    for number in range(9):
        site.log(
            f"old-{number}", traceback(f"RuntimeError: no {'x' * (number + 2)}"), at=now - number * HOUR - 60
        )
    site.log("done", "Training finished\n")
    site.commit(*(reading(job, now, ECC, node="gpu-7") for job in "ab"))
    site.commit(with_condition(reading("nan", now, progress=Progress(now, 5), node="gpu-7"), "nan_loss"))
    links = re.findall(r'href="\./([^"]*)" data-figure="(\d+)"', site.page(path).text)
    assert len(links) >= (3 if path == "/nodes" else 10)
    for address, count in links:
        assert re.search(r'role="status">(\d+)<', site.page("/" + html.unescape(address)).text)[1] == count, (
            address
        )
