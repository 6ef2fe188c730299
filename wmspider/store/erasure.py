"""Forgetting a job for good."""

from __future__ import annotations

from sqlalchemy import delete, select

from wmspider.store.archive import expiry
from wmspider.store.database import Store
from wmspider.store.findings import copies
from wmspider.store.tables import metadata
from wmspider.store.tables.crawling import jobs, pages
from wmspider.store.tables.findings import mentions

_AT_ONCE = 500


def erase(store: Store, job: str) -> None:
    """Remove all that is stored of a job that is not running. What other jobs share stays."""
    some = select(mentions.c.id).where(mentions.c.job == job).limit(_AT_ONCE)
    gone = delete(mentions).where(mentions.c.id.in_(some))
    while True:
        with store.write() as connection:
            rows = connection.execute(gone.returning(mentions.c.copy, mentions.c.article_copy))
            digests = {digest for row in rows for digest in row}
            if not digests:
                break
            copies.drop_unused(connection, digests)
    with store.write() as connection:
        connection.execute(delete(pages).where(pages.c.job == job))
    expiry.erase(store, job)
    with store.write() as connection:
        connection.execute(delete(jobs).where(jobs.c.name == job))
        for table in reversed(metadata.sorted_tables):
            if "job" in table.c:
                connection.execute(delete(table).where(table.c.job == job))
