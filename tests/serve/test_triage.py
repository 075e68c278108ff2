"""A class's status and note, through the real server."""

import html
import re
import time

import pytest
import yaml

from tests.support.daemon import daemon
from tests.support.logs import findings, traceback
from tests.support.processes import wait_for
from tests.support.site import served, text_of
from tests.support.timeline import HOUR, stamped
from traintail.classify.loading import load_classifier
from traintail.classify.suggest import takeovers
from traintail.store.limits import Limits
from traintail.store.scope import snapshot_for
from traintail.store.variants import stored_examples

FLUX = "RuntimeError: flux table 7 drifted apart"


def class_of(site, words="flux"):
    return next(each for each in site.api("classes", q=words)["classes"] if not each["replaced_by"])


def inbox(site):
    return [each["title"] for each in site.api("classes", inbox="true", sort="harm")["classes"]]


def kinds(site, kind):
    return site.api("changes", kind=kind)["total"]


@pytest.fixture
def flux(site):
    site.log("gpt", traceback(FLUX))
    return class_of(site)["class"]


def test_a_status_and_a_note_are_kept_with_their_history_through_a_restart(tmp_path):
    with served(tmp_path) as site:
        site.log("gpt", traceback(FLUX))
        before = class_of(site)
        assert (before["status"], before["new"], before["inbox"]) == ("open", True, True)
        site.triage(before["class"], status="acknowledged", note="Asked Ada. ✓ <b>")
        answer = site.triage(before["class"], status="resolved").json()
    with served(tmp_path) as site:
        assert class_of(site, "asked ada") == answer
        assert (answer["status"], answer["note"], answer["new"], inbox(site)) == (
            "resolved",
            "Asked Ada. ✓ <b>",
            False,
            [],
        )
        assert [each["status"] for each in answer["history"]] == ["resolved", "acknowledged"]
        assert kinds(site, "class_triaged") == 2


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b'{"status": "fixed"}', 400, "status: should be 'open'"),
        (b'{"status": "regressed"}', 400, "status: should be"),
        (b'{"notes": "x"}', 400, "did you mean"),
        (b"{}", 400, "give a status, a note or both"),
        (b"[1]", 400, "should be an object"),
        (b"\xff{", 400, "Invalid JSON"),
        (b'{"note": "\\ud800"}', 400, "Invalid JSON"),
        (b'{"status": "open", "job": "a"}', 400, "only with the status muted"),
        (b'{"status": "muted", "mute_for": "soon"}', 400, "mute_for: should be a duration"),
        (b'{"status": "muted", "job": "team/gpt"}', 400, "No job on record"),
        (b'{"status": "muted", "namespace": "taem"}', 400, "No job on record"),
        (b'{"note": "%s"}' % (b"x" * 4001), 400, "at most 4000"),
        (b" " * 70_000, 413, "larger than"),
    ],
    ids=range(13),
)
def test_a_bad_edit_is_refused_and_changes_nothing(site, flux, body, status, words):
    answer = site.client.patch(f"/api/v1/classes/{flux}", content=body)
    assert (answer.status_code, words in answer.json()["error"]) == (status, True), answer.text
    assert class_of(site)["history"] == []


def test_a_bulk_edit_with_one_unknown_class_changes_none(site, flux):
    answer = site.client.post("/classes", data={"class": [flux, "no_such"], "status": "resolved"})
    assert (answer.status_code, class_of(site)["status"]) == (404, "open")


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ({"status": "resolved", "note": "Done."}, "Ask Ada. See T-1.\nDone."),
        ({"shown_note": "Ask Ada.", "note": "Ask Ada. Or Bo."}, "Ask Ada. See T-1.\nOr Bo."),
        ({"shown_note": "Ask Ada. See T-1.", "note": "Ask Bo."}, "Ask Bo."),
    ],
    ids=["in bulk", "from a stale page", "from a current page"],
)
def test_the_page_replaces_only_a_note_that_it_showed(site, flux, form, expected):
    site.triage(flux, note="Ask Ada. See T-1.")
    site.client.post("/", data={"class": flux, **form})
    assert class_of(site)["note"] == expected


