"""Scrapy's scheduler, over the frontier's queue."""

from __future__ import annotations

from collections import Counter
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from wmspider.crawl import compat
from wmspider.crawl.meta import context_of, fetch_of
from wmspider.frontier.order import PageQueue
from wmspider.net.addresses import site_of


class PageScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        context = context_of(crawler)
        self._crawler, self._traversal, self._halted = crawler, context.traversal, context.control.halted
        self._seed_links = context.seed_links
        self._queue: PageQueue[Request] = PageQueue(context.traversal)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return not self._halted.is_set() and bool(self._queue)

    def enqueue_request(self, request: Request) -> bool:
        fetch = fetch_of(request)
        if fetch.step is None:
            if self._traversal.budget <= 0:
                return False
            fetch.step = self._traversal.step_for(request.url)
        self._queue.push(fetch.step, request)
        return True

    def next_request(self) -> Request | None:
        if self._halted.is_set() or self._seed_links:
            return None
        return self._queue.pop(Counter(map(site_of, compat.active_urls(self._crawler))))
