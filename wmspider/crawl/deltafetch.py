"""scrapy-deltafetch, kept by job in the store."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_deltafetch import DeltaFetch

from wmspider.crawl.walk import Walk, walk_of


class Revisits(DeltaFetch):  # type: ignore[misc]
    """Drops the requests for last-level pages that `revisit` says are not due.

    The stock class skips every page that once gave an item, keeps one dbm file for all jobs, and marks a
    page before its pipelines have run. Here a page is known once it has been committed to the store.
    """

    def __init__(self, walk: Walk, crawler: Crawler) -> None:
        super().__init__(dir=None, reset=crawler.settings.getbool("DELTAFETCH_RESET"), stats=crawler.stats)
        self._walk = walk

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(walk_of(crawler), crawler)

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
        return self._walk.only_due([output]) if isinstance(output, Request) and not self.reset else [output]
