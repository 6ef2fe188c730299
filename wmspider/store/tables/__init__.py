"""The schema. Any change to it needs a migration in `../migrations/versions/`."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Table, exists, false, or_

from wmspider.store.tables import (
    accounts,
    archive,
    changes,
    clips,
    crawling,
    delivery,
    desk,
    findings,
    reports,
    scheduling,
    stories,
    words,
)
from wmspider.store.tables.base import metadata

__all__ = [
    "accounts",
    "archive",
    "changes",
    "clips",
    "crawling",
    "delivery",
    "desk",
    "findings",
    "is_referred_to",
    "metadata",
    "reports",
    "scheduling",
    "stories",
    "words",
]


def is_referred_to(column: Column[Any], *, but: Table | None = None) -> ColumnElement[bool]:
    """True for a row that some foreign key, other than one that would be deleted with it, points to."""
    keys = [key for table in metadata.tables.values() if table is not but for key in table.foreign_keys]
    holders = [key.parent for key in keys if key.column is column and not key.ondelete]
    return or_(false(), *(exists().where(each == column).correlate(column.table) for each in holders))
