"""Feed entries. One whose page cannot be read is all that is known of its article, and is kept as partial."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import Connection, delete, select

from wmspider.store.archive import texts
from wmspider.store.archive.articles import Filter
from wmspider.store.archive.content import Content, Extent, Found, StoredBlock
from wmspider.store.archive.writing import Archiving, Kept, Writer
from wmspider.store.crawling import pages, runs
from wmspider.store.database import Store, chunks, insert_new
from wmspider.store.tables.archive import addresses, articles, feed_entries
from wmspider.store.tables.base import shortened

if TYPE_CHECKING:
    from wmspider.extract import Document, Metadata
    from wmspider.extract.article import Article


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
            unread = set(_unread(writer, list(ends.values())))
            for row in connection.execute(held.where(which)).all():
                if (url := ends[row.url]) in unread:
                    content = Content.from_bytes(row.content)
                    found = Found(
                        url, url, content, Extent.PARTIAL, row.published, row.authors, is_entry=True
                    )
                    if (kept := writer.keep(found)) and on_kept:
                        on_kept(connection, kept)
            connection.execute(delete(feed_entries).where(feed_entries.c.job == run.job, which))
            writer.close()


def _ends(store: Store, job: str, urls: Sequence[str]) -> dict[str, str]:
    """Where each address leads after its redirect, but for those that the job is yet to ask for."""
    states = pages.states(store, job, urls)
    ends = {url: url for url in urls}
    for url in (url for url, state in states.items() if state.has_links):
        links = pages.links(store, job, url)
        if "below" not in links and len(links.get("beside", ())) == 1 and texts.is_empty(store, job, url):
            ends[url] = links["beside"][0]
    states |= pages.states(store, job, [end for url, end in ends.items() if end != url])
    waiting = {url for url, state in states.items() if state.revision is None and not state.failures}
    return {url: end for url, end in ends.items() if end not in waiting}


def _unread(writer: Writer, urls: Sequence[str]) -> list[str]:
    """Those that lead to no whole article that the job has read."""
    by_key = {writer.key(url): url for url in urls}
    read = Filter([writer.job]).conditions()
    whole = select(addresses.c.key).join(articles).where(articles.c.extent != Extent.PARTIAL, *read)
    for part in chunks(list(by_key)):
        for key in writer.connection.scalars(whole.where(addresses.c.key.in_(part))):
            del by_key[key]
    return list(by_key.values())
