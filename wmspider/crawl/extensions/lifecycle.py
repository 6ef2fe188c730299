"""Ties the run's supervisor to Scrapy's signals."""

from __future__ import annotations

import asyncio
from dataclasses import asdict
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from wmspider.crawl import compat
from wmspider.crawl.meta import spider_of
from wmspider.run.page import PageItem
from wmspider.store.crawling import pages


class Lifecycle:
    def __init__(self, crawler: Crawler) -> None:
        spider = spider_of(crawler)
        self._crawler, self._context, self._supervisor = crawler, spider.context, spider.supervisor
        self._watching: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        self = cls(crawler)
        crawler.signals.connect(self.engine_started, signals.engine_started)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)
        crawler.signals.connect(self.engine_stopped, signals.engine_stopped)
        crawler.signals.connect(self.spider_error, signals.spider_error)
        crawler.signals.connect(self.item_error, signals.item_error)
        crawler.signals.connect(self.item_dropped, signals.item_dropped)
        return self

    def engine_started(self) -> None:
        self._supervisor.start()
        self._watching = asyncio.create_task(self._keep_watching())

    async def spider_closed(self, reason: str) -> None:
        if not self._watching:
            self._context.clipping.is_finished.set()
            return
        self._watch()
        if reason not in ("finished", "shutdown"):
            self._context.control.halt(f"closed by Scrapy ({reason})")
        await self._supervisor.clip_the_rest()
        self._watching.cancel()
        await self._supervisor.wind_down()
        self._publish_counts()

    async def engine_stopped(self) -> None:
        if self._watching:
            await self._supervisor.finish()

    def spider_error(self, failure: Failure) -> None:
        self._context.faults.fail(failure.value or "an unknown failure")

    def item_error(self, item: Any, failure: Failure) -> None:
        assert failure.value is not None
        self._context.writer.crash(getattr(item, "url", "an item"), failure.value)
        self._leave_due(item)

    def item_dropped(self, item: Any, exception: Exception) -> None:
        if isinstance(item, PageItem) and not item.is_recorded:
            self._context.writer.lose(item.url, f"a pipeline dropped it before it was stored: {exception}")
            self._leave_due(item)

    def _leave_due(self, item: Any) -> None:
        if isinstance(item, PageItem) and not item.is_recorded:
            self._context.writer.write(pages.Failed(item.url, cause="a pipeline failed or dropped it"))
            item.on_done()

    async def _keep_watching(self) -> None:
        while True:
            self._watch()
            self._publish_counts()
            compat.wake(self._crawler)
            await asyncio.sleep(0.1)

    def _watch(self) -> None:
        if not self._crawler.crawling:  # Scrapy got SIGTERM or Ctrl-C, and would wait for every download
            self._context.control.stop("stopped by a signal")
        elif not self._context.job.url and compat.is_closing(self._crawler):
            self._context.control.halt()  # or `start()` would read on
        else:
            self._supervisor.check_time()

    def _publish_counts(self) -> None:
        for name, count in asdict(self._supervisor.counts).items():
            self._crawler.stats.set_value(f"wmspider/{name}", count)
