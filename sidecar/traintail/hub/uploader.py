"""The uploader makes one exchange with the hub at a time, and decides when the next is due."""

import logging
import random
import time
from collections.abc import Callable

from msgspec import Raw, to_builtins

from traintail import __version__
from traintail.hub.client import DeliveryError, HubClient
from traintail.hub.merging import Priority
from traintail.hub.outbox import Outbox, SealedBatch
from traintail.hub.wire import BATCH_BYTES, INGEST_PATH, VERSION, Acknowledgement, Delivery, Reader, Receipt
from traintail.logging_setup import warn_once

logger = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 0.5, 8.0
_URGENT_SECONDS = 0.5
_CLOCK_TOLERANCE = 0.05


class Uploader:
    """An uploader sends sealed batches. `now` is monotonic, and `clock` gave the readings their times."""

    def __init__(self, outbox: Outbox, client: HubClient, name: str, clock: Callable[[], float] = time.time):
        self._outbox, self._client, self._name, self._clock = outbox, client, name[:253], clock
        self.receipt: Receipt | None = None  # It is None before the first answer and after a failure.
        self.clock_offset = 0.0
        self._batch_bytes = BATCH_BYTES
        self._last_at = float("-inf")
        self._has_more = False
        self._backoff = self._retry_in = 0.0
        self._last_error: str | None = None

    def due(self) -> float:
        if self.receipt is None:
            return self._last_at + self._retry_in
        if (priority := self._outbox.waiting()) is None:
            return self._last_at + max(self.receipt.heartbeat_seconds, 0.1)
        if self._has_more:
            return self._last_at
        return self._last_at + (_URGENT_SECONDS if priority > Priority.HINTS else self.receipt.batch_seconds)

    def exchange(self, now: float, *, goodbye: bool = False) -> bool:
        """Send a request and tell whether the hub answered. A heartbeat sets the clock before any batch."""
        self._last_at = now
        sealed = self._outbox.seal(self._batch_bytes) if self.receipt and not goodbye else None
        try:
            self.receipt = self._send(sealed, goodbye)
        except DeliveryError as error:
            self._outbox.count_failure()
            if not (sealed and error.is_content):
                self._back_off(error)
                return False
            self._halve_or_drop(sealed, error)
            return True
        self._act_on(self.receipt, sealed)
        is_large = sealed is not None and sum(map(len, sealed.readings)) > self._batch_bytes // 4
        is_empty = self._outbox.waiting() is None
        self._has_more = not is_empty and (sealed is None or is_large or self._batch_bytes < BATCH_BYTES)
        if self._last_error and (sealed or is_empty):
            logger.info(f"delivering to {self._client.url} again")
            self._last_error, self._backoff = None, 0.0
        return True

    def _act_on(self, receipt: Receipt, sealed: SealedBatch | None) -> None:
        """Settle the batch, or mend a difference between what the hub has and what it was given."""
        if receipt.hub != (known := self._outbox.acknowledged().hub):
            if known and receipt.hub:
                logger.warning(
                    f"{self._client.url} is another hub than before, or has a new state; "
                    "it is not sent what the last one took"
                )
            self._outbox.change_hub(receipt.hub)
        if receipt.applied < self._outbox.acknowledged().number:
            resent = self._outbox.queue_again(receipt.applied, self._clock())
            rest = "" if resent.is_everything else "; the rest is no longer kept, and is lost"
            logger.warning(
                "the hub has lost batches that it had acknowledged, as after a restore; "
                f"readings that are sent again: {resent.readings:,}{rest}"
            )
        elif sealed and receipt.applied >= sealed.number:
            # A hub without an id is of an earlier release, and cannot say that it was restored.
            taken = Acknowledgement(receipt.hub, sealed.number, receipt.replied_at)
            self._outbox.settle(taken if receipt.hub else None)
            self._batch_bytes, self._backoff = min(2 * self._batch_bytes, BATCH_BYTES), 0.0
        elif not sealed and receipt.applied > self._outbox.identity()[1]:
            logger.warning(
                "the hub knows later batches from this state, which must be a copy; going on under a new id"
            )
            self._outbox.renew_identity()

    def _send(self, sealed: SealedBatch | None, goodbye: bool) -> Receipt:
        reader = Reader(self._outbox.identity()[0], self._name, __version__)
        delivery = Delivery(VERSION, reader, clock_offset=self.clock_offset, goodbye=goodbye)
        delivery.acknowledged = self._outbox.acknowledged()
        message = to_builtins(delivery)
        if sealed:
            message |= {"number": sealed.number, "readings": [Raw(text) for text in sealed.readings]}
        sent_at = self._clock()
        receipt = self._client.post(INGEST_PATH, message, Receipt)
        if receipt.warning:
            warn_once(receipt.warning[:400])
        # The true offset lies between these however slow the network was, so delay is never taken for skew.
        least, most = receipt.replied_at - self._clock(), receipt.received_at - sent_at
        if not least - _CLOCK_TOLERANCE <= self.clock_offset <= most + _CLOCK_TOLERANCE:
            self.clock_offset = 0.0 if least <= 0 <= most else (least + most) / 2
        return receipt

    def _back_off(self, error: DeliveryError) -> None:
        self.receipt = None
        self._backoff = min(max(2 * self._backoff, _FIRST_RETRY_SECONDS), _LAST_RETRY_SECONDS)
        self._retry_in = self._backoff * random.uniform(0.5, 1.0)
        if str(error) != self._last_error and not error.is_busy:
            logger.warning(
                f"cannot deliver to {self._client.url}: {error}; keeping what is read, and trying again"
            )
            self._last_error = str(error)

    def _halve_or_drop(self, sealed: SealedBatch, error: DeliveryError) -> None:
        """Halve a refused batch until the bad reading is alone, so that no other is dropped with it."""
        self._has_more = True
        if len(sealed.readings) > 1:
            self._batch_bytes = sum(map(len, sealed.readings)) // 2
            self._outbox.unseal()
        else:
            logger.error(f"dropped a reading that {self._client.url} refuses: {error}")
            self._outbox.settle(dropped=True)
