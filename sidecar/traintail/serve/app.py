"""This module assembles all routes, and checks access before those that show log text."""

import contextlib
import importlib
import sqlite3
import time
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import parse_qs

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from traintail.serve import api
from traintail.serve.access import SESSION_SECONDS, TokenNeeded, cookie_name
from traintail.serve.metrics import Exporter
from traintail.serve.probes import probe_routes
from traintail.serve.site import Site, Worker

View = Callable[[Request, sqlite3.Connection], Response]

PAGES = {
    "/": "overview.overview",
    "/incidents": "lists.incidents",
    "/incidents/{id:path}": "details.incident",
    "/jobs": "lists.jobs",
    "/jobs/{id:path}": "details.job",
    "/classes": "lists.classes",
    "/classes/{id:path}": "details.message_class",
    "/costs": "overview.costs",
    "/search": "lists.search",
}
_MAX_FORM_BYTES = 16384


def make_app(site: Site, exporter: Exporter, extra_routes: Sequence[BaseRoute]) -> Starlette:
    worker = Worker("pages")

    def guarded(path: str, view: View, methods: Sequence[str]) -> Route:
        def answer(request: Request) -> Response:
            with site.database.snapshot() as db:
                return view(request, db)

        async def endpoint(request: Request) -> Response:
            if request.method == "POST":
                return await _sign_in(site, request)
            site.access.check(request, time.time())
            if not site.has_ledger:
                raise HTTPException(404, "This reader sends what it finds to a hub: look there.")
            return await worker.run(lambda: answer(request))

        return Route(path, endpoint, methods=list(methods))

    async def static_file(request: Request) -> Response:
        return await worker.run(lambda: _lazy("rendering.static_file")(request))

    async def refuse(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        if request.scope["path"].startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
            return api.refusal(error)
        return await worker.run(lambda: _lazy("rendering.refusal")(request, error))

    async def internal_error(_: Request, error: Exception) -> Response:
        return api.refusal(
            HTTPException(500, f"internal error ({type(error).__name__}); see traintail's output")
        )

    page_methods = ["GET", "POST"] if site.access.token else ["GET"]
    routes = [
        *probe_routes(site.health, exporter),
        *extra_routes,
        *(guarded(path, view, ["GET"]) for path, view in api.VIEWS.items()),
        *(guarded(path, _lazy(name), page_methods) for path, name in PAGES.items()),
        Route("/static/{name}", static_file),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: refuse, Exception: internal_error})
    app.state.site = site
    return app


def _lazy(name: str) -> Callable[..., Response]:
    """Wrap a function of `serve.page` in a lazy import, so readers that serve no page never load Jinja2."""
    module, function = name.split(".")

    def call(*arguments: Any) -> Response:
        response: Response = getattr(importlib.import_module(f"traintail.serve.page.{module}"), function)(
            *arguments
        )
        return response

    return call


async def _sign_in(site: Site, request: Request) -> Response:
    """Check the token and set the cookie. The form posts to the wanted page, so no return URL is needed."""
    body = b""
    with contextlib.suppress(ClientDisconnect):
        async for chunk in request.stream():
            if len(body := body + chunk) > _MAX_FORM_BYTES:
                raise HTTPException(413)
    if not site.access.accepts(parse_qs(body.decode("latin-1")).get("token", [""])[0]):
        raise TokenNeeded("That is not the token.")
    response = RedirectResponse("?" + request.scope["query_string"].decode("latin-1"), 303)
    response.set_cookie(
        cookie_name(request),
        site.access.session(int(time.time()) + SESSION_SECONDS),
        max_age=SESSION_SECONDS,
        httponly=True,
        secure="https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto")),
        samesite="lax",  # Links from alerts and dashboards must arrive signed in.
    )
    return response
