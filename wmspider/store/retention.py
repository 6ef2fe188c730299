"""Expiry. It frees text and saved copies; the keys stay, so nothing alerts twice."""

from __future__ import annotations

from collections.abc import Sequence

from sqlalchemy import Connection, delete, exists, func, select, update

from wmspider.items import Fault
from wmspider.store.archive import expiry
from wmspider.store.database import Store
from wmspider.store.delivery import outbox
from wmspider.store.findings import copies
from wmspider.store.tables.crawling import jobs, pages
from wmspider.store.tables.findings import mentions, sightings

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
    expiry.expire(store, job, cutoff)
    return expired


def _drop(connection: Connection, job: str, ids: Sequence[int]) -> None:
    gone = delete(mentions).where(mentions.c.id.in_(ids))
    rows = connection.execute(
        gone.returning(mentions.c.copy, mentions.c.article_copy, mentions.c.is_read)
    ).all()
    unread = sum(not row.is_read for row in rows)
    totals = {"mentions": jobs.c.mentions - len(rows), "unread": jobs.c.unread - unread}
    connection.execute(update(jobs).where(jobs.c.name == job).values(totals))
    copies.drop_unused(connection, [digest for row in rows for digest in row[:2]])
