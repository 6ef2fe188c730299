"""A report's charts, as values that each format draws in its own way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

from babel.dates import format_skeleton

from wmspider.store.clips.figures import Period, start_of

_LONGEST: dict[Period, int] = {"day": 45, "week": 200, "month": 1100}  # days
_SKELETONS = {"day": "MMMd", "week": "MMMd", "month": "yMMM", "year": "y"}
_MOST_ROWS = 8
COLOURS = {
    "": "#17616a",
    "other": "#a9b4b7",
    "positive": "#3d8b57",
    "neutral": "#7f8c91",
    "negative": "#b8432f",
}


class Bar(NamedTuple):
    label: str
    clips: int
    colour: str = COLOURS[""]


class Chart(NamedTuple):
    title: str
    bars: list[Bar]

    @property
    def top(self) -> int:
        return max([1, *(bar.clips for bar in self.bars)])


def over_time(days: Mapping[date, int], first: date, last: date, locale: str) -> tuple[Period, list[Bar]]:
    """A bar for each day from `first` to `last`, or for each longer step if those would be too many."""
    step: Period = next((step for step, most in _LONGEST.items() if (last - first).days < most), "year")
    counts: Counter[date] = Counter()
    for day in (first + timedelta(offset) for offset in range((last - first).days + 1)):
        counts[max(start_of(day, step), first)] += days.get(day, 0)
    return step, [Bar(format_skeleton(_SKELETONS[step], day, locale=locale), n) for day, n in counts.items()]


def largest(counts: Mapping[str, int], others: str | None) -> list[Bar]:
    """With a label for the `others`, the rest is summed in a last bar."""
    bars = [Bar(*each) for each in sorted(counts.items(), key=lambda each: (-each[1], each[0]))]
    if len(bars) <= _MOST_ROWS or others is None:
        return bars[:_MOST_ROWS]
    rest = sum(bar.clips for bar in bars[_MOST_ROWS - 1 :])
    return [*bars[: _MOST_ROWS - 1], Bar(others, rest, COLOURS["other"])]
