"""What the search of one page may cost, and why it was cut short."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wmspider.fst import Match


@dataclass(frozen=True, slots=True)
class Limits:
    """For one query on one page.

    `seconds` are processor time, so that a busy machine costs no mention. `characters` are those of the
    matches and their outputs. A longer block than `piece` is searched in pieces, with `overlap` characters
    on each side, so that a match or its context may cross the cut.
    """

    seconds: float = math.inf
    matches: int = 50_000
    characters: int = 10_000_000
    piece: int = 500_000
    overlap: int = 2000


UNLIMITED = Limits(matches=sys.maxsize, characters=sys.maxsize, piece=sys.maxsize)


class Cut(Enum):
    """Why a page may hold more matches than were found."""

    STEPS = auto()
    MATCHES = auto()
    TIME = auto()
    STOPPED = auto()


class Quota:
    """How many more matches a page may keep. Each becomes a mention in memory."""

    def __init__(self, limits: Limits) -> None:
        self._matches, self._characters = limits.matches, limits.characters
        self.is_exceeded = False

    def take(self, matches: Iterable[Match]) -> list[Match]:
        """Return those that still fit."""
        kept = []
        for match in matches:
            self._matches -= 1
            self._characters -= match.end - match.start + len(match.output or "")
            if self._matches < 0 or self._characters < 0:
                self.is_exceeded = True
                break
            kept.append(match)
        return kept
