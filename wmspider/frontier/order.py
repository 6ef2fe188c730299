"""The order of requests: seeds, then new URLs, then the pages that have gone unchecked the longest."""

from __future__ import annotations

import heapq
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from enum import IntEnum
from itertools import count
from typing import Generic, NamedTuple, TypeVar

from wmspider.frontier.levels import Node, Status
from wmspider.frontier.traversal import Step, Traversal
from wmspider.net.addresses import site_of

R = TypeVar("R")
_OVERDUE = 4  # intervals
_HUB_WAIT = 10.0  # seconds, for a page whose links may need the budget
_LINK_WAIT = 1.0  # seconds, for the rest of a page's links


class _Rank(IntEnum):
    SEED = 0
    NEW = 1
    HUB = 2
    KNOWN = 3


class _Entry(NamedTuple):
    """`since` is when a known page was last checked, and the level of a new one."""

    rank: _Rank
    since: float
    order: int
    step: Step


_Heap = list[_Entry]  # one site's pages of one rank


class PageQueue(Generic[R]):
    """Holds a request of any type for each step.

    While runs are cut short, every other turn goes to the page unchecked the longest, so that neither new
    URLs nor pages above the last level can starve it. It passes new URLs only once it is overdue.
    """

    def __init__(self, traversal: Traversal, clock: Callable[[], float] = time.monotonic) -> None:
        self._traversal, self._job, self._clock = traversal, traversal.job, clock
        self._heaps: dict[tuple[str, _Rank], _Heap] = defaultdict(list)
        self._requests: dict[Step, R] = {}
        self._under_way: deque[R] = deque()  # retries and redirects
        self._order = count()
        self._is_oldests_turn = False
        self._awaited: dict[Node, float] = {}  # since when
        self._links_awaited: tuple[int, float] | None = None  # how many, and since when
        self._links_get_lost = False
        # More would only wait out the delay, ahead of any new link that is found meanwhile.
        self._at_once = 4 if self._job.delay or self._job.render else 8

    def __bool__(self) -> bool:
        waiting = self._traversal.budget > 0 and any(map(self._is_open, self._heaps.values()))
        return bool(self._under_way) or waiting

    def push(self, step: Step, request: R) -> None:
        if step.is_under_way:
            self._under_way.append(request)
            return
        self._traversal.enqueue(step)
        self._requests[step] = request
        rank, since = self._rank(step.node)
        heapq.heappush(self._heaps[site_of(step.url), rank], _Entry(rank, since, next(self._order), step))

    def pop(self, busy: Mapping[str, int]) -> R | None:
        """The next request, if one should go now. `busy` counts the downloads under way, by site."""
        if self._under_way:
            return self._under_way.popleft()
        if self._traversal.budget <= 0 or self._awaits_links():
            return None
        heaps = self._heaps.items()
        free = [
            heap for (site, _), heap in heaps if busy.get(site, 0) < self._at_once and self._is_open(heap)
        ]
        heap = self._choose(free) if free else None
        if heap is None:
            return None
        self._is_oldests_turn = self._traversal.frontier.catching_up and not self._is_oldests_turn
        step = heapq.heappop(heap).step
        self._traversal.dequeue(step)
        return self._requests.pop(step)

    def _is_open(self, heap: _Heap) -> bool:
        while heap and heap[0].step.node.status is not Status.WAITING:  # a redirect got there first
            del self._requests[heapq.heappop(heap).step]
        return bool(heap)

    def _awaits_links(self) -> bool:
        """The last of a page's links may be the new one, so all are awaited, unless some get lost."""
        missing = len(self._traversal.announced)
        if not missing or self._links_get_lost:
            self._links_awaited = None
            return False
        if self._links_awaited is None or self._links_awaited[0] != missing:
            self._links_awaited = (missing, self._clock())
        self._links_get_lost = self._clock() - self._links_awaited[1] > _LINK_WAIT
        return not self._links_get_lost

    def _choose(self, heaps: list[_Heap]) -> _Heap | None:
        first = min(heaps, key=lambda heap: heap[0])
        if first[0].rank is _Rank.SEED:
            return first
        if self._more_may_come(level=1):  # or the seed that answers first would take it all, on every run
            return None
        if self._is_oldests_turn:
            known = [heap for heap in heaps if heap[0].rank > _Rank.NEW]
            if first[0].rank is _Rank.NEW or self._new_urls_need_the_rest():
                known = [heap for heap in known if self._is_overdue(heap[0].step.node)]
            if known:
                return min(known, key=lambda heap: heap[0].since)
        if first[0].rank is not _Rank.KNOWN:
            return first
        must_wait = self._new_urls_need_the_rest() or self._more_may_come(level=self._job.levels)
        return None if must_wait else first

    def _rank(self, node: Node) -> tuple[_Rank, float]:
        if node in self._traversal.first_seeds:
            return _Rank.SEED, 0
        if node.known is None:
            return _Rank.NEW, node.level
        return _Rank.KNOWN if self._traversal.frontier.is_last(node) else _Rank.HUB, node.known.checked_at

    def _is_overdue(self, node: Node) -> bool:
        return self._traversal.clock() - self._traversal.due_since(node) > _OVERDUE * self._job.interval

    def _new_urls_need_the_rest(self) -> bool:
        """They may be waiting for a slower site."""
        new = sum(len(heap) for (_, rank), heap in self._heaps.items() if rank <= _Rank.NEW)
        return new >= self._traversal.budget

    def _more_may_come(self, level: int) -> bool:
        """The budget is short, and a page under way, on this level or above, may still bring URLs."""
        if len(self._traversal.queued) < self._traversal.budget:
            return False
        now, longest = self._clock(), min(_HUB_WAIT, self._job.max_time / 10)
        under_way = [hub for hub in self._traversal.frontier.open_hubs if hub.status is Status.FETCHING]
        waits = [now - self._awaited.setdefault(hub, now) for hub in under_way if hub.level <= level]
        return any(wait < longest for wait in waits)
