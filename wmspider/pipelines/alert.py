"""Commits a page with its mentions and their alerts. Only a page with new mentions goes on to the feeds."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from wmspider.crawl.ledger import Ledger, ledger_of
from wmspider.extract import Document, normalized
from wmspider.items import Copy, Mention
from wmspider.job.values import compile_pattern
from wmspider.mentions import find_mentions
from wmspider.pipelines.page import PageItem
from wmspider.pipelines.room import TOO_MUCH, Room
from wmspider.store.crawling import pages

MENTION_FIELDS = ("left", "match", "right", "sentence", "output", "url")


class Alert:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._ignore = [compile_pattern(pattern) for pattern in ledger.job.ignore]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(ledger_of(crawler))

    async def process_item(self, item: PageItem) -> dict[str, Any]:
        with self._ledger.handling(item):
            visit = self._visit(item)
        if item.is_postponed:
            self._ledger.counts.failed += 1
        elif item.document:
            self._ledger.counts.pages += 1
            self._ledger.counts.unchanged += item.unchanged
        new = await self._ledger.commit(visit, None if item.is_postponed else item.marks)
        item.on_done()
        if not new or not item.document:
            raise DropItem("no new mention")
        return {
            "job": self._ledger.job.name,
            "url": item.url,
            "title": item.document.title,
            "fetched_at": f"{datetime.fromtimestamp(self._ledger.store.clock(), UTC):%Y-%m-%dT%H:%M:%SZ}",
            "mentions": [{name: getattr(mention, name) for name in MENTION_FIELDS} for mention in new],
        }

    def _visit(self, page: PageItem) -> pages.Visit:
        if page.unchanged:
            return pages.Unchanged(page.url, page.links, page.etag, page.last_modified)
        document = page.document
        for problem in document.problems if document else ():
            self._ledger.report(page.url, problem)
        mentions = self._mentions(page, document) if document else ()
        if page.cut:
            self._ledger.report(page.url, page.cut)
        elif page.partial:
            self._ledger.report(
                page.url, f"the query took too many steps in {len(page.partial)} of its blocks"
            )
        return pages.Read(
            url=page.url,
            title=document.title if document else "",
            blocks=page.texts,
            text_hash=page.text_hash,
            revision=None if page.is_postponed else self._ledger.revision,
            mentions=mentions,
            copy=Copy(page.body, document.media_type, document.extension, document.encoding)
            if document
            else None,
            links=page.links,
            etag=page.etag,
            last_modified=page.last_modified,
            is_partial=bool(page.cut or page.partial),
        )

    def _mentions(self, page: PageItem, document: Document) -> list[Mention]:
        pairs = zip(document.blocks, page.passages, strict=True)
        matched = {normalized(block): found for block, passage in pairs if (found := page.matches(passage))}
        room = Room()
        kept = {block: room.take(matches) for block, matches in matched.items()}
        if room.overflowed:
            page.cut = TOO_MUCH
        return [
            mention
            for block, matches in kept.items()
            for mention in find_mentions(page.url, block, matches, base=document.base, ignore=self._ignore)
        ]
