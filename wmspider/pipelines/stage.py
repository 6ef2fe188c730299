"""What the four matching pipelines have in common."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from typing import Self

from scrapy.crawler import Crawler

from wmspider.crawl.ledger import Ledger, ledger_of
from wmspider.fst.interrupt import Interrupted, until
from wmspider.pipelines.page import PageItem

_BRIEF = 1.0  # seconds for which downloads and the heartbeat may wait


class Stage(ABC):
    """Pages pass a stage one at a time and in order, so the matcher is never shared between threads."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.matcher = ledger.matcher

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(ledger_of(crawler))

    async def process_item(self, item: PageItem) -> PageItem:
        with self.ledger.handling(item):
            async with self.ledger.matching:
                await self.perform(item)
        return item

    async def perform(self, page: PageItem) -> None:
        """Work on the reactor, briefly. A slower page loses its batch, and `Locate` starts anew."""
        end = time.monotonic() + _BRIEF
        try:
            with until(lambda: time.monotonic() > end):
                self.work(page)
        except Interrupted:
            page.batch = None

    @abstractmethod
    def work(self, page: PageItem) -> None: ...
