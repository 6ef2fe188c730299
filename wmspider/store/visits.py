"""The transaction that makes a page count as seen: its state, its article, its findings and their alerts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Self

from sqlalchemy import Connection

from wmspider.items import Mention
from wmspider.store import watching
from wmspider.store.archive import entries, texts
from wmspider.store.archive.articles import StoredArticle
from wmspider.store.archive.content import Found
from wmspider.store.archive.writing import Archiving, Kept, Writer
from wmspider.store.clips.recording import Searched, record
from wmspider.store.clips.writing import Origin
from wmspider.store.crawling import bookmarks, pages, runs
from wmspider.store.database import Store
from wmspider.store.findings import sightings, targets
from wmspider.store.findings.sightings import Alerting
from wmspider.store.findings.targets import Facts, ReadPage

if TYPE_CHECKING:
    from wmspider.extract import Document
    from wmspider.extract.article import Article

_UNSHARED = Archiving(private=True)


@dataclass(frozen=True, slots=True)
class Read(pages.Read):
    """A page with its article or its feed's entries, and what the topics made of it if any sees its job."""

    found: Found | None = None
    feed: tuple[Document, Article] | None = None
    topics: Searched | None = None

    def with_article(self, document: Document, article: Article) -> Self:
        """Only what the archive needs waits for the commit. `blocks` must have a text for every block."""
        is_feed = document.kind == "feed"
        return replace(
            self,
            found=None if is_feed else texts.found_on(self.url, article, self.blocks, document.base),
            feed=(document, article) if is_feed or document.entries else None,
        )


Visit = Read | pages.Unchanged | pages.Failed | pages.Seen


def commit(
    store: Store,
    run: runs.Run,
    visits: Sequence[Visit],
    alerting: Alerting,
    marks: Mapping[str, str] | None = None,
    archiving: Archiving = _UNSHARED,
) -> list[list[Mention]]:
    """Store the visits, their articles, mentions, clips, outbox rows and bookmarks, all or none.

    Returns each visit's new mentions. Raises RunLost if the run no longer holds its job.
    """
    now = store.clock()
    new: list[list[Mention]] = []
    with store.write() as connection:
        runs.hold(connection, run)
        batch = None
        for visit in visits:
            if isinstance(visit, Read):
                batch = batch or _Batch(connection, run, alerting, archiving, now)
                new.append(batch.add(visit))
            else:
                pages.check(connection, run.job, visit, now)
                new.append([])
        if batch:
            batch.close()
        bookmarks.write(connection, run.job, marks or {})
    return new


class _Batch:
    """The pages that are read in one transaction."""

    def __init__(
        self, connection: Connection, run: runs.Run, alerting: Alerting, archiving: Archiving, now: float
    ) -> None:
        self._connection, self._run, self._alerting, self._now = connection, run, alerting, now
        self._archive = Writer(connection, run.job, archiving, now)
        self._read: list[ReadPage] = []

    def add(self, visit: Read) -> list[Mention]:
        connection, run, now = self._connection, self._run, self._now
        page_id = pages.write(connection, run.job, visit, now)
        if visit.revision is None:
            pages.check(connection, run.job, pages.Failed(visit.url), now)
        kept = self._keep(page_id, visit)
        page = sightings.Page(page_id, visit.url, visit.title, visit.copy, visit.is_partial)
        describe = cache(lambda url: self._facts_of(url, visit, kept))
        alerting = replace(self._alerting, silent=True) if visit.is_silent else self._alerting
        found = _with_archived_roles(visit.mentions, kept)
        new, known = sightings.record(connection, run, page, found, alerting, describe, now)
        if visit.copy:
            urls = {visit.url, kept.article.url} if kept else {visit.url}
            self._read.append(ReadPage(urls, visit.copy, kept and _facts(kept.article)))
            targets.note_roles(connection, run, self._read[-1], known, now)
        elif not (visit.blocks or visit.fault) and (target := pages.redirect_target(visit.links)):
            # A redirect that is temporary, or leads to the front page, has a fault.
            targets.redirect_awaited(connection, run.job, visit.url, target)
        if kept:
            watching.compare(self._archive, visit.url, kept, visit.blocks, visit.copy)
        origin = Origin(run.job, run.id, now, alerting.silent)
        topics = visit.topics
        is_clipped = kept and topics and record(connection, kept, topics, origin, visit.url, visit.copy)
        if new or is_clipped:
            pages.watch(connection, page_id, now)
        return new

    def close(self) -> None:
        targets.attach_awaited(self._connection, self._run, self._read, self._now)
        self._archive.close()

    def _keep(self, page_id: int, visit: Read) -> Kept | None:
        if visit.feed and not visit.found:
            entries.hold(self._archive, *visit.feed, visit.blocks)
        return texts.keep(self._archive, page_id, visit.blocks, visit.found)

    def _facts_of(self, url: str, visit: Read, kept: Kept | None) -> Facts:
        """What is known of the article at `url`, which a mention on this page points to."""
        article = (kept and kept.article) if url == visit.url else self._archive.article_at(url)
        if article:
            return _facts(article)
        outlet = self._archive.outlet(url)
        said = entries.said_of(*visit.feed).get(url) if visit.feed else None
        return Facts(outlet, said.published, said.authors) if said else Facts(outlet)


def _facts(article: StoredArticle) -> Facts:
    return Facts(article.outlet, article.published, article.authors)


def _with_archived_roles(found: Sequence[Mention], kept: Kept | None) -> Sequence[Mention]:
    """Only the archive knows that a block stands in most articles of the outlet."""
    if not (found and kept and (repeated := kept.version.content.texts("furniture"))):
        return found
    return [replace(m, role="furniture") if any(m.block in text for text in repeated) else m for m in found]
