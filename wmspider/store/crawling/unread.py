"""The pages of a job whose text was not searched, with the reasons, for people to look through."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, func, literal, select

from wmspider.items import Fault
from wmspider.store.database import Store
from wmspider.store.tables.crawling import pages, runs
from wmspider.text.times import iso

NOT_DUE = "not-due"  # a reason beside those of `items.Fault`: the page was read, but not by the last run


class UnreadPage(NamedTuple):
    """`tries` have failed in a row. `checked_at` is when it was seen, if it was never tried."""

    id: int
    url: str
    reason: str
    cause: str | None
    tries: int
    checked_at: float

    def as_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("url", "reason", "cause", "tries")} | {
            "checked_at": iso(self.checked_at)
        }


def _reason(job: str) -> ColumnElement[str]:
    last_start = select(func.max(runs.c.started_at)).where(runs.c.job == job).scalar_subquery()
    return func.coalesce(pages.c.fault, case((pages.c.checked_at < last_start, literal(NOT_DUE))))


def counts(store: Store, job: str) -> dict[str, int]:
    """How many pages have each reason now."""
    reasons = select(_reason(job).label("reason")).where(pages.c.job == job).subquery().c.reason
    query = select(reasons, func.count()).where(reasons.is_not(None)).group_by(reasons)
    with store.read() as connection:
        return dict(connection.execute(query).all())


def listed(
    store: Store, job: str, reasons: Collection[str], limit: int, before: int | None = None
) -> list[UnreadPage]:
    """The pages below the id `before` that have one of these reasons, or else any fault; newest first."""
    reason, reasons = _reason(job), reasons or list(Fault)
    query = select(pages.c.id, pages.c.url, reason, pages.c.cause, pages.c.failures, pages.c.checked_at)
    query = query.where(pages.c.job == job, (reason if NOT_DUE in reasons else pages.c.fault).in_(reasons))
    if before is not None:
        query = query.where(pages.c.id < before)
    with store.read() as connection:
        return [
            UnreadPage(*row) for row in connection.execute(query.order_by(pages.c.id.desc()).limit(limit))
        ]
