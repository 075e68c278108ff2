"""A command that needs the database of a running daemon leaves a request file in the state's folder."""

import contextlib
import glob
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from traintail.errors import UserError
from traintail.logging_setup import warn_once
from traintail.model import Tally
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.state_folder import give_to_folders_owner

_WAIT_SECONDS = 60.0


def leave_request(folder: Path, tallies: list[Tally]) -> Path:
    """Write a learn request and return its file, which is removed once the request has been committed."""
    draft = folder / f"learn-{uuid.uuid4().hex}.draft"
    try:
        draft.write_bytes(msgspec.json.encode(tallies))
        give_to_folders_owner(draft)
        return draft.rename(draft.with_suffix(".json"))
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def backup_request(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Yield the request's file, and the file that holds the copy once the request is gone."""
    request = folder / f"backup-{uuid.uuid4().hex}.request"
    request.touch()
    try:
        yield request, request.with_suffix(".copy")
    finally:
        request.with_suffix(".copy").unlink(missing_ok=True)


def wait_until_applied(request: Path, meanwhile: Callable[[], None] = lambda: None) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    try:
        while request.exists():
            if time.monotonic() > deadline:
                raise UserError(
                    f"the traintail that uses {request.parent} took nothing in time; is it stuck or older?"
                )
            meanwhile()
            time.sleep(0.1)
    finally:
        request.unlink(missing_ok=True)


def apply_requests(ledger: Ledger, now: float) -> None:
    """Apply and remove the waiting requests. Applying one twice changes nothing, so a crash does no harm."""
    if ledger.database.path is None:
        return
    folder = ledger.database.path.parent
    # Unlike Path.glob, this does not raise when the folder cannot be listed for a while.
    for request in sorted(folder / name for name in glob.glob("*-*.*", root_dir=folder)):
        try:
            if request.match("learn-*.json"):
                ledger.learn(msgspec.json.decode(request.read_bytes(), type=list[Tally]), now)
                request.unlink()
            elif request.match("backup-*.request"):
                _write_copy(ledger.database, request.with_suffix(".copy"))
                request.unlink()
        except (OSError, ValueError) as error:
            warn_once(f"cannot apply {request}: {error}")


def _write_copy(database: Database, path: Path) -> None:
    try:
        path.touch(mode=0o600)
        with contextlib.closing(sqlite3.connect(path)) as copy, database.writer() as db:
            copy.execute("PRAGMA locking_mode=EXCLUSIVE")  # It then needs no shared memory.
            db.backup(copy)
    except (OSError, sqlite3.Error) as error:
        warn_once(f"cannot write {path}: {error}")
        path.unlink(missing_ok=True)
