"""These checks ask the running daemon and its hub how they are."""

import contextlib
import functools
import time
from collections.abc import Iterator

import httpx
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from traintail.checking.results import Result, failed, ok, warning
from traintail.errors import UserError
from traintail.hub.client import HubClient
from traintail.hub.learning import send_known_classes
from traintail.hub.options import ClientOptions
from traintail.phrases import counted
from traintail.serve.options import ServeOptions, split_address
from traintail.serve.probes import STUCK_SECONDS

_TROUBLES = {
    "traintail_paused": ("It cannot write its state, so it reads nothing.", "Free space for --state."),
    "traintail_stuck_paths": (
        "A filesystem with logs does not answer.",
        "Mend the mount that its output names.",
    ),
    "traintail_unreadable_files": (
        "It cannot read some logs.",
        "Its output names them. Add its user to the group that owns them, or give --exclude.",
    ),
    "traintail_rules_broken": ("Its rule files no longer load.", "Run `traintail rules test` on them."),
}
LONG_WAIT_SECONDS = 60


class RunningDaemon:
    """This is the daemon at the address of `--listen`, as its /metrics show it."""

    def __init__(self, options: ServeOptions) -> None:
        host, port = split_address(options.listen)
        self.url = options.url(host, port)
        self.has_known_port = port != 0
        self.problem = "what answers there is not traintail"

    @functools.cached_property
    def _samples(self) -> list[Sample]:
        try:
            # The certificate is for the name that others use, and this request carries no secret.
            answer = httpx.get(f"{self.url}/metrics", verify=False, trust_env=False, timeout=10)
            return [each for family in text_string_to_metric_families(answer.text) for each in family.samples]
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            self.problem = str(error) or type(error).__name__
        except ValueError:
            pass
        return []

    def value(self, name: str, **labels: str) -> float | None:
        fitting = (x.value for x in self._samples if x.name == name and labels.items() <= x.labels.items())
        return next(fitting, None)


def check_daemon(daemon: RunningDaemon) -> Iterator[Result]:
    if not daemon.has_known_port:
        yield Result("skipped", "It takes any free port, so this check cannot find it.")
        return
    if (heartbeat := daemon.value("traintail_heartbeat_timestamp_seconds")) is None:
        yield failed(
            f"No traintail answers at {daemon.url}: {daemon.problem}",
            "Start it, or give this check the daemon's --listen and --tls-cert, or its --config.",
        )
        return
    files = daemon.value("traintail_files")
    yield ok(f"It serves {daemon.url}" + (f" and follows {counted(int(files), 'file')}." if files else "."))
    if time.time() - heartbeat > STUCK_SECONDS:
        yield failed("Its main loop is stuck.", "Restart it with the same --state.")
    yield from (failed(*words) for metric, words in _TROUBLES.items() if daemon.value(metric))
    if (daemon.value("traintail_outbox_oldest_age_seconds") or 0) > LONG_WAIT_SECONDS:
        yield failed("It has not reached its hub for over a minute.", "Its output has the reason.")
    yield from _readers_of(daemon)


def _readers_of(hub: RunningDaemon) -> Iterator[Result]:
    if active := hub.value("traintail_hub_readers", state="active"):
        yield ok(f"It is a hub with {counted(int(active), 'active reader')}.")
    elif active is not None:
        remedy = "Start readers with --hub and the hub's token, and run this check where they run."
        yield warning("It is a hub, and no reader is sending to it.", remedy)
    if silent := hub.value("traintail_hub_readers", state="silent"):
        remedy = "The page /readers names them. Look at their nodes, and at their way to the hub."
        yield warning(f"{counted(int(silent), 'reader')} went silent without a goodbye.", remedy)


def check_hub(options: ClientOptions) -> Iterator[Result]:
    try:
        with contextlib.closing(HubClient(options)) as client:
            send_known_classes(client, [])
    except UserError as error:
        yield failed(
            str(error),
            "The hub must be running at --hub, with the same TRAINTAIL_HUB_TOKEN as here. "
            "If it has a private certificate, give its CA with --hub-ca.",
        )
    else:
        yield ok(f"{options.hub} accepts this token.")
