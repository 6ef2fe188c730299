"""Forgetting a job for good."""

from __future__ import annotations

from sqlalchemy import delete, select

from wmspider.store.database import Store
from wmspider.store.findings import copies
from wmspider.store.tables import metadata
from wmspider.store.tables.crawling import jobs
from wmspider.store.tables.findings import mentions

_AT_ONCE = 500


def erase(store: Store, job: str) -> None:
    """Remove all that is stored of a job that is not running. Saved pages that other jobs share stay."""
    some = select(mentions.c.id).where(mentions.c.job == job).limit(_AT_ONCE)
    while True:
        with store.write() as connection:
            gone = delete(mentions).where(mentions.c.id.in_(some)).returning(mentions.c.copy)
            digests = set(connection.scalars(gone))
            if not digests:
                break
            copies.drop_unused(connection, digests)
    with store.write() as connection:
        connection.execute(delete(jobs).where(jobs.c.name == job))
        for table in reversed(metadata.sorted_tables):
            if "job" in table.c:
                connection.execute(delete(table).where(table.c.job == job))
