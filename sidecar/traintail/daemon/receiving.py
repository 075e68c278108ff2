"""This module adds the logs that shippers send to the daemon's sources."""

import time
from collections.abc import Callable
from typing import Self

from pydantic import Field, model_validator

from traintail.daemon.daemon import Daemon
from traintail.daemon.options import DaemonOptions
from traintail.hub.options import TokenOptions
from traintail.serve.metrics.hub import RECEIVER
from traintail.sources.kubernetes.options import PodOptions
from traintail.sources.kubernetes.selection import PodSelection
from traintail.sources.origins import Origins
from traintail.sources.source import Source
from traintail.store.reader_state import positions


class ReceiveOptions(DaemonOptions, PodOptions, TokenOptions):
    receive: bool = Field(
        default=False,
        description="Take logs from shippers: OTLP/HTTP at /v1/logs, and JSON at /api/v1/logs. "
        "They must send the token in TRAINTAIL_HUB_TOKEN.",
    )

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.paths or self.receive):
            raise ValueError("PATH is required, or --receive; see `traintail run --help`")
        return self

    @model_validator(mode="after")
    def _has_a_token(self) -> Self:
        if self.receive and not self.hub_token:
            raise ValueError(
                "--receive needs a token: set TRAINTAIL_HUB_TOKEN, and have the shippers send it"
            )
        return self


def receive_logs(daemon: Daemon, options: ReceiveOptions) -> None:
    if not (options.receive and options.hub_token):
        return
    # A daemon that only follows files does not pay for these.
    from traintail.receive.routes import Receiver
    from traintail.receive.source import REQUEST_PREFIX, ReceivedLogs
    from traintail.receive.streams import STREAM_PREFIX, Streams
    from traintail.receive.waiting import Shipments

    shipments = Shipments()
    selection = PodSelection(options.select_namespace, options.select_label, options.select_annotation)

    def open_source(wake: Callable[[], None]) -> Source:
        shipments.wake, stored = wake, positions(daemon.database, STREAM_PREFIX)
        streams = Streams(stored, Origins(options, {}), selection, options.owner_label, time.time())
        return ReceivedLogs(shipments, streams, positions(daemon.database, REQUEST_PREFIX))

    daemon.sources["what shippers send"] = open_source
    daemon.routes += Receiver(options.hub_token, shipments).routes()
    daemon.metrics += RECEIVER
