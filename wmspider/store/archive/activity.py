"""How many articles each job has read, by their dates."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import date, datetime, tzinfo

from sqlalchemy import BigInteger, case, cast, distinct, func, select

from wmspider.store.database import Store
from wmspider.store.periods import dated_within
from wmspider.store.tables.archive import articles, readings

_QUARTER = 900  # seconds; every time zone's days start at a multiple of it


def by_job_and_day(store: Store, since: float, until: float, zone: tzinfo) -> dict[str, Counter[date]]:
    """The day is that of publication, or else of first sight."""
    bare_day = case((func.length(articles.c.published) == len("2026-12-25"), articles.c.published))
    quarters = articles.c.dated_at / _QUARTER
    quarter = cast(quarters if store.is_sqlite else func.floor(quarters), BigInteger)
    rows = (
        select(readings.c.job, bare_day.label("day"), quarter.label("quarter"), articles.c.id)
        .join_from(articles, readings)
        .where(*dated_within(articles, since, until, zone))
        .subquery()
    )
    groups = rows.c.job, rows.c.day, rows.c.quarter
    found: dict[str, Counter[date]] = defaultdict(Counter)
    with store.read() as connection:
        for job, day, at, count in connection.execute(
            select(*groups, func.count(distinct(rows.c.id))).group_by(*groups)
        ):
            found[job][
                date.fromisoformat(day) if day else datetime.fromtimestamp(at * _QUARTER, zone).date()
            ] += count
    return found
