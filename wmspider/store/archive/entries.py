"""Feed entries. One whose page cannot be read is all that is known of its article, and is kept as partial."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, delete, select

from wmspider.store.archive import revising, texts
from wmspider.store.archive.articles import Filter, version
from wmspider.store.archive.content import Content, Extent, Found, StoredBlock
from wmspider.store.archive.matching import shares_title, untracked
from wmspider.store.archive.writing import Archiving, Kept, Writer
from wmspider.store.crawling import pages, runs
from wmspider.store.database import Store, chunks, insert_new
from wmspider.store.tables.archive import addresses, articles, feed_entries
from wmspider.store.tables.base import shortened

if TYPE_CHECKING:
    from wmspider.extract import Document, Metadata
    from wmspider.extract.article import Article


class _End(NamedTuple):
    """Where an entry's link leads. A redirect is in doubt if it is temporary, or leads to the front page."""

    url: str
    is_in_doubt: bool = False


def said_of(document: Document, article: Article) -> dict[str, Metadata]:
    """What a feed says of each entry, by the address that the entry points to."""
    if not document.entries:
        return {}
    links = {url: entry[0] for at, url in article.targets.items() if (entry := article.blocks[at].entry)}
    return {url: document.entries[link] for url, link in links.items() if link in document.entries}


def hold(writer: Writer, document: Document, article: Article, normalized: Sequence[str]) -> None:
    """Keep a feed's entries until `settle`, but for those whose article has been read."""
    titles: dict[str, str] = {}
    blocks: dict[str, list[StoredBlock]] = defaultdict(list)
    for at, url in article.targets.items():
        if (entry := article.blocks[at].entry) and normalized[at]:
            title = titles.setdefault(url, shortened(entry[1]))
            blocks[url].append(StoredBlock(normalized[at], "title" if normalized[at] == title else "lead"))
    said, rows = said_of(document, article), []
    for url in _unread(writer, list(blocks)):
        row = {"job": writer.job, "url_key": pages.url_key(url), "url": url}
        published, authors = (said[url].published, said[url].authors) if url in said else (None, ())
        content = Content(titles[url], blocks[url]).to_bytes()
        rows.append(row | {"published": published, "authors": authors, "content": content})
    insert_new(writer.connection, feed_entries, rows)


def settle(
    store: Store,
    run: runs.Run,
    archiving: Archiving,
    on_kept: Callable[[Connection, Kept], object] | None = None,
) -> None:
    """At a run's end, archive the entries that gave no article. Those whose page is still to be read wait.

    `on_kept` is called within the transaction of each.
    """
    held = select(feed_entries).where(feed_entries.c.job == run.job)
    with store.read() as connection:
        urls = connection.scalars(held.with_only_columns(feed_entries.c.url)).all()
    for part in chunks(urls, 100):
        ends = _ends(store, run.job, part)
        if not ends:
            continue
        with store.write() as connection:
            runs.hold(connection, run)
            writer = Writer(connection, run.job, archiving, store.clock())
            which = feed_entries.c.url_key.in_([pages.url_key(url) for url in ends])
            unread = set(_unread(writer, [*ends, *(end.url for end in ends.values())]))
            for row in connection.execute(held.where(which)).all():
                if row.url not in unread:
                    continue
                content, url = Content.from_bytes(row.content), untracked(row.url)
                found = Found(
                    row.url, url, content, Extent.PARTIAL, row.published, row.authors, is_entry=True
                )
                if (end := ends[row.url]).url != row.url and _leads_to_it(writer, found, end):
                    found = replace(found, source=end.url, url=untracked(end.url))
                if found.source in unread and (kept := writer.keep(found)) and on_kept:
                    on_kept(connection, kept)
            connection.execute(delete(feed_entries).where(feed_entries.c.job == run.job, which))
            writer.close()


def _ends(store: Store, job: str, urls: Sequence[str]) -> dict[str, _End]:
    """Where each address leads after its redirect, but for those that the job is yet to ask for."""
    states = pages.states(store, job, urls)
    ends = {url: _End(url) for url in urls}
    for url in (url for url, state in states.items() if state.has_links):
        target = pages.redirect_target(pages.links(store, job, url))
        if target and texts.is_empty(store, job, url):
            ends[url] = _End(target, states[url].fault is not None)
    states |= pages.states(store, job, [end.url for url, end in ends.items() if end.url != url])
    waiting = {url for url, state in states.items() if state.revision is None and not state.failures}
    return {url: end for url, end in ends.items() if end.url not in waiting}


def _leads_to_it(writer: Writer, entry: Found, end: _End) -> bool:
    """Whether a redirect ends at the entry's article, and not at a notice that many links end at."""
    if not (article := writer.article_at(end.url)):
        return False
    if not end.is_in_doubt or shares_title(entry, article):
        return True
    return revising.shared(entry.content, version(writer.connection, article.version_id).content) >= 0.5


def _unread(writer: Writer, urls: Sequence[str]) -> list[str]:
    """Those that lead to no whole article that the job has read."""
    by_key = {writer.key(url): url for url in urls}
    read = Filter([writer.job]).conditions()
    whole = select(addresses.c.key).join(articles).where(articles.c.extent != Extent.PARTIAL, *read)
    for part in chunks(list(by_key)):
        for key in writer.connection.scalars(whole.where(addresses.c.key.in_(part))):
            del by_key[key]
    return list(by_key.values())
