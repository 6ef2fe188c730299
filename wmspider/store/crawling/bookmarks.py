"""A job's named marks, such as a mailbox's record of the messages that it has read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, select

from wmspider.store.database import Store, chunks, upsert
from wmspider.store.tables.crawling import bookmarks


def of_job(store: Store, job: str) -> dict[str, str]:
    query = select(bookmarks.c.name, bookmarks.c.value).where(bookmarks.c.job == job)
    with store.read() as connection:
        return dict(connection.execute(query).all())


def put(store: Store, job: str, marks: Mapping[str, str]) -> None:
    """Only for marks that no mention depends on: those commit with their page."""
    if marks:
        with store.write() as connection:
            write(connection, job, marks)


def write(connection: Connection, job: str, marks: Mapping[str, str]) -> None:
    if marks:
        statement = upsert(connection, bookmarks)
        renewed = {"value": statement.excluded.value}
        connection.execute(
            statement.on_conflict_do_update(index_elements=["job", "name"], set_=renewed),
            [{"job": job, "name": name, "value": value} for name, value in marks.items()],
        )


def forget(store: Store, job: str, names: Sequence[str]) -> None:
    for part in chunks(names):
        with store.write() as connection:
            connection.execute(delete(bookmarks).where(bookmarks.c.job == job, bookmarks.c.name.in_(part)))
