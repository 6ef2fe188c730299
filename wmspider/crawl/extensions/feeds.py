"""Feed exports: the run's own JSON Lines file, and those that `-O` names."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from wmspider.crawl import compat
from wmspider.crawl.meta import context_of
from wmspider.errors import WmspiderError
from wmspider.run import artifacts


class Feeds:
    """Wraps Scrapy's feed extension, which only logs a failure and lets the run succeed."""

    def __init__(self, crawler: Crawler) -> None:
        self._context = context = context_of(crawler)
        self._stats = crawler.stats
        self._path = artifacts.feed_path(context.home, context.job.name, context.run.id)
        self._named = None
        if crawler.settings.getdict("FEEDS"):
            from scrapy.extensions.feedexport import FeedExporter

            try:
                self._named = FeedExporter(crawler)
            except NotConfigured:
                raise WmspiderError("the feed's format or place is not supported") from None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        self = cls(crawler)
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._write, signals.item_scraped)
        crawler.signals.connect(self._close, signals.spider_closed)
        return self

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._context.faults.fail(
                WmspiderError(f"cannot write the feed: {error.strerror}", path=error.filename)
            )
        except Exception as error:
            self._context.faults.fail(error)

    def _open(self, spider: Spider) -> None:
        with self._writing():
            self._path.write_bytes(b"")
            if self._named:
                self._named.open_spider(spider)

    def _write(self, item: Any, spider: Spider) -> None:
        with self._writing():
            with self._path.open("a", encoding="utf-8", errors="replace", newline="") as file:
                file.write(json.dumps(ItemAdapter(item).asdict(), ensure_ascii=False) + "\n")
            if self._named:
                self._named.item_scraped(item, spider)

    async def _close(self, spider: Spider) -> None:
        if not self._named:
            return
        with self._writing():
            compat.flush_feeds(self._named)
            await self._named.close_spider(spider)
        if any(name.startswith("feedexport/failed_count") for name in self._stats.get_stats()):
            self._context.faults.fail("the feed could not be stored")
