"""What is understood of a document."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from wmspider.extract.block import Block, normalized


class Role(StrEnum):
    """What a block is to its page. A role is no part of a block's identity, nor of a mention's."""

    TITLE = "title"
    LEAD = "lead"
    BODY = "body"
    CAPTION = "caption"
    COMMENT = "comment"
    TEASER = "teaser"
    FURNITURE = "furniture"


class Obstacle(StrEnum):
    """What stands in a page's place, so that the page itself has not been read."""

    MAINTENANCE = "maintenance"
    CONSENT = "consent"
    SCRIPT_CHECK = "script_check"
    SHELL = "shell"


@dataclass(frozen=True, slots=True)
class ArticleSelectors:
    """A job's CSS selectors for one outlet. Where one finds nothing on a page, the general rules apply."""

    title: tuple[str, ...] = ()
    lead: tuple[str, ...] = ()
    body: tuple[str, ...] = ()
    published: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    furniture: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Article:
    """A document as an article. One that is judged to be none, such as a listing, still has a best guess.

    `blocks` are the document's own, and `roles` has one role for each. `targets` gives, by the index of a
    teaser, the absolute address that it points to. `url` is the canonical address, else the one that was
    read. `published` is ISO 8601: a time, with its offset if that is known, or a bare day. `next_page` is
    set only where the same article goes on. `partial` says that only the beginning could be read.
    """

    is_article: bool
    url: str
    title: str = ""
    published: str | None = None
    authors: tuple[str, ...] = ()
    partial: bool = False
    blocks: Sequence[Block] = ()
    roles: Sequence[Role] = ()
    targets: Mapping[int, str] = field(default_factory=dict)
    next_page: str | None = None
    obstacle: Obstacle | None = None

    def texts(self, *roles: Role) -> list[str]:
        """The normalized text of each block that has one of `roles`, in the page's order."""
        chosen = (block for block, role in zip(self.blocks, self.roles, strict=True) if role in roles)
        return [text for block in chosen if (text := normalized(block).text)]
