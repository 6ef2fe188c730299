"""Clips from the archive: of what topics had yet to judge, and of what a backfill finds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from wmspider.search.article import ArticleText
from wmspider.store.archive import articles
from wmspider.store.archive.articles import StoredArticle, Version
from wmspider.store.archive.writing import lock
from wmspider.store.clips import unsearched, writing
from wmspider.store.clips.reading import PageCopy
from wmspider.store.clips.unsearched import Entry
from wmspider.store.clips.writing import Hit, Origin
from wmspider.store.crawling import runs
from wmspider.store.database import Store
from wmspider.store.tables.archive import readings


class Judged(NamedTuple):
    """Of the topics with no verdict, the `open` ones are to try again, and the `undecided` once edited."""

    hits: Sequence[Hit] = ()
    open: Collection[str] = ()
    undecided: Collection[str] = ()


def judge_article(
    store: Store,
    run: runs.Run,
    article_id: int,
    names: Collection[str],
    judge: Callable[[StoredArticle, ArticleText, Collection[str]], Judged],
) -> None:
    """Have these topics' entries for the article judged, and store the outcome, all or none.

    The newest version comes first, and so gives the clip if the topic holds for several.
    """
    with store.read() as connection:
        entries = {
            n: e
            for n, e in unsearched.of_article(connection, run.job, article_id).items()
            if e.topic in names
        }
        versions = {
            n: articles.version(connection, n) for n in {each.version_id for each in entries.values()}
        }
        article, comments = (
            _if_listed(connection, article_id),
            articles.comments_of(connection, article_id)[1],
        )
    last = {each.topic: each for each in entries.values()}
    by_reading: dict[Entry, list[str]] = defaultdict(list)
    for entry in reversed(entries.values()):
        # NOT may hold for the first page and not for the whole.
        if entry is last[entry.topic] or not versions[entry.version_id].content.has_more:
            by_reading[entry._replace(topic="")].append(entry.topic)
    outcomes = {}
    for reading, topics in by_reading.items():
        content = versions[reading.version_id].content
        text = ArticleText(content.title, content.blocks, comments)
        outcomes[reading] = judge(article, text, topics) if article else Judged()
    with store.write() as connection:
        runs.hold(connection, run)
        lock(connection)
        for reading, (hits, still_open, undecided) in outcomes.items():
            version = versions[reading.version_id]
            pages = _pages(reading, version, list(entries.values()))
            origin = Origin(run.job, run.id, reading.read_at, reading.is_silent)
            if article:
                copies = [PageCopy(each.copy, each.copy_url, each.read_at) for each in pages if each.copy]
                writing.add(connection, article, version, hits, origin, partial(list, copies), store.clock())
            tries = dict.fromkeys(still_open, 0) | dict.fromkeys(undecided, 1)
            again = (page._replace(topic=topic, tries=n) for topic, n in tries.items() for page in pages)
            unsearched.add(connection, run.job, again)
        unsearched.remove(connection, list(entries))


def _if_listed(connection: Connection, article_id: int) -> StoredArticle | None:
    """None for what has turned out to be a later page of another article."""
    is_listed = connection.scalar(select(exists().where(readings.c.article_id == article_id)))
    return articles.by_id(connection, [article_id]).get(article_id) if is_listed else None


def _pages(reading: Entry, version: Version, entries: Sequence[Entry]) -> list[Entry]:
    """The entries whose copies the version was made from."""
    if all(block.part == 1 for block in version.content.blocks):
        return [reading]
    earlier = {each.copy_url: each for each in entries if each.version_id <= version.id and each.copy}
    return list(earlier.values()) if reading.copy else [reading]


def backfill(store: Store, found: Sequence[tuple[StoredArticle, Hit]]) -> int:
    """Clip the articles' versions that were searched, with no alert. Returns how many clips are new."""
    made, now = 0, store.clock()
    with store.write() as connection:
        lock(connection)
        for article, hit in found:
            if _if_listed(connection, article.id):
                version, origin = articles.version(connection, article.version_id), Origin(None, 0, now, True)
                made += writing.add(connection, article, version, [hit], origin, list, now)
    return made
