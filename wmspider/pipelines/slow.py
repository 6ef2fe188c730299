"""The search of a long or slow page: block by block, off the reactor, within limits of time and memory."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from wmspider.crawl.ledger import Ledger
from wmspider.fst import Match
from wmspider.fst.engine.search import Budget
from wmspider.fst.interrupt import Interrupted, check, until
from wmspider.job.values import format_duration
from wmspider.pipelines.page import PageItem
from wmspider.pipelines.room import TOO_MUCH, Room
from wmspider.run import search_time

PIECE = 500_000  # characters searched at once
_SMALL_PIECE = 2000
_OVERLAP = 2000  # read on each side of a piece, so that a match or its context may cross the cut
_SALVAGE = 0.1  # of the page's time, on top of it


@dataclass(slots=True)
class _Block:
    text: str
    done: int = 0  # characters searched
    found: list[Match] = field(default_factory=list)
    exhausted: bool = False  # the step budget was hit


class SlowSearch:
    def __init__(self, ledger: Ledger, page: PageItem) -> None:
        self._ledger, self._page = ledger, page
        self._seconds = search_time.seconds(ledger.job)
        self._budget, self._room = Budget(), Room()

    def run(self) -> None:
        """Short blocks go first, so that a runaway one costs few others. The rest stay unmatched."""
        page = self._page
        end = time.thread_time() + self._seconds  # processor time: a busy machine must not cost mentions
        for passage in sorted(page.fresh, key=lambda each: len(each.text)):
            if passage.matches is not None:
                continue
            if passage.runaway is not None:
                page.record(passage, passage.runaway, is_partial=True)
                page.cut = self._too_slow()
                continue
            block, began = _Block(passage.text), time.thread_time()
            if not self._search(block, PIECE, end):
                self._give_up(block)
                if not page.is_postponed and end - began > self._seconds / 2:
                    passage.runaway = block.found
            elif self._room.overflowed:
                page.cut = TOO_MUCH
            else:
                page.record(passage, block.found, is_partial=block.exhausted)
                continue
            page.record(passage, block.found, is_partial=True)
            return

    def _give_up(self, block: _Block) -> None:
        # An interrupted piece gives no matches. Its words are known by now, so small pieces soon catch up.
        self._search(block, _SMALL_PIECE, time.thread_time() + _SALVAGE * self._seconds)
        if self._ledger.must_leave():
            self._page.cut, self._page.is_postponed = "the run ended while this page was searched", True
        else:
            search_time.note_cut(self._ledger.store, self._ledger.job)
            self._page.cut = self._too_slow()

    def _too_slow(self) -> str:
        after = format_duration(self._seconds)
        return f"the search was cut short after {after}; a larger max_time allows more"

    def _search(self, block: _Block, size: int, end: float) -> bool:
        """Go on in pieces of `size`, while there is room for matches. False if the time ran out."""
        try:
            with until(lambda: self._ledger.must_leave() or time.thread_time() > end):
                while block.done < len(block.text) and not self._room.overflowed:
                    self._search_piece(block, size)
        except Interrupted:
            return False
        return True

    def _search_piece(self, block: _Block, size: int) -> None:
        check()
        start, matcher = block.done, self._ledger.matcher
        first = max(start - _OVERLAP, 0)
        batch = matcher.tokenize([block.text[first : start + size + _OVERLAP]])
        located = matcher.locate(batch, self._budget)
        block.found += self._room.take(
            Match(first + match.start, first + match.end, match.output)
            for match in located.matches.get(0, ())
            if start <= first + match.start < start + size
        )
        block.exhausted |= bool(located.exhausted)
        block.done += size
