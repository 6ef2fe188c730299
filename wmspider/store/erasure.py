"""Forgetting a job or a topic for good."""

from __future__ import annotations

from sqlalchemy import Connection, delete, select

from wmspider.store.archive import expiry
from wmspider.store.archive.writing import lock
from wmspider.store.clips import unsearched
from wmspider.store.clips.counting import recounting
from wmspider.store.database import Store
from wmspider.store.delivery.outbox import topic_key
from wmspider.store.findings import copies
from wmspider.store.tables import metadata
from wmspider.store.tables.clips import clips, topics
from wmspider.store.tables.crawling import jobs, pages
from wmspider.store.tables.findings import copies as stored_copies
from wmspider.store.tables.findings import mentions

_AT_ONCE = 500


def erase(store: Store, job: str) -> None:
    """Remove all that is stored of a job that is not running. What other jobs share stays, as do clips."""
    unsearched.forget(store, job=job)
    some = select(mentions.c.id).where(mentions.c.job == job).limit(_AT_ONCE)
    gone = delete(mentions).where(mentions.c.id.in_(some))
    while True:
        with store.write() as connection:
            rows = connection.execute(gone.returning(mentions.c.copy, mentions.c.article_copy))
            digests = {digest for row in rows for digest in row}
            if not digests:
                break
            copies.drop_unused(connection, digests)
    with store.write() as connection:
        connection.execute(delete(pages).where(pages.c.job == job))
    expiry.erase(store, job)
    with store.write() as connection:
        connection.execute(delete(jobs).where(jobs.c.name == job))
        _delete_rows(connection, "job", job)


def erase_topic(store: Store, topic: str) -> None:
    """Remove a topic's clips and alerts, and the copies and articles that nothing else needs."""
    unsearched.forget(store, topic=topic)
    some = select(clips.c.id).where(clips.c.topic == topic).limit(_AT_ONCE)
    to_copies = [
        key.parent
        for table in metadata.tables.values()
        for key in table.foreign_keys
        if key.column is stored_copies.c.digest
    ]
    of_parts = [column for column in to_copies if "clip_id" in column.table.c]
    while True:
        with store.write() as connection:
            lock(connection)
            if not (ids := connection.scalars(some).all()):
                _delete_rows(connection, "job", topic_key(topic))
                _delete_rows(connection, "topic", topic)
                connection.execute(delete(topics).where(topics.c.name == topic))
                return
            parts = (select(column).where(column.table.c.clip_id.in_(ids)) for column in of_parts)
            digests = [digest for part in parts for digest in connection.scalars(part)]
            with recounting(connection, these := clips.c.id.in_(ids)):
                gone = delete(clips).where(these).returning(clips.c.copy, clips.c.article_id)
                rows = connection.execute(gone).all()
            copies.drop_unused(connection, [*digests, *(row.copy for row in rows)])
            expiry.drop_unused(connection, [row.article_id for row in rows])


def _delete_rows(connection: Connection, column: str, value: str) -> None:
    for table in reversed(metadata.sorted_tables):
        if column in table.c:
            connection.execute(delete(table).where(table.c[column] == value))
