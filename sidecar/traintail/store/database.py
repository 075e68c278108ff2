"""This module opens and migrates the SQLite database, and hands out transactions and snapshots."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from traintail.errors import UserError

# A released migration is never edited; a change to the schema is the next file.
_MIGRATIONS = Path(__file__).with_name("migrations")
_OLDEST_SQLITE = (3, 26)  # RHEL 8 has this, so no SQL here may use anything newer, such as iif().
_WAL_BYTES = 8 << 20
_MAX_FREED_PAGES = 5000


class Database:
    """A database has one writer and any number of readers. With no path it lives in memory, as for `scan`."""

    def __init__(self, path: Path | None = None, *, on_network: bool = False) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise UserError(f"SQLite 3.26 or later is needed, and this Python has {sqlite3.sqlite_version}")
        self.path = path
        # WAL's shared memory does not work over a network; there one connection serves all, in turn.
        self._one_connection = path is None or on_network
        self._lock = threading.RLock()
        self._writer = self._connect()
        try:
            self._migrate()
        except BaseException:
            self._writer.close()
            raise

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Open a write transaction. One that is opened inside another is part of it."""
        with self._lock:
            if self._writer.in_transaction:
                yield self._writer
                return
            self._writer.execute("BEGIN IMMEDIATE")
            try:
                yield self._writer
                self._writer.commit()
            except BaseException:
                self._writer.rollback()
                raise

    @contextlib.contextmanager
    def durable_transaction(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that survives a power cut, with all before it, so that a peer can be told."""
        with self._lock:
            self._writer.execute("PRAGMA synchronous=FULL")
            try:
                with self.transaction() as db:
                    yield db
            finally:
                self._writer.execute("PRAGMA synchronous=NORMAL")

    @contextlib.contextmanager
    def writer(self) -> Iterator[sqlite3.Connection]:
        """Lend the write connection for a quick read, where a snapshot's new connection costs too much."""
        with self._lock:
            yield self._writer

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Yield a steady view of what is committed, from any thread. On a local disk it never waits."""
        if self._one_connection:
            with self.writer() as db:
                yield db
            return
        with contextlib.closing(self._connect()) as reader:
            reader.execute("PRAGMA query_only=ON")
            reader.execute("BEGIN")
            yield reader

    def close(self) -> None:
        with self._lock:
            self._writer.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path or ":memory:", isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        return connection

    def _check(self) -> None:
        (verdict,) = self._writer.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            error = sqlite3.DatabaseError(verdict)
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error

    def _migrate(self) -> None:
        scripts = sorted(_MIGRATIONS.glob("*.sql"))
        if self._one_connection:
            self._writer.execute("PRAGMA locking_mode=EXCLUSIVE")
        (version,) = self._writer.execute("PRAGMA user_version").fetchone()
        if version > len(scripts):
            raise UserError(
                f"{self.path} was written by a newer traintail (state version {version}, this one knows "
                f"{len(scripts)}): upgrade, or choose another --state"
            )
        self._check()
        for pragma in (
            "auto_vacuum=INCREMENTAL",
            "journal_mode=WAL",
            "synchronous=NORMAL",
            "foreign_keys=ON",
            f"journal_size_limit={_WAL_BYTES}",
        ):
            self._writer.execute(f"PRAGMA {pragma}")
        for number, script in enumerate(scripts[version:], version + 1):
            self._writer.executescript(f"BEGIN; {script.read_text()}\nPRAGMA user_version={number}; COMMIT;")


def give_back_free_pages(db: sqlite3.Connection) -> None:
    # sqlite3 runs this statement for one step only, and a step frees one page.
    for _ in range(min(db.execute("PRAGMA freelist_count").fetchone()[0], _MAX_FREED_PAGES)):
        db.execute("PRAGMA incremental_vacuum(1)")


def fetch_as_one_row(
    db: sqlite3.Connection, columns: str, query: str, values: Mapping[str, Any]
) -> list[Any]:
    """Fetch many rows as one. Beside a busy reader, each row that is fetched waits for the GIL anew."""
    (rows,) = db.execute(f"SELECT json_group_array(json_array({columns})) FROM ({query})", values).fetchone()
    return msgspec.json.decode(rows, type=list)
