"""What the four searching pipelines have in common."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from scrapy.crawler import Crawler

from wmspider.crawl.meta import context_of
from wmspider.fst.interrupt import Interrupted, until
from wmspider.run.context import RunContext
from wmspider.run.page import PageItem
from wmspider.run.threads import in_thread
from wmspider.run.topics.searching import ArticleSearch
from wmspider.search.searcher import PageSearch

_ON_THE_REACTOR = 1.0  # seconds for which downloads and the heartbeat may wait


class Stage(ABC):
    """Pages pass a stage one at a time and in order. Other items pass untouched."""

    def __init__(self, context: RunContext) -> None:
        self.searcher, self._searching = context.searcher, context.searching
        self.topics = context.clipping.searcher

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler))

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            async with self._searching:
                await self.process_page(item)
        return item

    @abstractmethod
    async def process_page(self, page: PageItem) -> None: ...


async def for_topics(step: Callable[[ArticleSearch], None], search: ArticleSearch) -> None:
    if search.is_slow:
        await in_thread(step, search)
    else:
        step(search)


def briefly(step: Callable[[PageSearch], None], page: PageItem) -> None:
    """Take a step of the search on the reactor. If that is too slow, `Locate` starts anew in a thread."""
    if page.search:
        end = time.monotonic() + _ON_THE_REACTOR
        with suppress(Interrupted), until(lambda: time.monotonic() > end):
            step(page.search)
