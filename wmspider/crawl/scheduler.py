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
        self._unstored = context.unstored_links
        self._queue: PageQueue[Request] = PageQueue(context.traversal)
        self._next: Request | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return not self._halted.is_set() and bool(self._next or self._queue)

    def enqueue_request(self, request: Request) -> bool:
        fetch = fetch_of(request)
        if fetch.step is None:
            if self._traversal.budget <= 0:
                return False
            fetch.step = self._traversal.step_for(request.url)
        self._queue.push(fetch.step, request)
        return True

    def next_request(self) -> Request | None:
        if self._halted.is_set():
            return None
        request = self._next or self._queue.pop(Counter(map(site_of, compat.active_urls(self._crawler))))
        step = fetch_of(request).step if request else None
        # A listing may never show its links again, and a busy run is slow to commit.
        must_wait = step is not None and not step.trail and step.node.url in self._unstored
        self._next = request if must_wait else None
        return None if must_wait else request
