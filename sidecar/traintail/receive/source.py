"""This module makes the shipments a source. Each is committed once, and acknowledged after that."""

from collections import OrderedDict
from collections.abc import Iterable
from concurrent.futures import Future

from traintail.hub.wire import RefusedError
from traintail.receive.decoding import Shipment
from traintail.receive.streams import MOST_OPEN, Streams
from traintail.receive.waiting import Shipments
from traintail.sources.source import PollResult

REQUEST_PREFIX = "request:"
_MOST_REQUESTS, _REMEMBER_SECONDS = 100_000, 86400.0


class ReceivedLogs:
    def __init__(self, shipments: Shipments, streams: Streams, seen: Iterable[tuple[str, bytes]]) -> None:
        self._shipments, self._streams = shipments, streams
        # This has the time of each request that was committed, with the oldest first.
        self._seen = OrderedDict(sorted(((key, float(time)) for key, time in seen), key=lambda each: each[1]))
        self._unanswered: list[Future[None]] = []

    def poll(self, now: float, budget: int, *, final: bool = False) -> PollResult:
        for done in self._unanswered:  # A source is polled again only after its last result is committed.
            done.set_result(None)
        waiting, counters = self._shipments.take()
        self._unanswered = [done for _, done in waiting]
        polled = PollResult(counters=counters)
        for shipment, done in waiting:
            try:
                self._add(shipment, polled, now)
            except RefusedError as error:
                self._unanswered.remove(done)
                done.set_exception(error)
        polled.chunks += self._streams.gone_quiet(now)
        polled.positions |= self._streams.take_positions(now)
        while self._seen and (
            len(self._seen) > _MOST_REQUESTS or now - next(iter(self._seen.values())) > _REMEMBER_SECONDS
        ):
            polled.positions[self._seen.popitem(last=False)[0]] = None
        polled.more = polled.is_acknowledged = bool(self._unanswered)
        polled.files = self._streams.open
        return polled

    def close(self) -> None:
        for done in [*self._unanswered, *(done for _, done in self._shipments.take()[0])]:
            if not done.done():
                done.set_exception(RefusedError("unavailable", "reading has stopped; send it again"))

    def _add(self, shipment: Shipment, polled: PollResult, now: float) -> None:
        key = REQUEST_PREFIX + shipment.digest
        if key in self._seen:
            polled.counters["receive_repeated_requests"] += 1
            return
        wanted = [each for each in shipment.streams.values() if self._streams.is_selected(each[0])]
        if len(wanted) > MOST_OPEN:
            raise RefusedError("too_large", f"the body has over {MOST_OPEN} streams")
        if not self._streams.has_room_for(first.stream for first, _ in wanted):
            raise RefusedError("too_frequent", f"{MOST_OPEN} streams are open; try again when some are quiet")
        polled.chunks += [self._streams.add(first, bytes(text), now) for first, text in wanted]
        polled.counters["receive_records"] += shipment.records
        self._seen[key], polled.positions[key] = now, repr(now).encode()
