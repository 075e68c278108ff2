"""Draws dashboards in a browser with Grafana's own libraries, against a real Prometheus.

The page in node/page stands in for Grafana's loader, panel plugins and server. It does not provision or
migrate a dashboard.
"""

import contextlib
import hashlib
import json
import mimetypes
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.dashboards.libraries import NODE_FOLDER, node
from tests.support.needs import lacking

MODULES = NODE_FOLDER / "node_modules"


def _bundle():
    if not (MODULES / "@grafana/scenes").is_dir():
        lacking("Grafana's libraries are missing (npm ci --prefix tests/dashboards/node)")
    sources = [NODE_FOLDER / "bundle.cjs", NODE_FOLDER / "package-lock.json", *NODE_FOLDER.glob("page/*")]
    key = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(sources))).hexdigest()[:16]
    bundle = MODULES / f".cache/page-{key}.js"
    if not bundle.exists():
        draft = bundle.with_suffix(f".{os.getpid()}.js")  # Another test process may be bundling too.
        done = node("bundle.cjs", draft)
        assert done.returncode == 0, done.stderr
        draft.replace(bundle)
    return bundle


def _files():
    """By the path at which the page asks for them."""
    icons, fonts = MODULES / "@grafana/ui/dist/public", MODULES / "@fontsource/inter/files"
    return {
        "/page.js": _bundle(),
        "/public/fonts/inter/Inter-Regular.woff2": fonts / "inter-latin-400-normal.woff2",
        "/public/fonts/inter/Inter-Medium.woff2": fonts / "inter-latin-500-normal.woff2",
        "/public/fonts/inter/Inter-Italic.woff2": fonts / "inter-latin-400-italic.woff2",
        # The package lacks this icon of the time picker.
        "/public/build/img/icons/unicons/angle-double-left.svg": icons / "img/icons/unicons/angle-left.svg",
        **{f"/public/build/{icon.relative_to(icons)}": icon for icon in icons.rglob("*.svg")},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, kind, body = self._answer()
        with contextlib.suppress(ConnectionError):  # The tab may have closed.
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def _answer(self):
        if self.path.startswith("/prometheus/api/v1/"):
            return self._from_prometheus()
        if self.path == "/boards.json":
            return 200, "application/json", json.dumps(self.server.boards).encode()
        file = NODE_FOLDER / "page/index.html" if self.path[:3] == "/d/" else self.server.files.get(self.path)
        if not file:
            return 404, "text/plain", b"Not found"
        return 200, mimetypes.guess_type(file)[0] or "application/octet-stream", file.read_bytes()

    def _from_prometheus(self):
        try:
            reply = self.server.prometheus.request(
                self.command,
                self.path.removeprefix("/prometheus"),
                content=self.rfile.read(int(self.headers.get("Content-Length", 0))),
                headers={"Content-Type": "application/x-www-form-urlencoded"},
            )
        except httpx.TransportError as error:
            failure = {"status": "error", "errorType": "unreachable", "error": str(error)}
            return 502, "application/json", json.dumps(failure).encode()
        return reply.status_code, "application/json", reply.content

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def grafana(prometheus_url, boards):
    """Gives a URL that serves `boards`, a dictionary by uid, at /d/UID?var-x=..&from=..&to=..&theme=light."""
    files = _files()
    with (
        httpx.Client(base_url=prometheus_url, timeout=60, trust_env=False) as prometheus,
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server,
    ):
        server.files, server.boards, server.prometheus = files, boards, prometheus
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def wait_until_drawn(tab, seconds=90):
    """Returns the errors of variables and annotations, which no panel shows. Raises if the page crashed."""
    tab.wait_for_load_state()
    return tab.evaluate("seconds => probe.drawn(seconds)", seconds)


def panels(tab):
    """{title: {"text", "error", "box"}} for the panels outside collapsed rows.

    An empty or repeated title gets the panel's id: "#7", "Loss #8". The text is the body's, without the
    title or a chart's axes. The box has x, y, width and height, in pixels from the top left of the page.
    """
    return tab.evaluate("probe.panels()")


def rows(tab, title):
    """A table's cells as text, by column name. As in Grafana, only rows in or near its view are rendered."""
    return tab.evaluate("title => probe.rows(title)", title)
