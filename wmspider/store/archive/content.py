"""An article's text as the archive holds it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

# Values of `extract.article.Role`, which is not imported because it would load the parsers.
OWN_ROLES = frozenset({"title", "lead", "body", "caption"})
PROSE_ROLES = frozenset({"lead", "body"})


class Extent(StrEnum):
    """How much of an article is known. The roles of migrated text are a guess."""

    PARTIAL = "partial"
    MIGRATED = "migrated"
    WHOLE = "whole"


class StoredBlock(NamedTuple):
    """Normalized text. `links` holds each link's absolute address and text; `part` is the article's page."""

    text: str
    role: str
    links: Sequence[Sequence[str]] = ()
    part: int = 1


@dataclass(frozen=True, slots=True)
class Content:
    """The article's own blocks, in order. `has_more` says that its next page has not been read yet.

    A block that stands in most articles of the outlet is here too, with the role `furniture`.
    """

    title: str
    blocks: Sequence[StoredBlock]
    has_more: bool = False

    def texts(self, *roles: str) -> list[str]:
        """The text of the blocks that have one of `roles`, or of all."""
        return [block.text for block in self.blocks if not roles or block.role in roles]

    def to_bytes(self) -> bytes:
        # Most blocks have no links and are on the first page, and their text needs no escaping.
        marks = [block[1:] if block.links or block.part > 1 else block.role for block in self.blocks]
        head = json.dumps([self.title, self.has_more, marks], ensure_ascii=False, separators=(",", ":"))
        return "\n".join([head, *self.texts()]).encode(errors="replace")

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        head, *texts = stored.decode().split("\n")
        title, has_more, marks = json.loads(head)
        blocks = [
            StoredBlock(text, mark) if isinstance(mark, str) else StoredBlock(text, *mark)
            for text, mark in zip(texts, marks, strict=True)
        ]
        return cls(title, blocks, has_more)


@dataclass(frozen=True, slots=True)
class Found:
    """An article as one page or feed entry gave it. It was read at `source`, and names `url` as its own."""

    source: str
    url: str
    content: Content
    extent: Extent = Extent.WHOLE
    published: str | None = None
    authors: tuple[str, ...] = ()
    comments: Sequence[str] = ()
    next_page: str | None = None
    is_article: bool = True
    is_entry: bool = False
