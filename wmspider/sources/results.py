"""What a source hands to the spider."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Fetched:
    """A document to search. It counts as read once `etag` and `marks` are committed with its page."""

    url: str
    body: bytes = field(repr=False)
    content_type: str | None
    etag: str
    marks: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Failed:
    """A document whose bytes could not be had. The next run tries it again."""

    url: str
    reason: str


@dataclass(frozen=True, slots=True)
class Unchanged:
    """This many documents were read before, and need no reading now."""

    count: int


@dataclass(frozen=True, slots=True)
class Postponed:
    """This many documents are due, but `max_pages` leaves them to the next run."""

    count: int


Result = Fetched | Failed | Unchanged | Postponed
