"""Dates as pages, feeds and files write them, to ISO 8601."""

from __future__ import annotations

from datetime import UTC, date, datetime


def read_date(text: str) -> str | None:
    """The date in `text` as a time, with its offset if it has one, or as a bare day."""
    from email.utils import parsedate_to_datetime

    text = text.strip()
    for parse in (date.fromisoformat, datetime.fromisoformat, parsedate_to_datetime):
        try:
            return iso_date(parse(text))
        except ValueError:
            continue
    return None


def iso_date(moment: date) -> str:
    """A day or a time, in the spelling of `Article.published`."""
    if isinstance(moment, datetime):
        return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
    return moment.isoformat()


def timestamp(published: str) -> float:
    """Seconds since the epoch, for ordering. A day or a time with no offset is taken as UTC."""
    moment = datetime.fromisoformat(published)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
