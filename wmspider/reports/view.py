"""Mentions as templates see them: plain values, grouped by page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import groupby, takewhile
from typing import Any
from urllib.parse import unquote

from wmspider.reports.language import day, publication
from wmspider.store.findings.mentions import StoredMention

_ROLE_NAMES = {"lead": None, "body": None, "furniture": "outside the article"}


def marked(mention: StoredMention) -> tuple[str, str, str]:
    """The sentence before the match, the match, and the sentence after it."""
    sentence, match = mention.sentence, mention.match

    def agreement(start: int) -> int:
        before, after = sentence[:start], sentence[start + len(match) :]
        return shared(reversed(before), reversed(mention.left)) + shared(after, mention.right)

    starts = [found.start() for found in re.finditer(f"(?={re.escape(match)})", sentence)]
    if not starts:
        return mention.left, match, mention.right
    start = max(starts, key=agreement)
    return sentence[:start], match, sentence[start + len(match) :]


def shared(one: Iterable[str], other: Iterable[str]) -> int:
    """For how many characters they start alike."""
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


def local_time(moment: float, zone: tzinfo, language: str = "en") -> str:
    at = datetime.fromtimestamp(moment, zone)
    return f"{at.date() if language == 'en' else day(at, language)} {at:%H:%M %Z}"


def publication_time(published: str | None, zone: tzinfo) -> str | None:
    """A day, or a time, which is in `zone` if the article gave its offset."""
    if published is None or "T" not in published:
        return published
    moment = datetime.fromisoformat(published)
    return f"{moment.astimezone(zone) if moment.tzinfo else moment:%Y-%m-%d %H:%M}"


def by_page(mentions: Sequence[StoredMention]) -> list[StoredMention]:
    """The mentions of each page together, and ahead of the headlines that it links."""
    order = {url: rank for rank, url in enumerate(dict.fromkeys(each.page_url for each in mentions))}
    return sorted(mentions, key=lambda each: (order[each.page_url], each.found_at, each.url != each.page_url))


def pages(
    mentions: Iterable[StoredMention], zone: tzinfo, language: str = "en", *, in_words: bool = False
) -> Iterator[dict[str, Any]]:
    """Neighbouring mentions of one page, found at one time, come together.

    English dates of publication are in figures, unless `in_words`.
    """
    for (url, title, found_at), group in groupby(
        mentions, lambda each: (each.url, each.title, each.found_at)
    ):
        found = sorted(group, key=lambda each: each.id)  # as they stand in the page
        sentences = list(_sentences(found))
        published = publication_time(found[0].published, zone)
        if in_words or language != "en":
            published = publication(found[0].published, zone, language)
        yield {
            "jobs": [each.job for each in found],
            "title": title or place(url),
            "url": url,
            "link": link(url),
            "place": place(url),
            "found_on": found[0].page_url if found[0].page_url != url else None,
            "time": local_time(found_at, zone, language),
            "outlet": found[0].outlet,
            "published": published,
            "authors": list(found[0].authors),
            "byline": " · ".join(filter(None, [found[0].outlet, published, ", ".join(found[0].authors)])),
            "mentions": [_mention(each) for each in found],
            "sentences": sentences,
            "is_headline": found[0].page_url != url and [each["text"] for each in sentences] == [title],
        }


def _sentences(found: Sequence[StoredMention]) -> Iterator[dict[str, Any]]:
    """Matches that follow one another in a sentence share it. Its odd `pieces` are the matches."""
    for sentence, group in groupby(found, lambda each: each.sentence):
        pieces: list[str] = []
        members: list[StoredMention] = []
        done = 0
        for mention in group:
            before, match, after = marked(mention)
            if pieces and (len(before) < done or before + match + after != sentence):
                yield _sentence(pieces, members)
                pieces, members, done = [], [], 0
            pieces[-1:] = [before[done:], match, after]
            members.append(mention)
            done = len(before) + len(match)
        yield _sentence(pieces, members)


def _sentence(pieces: list[str], members: Sequence[StoredMention]) -> dict[str, Any]:
    outputs = [each.output for each in members if each.output]
    role = {"role": members[0].role, "role_name": _ROLE_NAMES.get(members[0].role or "", members[0].role)}
    return {"text": "".join(pieces), "pieces": pieces, "outputs": outputs} | role


def _mention(mention: StoredMention) -> dict[str, str | None]:
    before, _, after = marked(mention)
    texts = {
        name: getattr(mention, name) for name in ("left", "match", "right", "sentence", "output", "role")
    }
    return texts | {"before": before, "after": after}
