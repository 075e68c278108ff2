"""Each address that the demo prints at its start shows what it promises, in Chromium."""

import re
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.serve.conftest import browser, tab  # noqa: F401
from tests.support.demo import INCIDENTS, started_demo
from tests.support.processes import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Yield the demo once the failures of its first minute are counted."""
    with (
        started_demo(tmp_path_factory.mktemp("demo")) as (url, greeting),
        httpx.Client(base_url=f"{url}/api/v1/", trust_env=False, timeout=60) as api,
    ):
        ever_suspected = set()

        def items(kind, **filters):
            return api.get(kind, params=filters).json()[kind]

        def all_are_counted():
            incidents = items("incidents")
            ever_suspected.update(incident["job"] for incident in incidents)
            return sum(bool(incident["reported_at"]) for incident in incidents) >= INCIDENTS

        wait_for(all_are_counted, "all the failures")
        yield SimpleNamespace(greeting=greeting, items=items, ever_suspected=ever_suspected)


@pytest.fixture
def visit(demo, tab):  # noqa: F811
    def go(promise):
        tab.goto(re.search(rf"{promise}.* (http\S+)", demo.greeting)[1])
        return tab.locator("main")

    return go


def test_every_job_has_an_owner_and_costs_are_summed_by_owner(demo, visit):
    owners = {job["owner"] for job in demo.items("jobs") if not job["kernel"]}
    assert len(owners) > 4
    assert all(re.fullmatch(r"(llm|ranking|speech|vision)-user-\d", owner) for owner in owners)
    expect(visit("each owner").get_by_role("row", name="speech-user-2")).to_contain_text("2.0")


def test_a_silent_death_is_known_from_its_exit_line_alone(demo, visit):
    (incident,) = demo.items("incidents", job="video-mae")
    assert (incident["class"], incident["basis"], incident["symptoms"]) == ("process_killed", "outcome", [])
    assert " loss " in incident["before"][-1]
    expect(visit("no error in the log").locator(".failure")).to_contain_text("Killed by SIGKILL")


def test_the_noisy_job_survives_tracebacks_retries_and_warnings_with_no_incident(demo, visit):
    assert "asr-finetune" not in demo.ever_suspected
    (job,) = demo.items("jobs", name="asr-finetune")
    assert (job["state"], job["incident_count"], job["conditions"]) == ("running", 0, [])
    printed = {kind["class"] for kind in job["classes"]}
    assert not printed & {kind["class"] for kind in demo.items("classes", inbox="true")}
    page = visit("noisy job")
    for noise in ("LibsndfileError", "timed out, retrying", "is busy, retrying", "padded with silence"):
        expect(page.get_by_role("row", name=noise)).to_be_visible()


def test_a_fault_of_a_node_gets_the_verdict_to_retry_elsewhere(demo, visit):
    verdicts = {incident["job"]: incident["retry"] for incident in demo.items("incidents")}
    assert {retry["verdict"] for retry in verdicts.values()} == {"retry", "retry_elsewhere", "stop"}
    assert verdicts["diarization"]["exclude_nodes"] == ["gpu-07"]
    expect(visit("verdict to retry").locator(".failure")).to_contain_text("retry on other nodes")


def test_an_unknown_error_that_killed_two_jobs_can_be_triaged(demo, visit):
    page = visit("to triage")
    expect(page.locator(".kind")).to_contain_text("Killed 2 jobs")
    page.get_by_role("checkbox", name="SkewError").check()
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator(".kind")).to_have_count(0)
    page.locator("#just-triaged").get_by_role("link", name="SkewError").click()
    for button, status in (("Resolve", "resolved"), ("Mute", "muted")):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator(".heading")).to_contain_text(status)
    assert [kind["status"] for kind in demo.items("classes", q="SkewError")] == ["muted"]


def test_one_class_has_several_variants(visit):
    variants = visit("several variants").locator("section", has_text="Variants")
    for module in ("pycocotools", "albumentations", "timm"):
        expect(variants).to_contain_text(f"No module named '{module}'")
