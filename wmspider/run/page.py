"""The item for a page that was read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from wmspider.extract import Document
from wmspider.extract.article import Article
from wmspider.items import Fault
from wmspider.run.topics.searching import ArticleSearch
from wmspider.search.searcher import PageSearch
from wmspider.text.normalize import normalize_text


@dataclass(slots=True, eq=False, repr=False)
class PageItem:
    """One page on its way through the pipelines.

    `known_hash` is the stored `text_hash`, if the page was last searched with the present query. `document`
    is None for a file that gave no text, and `fault` says why. `on_done` is called when the page has left
    the pipelines.
    """

    url: str
    body: bytes
    document: Document | None
    article: Article | None = None
    known_hash: bytes | None = None
    links: Any = None
    etag: str | None = None
    last_modified: str | None = None
    marks: Mapping[str, str] | None = None
    on_done: Callable[[], None] = lambda: None
    fault: Fault | None = None
    cause: str = ""
    is_silent: bool = False  # its mentions belong to a baseline
    has_old_validators: bool = False
    has_new_links: bool = False

    # The pipelines fill these in.
    search: PageSearch | None = None
    topics: ArticleSearch | None = None
    text_hash: bytes = b""
    is_recorded: bool = False

    def mark_recorded(self) -> None:
        """Let go of the blocks, whose memory the next page can then use while it is still in the cache."""
        self.document = self.document and replace(self.document, blocks=[], links=[])
        self.article, self.search, self.topics, self.is_recorded = None, None, None, True

    @property
    def is_unchanged(self) -> bool:
        return self.text_hash == self.known_hash

    @property
    def is_validator_wrong(self) -> bool:
        """Whether the page has changed, and a conditional request would have been told that it had not."""
        has_new_text = self.known_hash is not None and not self.is_unchanged
        return self.has_old_validators and (has_new_text or self.has_new_links)

    def outline(self) -> dict[str, object]:
        title, blocks = (self.document.title, self.document.blocks) if self.document else ("", [])
        texts = [text for block in blocks if (text := normalize_text(block.text))]
        return {"url": self.url, "title": title, "fault": self.fault and self.cause, "blocks": texts}

    def __repr__(self) -> str:
        return f"PageItem({self.url!r})"
