"""Totals and breakdowns of the clips that a `Filter` lets through.

A filter by topics, states, tone and whole days is answered from the kept counts; any other reads its clips.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, bindparam, func, literal, select, union_all

from wmspider.store.clips import counting
from wmspider.store.clips.counting import SPANS
from wmspider.store.clips.reading import TONES, Filter
from wmspider.store.database import Store
from wmspider.store.tables.clips import clips
from wmspider.store.tables.desk import clip_counts

Facet = Literal["topic", "outlet", "author", "tag"]
Period = Literal["day", "week", "month", "year"]
_END = (date.max.toordinal() // SPANS[-1] + 1) * SPANS[-1]


class Tally(NamedTuple):
    positive: int = 0
    neutral: int = 0
    negative: int = 0
    unrated: int = 0

    @property
    def clips(self) -> int:
        return sum(self)


def added(tallies: Iterable[Iterable[int]]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


class Counts:
    """The figures of one filter. An article in two topics is two clips, and a clip counts for each author."""

    def __init__(self, store: Store, wanted: Filter) -> None:
        self._store, self._wanted = store, wanted
        self._first, self._end = self._day(wanted.since, 0), self._day(wanted.until, _END)
        narrowed = (wanted.story_id, wanted.outlet, wanted.author, wanted.tag, wanted.status)
        is_kept = min(self._first, self._end) >= 0 and all(each is None for each in narrowed)
        self._zone_id = counting.counted_zone(store, wanted.zone) if is_kept else None

    def total(self) -> Tally:
        return added(self._sums("all", "value", None).values())

    def days(self) -> dict[date, Tally]:
        """In order, those days in the filter's zone that have clips."""
        return {date.fromordinal(day): tally for day, tally in sorted(self._sums("all", "day", None).items())}

    def by(self, facet: Facet, most: int | None = None) -> dict[str, Tally]:
        """Largest first."""
        found = self._sums(facet, "value", most).items()
        return dict(sorted(found, key=lambda each: (-each[1].clips, each[0]))[:most])

    def _day(self, at: float | None, otherwise: int) -> int:
        """The day that starts then, or -1."""
        if at is None:
            return otherwise
        moment = datetime.fromtimestamp(at, self._wanted.zone)
        return moment.toordinal() if moment.time() == time() else -1

    def _sums(self, facet: str, group: str, most: int | None) -> dict[Any, Tally]:
        wanted = self._wanted
        if self._zone_id is None:
            groups = defaultdict(list)
            for (_, _, its_facet, day, value), tally in self._read.items():
                if its_facet == facet:
                    groups[day if group == "day" else value].append(tally)
            return {key: added(tallies) for key, tallies in groups.items()}
        ranges = [(1, self._first, self._end)] if group == "day" else list(_ranges(self._first, self._end))
        values: dict[str, object] = {"zone": self._zone_id, "facet": facet, "most": most or 2**31 - 1}
        values["topics"] = [""] if wanted.topics is None else list(filter(None, wanted.topics))
        values["states"] = [str(state) for state in wanted.states]
        for at, (span, first, end) in enumerate(ranges):
            values |= {f"span{at}": span, f"first{at}": first, f"end{at}": end}
        with self._store.read() as connection:
            rows = connection.execute(_query(group, len(ranges), wanted.tone), values)
            return {row[0]: Tally(*map(int, row[1:])) for row in rows}

    @cached_property
    def _read(self) -> dict[counting.Key, list[int]]:
        query = counting.FACTS.where(*self._wanted.conditions()).execution_options(yield_per=2000)
        with self._store.read() as connection:
            return counting.tallied(connection.execute(query), self._wanted.zone)


def _ranges(first: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The half-open range of days as ranges of the longest spans that fit: (span, first, end)."""
    for span, longer in zip(SPANS, (*SPANS[1:], _END + 1), strict=True):
        inner_first, inner_end = -(-first // longer) * longer, end - end % longer
        if inner_first >= inner_end:
            yield span, first, end
            return
        yield from ((span, a, b) for a, b in ((first, inner_first), (inner_end, end)) if a < b)
        first, end = inner_first, inner_end


@cache
def _query(group: str, ranges: int, tone: str | None) -> Select[Any]:
    c = clip_counts.c
    its = select(c[group].label("key"), *(c[each] for each in TONES)).where(
        c.zone_id == bindparam("zone"),
        c.topic.in_(bindparam("topics", expanding=True)),
        c.state.in_(bindparam("states", expanding=True)),
        c.facet == bindparam("facet"),
    )
    parts = (
        its.where(
            c.span == bindparam(f"span{n}"), c.day >= bindparam(f"first{n}"), c.day < bindparam(f"end{n}")
        )
        for n in range(ranges)
    )
    rows = union_all(*parts).subquery().c
    sums = [func.sum(rows[each]) if tone in (None, each) else literal(0) for each in TONES]
    size = sum(sums[1:], sums[0])
    query = select(rows.key, *sums).group_by(rows.key).having(size > 0)
    return query.order_by(size.desc(), rows.key).limit(bindparam("most"))


@dataclass(frozen=True, slots=True)
class Figures:
    total: Tally
    days: dict[date, Tally]
    topics: dict[str, Tally]
    outlets: dict[str, Tally]
    authors: dict[str, Tally]


def of(store: Store, wanted: Filter, most: int | None = None) -> Figures:
    """With only the `most` largest outlets and authors."""
    counts = Counts(store, wanted)
    days = counts.days()
    return Figures(
        added(days.values()), days, counts.by("topic"), counts.by("outlet", most), counts.by("author", most)
    )


def stories(store: Store, wanted: Filter) -> int:
    """How many stories the clips are in. It reads them all."""
    query = select(func.count(clips.c.story_id.distinct())).where(*wanted.conditions())
    with store.read() as connection:
        return connection.scalar(query) or 0


def start_of(day: date, period: Period) -> date:
    """A week starts on Monday."""
    if period == "week":
        return day - timedelta(day.weekday())
    return day if period == "day" else day.replace(month=day.month if period == "month" else 1, day=1)


def following(start: date, period: Period) -> date:
    return start_of(start + timedelta({"day": 1, "week": 7, "month": 31, "year": 366}[period]), period)


def by_period(days: Mapping[date, Tally], first: date, last: date, period: Period) -> dict[date, Tally]:
    """Every period that holds a day from `first` to `last`, by its start."""
    found: dict[date, list[Tally]] = {}
    start = start_of(first, period)
    while start <= last:
        found[start], start = [], following(start, period)
    for day, tally in days.items():
        if first <= day <= last:
            found[start_of(day, period)].append(tally)
    return {start: added(tallies) for start, tallies in found.items()}
