"""What a source hands to the spider."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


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


class SkipReason(StrEnum):
    FILE_TYPE = "file_type"
    LINK = "link"
    OWN_ALERT = "own_alert"

    @property
    def text(self) -> str:
        return {
            SkipReason.FILE_TYPE: "files of its type are not read; `include` can name the type",
            SkipReason.LINK: "it is a link, a pipe or a device, not an ordinary file",
            SkipReason.OWN_ALERT: "it is one of wmspider's own alerts, or carries one back",
        }[self]


@dataclass(frozen=True, slots=True)
class Ignored:
    """A document that is left unread on purpose, though the job's patterns do not exclude it."""

    url: str
    reason: SkipReason


Result = Fetched | Failed | Unchanged | Postponed | Ignored
