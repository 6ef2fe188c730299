"""What the four matching pipelines have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Self

from scrapy.crawler import Crawler

from wmspider.crawl.ledger import Ledger, ledger_of
from wmspider.crawl.threads import in_thread
from wmspider.extract.limits import LONG_BODY
from wmspider.pipelines.page import PageItem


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
                if _is_long(item):
                    # Otherwise downloads would time out, and the heartbeat stop, while a book is matched.
                    await in_thread(self.work, item)
                else:
                    self.work(item)
        return item

    @abstractmethod
    def work(self, page: PageItem) -> None: ...


def _is_long(page: PageItem) -> bool:
    return len(page.body) > LONG_BODY or (page.document is not None and page.document.kind == "pdf")
