"""Counts of clips by day, topic, outlet, author, tag and tone, kept in the transaction that changes a clip.

A clip is counted in its day and in the longer spans that hold that day, so any period is a few spans.
Days are a time zone's: its counts are made when first asked for, and dropped once nobody asks.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, Insert, bindparam, delete, insert, select, update

from wmspider.store.archive.writing import lock
from wmspider.store.clips.reading import TONES
from wmspider.store.database import Store, per_dialect, upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.clips import clips
from wmspider.store.tables.desk import clip_counts, count_zones

SPANS = (1, 8, 64, 512)
MOST_ZONES = 4
_DAY = 86400.0
_UNUSED = 30 * _DAY
_ALL_COUNTED = 2**62
_AT_ONCE = 20_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ZONES = Prepared(select(count_zones.c.id, count_zones.c.name, count_zones.c.counted_to))
_KEY = [column.name for column in clip_counts.primary_key]
_FACTS = ("id", "topic", "state", "dated_at", "published", "outlet", "authors", "tags", "tone")
FACTS = select(*(clips.c[name] for name in _FACTS))
_ONE = Prepared(FACTS.where(clips.c.id == bindparam("id")))

Key = tuple[str, str, str, int, str]  # topic, state, facet, day, value


def day_of(dated_at: float, published: str | None, zone: tzinfo) -> date:
    if published and "T" not in published:
        return date.fromisoformat(published[:10])
    return (_EPOCH + timedelta(seconds=dated_at)).astimezone(zone).date()


def tallied(rows: Iterable[Sequence[Any]], zone: tzinfo) -> dict[Key, list[int]]:
    """Rows of `FACTS` by day, with a count for each of `TONES`."""
    found: dict[Key, list[int]] = defaultdict(lambda: [0] * len(TONES))
    for _, topic, state, dated_at, published, outlet, authors, tags, tone in rows:
        day, at = day_of(dated_at, published, zone).toordinal(), TONES.index(tone or TONES[-1])
        values = (("all", [""]), ("topic", [topic]), ("outlet", [outlet]), ("author", authors), ("tag", tags))
        for facet, names in values:
            for name in set(names):
                found[topic, state, facet, day, name][at] += 1
    return found


@contextmanager
def recounting(connection: Connection, which: ColumnElement[bool]) -> Iterator[None]:
    """Wrap any change to these clips, under the archive's lock. `which` is read before it and after."""
    zones = _ZONES(connection, {})
    before = set(connection.execute(FACTS.where(which))) if zones else set()
    yield
    after = set(connection.execute(FACTS.where(which))) if zones else set()
    for zone_id, name, counted_to in zones:
        for rows, sign in ((before - after, -1), (after - before, 1)):
            _add(connection, zone_id, ZoneInfo(name), [row for row in rows if row.id <= counted_to], sign)


def count_new(connection: Connection, clip_id: int) -> None:
    for zone_id, name, counted_to in _ZONES(connection, {}):
        if clip_id <= counted_to:
            _add(connection, zone_id, ZoneInfo(name), _ONE(connection, {"id": clip_id}), 1)


def _add(
    connection: Connection, zone_id: int, zone: tzinfo, rows: Iterable[Sequence[Any]], sign: int
) -> None:
    sums: dict[tuple[object, ...], list[int]] = {}
    for (topic, state, facet, day, value), tally in tallied(rows, zone).items():
        for scope in (topic,) if "/" in topic else (topic, ""):
            for span in SPANS:
                key = (zone_id, scope, state, facet, span, day - day % span, value)
                total = sums.setdefault(key, [0] * len(TONES))
                for at, count in enumerate(tally):
                    total[at] += sign * count
    if sums:
        names = (*_KEY, *TONES)
        changes = [dict(zip(names, (*key, *total), strict=True)) for key, total in sums.items()]
        connection.execute(_increase(connection), changes)


@per_dialect
def _increase(connection: Connection) -> Insert:
    row = upsert(connection, clip_counts)
    sums = {tone: clip_counts.c[tone] + row.excluded[tone] for tone in TONES}
    return row.on_conflict_do_update(index_elements=_KEY, set_=sums)


def counted_zone(store: Store, zone: tzinfo) -> int | None:
    """The id of the zone's counts, which are made now if need be. None if there is no room for them."""
    name, now = "UTC" if zone is UTC else getattr(zone, "key", None), store.clock()
    with store.read() as connection:
        rows = {row.name: row for row in connection.execute(select(count_zones))}
    if (row := rows.get(name)) and row.counted_to == _ALL_COUNTED and row.used_at > now - _DAY:
        return int(row.id)
    if not row and (not name or sum(each.used_at > now - _UNUSED for each in rows.values()) >= MOST_ZONES):
        return None
    its = count_zones.c.name == name
    while True:
        with store.write() as connection:
            lock(connection)
            if not connection.execute(update(count_zones).where(its).values(used_at=now)).rowcount:
                connection.execute(insert(count_zones).values(name=name, counted_to=0, used_at=now))
            connection.execute(delete(count_zones).where(count_zones.c.used_at <= now - _UNUSED))
            row = connection.execute(select(count_zones).where(its)).one()
            following = FACTS.where(clips.c.id > row.counted_to).order_by(clips.c.id).limit(_AT_ONCE)
            some = connection.execute(following).all()
            _add(connection, row.id, zone, some, 1)
            reached = some[-1].id if len(some) == _AT_ONCE else _ALL_COUNTED
            connection.execute(update(count_zones).where(its).values(counted_to=reached))
        if reached == _ALL_COUNTED:
            return int(row.id)
