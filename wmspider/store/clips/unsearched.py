"""The versions that a job has read and topics have yet to judge."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, literal, select, update

from wmspider.store.archive.writing import lock
from wmspider.store.crawling import bookmarks, pages
from wmspider.store.database import Store, chunks
from wmspider.store.findings import copies
from wmspider.store.tables.archive import articles, readings
from wmspider.store.tables.clips import topics, unsearched
from wmspider.store.tables.crawling import runs

ALL_TOPICS = ""
COPIES_KEPT = 30 * 86400.0  # seconds; a later clip has the archive's text for its copy
_LOADING = 600.0  # seconds that may pass between reading the topics and a run's start
_BEAT = 2.0  # a run that died is taken to have ended at its last heartbeat
_MARK = "topics seen"  # the job's runs have used every topic up to this id


class Entry(NamedTuple):
    """With `tries`, a full search left it open. `copy` is of the page that was read, if any was."""

    topic: str
    article_id: int
    version_id: int
    read_at: float
    is_silent: bool
    tries: int = 0
    copy: str | None = None
    copy_url: str | None = None


class Backlog(NamedTuple):
    """A topic's articles that are `waiting` for a search, and those that one has left `undecided`."""

    waiting: int = 0
    undecided: int = 0


_ENTRIES = select(unsearched.c.id, *(unsearched.c[name] for name in Entry._fields))


def add(connection: Connection, job: str, entries: Iterable[Entry]) -> None:
    if rows := [{"job": job, **entry._asdict()} for entry in entries]:
        connection.execute(insert(unsearched), rows)


def remove(connection: Connection, ids: Sequence[int]) -> None:
    for part in chunks(ids):
        gone = delete(unsearched).where(unsearched.c.id.in_(part)).returning(unsearched.c.copy)
        copies.drop_unused(connection, connection.scalars(gone).all())


def topics_of(store: Store, job: str) -> dict[str, bool]:
    """The topics that have entries, and whether any is still to be tried."""
    query = select(unsearched.c.topic, func.min(unsearched.c.tries)).where(unsearched.c.job == job)
    with store.read() as connection:
        return {topic: not tries for topic, tries in connection.execute(query.group_by(unsearched.c.topic))}


def articles_of(store: Store, job: str, names: Collection[str]) -> list[int]:
    """The articles that any of the topics is still to try, in the order in which they were read."""
    query = select(func.min(unsearched.c.id), unsearched.c.article_id).group_by(unsearched.c.article_id)
    query = query.where(unsearched.c.job == job, unsearched.c.tries == 0)
    with store.read() as connection:
        parts = (query.where(unsearched.c.topic.in_(part)) for part in chunks(list(names)))
        rows = [row for part in parts for row in connection.execute(part)]
    return list(dict.fromkeys(article_id for _, article_id in sorted(rows)))


def of_article(connection: Connection, job: str, article_id: int) -> dict[int, Entry]:
    """Those that are still to be tried, by id, oldest first."""
    query = _ENTRIES.where(
        unsearched.c.article_id == article_id, unsearched.c.job == job, unsearched.c.tries == 0
    )
    return {row[0]: Entry(*row[1:]) for row in connection.execute(query.order_by(unsearched.c.id))}


def backlog(store: Store) -> dict[str, Backlog]:
    count = func.count(unsearched.c.article_id.distinct())
    query = select(
        unsearched.c.topic, count.filter(unsearched.c.tries == 0), count.filter(unsearched.c.tries > 0)
    )
    with store.read() as connection:
        return {row[0]: Backlog(*row[1:]) for row in connection.execute(query.group_by(unsearched.c.topic))}


def undecided(store: Store, topic: str, limit: int = 20) -> list[str]:
    """The addresses of the newest articles that the topic's search has left open."""
    its = select(unsearched.c.article_id).where(unsearched.c.topic == topic, unsearched.c.tries > 0)
    query = select(articles.c.url).where(articles.c.id.in_(its)).order_by(articles.c.id.desc())
    with store.read() as connection:
        return list(connection.scalars(query.limit(limit)))


def forget(store: Store, *, job: str | None = None, topic: str | None = None) -> None:
    """Give up the entries of a job, of a topic, or of both."""
    chosen = [
        unsearched.c[name] == value
        for name, value in {"job": job, "topic": topic}.items()
        if value is not None
    ]
    while ids := _some(store, *chosen):
        with store.write() as connection:
            lock(connection)
            remove(connection, ids)


def drop_old_copies(store: Store, job: str) -> None:
    """A topic that nobody mends must not keep every page that is read."""
    old = (
        unsearched.c.job == job,
        unsearched.c.read_at < store.clock() - COPIES_KEPT,
        unsearched.c.copy.is_not(None),
    )
    while ids := _some(store, *old):
        with store.write() as connection:
            lock(connection)
            digests = connection.scalars(select(unsearched.c.copy).where(unsearched.c.id.in_(ids))).all()
            connection.execute(
                update(unsearched).where(unsearched.c.id.in_(ids)).values(copy=None, copy_url=None)
            )
            copies.drop_unused(connection, digests)


def _some(store: Store, *conditions: ColumnElement[bool]) -> Sequence[int]:
    with store.read() as connection:
        return connection.scalars(select(unsearched.c.id).where(*conditions).limit(500)).all()


def add_missed(store: Store, job: str, sources: Mapping[str, str], *, is_silent: bool) -> None:
    """Add what the job read after a topic was saved, in a run that had begun before.

    `sources` has the hash of each topic's file, as the run that is starting has it.
    """
    mark = known = int(pages.bookmark(store, job, _MARK) or 0)
    its = readings.c.job == job
    with store.read() as connection:
        news = connection.execute(
            select(topics).where(topics.c.id > mark, ~topics.c.is_gone).order_by(topics.c.id)
        ).all()
        last_read = connection.scalar(
            select(readings.c.read_at).where(its).order_by(readings.c.id.desc()).limit(1)
        )
    if not news:
        return
    with store.write() as connection:
        lock(connection)
        for topic in news:
            if sources.get(topic.name) != topic.source:
                break  # this run too began before it was saved
            mark = topic.id
            if last_read and topic.saved_at <= last_read and _was_running(connection, job, topic.saved_at):
                values = (literal(job), literal(topic.name), readings.c.article_id, readings.c.version_id)
                missed = select(*values, readings.c.read_at, literal(is_silent), literal(0))
                missed = missed.where(its, readings.c.is_new, readings.c.read_at >= topic.saved_at)
                connection.execute(
                    insert(unsearched).from_select(
                        ["job", *Entry._fields[:6]], missed.order_by(readings.c.id)
                    )
                )
        bookmarks.write(connection, job, {_MARK: str(mark)} if mark > known else {})


def _was_running(connection: Connection, job: str, moment: float) -> bool:
    """A file's time alone is not trusted: a wrong clock would make old articles alert."""
    during = (runs.c.started_at - _LOADING <= moment, runs.c.finished_at + _BEAT >= moment)
    return bool(connection.scalar(select(exists().where(runs.c.job == job, *during))))
