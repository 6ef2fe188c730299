"""What reading gives: a document made of blocks, or the reason why there is none."""

from __future__ import annotations

from dataclasses import dataclass, field

from wmspider.errors import WmspiderError
from wmspider.extract.block import Block
from wmspider.extract.outline import Outline


class Unreadable(WmspiderError):
    """Nothing could be read. `skipped` tells a type that is never read from a fault in the document."""

    def __init__(self, cause: str, *, skipped: bool = False) -> None:
        super().__init__(cause)
        self.skipped = skipped


@dataclass(frozen=True, slots=True)
class Metadata:
    """What a document, a mail, or an entry of a feed or sitemap says of itself.

    `published` is ISO 8601, as `extract.article.dates.read_date` writes it: a time or a bare day.
    """

    title: str = ""
    published: str | None = None
    authors: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """A page, file or message. `links` and `embedded` are raw, and resolve against `base`.

    `dated` holds when a feed or sitemap says that each link last changed; minus infinity if it does not say.
    `metadata` is what a file or a mail says of itself, and `entries` what a feed or sitemap says of each
    raw link. `moved_to` is the raw address to which a page sends its reader at once; it is in `embedded` too.
    `next_page` is the raw address of a paged feed's older entries; it is in no list of links.
    """

    kind: str
    media_type: str
    extension: str
    base: str
    encoding: str | None = None
    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    embedded: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    dated: list[tuple[float, str]] = field(default_factory=list)
    metadata: Metadata = Metadata()
    entries: dict[str, Metadata] = field(default_factory=dict)
    moved_to: str | None = None
    next_page: str | None = None
    outline: Outline | None = field(default=None, compare=False, repr=False)
