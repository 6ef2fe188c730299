"""Expiry. It frees text and saved copies; the keys stay, so nothing alerts twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from wmspider.items import Fault
from wmspider.store.archive import expiry
from wmspider.store.database import Store
from wmspider.store.delivery import outbox
from wmspider.store.findings import copies
from wmspider.store.tables.crawling import jobs, pages
from wmspider.store.tables.findings import activity, mentions, sightings

_AT_ONCE = 500


def expire(store: Store, job: str, retention: float) -> int:
    """Drop the mentions, pages and articles not seen for `retention` seconds. Returns how many mentions."""
    cutoff = store.clock() - retention
    seen_since = exists().where(
        sightings.c.mention_id == mentions.c.id,
        pages.c.id == sightings.c.page_id,
        func.coalesce(sightings.c.gone_at, pages.c.checked_at) >= cutoff,
    )
    old_mentions = select(mentions.c.id).where(
        mentions.c.job == job, mentions.c.found_at < cutoff, ~seen_since, ~outbox.undelivered()
    )
    old_pages = select(pages.c.id).where(
        pages.c.job == job,
        pages.c.checked_at < cutoff,
        pages.c.fault.is_distinct_from(Fault.NOT_REACHED),
        ~exists().where(sightings.c.page_id == pages.c.id),
    )
    expired = 0
    while True:
        with store.write() as connection:
            if ids := connection.scalars(old_mentions.limit(_AT_ONCE)).all():
                _drop(connection, job, ids)
                expired += len(ids)
            elif not connection.execute(
                delete(pages).where(pages.c.id.in_(old_pages.limit(_AT_ONCE)))
            ).rowcount:
                break
    _recount(store, job, cutoff)
    expiry.expire(store, job, cutoff)
    return expired


def _recount(store: Store, job: str, cutoff: float) -> None:
    """Make the chart's counts, up to the hour of `cutoff`, those of the mentions that are left."""
    last = int(cutoff // 3600)
    left = select(mentions.c.found_at).where(mentions.c.job == job, mentions.c.found_at < (last + 1) * 3600)
    with store.write() as connection:
        hours = Counter(int(found_at // 3600) for found_at in connection.scalars(left))
        connection.execute(delete(activity).where(activity.c.job == job, activity.c.hour <= last))
        if rows := [{"job": job, "hour": hour, "mentions": count} for hour, count in hours.items()]:
            connection.execute(insert(activity), rows)


def _drop(connection: Connection, job: str, ids: Sequence[int]) -> None:
    gone = delete(mentions).where(mentions.c.id.in_(ids))
    rows = connection.execute(
        gone.returning(mentions.c.copy, mentions.c.article_copy, mentions.c.is_read)
    ).all()
    unread = sum(not row.is_read for row in rows)
    totals = {"mentions": jobs.c.mentions - len(rows), "unread": jobs.c.unread - unread}
    connection.execute(update(jobs).where(jobs.c.name == job).values(totals))
    copies.drop_unused(connection, [digest for row in rows for digest in row[:2]])
