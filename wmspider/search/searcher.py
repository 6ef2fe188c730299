"""Blocks and queries to matches, in Unitex's four steps. Each block is one text in Unitex's sense."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from wmspider.fst import Match, Matcher
from wmspider.fst.engine.search import Budget
from wmspider.search.cache import TextCache
from wmspider.search.limits import Cut, Limits, Quota
from wmspider.search.piecewise import BlockSearch, without_tags
from wmspider.text.normalize import normalize_text

_SALVAGE_PIECE = 2000  # characters
_SALVAGE_TIME = 0.1  # of the page's time, on top of it


@dataclass(slots=True)
class Result:
    """One query on one page. `matches` holds the texts that have any; `pending` are still to be searched."""

    matches: dict[str, Sequence[Match]] = field(default_factory=dict)
    cut: Cut | None = None
    pending: list[str] = field(default_factory=list)
    batch: Any = None


@dataclass(slots=True)
class PageSearch:
    """`texts` has one normalized text for each block, which may be empty. `results` are by query."""

    texts: list[str]
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return not any(result.pending for result in self.results.values())


class _Query:
    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.known: TextCache[Sequence[Match]] = TextCache()  # only whole answers: limits are each page's own
        self.too_slow: TextCache[Sequence[Match]] = TextCache()  # blocks that took most of a page's time

    def record(self, result: Result, text: str, matches: Sequence[Match], cut: Cut | None = None) -> None:
        if matches:
            result.matches[text] = matches
        if cut is None:
            self.known.put(text, matches)
        elif cut is not Cut.STEPS or result.cut is None:
            result.cut = cut


class Searcher:
    """Use it from one thread at a time. `must_stop` ends a slow search, and `clock` counts its time.

    `search` does everything. A crawl takes the steps one by one: any of them may be interrupted or left
    out, and `finish` then does what remains.
    """

    def __init__(
        self,
        queries: Mapping[str, Matcher],
        limits: Limits,
        must_stop: Callable[[], bool] = lambda: False,
        clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self.limits = limits
        self._queries = {name: _Query(matcher) for name, matcher in queries.items()}
        self._must_stop, self._clock = must_stop, clock

    def search(self, blocks: Sequence[str]) -> PageSearch:
        page = self.normalize(blocks)
        self.recall(page)
        if self.limits.seconds == math.inf:  # all blocks at once is quicker, but gives nothing if interrupted
            self.tokenize(page)
            self.locate(page)
        self.finish(page)
        return page

    def search_verbatim(self, text: str) -> PageSearch:
        """Search one text as Unitex would: whole, as it is, and with its lexical tags."""
        page = PageSearch([text])
        for name, query in self._queries.items():
            matches, exhausted = query.matcher.locate(query.matcher.tokenize([text]))
            page.results[name] = Result({text: matches.get(0, ())}, Cut.STEPS if exhausted else None)
        return page

    def normalize(self, blocks: Sequence[str]) -> PageSearch:
        return PageSearch(list(map(normalize_text, blocks)))

    def recall(self, page: PageSearch) -> None:
        """Give the page the matches of blocks met before. Others that may match are left pending."""
        distinct = list(dict.fromkeys(filter(None, page.texts)))
        for name, query in self._queries.items():
            texts = query.matcher.promising(distinct)
            known = list(zip(texts, query.known.get_all(texts), strict=True))
            page.results[name] = Result(
                matches={text: matches for text, matches in known if matches},
                pending=[text for text, matches in known if matches is None],
            )

    def tokenize(self, page: PageSearch) -> None:
        for name, result in page.results.items():
            if result.pending and sum(map(len, result.pending)) <= self.limits.piece:
                result.batch = self._queries[name].matcher.tokenize(list(map(without_tags, result.pending)))

    def lookup(self, page: PageSearch) -> None:
        for name, result in page.results.items():
            if batch := result.batch:
                result.batch = None  # if this step is interrupted, the next must not repeat it
                self._queries[name].matcher.lookup(batch)
                result.batch = batch

    def locate(self, page: PageSearch) -> None:
        for name, result in page.results.items():
            if result.batch:
                query, batch, result.batch = self._queries[name], result.batch, None
                matches, exhausted = query.matcher.locate(batch)
                cuts = dict.fromkeys(exhausted, Cut.STEPS)
                for index, text in enumerate(result.pending):
                    query.record(result, text, matches.get(index, ()), cuts.get(index))
                result.pending = []

    def finish(self, page: PageSearch) -> None:
        """Search what is pending block by block, within the limits. This can take long."""
        for name, result in page.results.items():
            pending, result.pending, result.batch = result.pending, [], None
            self._finish(self._queries[name], result, pending)

    def _finish(self, query: _Query, result: Result, texts: list[str]) -> None:
        limits, budget, quota = self.limits, Budget(), Quota(self.limits)
        end = self._clock() + limits.seconds
        texts.sort(key=len)  # so that a runaway block costs few others
        for text, salvaged in zip(texts, query.too_slow.get_all(texts), strict=True):
            if salvaged is not None:
                query.record(result, text, salvaged, Cut.TIME)
                continue
            block, began = BlockSearch(query.matcher, text, limits.overlap, budget, quota), self._clock()
            if not block.resume(limits.piece, self._is_after(end)):
                # An interrupted piece gives no matches. Its words are known now, so small pieces catch up.
                block.resume(_SALVAGE_PIECE, self._is_after(self._clock() + _SALVAGE_TIME * limits.seconds))
                query.record(result, text, block.found, Cut.STOPPED if self._must_stop() else Cut.TIME)
                if result.cut is Cut.TIME and end - began > limits.seconds / 2:
                    query.too_slow.put(text, block.found)
                return
            if quota.is_exceeded:
                query.record(result, text, block.found, Cut.MATCHES)
                return
            query.record(result, text, block.found, Cut.STEPS if block.hit_step_budget else None)

    def _is_after(self, end: float) -> Callable[[], bool]:
        return lambda: self._must_stop() or self._clock() > end
