"""Mentions as templates see them: plain values, grouped by page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from itertools import groupby, takewhile
from typing import Any
from urllib.parse import unquote

from wmspider.store.mentions import StoredMention


def marked(mention: StoredMention) -> tuple[str, str, str]:
    """The sentence before the match, the match, and the sentence after it."""
    sentence, match = mention.sentence, mention.match

    def agreement(start: int) -> int:
        before, after = sentence[:start], sentence[start + len(match) :]
        return _shared(reversed(before), reversed(mention.left)) + _shared(after, mention.right)

    starts = [found.start() for found in re.finditer(f"(?={re.escape(match)})", sentence)]
    if not starts:
        return mention.left, match, mention.right
    start = max(starts, key=agreement)
    return sentence[:start], match, sentence[start + len(match) :]


def _shared(one: Iterable[str], other: Iterable[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def link(url: str) -> str | None:
    """The URL, if a reader can follow it."""
    return url if url.lower().startswith(("http://", "https://")) else None


def place(url: str) -> str:
    """Where a page is, for people."""
    if url.startswith("file://"):
        return unquote(url.removeprefix("file://"))
    if url.startswith("mid:"):
        return f"Message-ID <{unquote(url.removeprefix('mid:'))}>"
    return url


def local_time(moment: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(moment, zone):%Y-%m-%d %H:%M %Z}"


def pages(mentions: Iterable[StoredMention], zone: tzinfo) -> Iterator[dict[str, Any]]:
    """Neighbouring mentions of one page, found at one time, come together."""
    for (url, title, found_at), group in groupby(
        mentions, lambda each: (each.url, each.title, each.found_at)
    ):
        found = list(group)
        yield {
            "title": title or place(url),
            "url": url,
            "link": link(url),
            "place": place(url),
            "found_on": found[0].page_url if found[0].page_url != url else None,
            "time": local_time(found_at, zone),
            "mentions": [_mention(each) for each in found],
        }


def _mention(mention: StoredMention) -> dict[str, str | None]:
    before, _, after = marked(mention)
    texts = {name: getattr(mention, name) for name in ("left", "match", "right", "sentence", "output")}
    return texts | {"before": before, "after": after}
