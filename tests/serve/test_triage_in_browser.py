"""Triage as a person does it, in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from tests.serve.test_browser import MARKUP, next_update
from tests.support.logs import CPU_NOTICE, traceback
from tests.support.readings import reading, unknown_error
from tests.support.site import served

pytestmark = pytest.mark.slow

FLUX = "RuntimeError: flux table 7 drifted apart"


@pytest.fixture
def morning(site):
    for job, error in (
        ("a", FLUX),
        ("b", FLUX),
        ("c", "RuntimeError: no wombat"),
        ("d", "RuntimeError: no yak"),
    ):
        site.log(job, f"{CPU_NOTICE}\n{traceback(error)}", node="gpu-1")
    return site


def statuses(site):
    return {x["title"].split()[-1]: x["status"] for x in site.api("classes", by_rule="false")["classes"]}


def test_the_inbox_is_emptied_in_bulk_and_a_regression_returns_to_it(tab, morning):
    tab.goto(morning.url)
    rows = tab.locator("#inbox .kind")
    expect(rows.first).to_contain_text("Killed 2 jobs")
    tab.get_by_role("button", name="Resolve").click()  # Nothing is selected, so nothing is sent.
    tab.locator("[data-all]").check()
    tab.get_by_label("Note").fill("Fixed in the image.")
    tab.get_by_label("Note").press("Enter")
    expect(tab.locator("[data-count]")).to_have_text("3 selected")
    tab.get_by_role("button", name="Resolve").click()
    expect(tab.locator("#inbox")).to_contain_text("Nothing to triage")
    expect(tab.locator("#just-triaged .badge")).to_have_text(["resolved"] * 3)
    morning.log("e", traceback(FLUX))
    next_update(tab)
    expect(rows).to_contain_text(["regressed"])
    expect(rows).to_contain_text(["Fixed in the image."])


def test_triage_needs_no_mouse(tab, morning):
    tab.goto(morning.url)
    for keys, left in (("ja", 2), ("jxjxm", 0)):
        for key in keys:
            tab.keyboard.press(key)
        expect(tab.locator("#inbox .kind")).to_have_count(left)
        tab.wait_for_load_state()
    assert statuses(morning) == {"apart": "acknowledged", "wombat": "muted", "yak": "muted"}


def test_a_selection_stays_on_its_class_when_another_arrives(tab, morning):
    tab.goto(morning.url)
    tab.get_by_label("Select RuntimeError: no wombat").check()
    for job in "xyz":
        morning.log(job, traceback("RuntimeError: no emu"))
    next_update(tab)
    tab.get_by_role("button", name="Acknowledge").click()
    expect(tab.locator("#inbox .kind").first).to_contain_text("emu")
    assert [name for name, status in statuses(morning).items() if status != "open"] == ["wombat"]


def test_a_class_is_muted_for_a_job_on_a_phone_and_its_note_stays_text(tab, morning):
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.goto(morning.url)
    tab.locator("#inbox .kind").get_by_role("link", name="flux").click()
    tab.get_by_label("Note").fill(MARKUP)
    tab.get_by_label("How long to mute").select_option("for a day")
    tab.get_by_label("Mute only for the job").select_option("only for a")
    next_update(tab)  # What was typed has to outlast this.
    tab.get_by_role("button", name="Mute", exact=True).click()
    expect(tab.get_by_text("Muted for the job a, until").first).to_be_visible()
    expect(tab.get_by_label("Note")).to_have_value(MARKUP)
    expect(tab.locator("#planted")).to_have_count(0)
    for path in (tab.url, *(morning.url + each for each in ("/", "/classes", "/noise", "/nodes", "/costs"))):
        tab.goto(path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_a_pasted_traceback_leads_to_its_class(tab, morning):
    tab.goto(morning.url)
    paste = """(field, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text", text);
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
      return document.activeElement === field;
    }"""
    tab.keyboard.press("/")
    text = "noise\n" * 5000 + traceback(FLUX.replace("7", "99"), "[rank3]: ")
    assert not tab.get_by_role("searchbox").evaluate(paste, text)  # Enter would send the empty field.
    expect(tab.locator(".kind")).to_contain_text(["flux table"])
    expect(tab.locator(".failure")).to_have_count(2)


def test_a_crowded_inbox_is_worked_through_page_by_page(tab, site):
    site.commit(*(reading(f"job-{n}", time.time(), unknown_error(f"e{n}")) for n in range(120)))
    tab.goto(site.url)
    tab.locator("#inbox").get_by_role("link", name="All 120").click()
    tab.locator("[data-all]").check()
    tab.get_by_role("button", name="Acknowledge").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Inbox 70")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/noise", "No warning"),
        ("/nodes", "No node yet"),
        ("/costs", "No incident"),
        ("/classes?inbox=true", "No class"),
    ],
)
def test_an_empty_page_says_so(tab, site, path, words):
    tab.goto(site.url + path)
    expect(tab.locator("main")).to_contain_text(words)


def test_an_edit_that_cannot_be_stored_or_is_not_allowed_says_why(tab, tmp_path):
    tokens = [{"name": "one", "token": "1", "namespaces": "one", "access": "triage"}]
    with served(tmp_path, {"tokens": tokens}) as site:
        for namespace in ("one", "two"):
            site.log("a", traceback(FLUX), namespace=namespace)
        tab.goto(site.url)
        tab.get_by_label("Token").fill("1")
        tab.keyboard.press("Enter")
        tab.locator("[data-all]").check()
        tab.get_by_role("button", name="Resolve").click()
        assert "Other teams print" in tab.locator("[data-all]").evaluate("box => box.validationMessage")
        with site.ledger.database.writer() as db:
            db.execute("PRAGMA query_only=ON")
        tab.get_by_role("button", name="Mute").click()
        expect(tab.locator("main")).to_contain_text("nothing was changed")
