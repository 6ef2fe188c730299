"""The transaction that makes a page count as seen: its state, its findings and their alerts together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from wmspider.items import Mention
from wmspider.store.crawling import bookmarks, pages, runs
from wmspider.store.database import Store
from wmspider.store.findings import sightings
from wmspider.store.findings.sightings import Alerting


def commit(
    store: Store,
    run: runs.Run,
    visits: Sequence[pages.Visit],
    alerting: Alerting,
    marks: Mapping[str, str] | None = None,
) -> list[list[Mention]]:
    """Store the visits, their mentions, outbox rows and bookmarks, all or none.

    Returns each visit's new mentions. Raises RunLost if the run no longer holds its job.
    """
    now = store.clock()
    new: list[list[Mention]] = []
    with store.write() as connection:
        runs.hold(connection, run)
        for visit in visits:
            if isinstance(visit, pages.Read):
                new.append(_store_read(connection, run, visit, alerting, now))
            else:
                pages.check(connection, run.job, visit, now)
                new.append([])
        bookmarks.write(connection, run.job, marks or {})
    return new


def _store_read(
    connection: Connection, run: runs.Run, visit: pages.Read, alerting: Alerting, now: float
) -> list[Mention]:
    page_id, changed_at = pages.write(connection, run.job, visit, now)
    page = sightings.Page(page_id, visit.url, visit.title, visit.copy, visit.is_partial)
    if visit.revision is None:
        pages.check(connection, run.job, pages.Failed(visit.url), now)
    new = sightings.record(connection, run, page, visit.mentions, alerting, now)
    if new and changed_at != now:
        pages.mark_changed(connection, page_id, now)
    return new
