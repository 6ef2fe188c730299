"""What each item means for the run's counts, its fault log and the store."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from wmspider.extract import Document
from wmspider.extract.article import ArticleSelectors, read_article
from wmspider.frontier.links import Links
from wmspider.frontier.revisit import NO_TEXT_HASH
from wmspider.items import Copy, FailureItem, Fault, Mention, NotModifiedItem, RedirectItem
from wmspider.job.values import compile_pattern, format_duration
from wmspider.run import search_time
from wmspider.run.context import RunContext
from wmspider.run.page import PageItem
from wmspider.run.threads import in_store_thread
from wmspider.search.limits import Cut
from wmspider.search.mentions import page_mentions
from wmspider.search.searcher import PageSearch
from wmspider.store.crawling import pages

Item = PageItem | NotModifiedItem | RedirectItem | FailureItem
_CUTS = {
    Cut.STEPS: "the query took too many steps in some of its blocks",
    Cut.MATCHES: "the query matches too much of this page, so some matches were left out",
    Cut.TIME: "the search was cut short after {}; a larger max_time allows more",
    Cut.STOPPED: "the run ended while this page was searched",
}


class Recorder:
    def __init__(self, context: RunContext) -> None:
        self._context, self._counts, self._writer = context, context.counts, context.writer
        self._ignore = [compile_pattern(pattern) for pattern in context.job.ignore]

    async def record(self, item: Item) -> list[Mention]:
        """Returns the item's new mentions. Only a page is waited for until it is committed."""
        match item:
            case PageItem():
                return await self._record_page(item)
            case NotModifiedItem():
                self._counts.pages += 1
                self._counts.unchanged += 1
                self._writer.write(pages.Unchanged(item.url))
            case RedirectItem():
                links = Links([item.target], [], inside=item.inside)
                digest = hashlib.blake2b(ascii(links).encode(), digest_size=20).digest()
                self._writer.write(self._without_text(item.url, digest, links))
            case FailureItem():
                self._record_failure(item)
        return []

    def _record_failure(self, item: FailureItem) -> None:
        counts, faults = self._counts, self._context.faults
        faults.first = faults.first or f"{item.url}: {item.cause}"
        counts.failed += item.fault is Fault.ERROR
        counts.unreadable += item.fault in (Fault.NOT_TEXT, Fault.DAMAGED)
        counts.skipped += item.fault is Fault.ROBOTS
        if item.fault in (Fault.ERROR, Fault.DAMAGED) or (item.fault is Fault.ROBOTS and item.is_seed):
            faults.report(item.url, item.cause)
        if item.is_final:
            self._writer.write(self._without_text(item.url, NO_TEXT_HASH, Links([])))
        elif item.fault is not Fault.ROBOTS:
            self._writer.write(pages.Failed(item.url))

    def _without_text(self, url: str, digest: bytes, links: Links) -> pages.Read:
        return pages.Read(url, "", (), digest, self._context.revision, links=links.as_json())

    async def _record_page(self, page: PageItem) -> list[Mention]:
        visit: pages.Visit
        cut = None
        if page.document is None or page.search is None:
            visit = pages.Read(page.url, "", (), NO_TEXT_HASH, self._context.revision, etag=page.etag)
        elif page.is_unchanged:
            visit = pages.Unchanged(page.url, page.links, page.etag, page.last_modified)
        else:
            visit, cut = self._searched(page, page.document, page.search)
        if cut is Cut.STOPPED:
            self._writer.lose(page.url, _CUTS[cut])
        elif page.document:
            self._counts.pages += 1
            self._counts.unchanged += page.is_unchanged
        page.is_recorded = True
        if cut is Cut.TIME:
            await in_store_thread(search_time.note_cut, self._context.store, self._context.job)
        return await self._writer.write(visit, page.marks)

    def _searched(
        self, page: PageItem, document: Document, search: PageSearch
    ) -> tuple[pages.Read, Cut | None]:
        context, query = self._context, self._context.job.name
        limits = context.searcher.limits
        selectors = ArticleSelectors(**dict(context.job.article))
        article = page.article or read_article(document, page.url, selectors=selectors)
        mentions: Sequence[Mention] = ()
        cut = None
        if query in search.results:
            mentions = page_mentions(
                search,
                query,
                document.blocks,
                limits,
                url=page.url,
                base=document.base,
                ignore=self._ignore,
                article=article,
            )
            cut = search.results[query].cut
        for problem in document.problems:
            context.faults.report(page.url, problem)
        if cut and cut is not Cut.STOPPED:
            context.faults.report(page.url, _CUTS[cut].format(format_duration(limits.seconds)))
        visit = pages.Read(
            url=page.url,
            title=document.title,
            blocks=search.texts,
            text_hash=page.text_hash,
            revision=None if cut is Cut.STOPPED else context.revision,
            mentions=mentions,
            copy=Copy(page.body, document.media_type, document.extension, document.encoding),
            links=page.links,
            etag=page.etag,
            last_modified=page.last_modified,
            is_partial=cut is not None,
            document=document,
            article=article,
        )
        return visit, cut
