"""Reading the archive."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, tzinfo
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select, tuple_

from wmspider.store.archive.content import Content, Extent
from wmspider.store.database import Store, chunks
from wmspider.store.periods import dated_within
from wmspider.store.prepared import Prepared
from wmspider.store.tables.archive import addresses, articles, comments, readings, versions

Cursor = tuple[float, int]


@dataclass(frozen=True, slots=True)
class StoredArticle:
    """`owner` is the private job that read it, or empty. `version_id` is its current version."""

    id: int
    owner: str
    url: str
    source: str | None
    outlet: str
    title: str
    published: str | None
    authors: tuple[str, ...]
    extent: str
    first_seen: float
    dated_at: float
    version_id: int

    @property
    def partial(self) -> bool:
        return self.extent == Extent.PARTIAL

    @property
    def page_url(self) -> str:
        """Where its first page was read."""
        return self.source or self.url

    @property
    def cursor(self) -> Cursor:
        return self.dated_at, self.id


class Version(NamedTuple):
    id: int
    article_id: int
    created_at: float
    is_migrated: bool
    content: Content


class Reading(NamedTuple):
    """A job met an article, a new version of it, or new comments. Migrated text is never `is_new`."""

    id: int
    job: str
    article_id: int
    version_id: int
    comments: int
    read_at: float
    is_new: bool


@dataclass(frozen=True, slots=True)
class Filter:
    """The articles that `jobs` have read, or with None all shared ones. Times are half-open.

    An article that gives only its day counts from that day's start in `zone`.
    """

    jobs: Collection[str] | None = None
    since: float | None = None
    until: float | None = None
    zone: tzinfo = UTC

    def conditions(self) -> list[ColumnElement[bool]]:
        read = exists().where(readings.c.article_id == articles.c.id)
        conditions: list[ColumnElement[bool]]
        if self.jobs is None:
            conditions = [articles.c.owner == "", read]
        else:
            conditions = [read.where(readings.c.job.in_(self.jobs))]
        return conditions + dated_within(articles, self.since, self.until, self.zone)


CURRENT = select(func.max(versions.c.id)).where(versions.c.article_id == articles.c.id).correlate(articles)
ARTICLES = select(
    *(articles.c[field.name] for field in fields(StoredArticle)[:-1]), CURRENT.scalar_subquery()
)
_AT = Prepared(
    ARTICLES.add_columns(addresses.c.key, addresses.c.part)
    .join_from(addresses, articles)
    .where(addresses.c.key.in_([bindparam(f"key{n}") for n in range(6)]))
)
_VERSION = Prepared(select(versions).where(versions.c.id == bindparam("id")))
_COMMENTS = Prepared(
    select(comments.c["count"], comments.c.text).where(comments.c.article_id == bindparam("id"))
)


def address_key(owner: str, address: str) -> bytes:
    return hashlib.blake2b(f"{owner}\n{address}".encode(errors="surrogatepass"), digest_size=12).digest()


def _article(row: Sequence[Any]) -> StoredArticle:
    return StoredArticle(*row[: len(StoredArticle.__slots__)])


def at(connection: Connection, *keys: bytes) -> dict[bytes, tuple[StoredArticle, int]]:
    """The article that each of up to six address keys leads to, and which of its pages is there."""
    rows = _AT(connection, {f"key{n}": keys[n % len(keys)] for n in range(6)})
    return {row[-2]: (_article(row), row[-1]) for row in rows}


def version(connection: Connection, version_id: int) -> Version:
    return _version(_VERSION(connection, {"id": version_id})[0])


def _version(row: Sequence[Any]) -> Version:
    return Version._make((*row[:-1], Content.from_bytes(row[-1])))


def comments_of(connection: Connection, article_id: int) -> tuple[int, list[str]]:
    """How many blocks of comments the article has ever had, and the latest of them, oldest first."""
    rows = _COMMENTS(connection, {"id": article_id})
    return (rows[0][0], rows[0][1].decode().split("\n")) if rows else (0, [])


def by_id(connection: Connection, ids: Sequence[int]) -> dict[int, StoredArticle]:
    queries = (ARTICLES.where(articles.c.id.in_(part)) for part in chunks(ids))
    return {row.id: _article(row) for query in queries for row in connection.execute(query)}


def versions_of(connection: Connection, article_id: int) -> list[Version]:
    """Oldest first."""
    ids = select(versions.c.id).where(versions.c.article_id == article_id).order_by(versions.c.id)
    return [version(connection, each) for each in connection.scalars(ids).all()]


def readings_after(connection: Connection, job: str, after: int, limit: int = 500) -> list[Reading]:
    """The job's readings with a higher id, in order. One that commits later never has a lower id."""
    query = select(readings).where(readings.c.job == job, readings.c.id > after).order_by(readings.c.id)
    return [Reading(*row) for row in connection.execute(query.limit(limit))]


def readers(connection: Connection, article_id: int) -> list[str]:
    """The jobs that have read the article."""
    return sorted(
        connection.scalars(select(readings.c.job).where(readings.c.article_id == article_id).distinct())
    )


def last_reading(connection: Connection, job: str) -> int:
    return connection.scalar(select(func.max(readings.c.id)).where(readings.c.job == job)) or 0


def page_of(store: Store, wanted: Filter, limit: int, after: Cursor | None = None) -> list[StoredArticle]:
    """Up to `limit` articles, newest first, that come after the cursor in that order."""
    query = ARTICLES.where(*wanted.conditions()).order_by(articles.c.dated_at.desc(), articles.c.id.desc())
    if after:
        query = query.where(tuple_(articles.c.dated_at, articles.c.id) < after)
    with store.read() as connection:
        return [_article(row) for row in connection.execute(query.limit(limit))]


def every(store: Store, wanted: Filter) -> Iterator[tuple[StoredArticle, Version]]:
    """All that the filter lets through, with their current versions, newest first, in bounded memory."""
    after = None
    while page := page_of(store, wanted, 200, after):
        query = select(versions).where(versions.c.id.in_([article.version_id for article in page]))
        with store.read() as connection:
            rows = {row.article_id: row for row in connection.execute(query)}
        for article in page:
            if row := rows.get(article.id):  # unless it has just expired
                yield article, _version(row)
        after = page[-1].cursor
