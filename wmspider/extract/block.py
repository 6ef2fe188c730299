"""The unit of a document's text."""

from __future__ import annotations

from itertools import accumulate
from typing import NamedTuple

from wmspider.text.normalize import normalize_text

# Stands for a `<br>` in raw text, where a newline is only the source's layout. It normalizes to a space.
LINE_BREAK = "\v"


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
