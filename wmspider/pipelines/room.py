"""How much of a page's matches is kept. Each becomes a mention in memory, and all are committed together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wmspider.fst import Match

MAX_MATCHES = 50_000
MAX_CHARACTERS = 10_000_000  # in the matches and their outputs
TOO_MUCH = "the query matches too much of this page, so some matches were left out"


class Room:
    def __init__(self) -> None:
        self._matches, self._characters = MAX_MATCHES, MAX_CHARACTERS
        self.overflowed = False

    def take(self, matches: Iterable[Match]) -> list[Match]:
        """Those that still fit."""
        kept = []
        for match in matches:
            self._matches -= 1
            self._characters -= match.end - match.start + len(match.output or "")
            if self._matches < 0 or self._characters < 0:
                self.overflowed = True
                break
            kept.append(match)
        return kept
