"""Clips over time, as the columns of a chart."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import dropwhile
from math import ceil
from typing import NamedTuple

from babel.dates import format_date

from wmspider.store.clips.figures import Period, Tally, by_period, following
from wmspider.web.i18n import locale
from wmspider.web.i18n.formatting import day_name

_DAYS: dict[Period, int] = {"day": 1, "week": 7, "month": 31, "year": 366}
_COMFORTABLE, _MOST = 70, 400  # columns
_LABELS = 6


class Column(NamedTuple):
    first: date
    last: date
    label: str
    tally: Tally


@dataclass(frozen=True, slots=True)
class Timeline:
    """`top` is the height of the scale, an even number, so that its middle is whole too."""

    period: Period
    columns: list[Column]
    top: int

    @property
    def label_every(self) -> int:
        return ceil(len(self.columns) / _LABELS)


def timeline(days: Mapping[date, Tally], first: date, last: date, wished: str | None = None) -> Timeline:
    """By the period that is wished for, or a longer one if the columns would be too many."""
    length, most = (last - first).days + 1, _MOST if wished else _COMFORTABLE
    periods = list(dropwhile(lambda period: wished not in (None, period), _DAYS))
    period = next((each for each in periods if length / _DAYS[each] <= most), periods[-1])
    columns = []
    for start, tally in by_period(days, first, last, period).items():
        end = min(last, following(start, period) - timedelta(1))
        columns.append(Column(max(first, start), end, _label(max(first, start), period), tally))
    return Timeline(period, columns, _rounded(max((each.tally.clips for each in columns), default=0)))


def _label(start: date, period: Period) -> str:
    if period in ("day", "week"):
        return day_name(start)
    return format_date(start, "LLL y" if period == "month" else "y", locale())


def _rounded(highest: int) -> int:
    step: int = 2 * 10 ** max(len(str(highest)) - 2, 0)
    step *= 5 if highest > 10 * step else 1
    return max(ceil(highest / step), 1) * step
