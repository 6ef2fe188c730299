"""scrapy-deltafetch, kept by job in the store."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_deltafetch import DeltaFetch

from wmspider.crawl.meta import fetch_of, spider_of


class Revisits(DeltaFetch):  # type: ignore[misc]
    """Drops the requests for last-level pages that `revisit` says are not due.

    The stock class skips every page that once gave an item, keeps one dbm file for all jobs, and marks a
    page before its pipelines have run. Here a page is known once it has been committed to the store.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(dir=None, reset=crawler.settings.getbool("DELTAFETCH_RESET"), stats=crawler.stats)
        self._spider = spider_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            for kept in self._due(output):
                yield kept

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            for kept in self._due(output):
                yield kept

    def _due(self, output: Any) -> Iterable[Any]:
        step = fetch_of(output).step if isinstance(output, Request) else None
        if step is None or self.reset:
            return [output]
        due = self._spider.context.traversal.only_due(step)
        return [output if each is step else self._spider.request(each) for each in due]
