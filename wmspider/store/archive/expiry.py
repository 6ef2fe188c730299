"""Taking articles and versions out of the archive. What another table refers to, such as a clip, stays."""

from __future__ import annotations

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, select

from wmspider.store.archive import index
from wmspider.store.archive.writing import lock
from wmspider.store.database import Store, chunks
from wmspider.store.tables import is_referred_to
from wmspider.store.tables.archive import addresses, articles, outlet_blocks, page_texts, readings, versions
from wmspider.store.tables.crawling import pages


def expire(store: Store, job: str, cutoff: float) -> None:
    """Forget the job's readings from before `cutoff`, but for the last of an article that is still needed."""
    later, its_version = readings.alias(), versions.c.article_id == readings.c.article_id
    is_outdated = exists().where(later.c.article_id == readings.c.article_id, later.c.job == job)
    is_outdated = is_outdated.where(later.c.id > readings.c.id, later.c.read_at < cutoff)
    on_a_page = exists().where(its_version, page_texts.c.version_id == versions.c.id)
    on_a_page = on_a_page.where(pages.c.id == page_texts.c.page_id, pages.c.job == job)
    is_needed = on_a_page | exists().where(its_version, is_referred_to(versions.c.id, but=page_texts))
    is_needed |= exists().where(articles.c.id == readings.c.article_id, is_referred_to(articles.c.id))
    _forget(store, readings.c.job == job, readings.c.read_at < cutoff, is_outdated | ~is_needed)


def erase(store: Store, job: str) -> None:
    """Forget all that a job has read, once its pages are gone. Other jobs keep what they have read too."""
    _forget(store, readings.c.job == job)
    with store.write() as connection:
        lock(connection)
        # What a clip still holds is not found again by a new job of the same name.
        private = select(articles.c.id).where(articles.c.owner == job)
        connection.execute(delete(addresses).where(addresses.c.article_id.in_(private)))
        connection.execute(delete(outlet_blocks).where(outlet_blocks.c.owner == job))


def _forget(store: Store, *conditions: ColumnElement[bool]) -> None:
    with store.read() as connection:
        ids = connection.scalars(select(readings.c.id).where(*conditions)).all()
    for part in chunks(ids, 200):
        with store.write() as connection:
            lock(connection)
            gone = (
                delete(readings).where(readings.c.id.in_(part), *conditions).returning(readings.c.article_id)
            )
            article_ids = connection.scalars(gone).all()
            with index.removing(connection, article_ids):
                drop_unused(connection, article_ids)


def drop_unused(connection: Connection, article_ids: Sequence[int]) -> None:
    """Drop those of the articles, and of their earlier versions, that no reading and no other table needs."""
    is_needed = exists().where(readings.c.version_id == versions.c.id) | is_referred_to(versions.c.id)
    later = versions.alias()
    is_earlier = exists().where(later.c.article_id == versions.c.article_id, later.c.id > versions.c.id)
    connection.execute(delete(versions).where(versions.c.article_id.in_(article_ids), is_earlier, ~is_needed))
    has_use = exists().where(versions.c.article_id == articles.c.id, is_needed) | is_referred_to(
        articles.c.id
    )
    connection.execute(delete(articles).where(articles.c.id.in_(article_ids), ~has_use))
