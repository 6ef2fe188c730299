"""The order of requests: seeds, news, the backlog, then the pages that have gone unchecked the longest."""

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
    NEW = 1  # and a sitemap that its index says has changed
    DUE_HUB = 2  # a known page above the last level that may have news by now
    BASELINE = 3  # behind a seed that was added to a running job, so that its silence hides no news
    BACKLOG = 4
    HUB = 5
    KNOWN = 6


class _Entry(NamedTuple):
    """`since` is when a known page was last checked, and minus the date of one in the backlog."""

    rank: _Rank
    since: float
    level: int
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
        self._due_hubs = 0
        self._before_baseline: set[Node] = set()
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
        self._due_hubs += rank is _Rank.DUE_HUB
        if self._traversal.has_new_seeds and rank < _Rank.BASELINE:
            self._before_baseline.add(step.node)
        heapq.heappush(
            self._heaps[site_of(step.url), rank],
            _Entry(rank, since, step.node.level, next(self._order), step),
        )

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
        rank, *_, step = heapq.heappop(heap)
        if rank is not _Rank.DUE_HUB:  # or those and the oldest together would leave the backlog no turn
            self._is_oldests_turn = self._traversal.frontier.catching_up and not self._is_oldests_turn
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
        rank = first[0].rank
        if self._is_oldests_turn:
            known = [heap for heap in heaps if heap[0].rank >= _Rank.HUB]
            if rank < _Rank.HUB or self._new_urls_need_the_rest():
                known = [heap for heap in known if self._is_overdue(heap[0].step.node)]
            if known:
                return min(known, key=lambda heap: heap[0].since)
        if rank is _Rank.BASELINE:
            unread = (Status.WAITING, Status.FETCHING)
            self._before_baseline = {node for node in self._before_baseline if node.status in unread}
            return None if self._before_baseline else first
        if rank is _Rank.KNOWN and self._new_urls_need_the_rest():
            return None
        return (
            None if rank in (_Rank.BACKLOG, _Rank.KNOWN) and self._more_may_come(self._job.levels) else first
        )

    def _rank(self, node: Node) -> tuple[_Rank, float]:
        traversal, known = self._traversal, node.known
        is_mixed = traversal.has_new_seeds and not traversal.is_all_baseline
        if is_mixed and node.in_baseline:
            return _Rank.BASELINE, 0
        if node in traversal.first_seeds:
            return _Rank.SEED, 0
        if known is None:
            return (_Rank.BACKLOG, -node.backlog_date) if node.backlog_date else (_Rank.NEW, 0)
        if traversal.frontier.is_last(node):
            return _Rank.KNOWN, known.checked_at
        if node.updated and not node.backlog_date and node.level == 1:
            return _Rank.NEW, 0
        is_due = is_mixed or traversal.clock() - known.checked_at > self._job.interval / 2
        has_room = self._due_hubs < (self._job.max_pages - len(traversal.first_seeds)) // 2
        return _Rank.DUE_HUB if is_due and has_room and not node.backlog_date else _Rank.HUB, known.checked_at

    def _is_overdue(self, node: Node) -> bool:
        return self._traversal.clock() - self._traversal.due_since(node) > _OVERDUE * self._job.interval

    def _new_urls_need_the_rest(self) -> bool:
        """They may be waiting for a slower site."""
        new = sum(len(heap) for (_, rank), heap in self._heaps.items() if rank < _Rank.HUB)
        return new >= self._traversal.budget

    def _more_may_come(self, level: int) -> bool:
        """The budget is short, and a page under way, on this level or above, may still bring URLs."""
        if len(self._traversal.queued) < self._traversal.budget:
            return False
        now, longest = self._clock(), min(_HUB_WAIT, self._job.max_time / 10)
        hubs = self._traversal.frontier.open_hubs
        under_way = [hub for hub in hubs if hub.status is Status.FETCHING and not hub.backlog_date]
        waits = [now - self._awaited.setdefault(hub, now) for hub in under_way if hub.level <= level]
        return any(wait < longest for wait in waits)
