"""The sender empties the outbox in its own thread, so that a slow hub never holds up reading."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Iterator

from traintail.hub.client import HubClient
from traintail.hub.options import SenderOptions
from traintail.hub.outbox import Outbox
from traintail.hub.uploader import Uploader

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5
_LEAST_WAIT_SECONDS = 0.1  # A busy reader commits more often than the outbox needs checking.


@contextlib.contextmanager
def sending(options: SenderOptions, outbox: Outbox, name: str | None) -> Iterator[None]:
    """Run the sender. On exit, flush for up to `flush_wait`. After an exception, say no goodbye."""
    client = HubClient(options)
    if not options.hub_token:
        logger.warning("TRAINTAIL_HUB_TOKEN is not set, so the hub will refuse this reader")
    sender = _Sender(outbox, Uploader(outbox, client, name or os.uname().nodename))
    sender.start()
    try:
        yield
        sender.leaving.set()
        outbox.changed.set()
        sender.join(min(options.flush_wait, threading.TIMEOUT_MAX))
        if outbox.waiting() is not None:
            logger.warning(
                "the hub has not taken everything; the rest is kept for the next start with this --state"
            )
    finally:
        sender.abandoned.set()
        outbox.changed.set()
        if not sender.is_alive():
            client.close()


class _Sender(threading.Thread):
    def __init__(self, outbox: Outbox, uploader: Uploader) -> None:
        super().__init__(name="sender", daemon=True)
        self._outbox, self._uploader = outbox, uploader
        self.leaving, self.abandoned = threading.Event(), threading.Event()

    def run(self) -> None:
        last_error = None
        while not self.abandoned.is_set():
            try:
                if not self.leaving.is_set():
                    self._step()
                elif self._flush_step():
                    return
            except Exception as error:  # The disk may be full. If this thread ended, nothing would be sent.
                if repr(error) != last_error and not self.abandoned.is_set():
                    logger.warning(f"cannot use the outbox: {(last_error := repr(error))}; trying again")
                self.abandoned.wait(_RETRY_SECONDS)

    def _step(self) -> None:
        self._outbox.changed.clear()
        if (wait := self._uploader.due() - time.monotonic()) <= 0:
            self._uploader.exchange(time.monotonic())
        elif not self.leaving.wait(min(wait, _LEAST_WAIT_SECONDS)):
            self._outbox.changed.wait(wait - _LEAST_WAIT_SECONDS)

    def _flush_step(self) -> bool:
        """Try one exchange, and tell whether the flush is done. A failed goodbye is not repeated."""
        if self._outbox.waiting() is None:
            self._uploader.exchange(time.monotonic(), goodbye=True)
            return self._outbox.waiting() is None  # The answer may show that a restored hub lacks something.
        if not self._uploader.exchange(time.monotonic()):
            self.abandoned.wait(_RETRY_SECONDS)
        return False