def test_another_status_ends_only_the_mute_that_has_no_limit_of_place(site, flux):
    site.log("bert", traceback(FLUX), namespace="other")
    for limit in ({}, {"namespace": "other"}):
        site.triage(flux, status="muted", **limit)
    found = site.triage(flux, status="acknowledged").json()
    assert (found["status"], [each["namespace"] for each in found["mutes"]]) == ("acknowledged", ["other"])


def test_the_inbox_has_the_most_harmful_first(site):
    site.log("a", "ERROR: the cache sang off key\n" * 99 + "step 1 loss 2.0\nTraining finished\n")
    site.log("b", traceback("RuntimeError: no wombat"))
    for job in "cd":
        site.log(job, traceback(FLUX))
    assert [title.split()[-1] for title in inbox(site)] == ["apart", "wombat", "key"]


def test_a_resolved_class_regresses_once(site, flux):
    site.triage(flux, status="resolved")
    for job in ("bert", "vit"):
        site.log(job, traceback(FLUX.replace("7", "8")))
    assert (class_of(site)["status"], len(inbox(site)), kinds(site, "class_regressed")) == ("regressed", 1, 1)
    assert (
        f'traintail_class_status_info{{class="{flux}",status="regressed"}} 1'
        in site.client.get("/metrics").text
    )


@pytest.mark.parametrize("how", ["stamps", "the file's time", "dates", "backlog", "behind"])
def test_old_text_that_is_read_late_is_no_regression(site, flux, how):
    site.triage(flux, status="resolved")
    text, before = traceback(FLUX), time.time() - HOUR
    logs = {
        "stamps": ("".join(stamped(before, line) for line in text.splitlines(keepends=True)), {}),
        "the file's time": (text, {"at": before}),
        "dates": ("2020-01-01 10:00:00 INFO hello\n" + text, {}),
        "backlog": (text, {"backlog": True}),
        "behind": (text, {"behind": True}),
    }
    site.log("bert", logs[how][0], **logs[how][1])
    assert (class_of(site)["status"], class_of(site)["count"]) == ("resolved", 2)


def test_a_mute_keeps_the_incidents_and_the_counts_and_ends_in_time(site, flux):
    site.triage(flux, status="acknowledged")
    site.triage(flux, status="muted", mute_for="1h")
    site.log("bert", traceback(FLUX, "[rank0]: "))
    assert (class_of(site)["status"], class_of(site)["count"]) == ("muted", 2)
    assert [job["state"] for job in site.api("jobs", name="bert")["jobs"]] == ["failed"]
    site.ledger.tick(time.time() + HOUR + 1)
    assert (class_of(site)["status"], class_of(site)["mutes"], kinds(site, "mute_ended")) == (
        "acknowledged",
        [],
        1,
    )


@pytest.mark.parametrize("limit", [{"namespace": "team"}, {"job": "gpt"}])
def test_a_limited_mute_does_not_cover_another_job(site, flux, limit):
    assert (site.triage(flux, status="muted", **limit).json()["status"], inbox(site)) == ("muted", [])
    site.log("bert", traceback(FLUX), namespace="other")
    assert (class_of(site)["status"], len(inbox(site))) == ("open", 1)
    assert site.triage(flux, status="open").json()["mutes"] == []


def test_a_triaged_class_outlives_the_limit_and_its_jobs(site, flux):
    site.triage(flux, note="Keep me.")
    site.ledger.limits, later = Limits(classes=2), time.time() + 40 * 86400
    for word in ("ant", "bee", "cat", "dog"):
        site.log(word, f"ERROR: no {word} here\n", at=(later := later + 2 * HOUR))
    site.ledger.tick(later)
    assert (site.api("jobs", name="gpt")["total"], class_of(site)["note"]) == (0, "Keep me.")
    assert site.api("classes", q="no ant here")["total"] == 0


def site_rules(folder, pattern="flux table"):
    (folder / "site.yaml").write_text(f"- {{id: flux_drift, patterns: '{pattern}'}}")
    return load_classifier([str(folder / "site.yaml")])


def test_a_hub_hands_a_class_over_when_its_message_comes_under_a_rule(site, flux, tmp_path):
    site.triage(flux, status="muted", note="Known.")
    site.log("bert", findings(traceback(FLUX), site_rules(tmp_path), time.time()))
    new = site.api("classes/flux_drift")
    assert (site.api(f"classes/{flux}")["replaced_by"], new["status"], new["note"]) == (
        "flux_drift",
        "muted",
        "Known.",
    )
    assert "It is counted as flux_drift" in text_of(site.page(f"/classes/{flux}"))


