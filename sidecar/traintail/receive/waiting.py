"""Shipments wait here, between the server's thread and the thread that commits them."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future

from traintail.receive.decoding import Shipment

Waiting = tuple[Shipment, Future[None]]  # The future is done once the shipment is committed or refused.


class Shipments:
    def __init__(self) -> None:
        self.wake: Callable[[], None] = lambda: None
        self._lock = threading.Lock()
        self._waiting: list[Waiting] = []
        self._counters: Counter[str] = Counter()

    def add(self, shipment: Shipment) -> Future[None]:
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()  # A client that hangs up cancels nothing.
        with self._lock:
            self._waiting.append((shipment, done))
        self.wake()
        return done

    def count(self, counter: str) -> None:
        with self._lock:
            self._counters[counter] += 1

    def take(self) -> tuple[list[Waiting], Counter[str]]:
        with self._lock:
            taken, self._waiting, self._counters = (self._waiting, self._counters), [], Counter()
        return taken
