"""A team's token sees and changes only what is the team's."""

import re
import time

import pytest

from tests.support.logs import traceback
from tests.support.site import served
from traintail.errors import UserError
from traintail.serve import api
from traintail.serve.app import PAGES
from traintail.store.database import Database
from traintail.store.scope import snapshot_for

TOKENS = [
    {"name": "vision", "token": "v", "namespaces": "vis*", "access": "triage"},
    {"name": "speech", "token": "s", "namespaces": ["secret-speech"], "access": "triage"},
    {"name": "wall", "token": "w"},
]
MISSING = "ModuleNotFoundError: No module named '{}'"


def sign(site, token):
    site.client.headers["Authorization"] = f"Bearer {token}"
    return site


def id_of(site, words):
    return sign(site, "all").api("classes", q=words)["classes"][0]["class"]


@pytest.fixture
def teams(tmp_path):
    with served(tmp_path, {"api_token": "all", "tokens": TOKENS}) as site:
        theirs = {"namespace": "secret-speech", "node": "secret-node", "owner": "secret-owner"}
        noise = "/w/a.py:3: UserWarning: the tuner is out of date\n"
        site.log("secret-a", noise * 5 + traceback(MISSING.format("secret_module")), **theirs)
        site.log(
            "secret-b", "step 1 loss nan\n" + traceback("RuntimeError: the secret plan failed"), **theirs
        )
        site.triage(id_of(site, "tuner"), "all", note="For everyone.")
        site.triage("module_not_found", "s", status="acknowledged", note="A secret note.")
        site.triage("module_not_found", "s", status="muted", job="secret-a")
        site.log("vit", noise + traceback(MISSING.format("timm")), namespace="vision", node="gpu-1")
        site.log("dino", traceback("RuntimeError: no wombat"), namespace="vision")
        yield site


def test_no_route_shows_a_team_another_teams_text(teams):
    ids = {
        table: [
            row.get("id") or row.get("class") or row["name"] for row in sign(teams, "all").api(table)[table]
        ]
        for table in ("jobs", "incidents", "classes", "changes", "nodes", "readers")
    }
    paths = []
    for route in (*PAGES, *api.VIEWS):
        table, has_id = re.fullmatch(r"(?:/api/v1)?/(\w*)(/\{id:path\})?", route).groups()
        paths += [route.replace("{id:path}", str(each)) for each in ids[table]] if has_id else [route]
    paths += [f"/search?q={words}" for words in ("plan", "module", "note", "model.py", "owner", "node")]
    seen_by_all = "".join(sign(teams, "all").page(path).text for path in paths)
    assert all(word in seen_by_all for word in ("secret_module", "secret plan", "secret note", "secret-node"))
    for path in paths:
        answer = sign(teams, "v").page(path)
        assert answer.status_code in (200, 303, 404), path
        assert answer.status_code == 404 or "secret" not in answer.text, path


def test_counts_examples_and_searches_are_the_teams_own(teams):
    tuner = id_of(teams, "tuner")
    shared = sign(teams, "v").api("classes/module_not_found")
    assert (shared["count"], shared["job_count"], shared["failed_jobs"]) == (1, 1, 1)
    assert [shared["example"]] == [each["example"] for each in shared["variants"]] == [MISSING.format("timm")]
    assert teams.api(f"classes/{tuner}")["note"] == "For everyone."
    assert [(each["events"], each["job_count"]) for each in teams.api("noise")["noise"]] == [(1, 1)]
    assert teams.api("costs")["total"]["incidents"] == 2
    tables = ("classes", "incidents", "changes")
    # A paste finds its rule's class, whether or not another team has printed these very words.
    for words, classes in (("secret", 0), (MISSING.format("secret_module"), 1), (MISSING.format("yak"), 1)):
        assert [teams.api(table, q=words)["total"] for table in tables] == [classes, 0, 0]


def test_who_may_change_what(teams):
    own, theirs = id_of(teams, "wombat"), id_of(teams, "plan")
    edits = [
        ("w", own, {"status": "resolved"}, 403),
        ("nobody", own, {"status": "resolved"}, 401),
        ("v", theirs, {"status": "resolved"}, 404),
        ("v", "module_not_found", {"status": "resolved"}, 403),
        ("v", "module_not_found", {"status": "muted", "namespace": "secret-speech"}, 403),
        ("v", own, {"status": "resolved"}, 200),
    ]
    assert [teams.triage(kind, token, **edit).status_code for token, kind, edit, _ in edits] == [
        x[3] for x in edits
    ]
    assert [each["by"] for each in teams.api(f"classes/{own}")["history"]] == ["vision"]


def test_a_team_is_offered_only_what_it_may_do(teams):
    ids = ("module_not_found", id_of(teams, "wombat"))
    assert ['value="resolved"' in sign(teams, "v").page(f"/classes/{x}").text for x in ids] == [False, True]


def test_a_teams_mute_and_unmute_leave_the_other_teams_alone(teams):
    assert teams.triage("module_not_found", "v", status="muted").json()["status"] == "muted"
    assert len(sign(teams, "all").api("classes/module_not_found")["mutes"]) == 2
    teams.triage("module_not_found", "v", status="open", note="Not theirs to change.")
    found = teams.api("classes/module_not_found")
    assert (found["status"], found["note"]) == ("acknowledged", "A secret note.")
    assert [each["namespace"] for each in found["mutes"]] == ["secret-speech"]


def test_a_session_has_the_limits_of_its_token(teams):
    del teams.client.headers["Authorization"]
    teams.client.post("/", data={"token": "w"})
    assert "Acknowledge" not in teams.page("/").text
    assert teams.client.post("/", data={"class": "module_not_found", "status": "muted"}).status_code == 403
    teams.client.post("/", data={"token": "v"})
    assert [job["name"] for job in teams.api("jobs")["jobs"]] == ["dino", "vit"]


def test_the_writers_own_connection_is_whole_again_afterwards():
    database = Database()
    with snapshot_for(database, ["it's {odd}"]) as db:
        assert db.execute("SELECT count(*) FROM ledger").fetchone()[0] == 0
    with database.transaction() as db:
        assert db.execute("UPDATE ledger SET clock = ?", (time.time(),)).rowcount == 1


@pytest.mark.parametrize(
    ("token", "complaint"),
    [({"token_env": "NO_SUCH_VARIABLE"}, "is not set"), ({"token": "all"}, "also another")],
)
def test_a_token_that_cannot_work_stops_the_start(tmp_path, token, complaint):
    options = {"api_token": "all", "tokens": [{"name": "a", **token}]}
    with pytest.raises(UserError, match=complaint), served(tmp_path, options):
        pass
