"""The item that the five pipelines work on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wmspider.extract import Document
    from wmspider.fst import Match


@dataclass(slots=True, eq=False)
class Passage:
    """A block's normalized text, shared by the pages that hold it. `matches` is None until all are known.

    `runaway` is what was found in a block that took most of a page's time, and is not tried again.
    """

    text: str
    matches: Sequence[Match] | None = None
    runaway: Sequence[Match] | None = None


@dataclass(slots=True, eq=False, repr=False)
class PageItem:
    """One page on its way through the pipelines, each of which fills in its own fields.

    `known_hash` is the stored `text_hash`, if the page was last matched with the present query.
    `document` is None for a page that cannot be read, and `fault` may say why. `on_done` is called
    when the page has left the pipelines.
    """

    url: str
    body: bytes
    document: Document | None
    known_hash: bytes | None = None
    links: Any = None
    etag: str | None = None
    last_modified: str | None = None
    marks: Mapping[str, str] | None = None
    fault: str | None = None
    on_done: Callable[[], None] = lambda: None

    # normalize: one for each of the document's blocks, and those of them that this run has not matched yet
    passages: list[Passage] = field(default_factory=list)
    fresh: list[Passage] = field(default_factory=list)
    text_hash: bytes = b""
    is_long: bool = False
    # tokenize and lookup; a long or slow page has none
    batch: Any = None
    # locate and alert: what was found in the blocks that a limit cut, and which limit, if not that of steps
    partial: dict[Passage, Sequence[Match]] = field(default_factory=dict)
    cut: str | None = None
    is_postponed: bool = False  # the next run searches it again

    @property
    def unchanged(self) -> bool:
        return self.text_hash == self.known_hash

    @property
    def texts(self) -> list[str]:
        return [passage.text for passage in self.passages if passage.text]

    def record(self, passage: Passage, matches: Sequence[Match], *, is_partial: bool) -> None:
        """The limits are this page's, so another page that holds a cut block searches it anew."""
        if is_partial:
            self.partial[passage] = matches
        else:
            passage.matches = matches

    def matches(self, passage: Passage) -> Sequence[Match]:
        return passage.matches or self.partial.get(passage, ())

    def __repr__(self) -> str:
        return f"PageItem({self.url!r})"
