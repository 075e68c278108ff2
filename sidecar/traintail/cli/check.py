"""`traintail check` looks at each part of an installation, and says what to do about each fault."""

import shutil
import textwrap
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Self

from pydantic import Field, model_validator

from traintail.checking import alerting, files, running, schedulers
from traintail.checking.results import Result, failed, warning
from traintail.cli.run import Options as RunOptions
from traintail.config import Url
from traintail.daemon.hub import ReaderTimeoutOptions
from traintail.errors import UserError
from traintail.model import Origin
from traintail.sources.kubernetes.pod_origins import PodOrigins
from traintail.sources.origins import STANDARD_INPUT

_CHECK_SECONDS = 60.0
_INDENT = " " * 21


class Options(RunOptions, ReaderTimeoutOptions):
    """Checks an installation. Give it the options of your `run` or `hub`. Exits with 1 if a check fails."""

    prometheus: Url | None = Field(
        None,
        title="URL",
        description="Check that this Prometheus scrapes the daemon and has the alert rules.",
    )
    send: bool = Field(False, description="Send a test message on each route.")

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        return self  # A hub has none.


def main(options: Options) -> int:
    statuses = []
    for subject, check in _checks(options):
        for result in _within_time(check):
            _print(subject, result)
            statuses.append(result.status)
    print(f"\nfailed: {statuses.count('failed')}; warnings: {statuses.count('warning')}")
    return int("failed" in statuses)


def _checks(options: Options) -> Iterator[tuple[str, Iterable[Result]]]:
    daemon = running.RunningDaemon(options)
    yield "daemon", running.check_daemon(daemon)
    yield "state", files.check_state(options.state_folder())
    if options.tls_cert:
        yield "certificate", files.check_certificate(options.tls_cert, options.tls_key)
    if options.rules:
        yield "rules", files.check_rules(options.rules)
    yield from _checks_of_sources(options, daemon)
    if options.hub:
        yield "hub", running.check_hub(options)
    # A reader leaves the messages to its hub, whose routes may be in the same file.
    if options.route_specs() and (options.send or not options.hub):
        send_as = (options.namespace or "", options.owner) if options.send else None
        yield "messages", alerting.check_routes(options, daemon, send_as)
    elif not (options.hub or options.prometheus):
        remedy = "Give the daemon --notify URL or routes, or give this check --prometheus URL."
        yield "messages", [warning("As far as this check can see, nobody is told of a failure.", remedy)]
    if options.prometheus:
        yield "prometheus", alerting.check_prometheus(options.prometheus, daemon)
    else:
        yield "prometheus", [Result("skipped", "To check its scrapes and its rules, add --prometheus URL.")]


def _checks_of_sources(
    options: Options, daemon: running.RunningDaemon
) -> Iterator[tuple[str, Iterable[Result]]]:
    try:
        refine = PodOrigins(options).refine
    except UserError as error:
        refine = _unchanged
        if not options.kubernetes:  # Otherwise the check of Kubernetes reports it.
            yield "pod", [failed(str(error), "Mount the pod's Downward API volume.")]
    for path in options.paths:
        if path != STANDARD_INPUT:
            yield "logs", files.check_path(path, options, refine)
    if not options.paths and daemon.value("traintail_files"):
        yield "logs", [Result("skipped", "To check the logs, give the daemon's paths or its --config.")]
    if options.kernel_log:
        yield "kernel log", files.check_kernel_log(options.kernel_log)
    if options.slurm:
        yield "slurm", schedulers.check_slurm(options)
    if options.kubernetes:
        yield "kubernetes", schedulers.check_kubernetes(options)


def _unchanged(path: str, origin: Origin) -> Origin | None:
    return origin


def _within_time(check: Iterable[Result]) -> list[Result]:
    """Run a check in a thread of its own, because a hung mount may never answer."""
    results: Future[list[Result]] = Future()

    def collect() -> None:
        try:
            results.set_result(list(check))
        except Exception as error:
            results.set_exception(error)

    threading.Thread(target=collect, daemon=True).start()
    try:
        return results.result(_CHECK_SECONDS)
    except TimeoutError:
        return [failed("The check did not end within a minute.", "Look for a mount or a server that hangs.")]


def _print(subject: str, result: Result) -> None:
    width = max(shutil.get_terminal_size((110, 0)).columns, 60)
    status = "FAILED" if result.status == "failed" else result.status
    for head, text in (
        (f"{status:9}{subject:12}", result.finding),
        (_INDENT, result.remedy and f"To do: {result.remedy}"),
    ):
        for line in textwrap.wrap(
            text,
            width,
            initial_indent=head,
            subsequent_indent=_INDENT,
            break_long_words=False,
            break_on_hyphens=False,
        ):
            print(line, flush=True)
