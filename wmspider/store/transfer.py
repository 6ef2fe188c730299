"""Copying an SQLite store into an empty PostgreSQL database."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, TypeDecorator, column, func, select, table, text

from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.database import Store, StoreError
from wmspider.store.tables import metadata

_BATCH = 200


def copy(source: Store, target: Store) -> dict[str, int]:
    """Copy every table, verify it, and return the rows of each. It all commits together, or not at all."""
    if not source.is_sqlite or target.is_sqlite:
        raise StoreError("a store moves from SQLite to PostgreSQL: postgresql://USER:PASSWORD@HOST/NAME")
    runs.reap(source)
    if schedule.leader(source) or runs.active(source):
        raise StoreError("the store is in use; stop `wmspider serve` and every run first", path=source.name)
    # The write lock holds the source still.
    with source.write() as old, target.write() as new:
        for each in metadata.sorted_tables:
            new.exec_driver_sql(f'LOCK TABLE "{each.name}"')
            if new.execute(select(1).select_from(each).limit(1)).first():
                raise StoreError("the database is not empty; it was left untouched", path=target.name)
        counts = {each.name: _copy_table(old, new, each) for each in metadata.sorted_tables}
        new.exec_driver_sql("ANALYZE " + ", ".join(f'"{name}"' for name in counts))
    return counts


def _as_stored(source: Table) -> Any:
    """The table without our own column types, so that compressed values are not unpacked on the way."""
    types = (c.type.impl_instance if isinstance(c.type, TypeDecorator) else c.type for c in source.columns)
    return table(
        source.name, *(column(c.name, type_) for c, type_ in zip(source.columns, types, strict=True))
    )


def _batches(connection: Connection, stored: Any) -> Iterator[Sequence[Row[Any]]]:
    yield from connection.execute(select(stored).execution_options(yield_per=_BATCH)).partitions()


def _checksum(rows: Sequence[Row[Any]]) -> int:
    """A sum, because the two databases return rows in different orders."""
    digests = (hashlib.blake2b(repr(tuple(row)).encode(), digest_size=16).digest() for row in rows)
    return sum(map(int.from_bytes, digests))


def _copy_table(old: Connection, new: Connection, source: Table) -> int:
    stored, count, checksum = _as_stored(source), 0, 0
    for rows in _batches(old, stored):
        new.execute(stored.insert(), [row._asdict() for row in rows])
        count += len(rows)
        checksum += _checksum(rows)
    if checksum != sum(map(_checksum, _batches(new, stored))):
        raise StoreError(f"the copy of table {source.name} differs from the original, so nothing was kept")
    _continue_numbering(old, new, source)
    return count


def _continue_numbering(old: Connection, new: Connection, source: Table) -> None:
    """Ids of deleted rows stay used: keys of mentions and the names of logs still hold them."""
    key = source.autoincrement_column
    if key is None:
        return
    issued = old.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": source.name})
    if last := max(issued or 0, old.scalar(select(func.max(key))) or 0):
        new.execute(select(func.setval(func.pg_get_serial_sequence(source.name, key.name), last)))
