import time

import pytest
from pydantic import ValidationError
from starlette.requests import Request

from tests.support.readings import SHAPE, reading
from tests.support.site import served
from traintail.serve import api, app
from traintail.serve.access import SESSION_SECONDS, Access, Grant, TokenNeeded, loopback_name
from traintail.serve.options import ServeOptions

TOKEN = "s3cret+/=&"
PRIVATE = [path.replace("{id:path}", "x") for path in [*api.VIEWS, *app.PAGES]]
OPEN = ["/metrics", "/healthz", "/readyz", "/static/page.css"]


@pytest.fixture
def locked(tmp_path):
    with served(tmp_path, {"api_token": TOKEN + "\n"}) as site:
        site.commit(reading("private-job", time.time(), SHAPE))
        yield site


def statuses(site, paths, **headers):
    return {site.page(path, **headers).status_code for path in paths}


def request_with(**headers):
    return Request({"type": "http", "headers": [(k.encode(), v.encode()) for k, v in headers.items()]})


def test_without_the_token_nothing_of_the_logs_is_shown(locked):
    for path in PRIVATE:
        response = locked.page(path)
        assert (response.status_code, "private-job" in response.text) == (401, False)
        assert response.headers["www-authenticate"].startswith("Bearer")
    assert statuses(locked, OPEN) == {200}


def test_only_the_whole_bearer_token_opens(locked):
    for wrong in (
        "Bearer",
        f"Bearer {TOKEN[:-1]}",
        f"Bearer {TOKEN}x",
        f"Basic {TOKEN}",
        TOKEN,
        b"Bearer \xe9",
    ):
        assert statuses(locked, ["/api/v1/jobs"], Authorization=wrong) == {401}
    assert statuses(locked, ["/", "/api/v1/jobs"], Authorization=f"bearer {TOKEN}", Host="ops.test") == {200}


def test_signing_in_sets_a_cookie_that_does_not_hold_the_token(locked):
    assert locked.client.post("/jobs", data={"token": "wrong"}).status_code == 401
    assert locked.client.post("/jobs", content=b"x" * 70_000).status_code == 413
    assert not locked.client.cookies
    response = locked.client.post("/jobs?state=failed", data={"token": TOKEN})
    assert (response.status_code, response.headers["location"]) == (303, "?state=failed")
    assert "HttpOnly" in response.headers["set-cookie"]
    assert "s3cret" not in response.headers["set-cookie"]
    assert locked.api("jobs")["total"] == 1


def test_a_session_ends_with_its_time_or_its_token_and_cannot_be_stretched():
    access = Access((Grant(token=TOKEN),), False, None)
    cookie = f"traintail_session={access.grants[0].session(SESSION_SECONDS)}"
    access.check(request_with(cookie=cookie), 0)
    for checker, sent, now in (
        (access, cookie, SESSION_SECONDS),
        (access, cookie.replace("=", "=9"), 0),
        (Access((Grant(token="another"),), False, None), cookie, 0),
    ):
        with pytest.raises(TokenNeeded):
            checker.check(request_with(cookie=sent), now)


def test_off_loopback_no_token_means_no_page_and_says_how_to_set_one():
    names = {address: loopback_name("name", address) for address in ("0.0.0.0", "::", "192.0.2.1", "::1")}
    assert names == {"0.0.0.0": None, "::": None, "192.0.2.1": None, "::1": "name"}
    with pytest.raises(TokenNeeded, match=r"TRAINTAIL_API_TOKEN.*--no-auth"):
        Access((), False, None).check(request_with(host="localhost"), 0)
    Access((), True, None).check(request_with(host="ops.test"), 0)


def test_on_loopback_a_foreign_host_name_is_refused(site):
    assert statuses(site, PRIVATE, Host="rebound.test:9877") == {403}
    for host in ("localhost.test", "127.0.0.1.test", "notlocalhost"):
        assert statuses(site, ["/"], Host=host) == {403}
    for host in ("localhost:8080", "LOCALHOST", "127.0.0.1", "[::1]:9877", "[::1]"):
        assert statuses(site, ["/"], Host=host) == {200}
    assert statuses(site, OPEN, Host="scraper.test") == {200}


def test_options_that_would_leave_a_doubt_are_refused():
    for options in ({"api_token": "a", "no_auth": True}, {"api_token": " "}, {"tls_key": "key.pem"}):
        with pytest.raises(ValidationError):
            ServeOptions(**options)
    assert TOKEN not in repr(ServeOptions(api_token=TOKEN))


def test_pages_may_load_only_our_own_files_and_cannot_be_framed(site):
    for path in ("/", "/jobs", "/no-such-page"):
        policy = site.page(path).headers["content-security-policy"]
        assert {word for rule in policy.split("; ") for word in rule.split()[1:]} == {"'none'", "'self'"}
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
