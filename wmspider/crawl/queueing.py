"""The order of requests: seeds, then new URLs, then the pages that have gone unchecked the longest."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from wmspider.crawl.addresses import site_of
from wmspider.crawl.frontier import Node, Status
from wmspider.crawl.ledger import ledger_of
from wmspider.crawl.walk import walk_of

_OVERDUE = 4  # intervals


class _Rank(IntEnum):
    SEED = 0
    NEW = 1
    HUB = 2
    KNOWN = 3


_Place = tuple[_Rank, float, int, Node]


@dataclass(slots=True)
class _Lane:
    """One site's queue. Overdue pages take every other turn, so an endless site cannot starve them."""

    usual: list[_Place] = field(default_factory=list)
    overdue: list[_Place] = field(default_factory=list)
    last: _Rank = _Rank.SEED

    def next_heap(self) -> list[_Place]:
        for heap in (self.usual, self.overdue):
            while heap and heap[0][3].status is not Status.WAITING:  # a redirect got there first
                heapq.heappop(heap)
        if self.usual and self.overdue:
            rank = self.usual[0][0]
            return self.usual if rank is _Rank.SEED or rank is _Rank.NEW is not self.last else self.overdue
        return self.usual or self.overdue


class PageScheduler(BaseScheduler):
    """Holds nodes, not requests: what a request asks for depends on the node's level when its turn comes."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._ledger, self._walk = ledger_of(crawler), walk_of(crawler)
        self._lanes: dict[str, _Lane] = defaultdict(_Lane)
        self._under_way: deque[Request] = deque()  # retries and redirects
        self._order = count()
        job = self._ledger.job
        # More would only wait out the delay, ahead of any new link that is found meanwhile.
        self._at_once = 4 if job.delay or job.render else 8

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        if self._ledger.halted.is_set():
            return False
        waiting = self._walk.budget > 0 and any(lane.next_heap() for lane in self._lanes.values())
        return bool(self._under_way) or waiting

    def enqueue_request(self, request: Request) -> bool:
        node: Node = request.meta["node"]
        if "trail" in request.meta:
            self._under_way.append(request)
            return True
        self._walk.queue(node)
        rank, since = self._rank(node)
        lane = self._lanes[site_of(node.url)]
        heap = lane.overdue if rank > _Rank.NEW and self._is_overdue(node) else lane.usual
        heapq.heappush(heap, (rank, since, next(self._order), node))
        return True

    def next_request(self) -> Request | None:
        if self._ledger.halted.is_set():
            return None
        if self._under_way:
            return self._under_way.popleft()
        # The last of a page's links may be the new one, so all of them are awaited.
        if self._walk.budget <= 0 or self._walk.announced:
            return None
        busy = Counter(site_of(request.url) for request in self._crawler.engine.downloader.active)
        heads = [
            (heap[0], heap, lane)
            for site, lane in self._lanes.items()
            if busy[site] < self._at_once and (heap := lane.next_heap())
        ]
        if not heads:
            return None
        (rank, _, _, node), heap, lane = min(heads, key=lambda head: head[0])
        if rank is _Rank.KNOWN and self._new_links_may_need_the_rest():
            return None
        heapq.heappop(heap)
        lane.last = rank
        return self._walk.depart(node)

    def _rank(self, node: Node) -> tuple[_Rank, float]:
        frontier = self._walk.frontier
        if node in self._walk.first_seeds:
            return _Rank.SEED, 0
        if node.known is None:
            return _Rank.NEW, node.level
        # While runs are cut short, pages above the last level must take their turn like any other.
        rank = _Rank.KNOWN if frontier.is_last(node) or frontier.catching_up else _Rank.HUB
        return rank, node.known.checked_at

    def _is_overdue(self, node: Node) -> bool:
        late = self._ledger.store.clock() - self._walk.due_since(node)
        return self._walk.frontier.catching_up and late > _OVERDUE * self._ledger.job.interval

    def _new_links_may_need_the_rest(self) -> bool:
        if self._ledger.counts.waiting < self._walk.budget:
            return False
        return any(hub.status is Status.FETCHING for hub in self._walk.frontier.open_hubs)
