"""What a person sees on each dashboard, from the real daemon through a real Prometheus.

With PICTURES=FOLDER, as `make pictures` sets it, each is also saved in both themes.
"""

import contextlib
import os
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from tests.dashboards.drawing import grafana, panels, rows, wait_until_drawn
from tests.dashboards.libraries import BOARDS
from tests.serve.conftest import browser  # noqa: F401
from tests.support.daemon import daemon
from tests.support.demo import scraped_demo
from tests.support.logs import CPU_NOTICE, SHAPE_ERROR, traceback
from tests.support.processes import wait_for
from tests.support.prometheus import prometheus

pytestmark = pytest.mark.slow
SCREEN = {"width": 1600, "height": 900}
ACTION = "Jobs that need action"
ODD_NAME = "c++ (v2) a&b#c"
QUOTA = "OSError: [Errno 122] Disk quota exceeded"


class Screen:
    def __init__(self, tab, url, page):
        self.tab, self._url, self._page = tab, url, page

    def open(self, name, theme="dark", since="6h", **chosen):
        variables = {f"var-{key}": value for key, value in (chosen | {"page": self._page}).items()}
        query = urlencode({"theme": theme, "from": f"now-{since}", "to": "now", **variables}, doseq=True)
        self.tab.goto(f"{self._url}/d/traintail-{name}?{query}")
        return self.shown()

    def shown(self):
        """Return each panel's text by its title, with the status bar's as `bar`. None may be in error."""
        assert wait_until_drawn(self.tab) == []
        found = panels(self.tab)
        assert {title: x["error"] for title, x in found.items() if x["error"]} == {}
        return {"bar" if title[0] == "#" else title: x["text"].strip() for title, x in found.items()}

    def table(self, title, *columns):
        return [tuple(row[name] for name in columns) for row in rows(self.tab, title)]

    def is_on_first_screen(self, text):
        box = self.tab.get_by_text(text, exact=True).first.bounding_box()
        return box["y"] + box["height"] <= SCREEN["height"]

    def follow(self, text):
        self.tab.get_by_role("link", name=text, exact=True).first.click()
        return self.shown()

    def tour(self, state, **job):
        """Open every dashboard, and return what each shows."""
        seen, folder = {}, os.environ.get("PICTURES")
        for name in BOARDS:
            for theme in ("dark", "light") if folder else ("light" if name == "cluster" else "dark",):
                seen[name] = self.open(name, theme, **job if name == "job" else {})
                if folder:
                    self.tab.screenshot(path=f"{folder}/{state}-{name}-{theme}.png")
                    self.tab.screenshot(path=f"{folder}/whole/{state}-{name}-{theme}.png", full_page=True)
        return seen


@contextlib.contextmanager
def screen_on(chromium, server, page):
    boards = {board["uid"]: board for board in BOARDS.values()}
    with grafana(server.url, boards) as url, chromium.new_context(viewport=SCREEN) as context:
        yield Screen(context.new_page(), url, page)


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):  # noqa: F811
    with (
        scraped_demo(tmp_path_factory.mktemp("demo")) as (server, url),
        screen_on(browser, server, url) as screen,
    ):
        yield screen


def test_the_demo_is_drawn_and_the_cluster_leads_with_what_needs_action(demo):
    seen = demo.tour("demo", namespace="llm", job="moe-router", since="5m")
    assert {each["bar"] for each in seen.values()} == {"This data is current: traintail is up and reading."}
    tiles = [seen["cluster"][title] for title in ("Diverged or slow", "Nodes to drain", "Errors to triage")]
    assert tiles == ["1", "1", "3"]
    assert float(seen["cluster"]["GPU-hours lost"]) == pytest.approx(29.4, rel=0.1)
    demo.open("cluster")
    first = demo.table(ACTION, "Job", "State", "Who acts", "Retry?")[:7]
    assert {
        ("reward-model", "Failed", "Job owner", "Do not retry"),
        ("diarization", "Failed", "Cluster operators", "Retry on other nodes"),
        ("tts-flow", "NaN loss", "Job owner", "\N{EN DASH}"),
    } <= set(first)
    assert all(map(demo.is_on_first_screen, ("video-mae", "tts-flow", "Collective operation timed out")))
    assert demo.table("Losses by cause", "Cause")[0] == ("Collective operation timed out",)


def test_a_jobs_link_lands_on_it_and_keeps_the_time_range(demo):
    demo.open("cluster", since="3h")
    shown = demo.follow("vit-large")
    query = parse_qs(urlsplit(demo.tab.url).query)
    assert (query["var-job"], query["from"]) == (["vit-large"], ["now-3h"])
    assert [shown[title] for title in ("State", "Step", "Done")] == ["Failed", "8,400", "33%"]
    ((retry, advice),) = demo.table("What is wrong", "Retry?", "Advice")
    assert (retry, "fail in the same way again" in advice) == ("Do not retry", True)
    with demo.tab.expect_popup() as opened:
        demo.tab.get_by_role("link", name=demo.table("Incidents", "Cause")[0][0]).last.click()
    assert "mat1 and mat2" in opened.value.locator("main").inner_text()


