"""Reading stored mentions, and marking them as read."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, func, literal, select, tuple_, union_all, update

from wmspider.items import Copy
from wmspider.store.database import Store, chunks
from wmspider.store.findings import reads
from wmspider.store.prepared import Prepared
from wmspider.store.tables.crawling import jobs, pages
from wmspider.store.tables.findings import activity, copies, mentions, sightings
from wmspider.text.folding import fold

Cursor = tuple[float, int]
ROLES = ("title", "lead", "body", "caption", "comment", "teaser", "furniture")
_COPY = Prepared(
    select(*copies.c["body", "media_type", "extension", "encoding"]).where(
        copies.c.digest == bindparam("digest")
    )
)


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
    `reader` is the user whose read marks count; with None they are the owner's.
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
    reader: int | None = field(default=None, compare=False)

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions = [_has(mentions.c.search, fold(word)) for word in self.text.split()]
        if self.job is not None:
            conditions.append(mentions.c.job == self.job)
        if self.since is not None:
            conditions.append(mentions.c.found_at >= self.since)
        if self.until is not None:
            conditions.append(mentions.c.found_at < self.until)
        if self.unread:
            conditions.append(reads.is_unread(self.reader))
        if self.run_id is not None:
            conditions.append(mentions.c.run_id == self.run_id)
        if self.up_to_id is not None:
            # The sum keeps the planner on the indexes that give the order.
            conditions.append(mentions.c.id + 0 <= self.up_to_id)
        return conditions + self.of_the_article()

    def of_the_article(self) -> list[ColumnElement[bool]]:
        conditions = [_has(mentions.c.author_search, word) for word in fold(self.author).split()]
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


def _has(column: ColumnElement[str], folded: str) -> ColumnElement[bool]:
    """Folding spells đ as dj, but people also type a bare d for it."""
    found = column.contains(folded, autoescape=True)
    if "d" not in folded.replace("dj", ""):
        return found
    return found | func.replace(column, "dj", "d").contains(folded.replace("dj", "d"), autoescape=True)


def _mentions(reader: int | None) -> Select[*tuple[Any, ...]]:
    names = (each.name for each in fields(StoredMention))
    return select(*(reads.is_read(reader) if name == "is_read" else mentions.c[name] for name in names))


def page_of(
    store: Store, wanted: Filter, limit: int, after: Cursor | None = None, *, oldest_first: bool = False
) -> list[StoredMention]:
    """Up to `limit` mentions, newest first, that come after the cursor in that order."""
    order = (mentions.c.found_at, mentions.c.id)
    query = _mentions(wanted.reader).limit(limit)
    if wanted.unread and reads.has_many_unread(store, wanted.reader):
        query, wanted = query.where(~reads.is_read(wanted.reader)), replace(wanted, unread=False)
    query = query.where(*wanted.conditions())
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


def by_id(store: Store, ids: Sequence[int], reader: int | None = None) -> list[StoredMention]:
    """Those that are still stored, in the order they were found."""
    found = []
    with store.read() as connection:
        for part in chunks(sorted(ids)):
            rows = connection.execute(
                _mentions(reader).where(mentions.c.id.in_(part)).order_by(mentions.c.id)
            )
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


def block_of(store: Store, mention_id: int) -> str:
    """The paragraph that it was found in, without its counters and times."""
    with store.read() as connection:
        return connection.scalar(select(mentions.c.block).where(mentions.c.id == mention_id)) or ""


def copy(store: Store, digest: str) -> Copy | None:
    with store.read() as connection:
        rows = _COPY(connection, {"digest": digest})
    return Copy(*rows[0]) if rows else None


def mark(
    store: Store, which: Filter | Sequence[int], *, read: bool = True, reader: int | None = None
) -> list[int]:
    """Mark the mentions that a filter shows, or those with these ids. Returns the ids that changed."""
    if isinstance(which, Filter):
        return _mark(store, replace(which, reader=reader).conditions(), read, reader)
    return [each for part in chunks(which) for each in _mark(store, [mentions.c.id.in_(part)], read, reader)]


def _mark(store: Store, conditions: list[ColumnElement[bool]], read: bool, reader: int | None) -> list[int]:
    if reader is not None:
        return reads.mark(store, reader, conditions, read=read)
    conditions.append(~mentions.c.is_read if read else mentions.c.is_read == True)  # noqa: E712
    with store.read() as connection:
        names = connection.scalars(select(mentions.c.job).where(*conditions).distinct()).all()
    changed: list[int] = []
    for name in names:
        with store.write() as connection:
            change = update(mentions).where(mentions.c.job == name, *conditions).values(is_read=read)
            ids = connection.scalars(change.returning(mentions.c.id)).all()
            unread = jobs.c.unread - len(ids) if read else jobs.c.unread + len(ids)
            connection.execute(update(jobs).where(jobs.c.name == name).values(unread=unread))
        changed += ids
    return changed


class Totals(NamedTuple):
    mentions: int
    unread: int


def totals(store: Store, wanted: Filter, after_id: int = 0) -> Totals:
    """Of what the filter lets through. For a job, or its unread, no mention is read."""
    is_whole = not after_id and wanted == Filter(wanted.job, unread=wanted.unread)
    if is_whole and wanted.reader is not None:
        by_job = reads.unread_by_job(store, wanted.reader)
        unread = sum(count for job, count in by_job.items() if wanted.job in (None, job))
        return Totals(unread if wanted.unread else totals(store, Filter(wanted.job)).mentions, unread)
    if is_whole:
        query = select(func.sum(jobs.c.unread if wanted.unread else jobs.c.mentions), func.sum(jobs.c.unread))
        query = query if wanted.job is None else query.where(jobs.c.name == wanted.job)
    else:
        query = select(func.count(), func.count().filter(~reads.is_read(wanted.reader))).select_from(mentions)
        query = query.where(*wanted.conditions())
        query = query.where(mentions.c.id > after_id) if after_id else query
    with store.read() as connection:
        return Totals(*(int(count or 0) for count in connection.execute(query).one()))


def hourly_counts(
    store: Store, job: str | None, edges: Sequence[float], *, by_job: bool = True
) -> list[tuple[str, float, int]]:
    """A job, a time and a count. The counts between two `edges` add up to the job's mentions there.

    Without `by_job`, only the sum over all the jobs is right, and far fewer rows are read.
    """
    # Naming the jobs lets the key (job, hour) pass over all the earlier hours.
    named = activity.c.job.in_(select(jobs.c.name)) if job is None else activity.c.job == job
    hours = select(func.min(activity.c.job), activity.c.hour, func.sum(activity.c.mentions))
    hours = hours.where(named, activity.c.hour.between(int(edges[0] // 3600), int(edges[-1] // 3600)))
    hours = hours.group_by(*[activity.c.job] * by_job, activity.c.hour)
    # In a zone such as India's a day starts inside an hour, whose later part is counted here and moved.
    parts = [
        select(mentions.c.job, literal(edge), func.count())
        .where(*Filter(job, edge, edge - edge % 3600 + 3600).conditions())
        .group_by(mentions.c.job)
        for edge in edges
        if edge % 3600
    ]
    with store.read() as connection:
        found = [(name, hour * 3600.0, count) for name, hour, count in connection.execute(hours).all()]
        for name, edge, count in connection.execute(union_all(*parts)) if parts else ():
            found += [(name, edge - edge % 3600, -count), (name, edge, count)]
    return found


def over_time(store: Store, wanted: Filter, edges: Sequence[float]) -> list[tuple[float, int]]:
    """As `hourly_counts`, for what a filter lets through. Any but a job's makes this read the mentions."""
    if wanted == Filter(wanted.job):
        return [row[1:] for row in hourly_counts(store, wanted.job, edges, by_job=False)]
    since, until = wanted.since or 0, edges[-1] if wanted.until is None else wanted.until
    spans = (replace(wanted, since=max(a, since), until=min(b, until)) for a, b in pairwise(edges))
    counts = (select(func.count()).where(*span.conditions()).scalar_subquery() for span in spans)
    with store.read() as connection:
        return list(zip(edges, connection.execute(select(*counts)).one(), strict=False))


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
