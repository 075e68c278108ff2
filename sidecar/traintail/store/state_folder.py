"""This module locks and opens the state folder for one process, and sets a damaged database aside."""

import contextlib
import fcntl
import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from traintail.errors import UserError
from traintail.mounts import mount_of, mount_table
from traintail.store.database import Database
from traintail.store.reader_state import add_to_counters

logger = logging.getLogger(__name__)

DATABASE_NAME = "traintail.db"
LOCK_NAME = "traintail.lock"


class StateInUseError(UserError):
    pass


@contextlib.contextmanager
def open_state(folder: Path | str) -> Iterator[Database]:
    folder = Path(folder)
    with locked(folder, "choose another --state"):
        with _naming_the_folder(folder):
            database = _open(folder / DATABASE_NAME)
        with contextlib.closing(database):
            yield database


@contextlib.contextmanager
def locked(folder: Path, advice_if_in_use: str) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        with _naming_the_folder(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(folder / LOCK_NAME, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            stack.callback(os.close, lock)
            _take_lock(lock, folder, advice_if_in_use)
        yield


def give_to_folders_owner(path: Path) -> None:
    """Let the daemon use a file that a command made, since that command may have been run as root."""
    with contextlib.suppress(PermissionError):
        os.chown(path, path.parent.stat().st_uid, -1, follow_symlinks=False)


def set_aside(path: Path, why: str) -> Path:
    """Rename a database with its log files, which would corrupt another database of the same name."""
    aside = f"{path}.{why}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    for suffix in ("-wal", "-shm", "-journal", ""):
        with contextlib.suppress(FileNotFoundError):
            os.rename(f"{path}{suffix}", aside + suffix)
    return Path(aside)


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_storage_error(error: Exception) -> bool:
    """Tell whether a write failed because of the disk or the database, and not because of its content."""
    if isinstance(error, sqlite3.OperationalError):
        return getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_ERROR
    return isinstance(error, sqlite3.Error) and is_damage(error)


def stop_if_damaged(error: sqlite3.Error, database: Database) -> None:
    if is_damage(error):
        raise UserError(f"{database.path} is corrupt; the next start sets it aside") from None


@contextlib.contextmanager
def _naming_the_folder(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        reason = "not a folder" if isinstance(error, FileExistsError) else getattr(error, "strerror", error)
        raise UserError(f"cannot keep state in {folder}: {reason}; choose another --state") from None


def _take_lock(lock: int, folder: Path, advice: str) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        holder = os.pread(lock, 20, 0).strip()
        who = f" (process {holder.decode()})" if holder.isdigit() else ""
        raise StateInUseError(f"{folder} is in use by another traintail{who}; {advice}") from None
    except OSError as error:  # This happens on Lustre that is mounted without `flock`.
        logger.warning(f"cannot lock {folder} ({error.strerror}): make sure that no other traintail uses it")
    with contextlib.suppress(OSError):
        os.pwrite(lock, b"%-20d" % os.getpid(), 0)


def _open(path: Path) -> Database:
    mount = mount_of(os.path.realpath(path), mount_table())
    if mount.is_shared:
        logger.warning(
            f"{path.parent} is on a network filesystem ({mount.kind}); a local --state is faster and safer"
        )
    try:
        return _open_checked(path, mount.is_shared)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    aside = set_aside(path, "corrupt")
    logger.error(
        f"{path} is corrupt and was set aside as {aside}; counts start again, and old logs page nobody"
    )
    database = _open_checked(path, mount.is_shared)
    with database.transaction() as db:
        add_to_counters(db, {"state_resets": 1})
    return database


def _open_checked(path: Path, on_network: bool) -> Database:
    if not path.exists():
        path.touch(mode=0o600)  # It holds excerpts of logs, and SQLite gives its other files the same mode.
    return Database(path, on_network=on_network)