def test_a_rule_takes_a_regressed_class_out_of_the_inbox(site, flux, tmp_path):
    site.triage(flux, status="resolved")
    site.log("bert", traceback(FLUX))
    site.ledger.adopt_rules(site_rules(tmp_path).rule_for, time.time())
    assert (inbox(site), site.api("classes/flux_drift")["status"]) == ([], "acknowledged")
    with snapshot_for(site.ledger.database, ["team"]) as db:
        assert {row["id"] for row in db.execute("SELECT id FROM classes")} == {flux, "flux_drift"}


@pytest.mark.slow
def test_a_rule_that_takes_a_built_in_rules_messages_is_named(site, tmp_path):
    site.log("a", traceback("RuntimeError: CUDA out of memory"))
    with site.ledger.database.snapshot() as db:
        stored = stored_examples(db)
    assert [takeovers(site_rules(tmp_path, each), stored) for each in ("flux", "CUDA.*memory")] == [
        [],
        ["the rule flux_drift takes messages away from cuda_out_of_memory"],
    ]


def test_a_mute_is_not_handed_to_a_class_that_has_other_messages(site, flux, tmp_path):
    site.triage(flux, status="muted")
    rules = site_rules(tmp_path, "flux")
    site.log("vit", findings(traceback("RuntimeError: the flux is on fire"), rules, time.time()))
    site.ledger.adopt_rules(rules.rule_for, time.time())
    assert (site.api(f"classes/{flux}")["replaced_by"], site.api("classes/flux_drift")["status"]) == (
        "flux_drift",
        "open",
    )


@pytest.mark.parametrize("new_id", [None, "flux_drift"])
@pytest.mark.slow
def test_a_saved_suggestion_takes_its_class_out_of_the_inbox_with_no_new_event(tmp_path, new_id):
    for folder in ("logs", "rules"):
        (tmp_path / folder).mkdir()
    with daemon(tmp_path, tmp_path / "logs", "--rules", tmp_path / "rules") as running:
        (tmp_path / "logs/gpt.log").write_text(traceback(FLUX) + "bye\n")
        (old,) = wait_for(lambda: running.api("classes", inbox="true")["classes"], "the class")
        running.client.patch(f"/api/v1/classes/{old['class']}", json={"note": "Ask Ada."})
        page = running.client.get(f"/classes/{old['class']}").text
        rules = yaml.safe_load(html.unescape(re.search(r'(?s)id="rule"[^>]*>(.*?)</pre>', page)[1]))
        rules["rules"][0]["id"] = new_id or old["class"]
        (tmp_path / "rules/site.yaml").write_text(yaml.safe_dump(rules))
        wait_for(lambda: not running.api("classes", inbox="true")["total"], "an empty inbox", seconds=60)
        new = running.api(f"classes/{new_id or old['class']}")
        assert (new["by_rule"], new["note"], running.api(f"classes/{old['class']}")["new"]) == (
            True,
            "Ask Ada.",
            False,
        )


def test_a_suggestion_warns_of_what_else_it_would_match(site):
    site.log("a", traceback("RuntimeError: job 7 failed"))
    site.log("b", traceback("RuntimeError: job of the cook failed"))
    site.log("c", traceback("RuntimeError: job hit CUDA out of memory and failed"))
    page = text_of(site.page(f"/classes/{class_of(site, 'job 7 failed')['class']}"))
    assert "would take messages away from the rules cuda_out_of_memory" in page
    assert f"also matches the classes {class_of(site, 'cook')['class']}" in page
    assert "it matches only this class" in text_of(site.page(f"/classes/{class_of(site, 'cook')['class']}"))


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://page.example", "X-Forwarded-Host": "page.example"}, 303),
        ({"Sec-Fetch-Site": "same-origin"}, 303),
    ],
)
def test_a_write_from_another_sites_page_is_refused(site, flux, headers, status):
    answer = site.client.post("/", data={"class": flux, "status": "muted"}, headers=headers)
    assert (answer.status_code, class_of(site)["status"] == "muted") == (status, status == 303)
    patched = site.client.patch(f"/api/v1/classes/{flux}", json={"status": "open"}, headers=headers)
    assert patched.status_code == (403 if status == 403 else 200)
