"""The search of a long or slow page: block by block, off the reactor, within limits of time and memory."""

from __future__ import annotations

import time
from collections.abc import Iterator

from wmspider.crawl import search_time
from wmspider.crawl.ledger import Ledger, Postponed
from wmspider.fst import Match, Matcher
from wmspider.fst.interrupt import Interrupted, check, until
from wmspider.fst.search import Budget
from wmspider.job.values import format_duration
from wmspider.pipelines.page import PageItem
from wmspider.pipelines.room import TOO_MUCH, Room

PIECE = 500_000  # characters searched at once
_OVERLAP = 2000  # read on each side of a piece, so that a match or its context may cross the cut
_OVERTIME = 45.0  # seconds after a halt, which ends before the scheduler takes the run for hung


def search_slowly(ledger: Ledger, page: PageItem) -> None:
    """Short blocks go first, so that one runaway block costs few others. Those not reached stay unmatched."""
    seconds = search_time.seconds(ledger.job)
    end = time.thread_time() + seconds  # processor time: a busy machine must not cost mentions

    def must_leave() -> bool:
        return ledger.stopped or time.monotonic() > ledger.halted_at + _OVERTIME

    budget, room = Budget(), Room()
    for passage in sorted(page.fresh, key=lambda each: len(each.text)):
        if passage.matches is not None:
            continue
        found: list[Match] = []
        exhausted = False
        try:
            with until(lambda: must_leave() or time.thread_time() > end):
                for matches, cut in _pieces(ledger.matcher, passage.text, budget):
                    found += room.take(matches)
                    exhausted |= cut
                    if room.overflowed:
                        page.cut = TOO_MUCH
                        break
        except Interrupted:
            if must_leave():
                raise Postponed("the run ended while this page was searched") from None
            search_time.note_cut(ledger.store, ledger.job)
            page.cut = (
                f"the search was cut short after {format_duration(seconds)}; a larger max_time allows more"
            )
        passage.matches, passage.exhausted = found, exhausted or bool(page.cut)
        if page.cut:
            return


def _pieces(matcher: Matcher, text: str, budget: Budget) -> Iterator[tuple[list[Match], bool]]:
    """The matches that start in each piece of `text`, and whether the step budget was hit there."""
    for start in range(0, len(text), PIECE):
        check()
        first = max(start - _OVERLAP, 0)
        located = matcher.locate(matcher.tokenize([text[first : start + PIECE + _OVERLAP]]), budget)
        matches = [
            Match(first + match.start, first + match.end, match.output)
            for match in located.matches.get(0, ())
            if start <= first + match.start < start + PIECE
        ]
        yield matches, bool(located.exhausted)
