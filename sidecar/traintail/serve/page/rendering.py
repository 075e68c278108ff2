"""This module turns templates into responses. It needs Jinja2, so the first page request imports it."""

import functools
import hashlib
import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, urlencode

from jinja2 import Environment
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from traintail.report.templating import make_environment, style_sheet
from traintail.serve.probes import STUCK_SECONDS
from traintail.serve.site import Site

_HERE = Path(__file__).parent
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With no referrer at all, a browser would hide the origin of our own forms too.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def url(request: Request, section: str, item: str | None = None, query: Mapping[str, object] = {}) -> str:
    """Return a relative URL, so that the page also works below a proxy's prefix."""
    root = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
    path = section if item is None else f"{section}/{quote(item, safe='')}"
    return root + path + (f"?{urlencode(query)}" if query else "")


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    site: Site = request.app.state.site
    now = time.time()
    page = _environment().get_template(template)
    common = {
        "url": functools.partial(url, request),
        "now": now,
        "site": site,
        "grant": getattr(request.state, "grant", None),
        "is_stuck": now - site.health.heartbeat > STUCK_SECONDS,
        "static_version": _static_version(),
    }
    return HTMLResponse(page.render(common | values), status, _HEADERS)


def redirect(location: str) -> Response:
    return RedirectResponse(location, 303, _HEADERS)


def refusal(request: Request, error: HTTPException) -> Response:
    site: Site = request.app.state.site
    if error.status_code == 401 and site.access.grants:
        response = render(request, "sign_in.html", 401, was_wrong=request.method == "POST")
    else:
        response = render(request, "refusal.html", error.status_code, error=error)
    response.headers.update(error.headers or {})
    return response


def static_file(request: Request) -> Response:
    if not (file := _static_files().get(request.path_params["name"])):
        raise HTTPException(404)
    text, media_type = file
    return Response(text, 200, _HEADERS | {"Cache-Control": "max-age=31536000, immutable"}, media_type)


@functools.cache
def _environment() -> Environment:
    return make_environment(_HERE / "templates")


@functools.cache
def _static_files() -> dict[str, tuple[str, str]]:
    folder = _HERE / "static"
    script = "".join(file.read_text("utf-8") for file in sorted(folder.glob("*.js")))
    return {
        "page.css": (style_sheet(sorted(folder.glob("*.css"))), "text/css"),
        "page.js": (script, "text/javascript"),
        "icon.svg": ((folder / "icon.svg").read_text("utf-8"), "image/svg+xml"),
    }


@functools.cache
def _static_version() -> str:
    return hashlib.sha256(repr(_static_files()).encode()).hexdigest()[:10]
