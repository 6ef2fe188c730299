"""The search of a long or slow block: in pieces, so that it can be interrupted and keep what it has found."""

from __future__ import annotations

from collections.abc import Callable

from wmspider.fst import Match, Matcher
from wmspider.fst.engine.search import Budget
from wmspider.fst.interrupt import Interrupted, check, until
from wmspider.search.limits import Quota


def without_tags(text: str) -> str:
    """`text` at the same offsets, with no brace that Unitex would take for the start of a lexical tag."""
    return text.replace("{", "[").replace("}", "]") if "{" in text else text


class BlockSearch:
    """`budget` and `quota` are shared by the blocks of a page."""

    def __init__(self, matcher: Matcher, text: str, overlap: int, budget: Budget, quota: Quota) -> None:
        self._matcher, self._text, self._overlap = matcher, text, overlap
        self._budget, self._quota = budget, quota
        self._done = 0  # characters
        self.found: list[Match] = []
        self.hit_step_budget = False

    def resume(self, piece: int, is_over: Callable[[], bool]) -> bool:
        """Search on, `piece` characters at a time, while matches fit. Returns False if interrupted."""
        try:
            with until(is_over):
                while self._done < len(self._text) and not self._quota.is_exceeded:
                    check()
                    self._search(self._done, self._done + piece)
                    self._done += piece
        except Interrupted:
            return False
        return True

    def _search(self, start: int, end: int) -> None:
        first = max(start - self._overlap, 0)
        batch = self._matcher.tokenize([without_tags(self._text[first : end + self._overlap])])
        located = self._matcher.locate(batch, self._budget)
        self.found += self._quota.take(
            Match(first + match.start, first + match.end, match.output)
            for match in located.matches.get(0, ())
            if start <= first + match.start < end
        )
        self.hit_step_budget |= bool(located.exhausted)
