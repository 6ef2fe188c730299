"""The order of requests: seeds, then new URLs, then the pages that have gone unchecked the longest."""

from __future__ import annotations

import heapq
import time
from collections import Counter, defaultdict, deque
from enum import IntEnum
from itertools import count
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from wmspider.crawl.ledger import ledger_of
from wmspider.crawl.walk import walk_of
from wmspider.frontier.levels import Node, Status
from wmspider.net.addresses import site_of

_OVERDUE = 4  # intervals
_PATIENCE = 10.0  # seconds, for a page whose links may need the budget


class _Rank(IntEnum):
    SEED = 0
    NEW = 1
    HUB = 2
    KNOWN = 3


class _Place(NamedTuple):
    """`since` is when a known page was last checked, and the level of a new one."""

    rank: _Rank
    since: float
    order: int
    node: Node


_Line = list[_Place]  # a heap, of one site's pages of one rank


def _is_open(line: _Line) -> bool:
    while line and line[0].node.status is not Status.WAITING:  # a redirect got there first
        heapq.heappop(line)
    return bool(line)


class PageScheduler(BaseScheduler):
    """Holds nodes, not requests: what a request asks for depends on the node's level when its turn comes.

    While runs are cut short, every other turn goes to the page unchecked the longest, so that neither new
    URLs nor pages above the last level can starve it. It passes new URLs only once it is overdue.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._ledger, self._walk = ledger_of(crawler), walk_of(crawler)
        self._lines: dict[tuple[str, _Rank], _Line] = defaultdict(list)
        self._oldests_turn = False
        self._awaited: dict[Node, float] = {}  # since when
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
        waiting = self._walk.budget > 0 and any(map(_is_open, self._lines.values()))
        return bool(self._under_way) or waiting

    def enqueue_request(self, request: Request) -> bool:
        node: Node = request.meta["node"]
        if "trail" in request.meta:
            self._under_way.append(request)
            return True
        self._walk.queue(node)
        rank, since = self._rank(node)
        heapq.heappush(self._lines[site_of(node.url), rank], _Place(rank, since, next(self._order), node))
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
        free = [
            line for (site, _), line in self._lines.items() if busy[site] < self._at_once and _is_open(line)
        ]
        line = self._choose(free) if free else None
        if line is None:
            return None
        self._oldests_turn = self._walk.frontier.catching_up and not self._oldests_turn
        return self._walk.depart(heapq.heappop(line).node)

    def _choose(self, lines: list[_Line]) -> _Line | None:
        first = min(lines, key=lambda line: line[0])
        if first[0].rank is _Rank.SEED:
            return first
        if self._more_may_come(level=1):  # or the seed that answers first would take it all, on every run
            return None
        if self._oldests_turn:
            known = [line for line in lines if line[0].rank > _Rank.NEW]
            if first[0].rank is _Rank.NEW or self._new_urls_need_the_rest():
                known = [line for line in known if self._is_overdue(line[0].node)]
            if known:
                return min(known, key=lambda line: line[0].since)
        if first[0].rank is not _Rank.KNOWN:
            return first
        must_wait = self._new_urls_need_the_rest() or self._more_may_come(level=self._ledger.job.levels)
        return None if must_wait else first

    def _rank(self, node: Node) -> tuple[_Rank, float]:
        if node in self._walk.first_seeds:
            return _Rank.SEED, 0
        if node.known is None:
            return _Rank.NEW, node.level
        return _Rank.KNOWN if self._walk.frontier.is_last(node) else _Rank.HUB, node.known.checked_at

    def _is_overdue(self, node: Node) -> bool:
        late = self._ledger.store.clock() - self._walk.due_since(node)
        return late > _OVERDUE * self._ledger.job.interval

    def _new_urls_need_the_rest(self) -> bool:
        """They may be waiting for a slower site."""
        new = sum(len(line) for (_, rank), line in self._lines.items() if rank <= _Rank.NEW)
        return new >= self._walk.budget

    def _more_may_come(self, level: int) -> bool:
        """The budget is short, and a page under way, on this level or above, may still bring URLs."""
        if self._ledger.counts.waiting < self._walk.budget:
            return False
        now, patience = time.monotonic(), min(_PATIENCE, self._ledger.job.max_time / 10)
        under_way = [hub for hub in self._walk.frontier.open_hubs if hub.status is Status.FETCHING]
        waits = [now - self._awaited.setdefault(hub, now) for hub in under_way if hub.level <= level]
        return any(wait < patience for wait in waits)
