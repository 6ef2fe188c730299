"""Mentions over time, as bars."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from wmspider.web.i18n import formatting

_MOST_BARS = 92


@dataclass(frozen=True, slots=True)
class Bar:
    first: date
    last: date
    count: int


class Days:
    """The local days from `first` to `last`, in groups if there are too many for a bar each."""

    def __init__(self, first: date, last: date) -> None:
        length = max(1, (last - first).days + 1)
        step = -(-length // _MOST_BARS)
        self._starts = [first + timedelta(offset) for offset in (*range(0, length, step), length)]
        self.edges = [formatting.midnight(day) for day in self._starts]
        self.since, self.until = self.edges[0], self.edges[-1]

    @classmethod
    def recent(cls, count: int) -> Days:
        return cls(formatting.today() - timedelta(count - 1), formatting.today())

    def bars(self, hours: Iterable[tuple[float, int]]) -> list[Bar]:
        """From times and the count at each."""
        counts = [0] * (len(self.edges) - 1)
        for start, count in hours:
            if self.since <= start < self.until:
                counts[bisect_right(self.edges, start) - 1] += count
        return [
            Bar(first, end - timedelta(1), count)
            for first, end, count in zip(self._starts, self._starts[1:], counts, strict=False)
        ]
