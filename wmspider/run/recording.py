"""What each item means for the run's counts, its fault log and the store."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from wmspider.extract import Document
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
from wmspider.store import visits
from wmspider.store.crawling import pages

Item = PageItem | NotModifiedItem | RedirectItem | FailureItem
_CUTS = {
    Cut.STEPS: "the query took too many steps in some of its blocks",
    Cut.MATCHES: "the query matches too much of this page, so some matches were left out",
    Cut.TIME: "the search was cut short after {}; a larger max_time allows more",
    Cut.STOPPED: "the run ended while this page was searched",
}


def save_links(context: RunContext, url: str) -> None:
    """Store the links seen so far. They must be committed no later than the page at `url`."""
    if links := context.traversal.take_links():
        urls = [link.url for link in links]
        context.unstored_links.update(urls)
        stored = context.writer.write(pages.Seen(url, links))
        stored.add_done_callback(lambda _: context.unstored_links.difference_update(urls))


class Recorder:
    def __init__(self, context: RunContext) -> None:
        self._context, self._counts, self._writer = context, context.counts, context.writer
        self._ignore = [compile_pattern(pattern) for pattern in context.job.ignore]

    async def record(self, item: Item) -> list[Mention]:
        """Returns the item's new mentions. Only a page is waited for until it is committed."""
        save_links(self._context, item.url)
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
                self._counts.skipped += item.fault is Fault.OUT_OF_SCOPE
                self._writer.write(self._without_text(item, digest, links))
            case FailureItem():
                self._record_failure(item)
        return []

    def _record_failure(self, item: FailureItem) -> None:
        if not item.is_echo:
            self._count(item.url, item.fault, item.cause, is_seed=item.is_seed)
        if item.is_final:
            self._writer.write(self._without_text(item, NO_TEXT_HASH, Links([])))
        else:
            self._writer.write(pages.Failed(item.url, item.fault, self._context.faults.redact(item.cause)))

    def _count(self, url: str, fault: Fault, cause: str, *, is_seed: bool = False) -> None:
        """Count a page that was not read, and report it unless that is routine."""
        counts, faults = self._counts, self._context.faults
        faults.first = faults.first or f"{url}: {cause}"
        if fault is Fault.ROBOTS:
            counts.skipped += 1
        elif fault in (Fault.NOT_TEXT, Fault.DAMAGED):
            counts.unreadable += 1
        else:
            counts.failed += 1
        if fault is not Fault.NOT_TEXT and (is_seed or fault is not Fault.ROBOTS):
            faults.report(url, cause)

    def _without_text(
        self, item: PageItem | RedirectItem | FailureItem, digest: bytes, links: Links
    ) -> visits.Read:
        revision, cause = self._context.revision, self._context.faults.redact(item.cause)
        return visits.Read(
            item.url, "", (), digest, revision, links=links.as_json(), fault=item.fault, cause=cause
        )

    async def _record_page(self, page: PageItem) -> list[Mention]:
        visit: visits.Visit
        cut = None
        if page.document is None or page.search is None:
            visit = replace(self._without_text(page, NO_TEXT_HASH, Links([])), etag=page.etag)
        elif page.is_unchanged:
            visit = pages.Unchanged(
                page.url, page.links, page.etag, page.last_modified, page.is_validator_wrong
            )
        else:
            visit, cut = self._searched(page, page.document, page.search)
            if page.fault is Fault.WALL and not (visit.mentions or (visit.topics and visit.topics.hits)):
                visit = pages.Failed(page.url, page.fault, page.cause)
        if cut is Cut.STOPPED:
            self._writer.lose(page.url, _CUTS[cut])
        elif page.fault and (page.document is None or isinstance(visit, pages.Failed)):
            self._count(page.url, page.fault, page.cause)
        else:
            self._counts.pages += 1
            self._counts.unchanged += page.is_unchanged
            self._context.faults.without_text += page.fault in (Fault.SHELL, Fault.UNSELECTED, Fault.NO_TEXT)
        page.mark_recorded()
        if cut is Cut.TIME:
            await in_store_thread(search_time.note_cut, self._context.store, self._context.job)
        return await self._writer.write(visit, page.marks)

    def _searched(
        self, page: PageItem, document: Document, search: PageSearch
    ) -> tuple[visits.Read, Cut | None]:
        context, query = self._context, self._context.job.name
        limits = context.searcher.limits
        article, topics = page.article, context.clipping.searcher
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
        visit = visits.Read(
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
            # A notice that holds a mention is worth keeping, and still not the page.
            fault=Fault.DOUBTFUL if page.fault is Fault.WALL else page.fault,
            cause=page.cause,
            is_silent=page.is_silent,
            is_validator_wrong=page.is_validator_wrong,
            topics=page.topics.searched if page.topics else topics.unsearched() if topics else None,
        )
        return visit.with_article(document, article) if article else visit, cut
