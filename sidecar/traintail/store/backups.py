"""This module copies a state's database while it is in use, and puts such a copy back."""

import contextlib
import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from traintail.errors import UserError
from traintail.mounts import mount_of, mount_table
from traintail.store.database import Database
from traintail.store.requests import backup_request, wait_until_applied
from traintail.store.state_folder import (
    DATABASE_NAME,
    LOCK_NAME,
    StateInUseError,
    give_to_folders_owner,
    locked,
    set_aside,
)

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def copy_of_state(folder: Path, beside: Path) -> Iterator[Path]:
    """Yield a checked copy of one committed moment, as a temporary file in the folder `beside`."""
    path = folder / DATABASE_NAME
    if not path.is_file():
        raise UserError(f"{folder} holds no {DATABASE_NAME}; give the daemon's folder with --state")
    with _draft_in(beside) as draft:
        if mount_of(os.path.realpath(path), mount_table()).is_shared:
            _copy_over_the_network(folder, draft)
        else:
            with _connected(path) as source, _connected(draft) as copy:
                source.backup(copy)
        with _connected(draft) as copy:
            copy.execute("PRAGMA journal_mode=DELETE")  # The copy must be one file, with no log beside it.
            if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise UserError(f"{path} is corrupt, so no backup was written: {verdict}")
        yield draft


def restore(folder: Path, backup: BinaryIO, name: str) -> Path | None:
    """Make the backup the folder's database, and return where the former one was set aside."""
    with locked(folder, "stop it first"), _draft_in(folder) as draft:
        with draft.open("wb") as file:
            shutil.copyfileobj(backup, file)
            file.flush()
            os.fsync(file.fileno())
        _check(draft, name)
        _checkpoint(folder / DATABASE_NAME)
        aside = set_aside(folder / DATABASE_NAME, "replaced")
        for path in (draft.rename(folder / DATABASE_NAME), folder / LOCK_NAME):
            give_to_folders_owner(path)
    return aside if aside.exists() else None


def _copy_over_the_network(folder: Path, draft: Path) -> None:
    """On a network filesystem, only the holder of the folder's lock may open the database."""
    try:
        with (
            locked(folder, ""),
            _connected_alone(folder / DATABASE_NAME) as source,
            _connected(draft) as copy,
        ):
            source.backup(copy)
    except StateInUseError:
        with backup_request(folder) as (request, made):
            wait_until_applied(request)
            if not made.exists():
                complaint = f"the traintail that uses {folder} could not write a copy; its output says why"
                raise UserError(complaint) from None
            shutil.copyfile(made, draft)


def _checkpoint(path: Path) -> None:
    """Move the commits that a killed daemon left in the -wal file into the database itself."""
    if path.exists():
        with contextlib.suppress(sqlite3.Error), _connected_alone(path) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextlib.contextmanager
def _connected_alone(path: Path) -> Iterator[sqlite3.Connection]:
    with _connected(path) as db:
        db.execute("PRAGMA locking_mode=EXCLUSIVE")  # It then needs no shared memory.
        yield db


def _connected(path: Path) -> contextlib.AbstractContextManager[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(path))


def _check(draft: Path, name: str) -> None:
    """Refuse a file that the daemon could not open. Opening it also upgrades an earlier release's backup."""
    try:
        with _connected(draft) as db:
            (batches,) = db.execute("SELECT max(number) FROM outbox_state").fetchone()
        Database(draft).close()
    except sqlite3.DatabaseError as error:
        raise UserError(f"{name} is not a whole backup of traintail ({error}); nothing was changed") from None
    except UserError as error:
        raise UserError(str(error).replace(str(draft), name)) from None
    if batches:
        logger.warning("this is a reader's state, so its hub will count again what was read since the backup")


@contextlib.contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=folder, prefix=".traintail-") as private:
        draft = Path(private, DATABASE_NAME)
        draft.touch(mode=0o600)  # It holds excerpts of logs.
        yield draft
