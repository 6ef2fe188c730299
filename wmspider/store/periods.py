"""Choosing rows by their article's date."""

from __future__ import annotations

from datetime import datetime, timedelta, tzinfo

from sqlalchemy import ColumnElement, Table, case, func

_DAY = 86400.0


def dated_within(
    table: Table, since: float | None, until: float | None, zone: tzinfo
) -> list[ColumnElement[bool]]:
    """Half-open. An article that gives only its day counts from that day's start in `zone`."""

    def dated(near: float) -> ColumnElement[float]:
        ahead = datetime.fromtimestamp(max(near, 0), zone).utcoffset() or timedelta()
        is_day = func.length(table.c.published) == len("2026-12-25")
        return table.c.dated_at - case((is_day, ahead.total_seconds()), else_=0.0)

    # No index serves the exact bound, so a rough one goes with it.
    conditions = [] if since is None else [table.c.dated_at > since - _DAY, dated(since) >= since]
    return conditions + ([] if until is None else [table.c.dated_at < until + _DAY, dated(until) < until])
