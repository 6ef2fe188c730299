"""Reading stored mentions, and marking them as read."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date

from sqlalchemy import ColumnElement, Integer, cast, func, literal_column, select, tuple_, update

from wmspider.items import Copy
from wmspider.store.database import Store, chunks
from wmspider.store.tables.crawling import jobs, pages
from wmspider.store.tables.findings import activity, copies, mentions, sightings
from wmspider.text.folding import fold

Cursor = tuple[float, int]
ROLES = ("title", "lead", "body", "caption", "comment", "teaser", "furniture")


@dataclass(frozen=True, slots=True)
class StoredMention:
    """`url` is where the alert points. `copy` is the digest of the saved `page_url`, where it was found.

    `outlet`, `published` and `authors` are those of the article at `url`. If that is another page,
    `article_copy` is its digest once it has been read.
    """

    id: int
    job: str
    run_id: int
    found_at: float
    is_read: bool
    url: str
    title: str
    page_url: str
    copy: str | None
    left: str
    match: str
    right: str
    sentence: str
    output: str | None
    role: str | None = None
    outlet: str | None = None
    published: str | None = None
    authors: tuple[str, ...] = ()
    article_copy: str | None = None

    @property
    def cursor(self) -> Cursor:
        return self.found_at, self.id


@dataclass(frozen=True, slots=True)
class Filter:
    """Times are half-open. `text` ignores case, script and diacritics; each of its words must occur.

    So does `author`. A mention of an article with no date passes neither day of publication.
    """

    job: str | None = None
    since: float | None = None
    until: float | None = None
    text: str = ""
    unread: bool = False
    run_id: int | None = None
    up_to_id: int | None = None
    roles: Collection[str] = ()
    outlet: str | None = None
    author: str = ""
    published_from: date | None = None
    published_to: date | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions: list[ColumnElement[bool]] = [
            mentions.c.search.contains(fold(word), autoescape=True) for word in self.text.split()
        ]
        if self.job is not None:
            conditions.append(mentions.c.job == self.job)
        if self.since is not None:
            conditions.append(mentions.c.found_at >= self.since)
        if self.until is not None:
            conditions.append(mentions.c.found_at < self.until)
        if self.unread:
            conditions.append(~mentions.c.is_read)
        if self.run_id is not None:
            conditions.append(mentions.c.run_id == self.run_id)
        if self.up_to_id is not None:
            # The sum keeps the planner on the indexes that give the order.
            conditions.append(mentions.c.id + 0 <= self.up_to_id)
        return conditions + self.of_the_article()

    def of_the_article(self) -> list[ColumnElement[bool]]:
        conditions: list[ColumnElement[bool]] = [
            mentions.c.author_search.contains(word, autoescape=True) for word in fold(self.author).split()
        ]
        day = func.substr(mentions.c.published, 1, 10)
        if self.roles:
            conditions.append(mentions.c.role.in_(self.roles))
        if self.outlet:
            conditions.append(mentions.c.outlet == self.outlet)
        if self.published_from:
            conditions.append(day >= self.published_from.isoformat())
        if self.published_to:
            conditions.append(day <= self.published_to.isoformat())
        return conditions


_MENTIONS = select(*(mentions.c[field.name] for field in fields(StoredMention)))


def page_of(
    store: Store, wanted: Filter, limit: int, after: Cursor | None = None, *, oldest_first: bool = False
) -> list[StoredMention]:
    """Up to `limit` mentions, newest first, that come after the cursor in that order."""
    order = (mentions.c.found_at, mentions.c.id)
    query = _MENTIONS.where(*wanted.conditions()).limit(limit)
    query = query.order_by(*(column if oldest_first else column.desc() for column in order))
    if after:
        query = query.where(tuple_(*order) > after if oldest_first else tuple_(*order) < after)
    with store.read() as connection:
        return [StoredMention(*row) for row in connection.execute(query)]


def every(store: Store, wanted: Filter, *, oldest_first: bool = False) -> Iterator[StoredMention]:
    """All that the filter lets through, in bounded memory."""
    after = None
    while page := page_of(store, wanted, 1000, after, oldest_first=oldest_first):
        yield from page
        after = page[-1].cursor


def by_id(store: Store, ids: Sequence[int]) -> list[StoredMention]:
    """Those that are still stored, in the order they were found."""
    found = []
    with store.read() as connection:
        for part in chunks(sorted(ids)):
            rows = connection.execute(_MENTIONS.where(mentions.c.id.in_(part)).order_by(mentions.c.id))
            found += [StoredMention(*row) for row in rows]
    return found


def page_counts(store: Store, ids: Sequence[int]) -> dict[int, int]:
    """On how many pages each mention was seen."""
    query = select(sightings.c.mention_id, func.count()).group_by(sightings.c.mention_id)
    counts: dict[int, int] = {}
    with store.read() as connection:
        for part in chunks(ids):
            counts.update(connection.execute(query.where(sightings.c.mention_id.in_(part))).all())
    return counts


@dataclass(frozen=True, slots=True)
class Sighting:
    url: str
    title: str
    first_seen: float
    gone_at: float | None


def sightings_of(store: Store, mention_id: int, limit: int = 500) -> list[Sighting]:
    query = select(pages.c.url, pages.c.title, sightings.c.first_seen, sightings.c.gone_at)
    query = query.join_from(sightings, pages).where(sightings.c.mention_id == mention_id)
    with store.read() as connection:
        rows = connection.execute(query.order_by(sightings.c.first_seen, pages.c.id).limit(limit))
        return [Sighting(*row) for row in rows]


def copy(store: Store, digest: str) -> Copy | None:
    query = select(copies.c.body, copies.c.media_type, copies.c.extension, copies.c.encoding)
    with store.read() as connection:
        row = connection.execute(query.where(copies.c.digest == digest)).first()
    return Copy(*row) if row else None


def mark(store: Store, which: Filter | Sequence[int], *, read: bool = True) -> None:
    """Mark the mentions that a filter shows, or those with these ids."""
    conditions: list[ColumnElement[bool]]
    conditions = which.conditions() if isinstance(which, Filter) else [mentions.c.id.in_(which)]
    conditions.append(~mentions.c.is_read if read else mentions.c.is_read == True)  # noqa: E712
    with store.read() as connection:
        names = connection.scalars(select(mentions.c.job).where(*conditions).distinct()).all()
    for name in names:
        with store.write() as connection:
            change = update(mentions).where(mentions.c.job == name, *conditions).values(is_read=read)
            count = connection.execute(change).rowcount
            unread = jobs.c.unread - count if read else jobs.c.unread + count
            connection.execute(update(jobs).where(jobs.c.name == name).values(unread=unread))


def hourly_counts(store: Store, job: str | None, since: float) -> list[tuple[str, float, int]]:
    """The job, the start of the hour, and how many mentions were found in it."""
    query = select(activity).where(*_activity_of(job, since))
    with store.read() as connection:
        return [(row.job, row.hour * 3600.0, row.mentions) for row in connection.execute(query)]


def _activity_of(job: str | None, since: float) -> list[ColumnElement[bool]]:
    # Naming the jobs lets the key (job, hour) pass over all the earlier hours.
    named = activity.c.job.in_(select(jobs.c.name)) if job is None else activity.c.job == job
    return [named, activity.c.hour >= int(since // 3600)]


def over_time(
    store: Store, job: str | None, text: str, since: float, until: float
) -> list[tuple[float, int]]:
    """The start of each hour that has mentions, and how many. Only `text` makes this read the mentions."""
    if text.strip():
        hours = mentions.c.found_at / literal_column("3600")
        # A cast truncates on SQLite, which may lack floor(), and rounds on PostgreSQL.
        hour = cast(hours if store.is_sqlite else func.floor(hours), Integer)
        query = select(hour, func.count()).where(*Filter(job, since, until, text).conditions()).group_by(hour)
    else:
        query = select(activity.c.hour, func.sum(activity.c.mentions)).group_by(activity.c.hour)
        query = query.where(*_activity_of(job, since), activity.c.hour < math.ceil(until / 3600))
    with store.read() as connection:
        return [(hour * 3600.0, count) for hour, count in connection.execute(query).all()]


def outlets(store: Store, most: int = 1000) -> list[str]:
    """The outlets that have mentions. It steps through the index, and so does not read every mention."""
    first = select(func.min(mentions.c.outlet).label("name")).cte(recursive=True)
    following = select(func.min(mentions.c.outlet)).where(mentions.c.outlet > first.c.name).scalar_subquery()
    names = first.union_all(select(following).where(first.c.name.is_not(None)))
    with store.read() as connection:
        return list(filter(None, connection.scalars(select(names.c.name).limit(most))))


def newest_id(store: Store) -> int:
    with store.read() as connection:
        return connection.scalar(select(func.max(mentions.c.id))) or 0
