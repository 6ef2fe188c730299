"""Commits each item with its mentions and alerts. Only a page with new mentions goes on to the feeds."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from wmspider.crawl.meta import context_of
from wmspider.run.context import RunContext
from wmspider.run.page import PageItem
from wmspider.run.recording import Item, Recorder

MENTION_FIELDS = (
    "left",
    "match",
    "right",
    "sentence",
    "output",
    "url",
    "role",
    "outlet",
    "published",
    "authors",
)


class Alert:
    def __init__(self, context: RunContext) -> None:
        self._context, self._recorder = context, Recorder(context)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Item):
            return item
        new = await self._recorder.record(item)
        if isinstance(item, PageItem):
            item.on_done()
        if not (new and isinstance(item, PageItem) and item.document):
            raise DropItem("no new mention")
        return {
            "job": self._context.job.name,
            "url": item.url,
            "title": item.document.title,
            "fetched_at": f"{datetime.fromtimestamp(self._context.store.clock(), UTC):%Y-%m-%dT%H:%M:%SZ}",
            "mentions": [{name: getattr(mention, name) for name in MENTION_FIELDS} for mention in new],
        }
