"""Connections and transactions. Driver errors leave here as `StoreError`."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.store import processes, versions

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

T = TypeVar("T")
_LOCK_WAIT = 60
_NOW = "date_part('epoch', clock_timestamp())"
# A server that vanishes is noticed in half a minute, not in hours. The URL may set other values.
_POSTGRES_WAITS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class StoreError(WmspiderError):
    """The database cannot be opened, read or written."""


class Store:
    """An open, migrated database. Threads may share it; `clock` gives seconds since the epoch.

    On PostgreSQL it is by default the server's clock, so machines agree on heartbeats, leases and due times.
    """

    def __init__(self, url: str | URL, clock: Callable[[], float] | None = None) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._clock_offset = time.time() - time.monotonic()
        self.clock = clock or (time.time if self.is_sqlite else self._server_time)
        self.name = str(self.url.database if self.is_sqlite else self.url.set(query={}))
        self.engine = self._connect()
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @classmethod
    def open(cls, home: Home, clock: Callable[[], float] | None = None) -> Self:
        url = _parse(home.database_url or URL.create("sqlite", database="var/wmspider.db"))
        if url.get_backend_name() == "sqlite":
            # Relative to the home, so that every process finds the same file.
            url = url.set(database=str(home.path / str(url.database)))
        return cls(url, clock)

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._translated(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, foreign_keys: bool = True) -> Iterator[Connection]:
        """One transaction. Keep it short: on SQLite it shuts out every other writer."""
        with self._translated(), self.engine.begin() as connection:
            if self.is_sqlite and not foreign_keys:
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("PRAGMA temp_store = FILE")  # it rebuilds whole tables
                connection.detach()  # from the pool, so that no other transaction gets it
            if self.is_sqlite:
                # A deferred transaction that reads first fails at once when another writer got ahead.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A machine that loses power here gives up its locks before anybody comes to take over.
                limit = round(processes.HEARTBEAT_TIMEOUT * 750)
                setting = f"set_config('idle_in_transaction_session_timeout', '{limit}', true)"
                self._follow_server(connection.exec_driver_sql(f"SELECT {_NOW}, {setting}").scalar_one())
            yield connection

    def _server_time(self) -> float:
        return time.monotonic() + self._clock_offset

    def _follow_server(self, now: float) -> None:
        # A smaller difference may be only the answer's delay, and following it would make time run backwards.
        if abs(now - self._server_time()) > 2:
            self._clock_offset = now - time.monotonic()

    def _connect(self) -> Engine:
        try:
            if not self.is_sqlite:
                waits = {name: wait for name, wait in _POSTGRES_WAITS.items() if name not in self.url.query}
                options = waits | {"client_encoding": "UTF8"}
                return create_engine(self.url, pool_pre_ping=True, hide_parameters=True, connect_args=options)
            if sqlite3.sqlite_version_info < (3, 35):
                raise StoreError(
                    f"this Python has SQLite {sqlite3.sqlite_version}, and wmspider needs 3.35 or later; "
                    "use a newer Python, or PostgreSQL through WMSPIDER_DATABASE_URL"
                )
            Path(self.name).parent.mkdir(parents=True, exist_ok=True)
        except ImportError:
            raise StoreError("PostgreSQL needs a driver: install wmspider's `postgres` extra") from None
        except OSError as error:
            raise StoreError(f"cannot make its folder: {error.strerror}", path=self.name) from None
        arguments = {"timeout": _LOCK_WAIT, "isolation_level": None}
        engine = create_engine(self.url, hide_parameters=True, max_overflow=-1, connect_args=arguments)
        event.listen(engine, "connect", _configure_sqlite)
        return engine

    def _migrate(self) -> None:
        with self.read() as connection:
            self._check_database(connection)
            current = versions.is_current(connection, self.name)
            if self.is_sqlite:
                # Each time: a store restored from a backup has lost the mode.
                _switch_to_wal(connection)
        if not current:
            # SQLite rebuilds a table by dropping it, and foreign keys would delete its children's rows.
            with self.write(foreign_keys=False) as connection:
                versions.upgrade(connection, self.name)

    def _check_database(self, connection: Connection) -> None:
        if not self.is_sqlite:
            self._follow_server(connection.exec_driver_sql(f"SELECT {_NOW}").scalar_one())
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
            if encoding != "UTF8":
                remedy = "make one with `createdb --encoding UTF8 --template template0`"
                raise StoreError(f"the database's encoding is {encoding}, not UTF8; {remedy}", path=self.name)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = " ".join(str(error.orig).split())[:300]
            if "malformed" in cause or "not a database" in cause:
                cause = f"the database is damaged ({cause}); restore a backup, or move the file away"
            elif "disk I/O error" in cause or "disk is full" in cause:
                cause += "; check the disk's free space. The next run goes on from what was stored"
            raise StoreError(cause, path=self.name) from error


def _parse(written: str | URL) -> URL:
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise StoreError("WMSPIDER_DATABASE_URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # For a new file only. An article fills over half of a 4 kB page, whose rest would be wasted.
    connection.execute("PRAGMA page_size = 8192")
    # Or each statement of a long transaction copies the pages that it changes to a temporary file.
    connection.execute("PRAGMA temp_store = MEMORY")


def _switch_to_wal(connection: Connection) -> None:
    """SQLite does not wait for the lock that this takes, so two first runs at once would collide."""
    deadline = time.monotonic() + _LOCK_WAIT
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except DBAPIError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def per_dialect(build: Callable[..., T]) -> Callable[..., T]:
    """Build a statement once for each kind of database: that costs more than running it."""
    built: dict[object, T] = {}

    def statement(connection: Connection, *arguments: object) -> T:
        if (key := (connection.dialect.name, *arguments)) not in built:
            built[key] = build(connection, *arguments)
        return built[key]

    return statement


inserting_new = per_dialect(lambda connection, table: upsert(connection, table).on_conflict_do_nothing())


def insert_new(connection: Connection, table: Table, rows: Sequence[Mapping[str, object]]) -> None:
    """Insert those rows that the table does not have yet."""
    if rows:
        connection.execute(inserting_new(connection, table), rows)


def chunks(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Slices short enough for an IN list."""
    return (values[at : at + size] for at in range(0, len(values), size))
