"""This module assembles all routes, and checks access before those that show log text."""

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

from traintail.serve import api, edits
from traintail.serve.access import SESSION_SECONDS, TokenNeeded, cookie_name, refuse_cross_site
from traintail.serve.metrics import Exporter
from traintail.serve.probes import probe_routes
from traintail.serve.site import Site, Worker
from traintail.store.scope import snapshot_for

View = Callable[[Request, sqlite3.Connection], Response]

PAGES = {
    "/": "overview.overview",
    "/incidents": "lists.incidents",
    "/incidents/{id:path}": "details.incident",
    "/jobs": "lists.jobs",
    "/jobs/{id:path}": "details.job",
    "/classes": "lists.classes",
    "/classes/{id:path}": "details.message_class",
    "/nodes": "lists.nodes",
    "/nodes/{id:path}": "lists.node",
    "/readers": "lists.readers",
    "/noise": "overview.noise",
    "/costs": "overview.costs",
    "/search": "lists.search",
}
_MAX_BODY_BYTES = 65536


def make_app(site: Site, exporter: Exporter, extra_routes: Sequence[BaseRoute]) -> Starlette:
    worker = Worker("pages")

    def answer(request: Request, view: View) -> Response:
        with snapshot_for(site.database, request.state.grant.namespaces) as db:
            return view(request, db)

    def guarded(path: str, view: View, methods: Sequence[str]) -> Route:
        async def endpoint(request: Request) -> Response:
            is_write = request.method in ("POST", "PATCH")
            body = await _body_of(request) if is_write else b""
            form = (
                parse_qs(body.decode(errors="replace"), keep_blank_values=True)
                if request.method == "POST"
                else {}
            )
            if (
                request.method == "POST"
                and "class" not in form
                and "status" not in form
                and site.access.grants
            ):
                return _sign_in(site, request, form.get("token", [""])[0])
            request.state.grant = site.access.check(request, time.time())
            if not site.has_ledger:
                raise HTTPException(404, "This reader sends what it finds to a hub: look there.")
            if is_write:
                refuse_cross_site(request)
            if request.method == "POST":
                await worker.run(lambda: edits.from_form(site, request.state.grant, form))
                return _back_to_the_page(request)
            if is_write:
                await worker.run(
                    lambda: edits.from_json(site, request.state.grant, request.path_params["id"], body)
                )
            return await worker.run(lambda: answer(request, view))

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

    routes = [
        *probe_routes(site.health, exporter),
        *extra_routes,
        *(
            guarded(path, view, ["GET", "PATCH"] if path == api.CLASS else ["GET"])
            for path, view in api.VIEWS.items()
        ),
        *(guarded(path, _lazy(name), ["GET", "POST"]) for path, name in PAGES.items()),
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


async def _body_of(request: Request) -> bytes:
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _MAX_BODY_BYTES:
                raise HTTPException(413, f"The request is larger than {_MAX_BODY_BYTES:,} bytes.")
    except ClientDisconnect:
        raise HTTPException(400, "The request was cut off.") from None
    return body


def _back_to_the_page(request: Request) -> Response:
    """Each form posts to its own page, so no return URL is needed."""
    return RedirectResponse("?" + request.scope["query_string"].decode("latin-1"), 303)


def _sign_in(site: Site, request: Request, token: str) -> Response:
    if not (grant := site.access.grant_for(token)):
        raise TokenNeeded("That is not the token.")
    response = _back_to_the_page(request)
    response.set_cookie(
        cookie_name(request),
        grant.session(int(time.time()) + SESSION_SECONDS),
        max_age=SESSION_SECONDS,
        httponly=True,
        secure="https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto")),
        samesite="lax",  # Links from alerts and dashboards must arrive signed in.
    )
    return response
