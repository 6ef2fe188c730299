"""The versions that a job has read and topics have yet to judge."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from wmspider.store.database import Store, chunks
from wmspider.store.findings import copies
from wmspider.store.tables.clips import unsearched

ALL_TOPICS = ""


class Entry(NamedTuple):
    """`tries` counts the runs whose search left it open. `copy` is of the page that was read, if any was."""

    topic: str
    article_id: int
    version_id: int
    read_at: float
    is_silent: bool
    tries: int = 0
    copy: str | None = None
    copy_url: str | None = None


_ENTRIES = select(unsearched.c.id, *(unsearched.c[name] for name in Entry._fields))


def add(connection: Connection, job: str, entries: Iterable[Entry]) -> None:
    if rows := [{"job": job, **entry._asdict()} for entry in entries]:
        connection.execute(insert(unsearched), rows)


def remove(connection: Connection, ids: Sequence[int]) -> None:
    for part in chunks(ids):
        gone = delete(unsearched).where(unsearched.c.id.in_(part)).returning(unsearched.c.copy)
        copies.drop_unused(connection, connection.scalars(gone).all())


def topics_of(store: Store, job: str) -> list[str]:
    with store.read() as connection:
        return list(connection.scalars(select(unsearched.c.topic).where(unsearched.c.job == job).distinct()))


def articles_of(store: Store, job: str, topics: Collection[str]) -> list[int]:
    """The articles that any of the topics has yet to judge, in the order in which they were read."""
    query = select(func.min(unsearched.c.id), unsearched.c.article_id).where(unsearched.c.job == job)
    queries = (query.where(unsearched.c.topic.in_(part)) for part in chunks(list(topics)))
    with store.read() as connection:
        rows = [row for each in queries for row in connection.execute(each.group_by(unsearched.c.article_id))]
    return list(dict.fromkeys(article_id for _, article_id in sorted(rows)))


def of_article(connection: Connection, job: str, article_id: int) -> dict[int, Entry]:
    """By id, oldest first."""
    query = _ENTRIES.where(unsearched.c.article_id == article_id, unsearched.c.job == job)
    return {row[0]: Entry(*row[1:]) for row in connection.execute(query.order_by(unsearched.c.id))}


def forget(store: Store, job: str, topic: str | None = None) -> None:
    """Give up what one topic, or every one, has yet to judge."""
    query = select(unsearched.c.id).where(unsearched.c.job == job).limit(500)
    if topic is not None:
        query = query.where(unsearched.c.topic == topic)
    while True:
        with store.write() as connection:
            if not (ids := connection.scalars(query).all()):
                return
            remove(connection, ids)
