"""This module runs the hub, which is a ledger that takes its batches from the network."""

import contextlib
import logging
import resource
import signal
import sqlite3
import time

from pydantic import Field

from traintail.config import BaseOptions, Duration
from traintail.daemon.messages import messaging
from traintail.health import Health
from traintail.hub.batch_applier import BatchApplier
from traintail.hub.inbox import Inbox
from traintail.hub.ingest import Ingest
from traintail.hub.options import TokenOptions
from traintail.notify.options import RouteOptions
from traintail.serve.metrics.hub import HUB
from traintail.serve.options import ServeOptions
from traintail.serve.server import serving
from traintail.sources.names import printable
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.options import StateOptions
from traintail.store.state_folder import stop_if_damaged

logger = logging.getLogger(__name__)

_TICK_SECONDS = 1.0
_GATHER_SECONDS = 0.05  # Requests that come within this time share a transaction, and its fsync.
_DOWNTIME_SECONDS = 10.0


class ReaderTimeoutOptions(BaseOptions):
    reader_timeout: Duration = Field(
        validate_default=True,
        default="2m",
        ge=1,
        le=3600,
        title="TIME",
        description="Silence after which a reader that said no goodbye is reported.",
    )


class HubOptions(TokenOptions, StateOptions, ServeOptions, RouteOptions, ReaderTimeoutOptions):
    pass


class Hub:
    def __init__(self, options: HubOptions, token: str, database: Database) -> None:
        self._options, self._database = options, database
        self._health = Health(time.time())
        self._inbox = Inbox()
        ledger = Ledger(database, options.limits(), options.timeouts())
        self._applier = BatchApplier(ledger, options.settle, options.reader_timeout, time.time())
        self._ingest = Ingest(token, self._inbox, self._applier)
        self._ticked_at = time.time()
        self._is_stopping = False

    def run(self) -> None:
        """Serve and apply batches until SIGTERM or SIGINT."""
        _raise_open_file_limit()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # A hub has no rules to reload, unlike `run`.
        options, database, health = self._options, self._database, self._health
        with (
            messaging(options, database) as begin_messages,
            serving(options, database, health, routes=self._ingest.routes(), metrics=HUB) as url,
            contextlib.closing(self._inbox),
        ):
            logger.info(f"state is in {printable(str(options.state_folder()))}")
            begin_messages(url)
            health.ready = True
            logger.info(f"serving {url}/ and {url}/metrics; start readers with --hub")
            while not self._is_stopping:
                if self._inbox.arrived.wait(_TICK_SECONDS / 2):
                    time.sleep(_GATHER_SECONDS)
                self._apply_and_tick(time.time())

    def _stop(self, *_: object) -> None:
        self._is_stopping = True

    def _apply_and_tick(self, now: float) -> None:
        health = self._health
        if abs(now - health.heartbeat) > _DOWNTIME_SECONDS or health.paused:
            self._applier.restart_timeouts(now)
        health.heartbeat = now
        try:
            has_written = self._inbox.apply_waiting(self._applier, now)
            if abs(now - self._ticked_at) >= _TICK_SECONDS:
                self._ticked_at = now
                self._applier.tick(now)
        except sqlite3.Error as error:
            stop_if_damaged(error, self._database)
            if not health.paused:
                logger.error(
                    f"cannot write {self._database.path}: {error}; readers keep their batches meanwhile"
                )
            health.paused = True
            return
        if health.paused and has_written:
            logger.info("the state can be written again")
            health.paused = False


def _raise_open_file_limit() -> None:
    """Raise the limit of open files. Each reader keeps a connection, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if hard > 0 else max(soft, 10240), hard))
