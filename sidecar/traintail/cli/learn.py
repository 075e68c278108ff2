"""`traintail learn` marks the classes in old logs as known, so that they do not page as new."""

import contextlib
import sqlite3
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Annotated

from pydantic import Field

from traintail.cli.options import SAVED_PATHS, RuleOptions
from traintail.config import POSITIONAL
from traintail.errors import UserError
from traintail.hub.client import HubClient
from traintail.hub.learning import send_known_classes
from traintail.hub.options import ClientOptions
from traintail.model import FAILING, Tally
from traintail.report.terminal import progress_bar
from traintail.scanning import read_logs
from traintail.sources.finished import FinishedLog, find_finished_logs
from traintail.sources.options import SourceOptions
from traintail.store.ledger import Ledger
from traintail.store.options import StateOptions
from traintail.store.requests import apply_requests, leave_request, wait_until_applied
from traintail.store.state_folder import StateInUseError, open_state
from traintail.store.tallies import add_tally


class Options(SourceOptions, RuleOptions, StateOptions, ClientOptions):
    """Marks the classes in old logs as known, in a state folder or with --hub in a hub. Counts nothing."""

    paths: Annotated[list[str], POSITIONAL] = Field(title="PATH", description=SAVED_PATHS)


def main(options: Options) -> int:
    logs = find_finished_logs(options.paths, options)
    with _learner(options) as learn:
        tallies = _tallies_in(logs, options)
        learn(tallies)
    classes = {tally.kind.id for tally in tallies}
    errors = {tally.kind.id for tally in tallies if tally.severity in FAILING}
    where = options.hub or options.state_folder()
    print(f"logs: {len(logs):,}; classes: {len(classes):,} (errors: {len(errors):,}); now known to {where}")
    return 0


def _tallies_in(logs: Sequence[FinishedLog], options: Options) -> list[Tally]:
    """Return the logs' tallies, commonest first. Past its class limit a ledger keeps only fingerprints."""
    tallies: dict[Hashable, Tally] = {}
    with progress_bar(sum(log.size for log in logs)) as advance:
        for readings in read_logs(logs, options.classifier(), advance):
            for reading in readings:
                for tally in reading.findings.tallies:
                    add_tally(tallies, tally)
    return sorted(tallies.values(), key=lambda tally: -tally.count)


@contextlib.contextmanager
def _learner(options: Options) -> Iterator[Callable[[list[Tally]], None]]:
    """Yield a function that learns tallies. Check the hub or state first, so that a mistake shows early."""
    if options.hub:
        with contextlib.closing(HubClient(options)) as client:
            send_known_classes(client, [])
            yield lambda tallies: send_known_classes(client, tallies)
    else:
        _apply_unless_in_use(options)
        yield lambda tallies: _learn_in_state(options, tallies)


def _learn_in_state(options: Options, tallies: list[Tally]) -> None:
    folder = options.state_folder()
    try:
        request = leave_request(folder, tallies)
    except OSError as error:
        raise UserError(f"cannot write the state in {folder}: {error.strerror}") from None
    wait_until_applied(request, lambda: _apply_unless_in_use(options))


def _apply_unless_in_use(options: Options) -> None:
    try:
        with contextlib.suppress(StateInUseError), open_state(options.state_folder()) as database:
            apply_requests(Ledger(database, options.limits()), time.time())
    except sqlite3.Error as error:
        raise UserError(f"cannot write the state in {options.state_folder()}: {error}") from None