def test_a_job_with_a_nan_loss_is_not_green(demo):
    shown = demo.open("job", job="tts-flow", since="5m")
    assert (shown["State"], shown["Loss"]) == ("NaN loss", "NaN")
    assert "lower learning rate" in shown["What is wrong"]
    assert demo.tab.locator(".annotation").count() > 0
    assert demo.open("job", job="gpt-8b-pretrain")["State"] == "Running"
    both = demo.open("job", job=["tts-flow", "vit-large"])
    assert (both["State"], both["Step"]) == ("Choose one job", "\N{EN DASH}")


def test_classes_and_nodes_have_titles_and_only_what_belongs_there(demo):
    demo.open("classes")
    new = demo.table("New and regressed errors", "Error")
    assert (len(new), sum("SkewError" in title for (title,) in new)) == (3, 1)
    assert not any("NaN" in title for (title,) in demo.table("Loudest warnings", "Warning"))
    demo.open("cluster")
    demo.follow("gpu-07")
    assert parse_qs(urlsplit(demo.tab.url).query)["var-node"] == ["gpu-07"]
    demo.open("nodes")
    assert demo.table("Suspect nodes", "Node", "Advice", "Jobs killed") == [("gpu-07", "Drain", "2")]
    assert demo.table("Hardware faults in kernel logs", "Node", "Xid") == [("gpu-07", "48")]


def test_choosing_an_owner_leaves_only_their_jobs(demo):
    demo.open("cluster")
    owner = dict(demo.table(ACTION, "Job", "Owner"))["tts-flow"]
    demo.open("cluster", owner=owner)
    for table in (ACTION, "Running jobs"):
        assert set(demo.table(table, "Owner")) == {(owner,)}


def write_a_crowd(logs):
    steps = "".join(f"step {step}/900 loss 2.{step}\n" for step in range(1, 9))
    errors = [
        SHAPE_ERROR,
        QUOTA,
        "RuntimeError: CUDA out of memory.",
        "ModuleNotFoundError: No module named 'a'",
    ]
    for number in range(600):
        (folder := logs / f"team-{number % 9}/user-{number % 30}/gpu-{number % 50}").mkdir(
            parents=True, exist_ok=True
        )
        ending = (
            traceback(errors[number // 4 % 4], "[rank0]: ") + "traintail: exit 1\n" if number % 4 == 0 else ""
        )
        (folder / f"a-rather-long-name-of-a-sweep-{number}.log").write_text(f"{CPU_NOTICE}\n{steps}{ending}")
    return folder


def test_from_empty_through_crowded_to_down(browser, tmp_path):  # noqa: F811
    (logs := tmp_path / "logs").mkdir()
    flags = [
        "--path-pattern",
        "{namespace}/{owner}/{node}/{job}.log",
        "--max-series",
        "4000",
        "--settle",
        "0.2",
    ]
    with (
        daemon(tmp_path, logs, *flags) as running,
        prometheus(tmp_path / "prometheus", running.url) as server,
        screen_on(browser, server, running.url) as screen,
    ):
        wait_for(lambda: server.value("up"), "a scrape")
        seen = screen.tour("empty")
        assert all("sees no job" in each["bar"] for each in seen.values())
        assert seen["cluster"]["Failed jobs"] == "0"

        folder = write_a_crowd(logs)
        wait_for(lambda: running.api("incidents", state="confirmed")["total"] == 150, "the failures")
        (folder / f"{ODD_NAME}.log").write_text(
            traceback("RuntimeError: no <b>wombat</b>") + "traintail: exit 1\n"
        )
        wait_for(
            lambda: server.value('count(traintail_job_trouble_timestamp_seconds{title=~".*wombat.*"})'), "it"
        )
        seen = screen.tour("crowded", job=ODD_NAME)
        assert all("too many jobs" in each["bar"] for each in seen.values())
        assert (seen["classes"]["Spreading errors"], seen["nodes"]["Jobs killed by nodes"]) == ("4", "0")
        screen.open("classes", since="5m")
        assert ("RuntimeError: no <b>wombat</b>", "1") in screen.table("All errors", "Error", "Events")
        screen.open("cluster")
        assert screen.table("Losses by cause", "Jobs")[:4] == [("38",), ("38",), ("37",), ("37",)]
        assert screen.table(ACTION, "Job")[0] == (ODD_NAME,)
        assert screen.follow(ODD_NAME)["State"] == "Failed"

        running.stop()
        wait_for(lambda: server.value("up") == 0, "a scrape that fails")
        seen = screen.tour("down", job=ODD_NAME)
        assert all("traintail is down" in each["bar"] for each in seen.values())
        tiles = [seen["cluster"][title] for title in ("Failed jobs", "Nodes to drain", "GPU-hours lost")]
        assert (tiles, seen["job"]["State"]) == (["No data", "No data", "None known"], "No data")
        assert (seen["health"]["Down"], "Down" in seen["health"]["Readers and hubs"]) == ("1", True)
