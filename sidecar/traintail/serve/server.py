"""This module runs the HTTP server in a thread of its own."""

import asyncio
import contextlib
import errno
import os
import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Sequence

import uvicorn
from starlette.routing import BaseRoute
from starlette.types import ASGIApp

from traintail.classify.pasted import PasteReader
from traintail.classify.rulebook import Rulebook
from traintail.errors import UserError
from traintail.health import Health
from traintail.renewed_files import Renewed
from traintail.serve.access import Access, grants_of, loopback_name
from traintail.serve.app import make_app
from traintail.serve.metrics import Exporter
from traintail.serve.metrics.metric import Metric
from traintail.serve.options import ServeOptions, split_address
from traintail.serve.site import Site
from traintail.store.database import Database

_DRAIN_SECONDS = 3


@contextlib.contextmanager
def serving(
    options: ServeOptions,
    database: Database,
    health: Health,
    has_ledger: bool = True,
    routes: Sequence[BaseRoute] = (),
    metrics: Sequence[Metric] = (),
    banner: str | None = None,
    rules_in_use: Callable[[], Rulebook] | None = None,
) -> Iterator[str]:
    """Serve, and yield the page's URL. `routes` authenticate for themselves; every page shows `banner`."""
    host, port = split_address(options.listen)
    with _bind(host, port, options.listen) as listener:
        # Connections inherit this. Without it, each response waits 40 ms between its head and its body.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        access = Access(grants_of(options, os.environ), options.no_auth, loopback_name(host, address))
        exporter = Exporter(
            database, health, has_ledger=has_ledger, templates=not options.no_templates, metrics=metrics
        )
        site = Site(database, health, access, has_ledger, banner, PasteReader(rules_in_use))
        app = make_app(site, exporter, routes)
        server = _Server(_configure(app, options))
        thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
        thread.start()
        try:
            yield options.url(address, port)
        finally:
            server.stop()
            thread.join(_DRAIN_SECONDS + 1)


class _Server(uvicorn.Server):
    """This server sleeps until it is stopped, whereas uvicorn's own loop wakes ten times a second."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stopped = asyncio.Event()

    async def main_loop(self) -> None:
        self._loop = asyncio.get_running_loop()
        if not self.should_exit:
            await self._stopped.wait()

    def stop(self) -> None:
        self.should_exit = True
        if self._loop:
            with contextlib.suppress(RuntimeError):  # The loop saw `should_exit` first, and is closed.
                self._loop.call_soon_threadsafe(self._stopped.set)


def _bind(host: str, port: int, listen: str) -> socket.socket:
    try:
        if not host:
            both = socket.has_dualstack_ipv6()
            family = socket.AF_INET6 if both else socket.AF_INET
            return socket.create_server(("", port), family=family, dualstack_ipv6=both)
        # For a name such as localhost IPv4 comes first, since not every client tries both.
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UserError(f"{listen} is already in use: choose another port with --listen") from None
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UserError(f"cannot listen on {listen}: {reason}") from None


def _configure(app: ASGIApp, options: ServeOptions) -> uvicorn.Config:
    config = uvicorn.Config(
        app,
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=75,  # This outlasts a scrape interval, and a proxy's idle connections.
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    config.load()
    if options.tls_cert:
        config.ssl = _renewing_context(options.tls_cert, options.tls_key)
    return config


def _renewing_context(certificate: str, key: str | None) -> ssl.SSLContext:
    """Return a context that gives each new connection the certificate that is in the files by then."""
    files = Renewed([certificate, key], lambda: tls_context(certificate, key))

    def use_current(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        connection.context = files.current()

    context = files.current()
    context.sni_callback = use_current  # OpenSSL calls it also for a client that names no server.
    return context


def tls_context(certificate: str, key: str | None) -> ssl.SSLContext:
    def refuse_passphrase() -> str:
        raise UserError(f"{key or certificate}: the key has a passphrase, which traintail cannot ask for")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    files = f"{certificate} and {key}" if key else certificate
    try:
        context.load_cert_chain(certificate, key, refuse_passphrase)
    except ssl.SSLError:
        raise UserError(
            f"{files}: not a PEM certificate with its private key (--tls-cert, --tls-key)"
        ) from None
    except OSError as error:
        raise UserError(f"cannot read {files}: {error.strerror}") from None
    return context
