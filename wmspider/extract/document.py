"""What reading gives: a document made of blocks, or the reason why there is none."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from wmspider.errors import WmspiderError
from wmspider.extract.outline import Outline
from wmspider.text.normalize import normalize_text

# Stands for a `<br>` in raw text, where a newline is only the source's layout. It normalizes to a space.
LINE_BREAK = "\v"


class Unreadable(WmspiderError):
    """Nothing could be read. `skipped` tells a type that is never read from a fault in the document."""

    def __init__(self, cause: str, *, skipped: bool = False) -> None:
        super().__init__(cause)
        self.skipped = skipped


class Block(NamedTuple):
    """A paragraph, heading, list item or cell, with the markup that bears on a mention's identity.

    `links` holds the raw href and the text of each link, `times` the texts of `<time>` elements, and
    `labels` those of short inline elements with a digit, such as counters; all are in text order.
    `entry` is the raw link and the title of the feed entry that the block belongs to.
    `breaks`, in a normalized block, holds the offsets at which a line begins after a `<br>`.
    """

    text: str
    links: tuple[tuple[str, str], ...] = ()
    times: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    entry: tuple[str, str] | None = None
    breaks: tuple[int, ...] = ()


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


def normalized(block: Block) -> Block:
    """The block in the spelling that is matched and stored. Its text may come out empty."""
    raw, links, times, labels, entry, _ = block
    text = normalize_text(raw)
    if text == raw:
        return block
    if links:
        links = tuple([(href, text if part == raw else normalize_text(part)) for href, part in links])
    if times:
        times = tuple(map(normalize_text, times))
    if labels:
        labels = tuple(map(normalize_text, labels))
    return Block(text, links, times, labels, entry, _breaks(raw, text) if LINE_BREAK in raw else ())


def _breaks(raw: str, text: str) -> tuple[int, ...]:
    lines = list(filter(None, map(normalize_text, raw.split(LINE_BREAK))))
    return tuple(accumulate(len(line) + 1 for line in lines[:-1])) if " ".join(lines) == text else ()
