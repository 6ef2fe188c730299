"""Headlines that link to other pages, and the text that goes with each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from wmspider.extract.article import phrases
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout

_NO_PAGE = ("#", "javascript:", "mailto:", "tel:", "whatsapp:", "viber:")
_NO_STORY = re.compile(r"/(?:tags?|authors?|autori?|category|kategorija|users?|members?|profile?)[/.]", re.I)
_MIN_HEADLINE = 18
_MAX_CARD_BLOCKS = 12
_MAX_CARD_PARAGRAPHS = 2
_MAX_EXCERPT = 700


class Teaser(NamedTuple):
    """The blocks that stand for another page. One that is not `sure` may be a part of the article."""

    blocks: range
    href: str
    sure: bool


def find_teasers(
    layout: Layout, title: int | None, is_teased: Callable[[str], bool], *, declared_article: bool
) -> list[Teaser]:
    """`is_teased` says whether a raw link may be a teaser's. A declared article has no long teasers."""
    headlines = [(at, href) for at, href in _headlines(layout) if at != title]
    runs = [(href, [at for at, _ in run]) for href, run in groupby(headlines, lambda headline: headline[1])]
    firsts = [blocks[0] for _, blocks in runs]
    lasts = [blocks[-1] for _, blocks in runs]
    teasers: list[Teaser] = []
    cards: list[tuple[int, str]] = []
    bare: list[tuple[int, str]] = []
    for number, (href, blocks) in enumerate(runs):
        teasers += [Teaser(range(at, at + 1), href, True) for at in blocks]
        low = lasts[number - 1] + 1 if number else 0
        high = firsts[number + 1] if number + 1 < len(runs) else len(layout.blocks)
        if title is not None and low <= title < high:
            low, high = (title + 1, high) if title < blocks[0] else (low, title)
        if high - low == 1:
            continue
        card = _card(layout, blocks[0], low, high, any_length=not declared_article)
        if card is None or len(layout.span(card)) == 1:
            bare.append((blocks[0], href))
        elif not layout.paragraphs(layout.starts[card], layout.ends[card]) or is_teased(href):
            cards.append((card, href))
    repeats = Counter(layout.path(card) for card, _ in cards)
    for card, href in cards:
        span, count = layout.span(card), repeats[layout.path(card)]
        if _is_excerpt(layout, span):
            teasers.append(Teaser(span, href, count > 1))
        elif count > 2:
            teasers.append(Teaser(span, href, True))
    return teasers + list(_side_by_side(layout, bare, set(firsts), is_teased, declared_article))


def _headlines(layout: Layout) -> Iterator[tuple[int, str]]:
    """Blocks that are one link of several words, perhaps after a label, or a "read more" under an excerpt."""
    sizes, blocks = layout.sizes, layout.blocks
    for at, linked in enumerate(layout.linked):
        if not linked:
            continue
        text, links = blocks[at][:2]
        if sizes[at] < _MIN_HEADLINE:
            is_heading = linked > 0.9 and " " in text and layout.tag_of(at) in HEADINGS
            if is_heading and not links[0][0].startswith(_NO_PAGE) and not _NO_STORY.search(links[0][0]):
                yield at, links[0][0]
            continue
        href, words = links[0] if len(links) == 1 else max(links, key=lambda link: len(link[1]))
        if not href or href.startswith(_NO_PAGE) or _NO_STORY.search(href):
            continue
        if words.count(" ") < 2 and sizes[at] <= len(text):
            continue
        if len(words) > 0.9 * len(text):
            yield at, href
        elif len(words) >= _MIN_HEADLINE and len(text) - len(words) < PARAGRAPH:
            label, _, rest = text.partition(words)
            if _is_label(label.strip(), rest.strip(), linked):
                yield at, href


def _is_label(before: str, after: str, linked: float) -> bool:
    """Whether the text around a link is a label or a date, and no sentence that the link is a part of."""
    if phrases.SEE_ALSO.match(before):
        return True
    if after[-1:] in (".", "!", "?", ":") and not after[-2:-1].isdigit():
        return False
    return linked > 0.5 and not after[:1].islower() and not before[-1:].islower()


def _card(layout: Layout, headline: int, low: int, high: int, *, any_length: bool) -> int | None:
    """The widest element within `low` and `high` in which no running text comes before the headline."""
    card = None
    for element in layout.lineage(layout.owners[headline]):
        start, end = layout.starts[element], layout.ends[element]
        if start < low or end > high or layout.paragraphs(start, headline):
            break
        if not _is_excerpt(layout, range(start, end)):
            is_post = any_length and layout.tag_of(headline) in HEADINGS
            if not is_post or (
                card is not None and layout.paragraphs(layout.starts[card], layout.ends[card])
            ):
                break
        card = element
    return card


def _is_excerpt(layout: Layout, span: range) -> bool:
    return (
        len(span) <= _MAX_CARD_BLOCKS
        and layout.paragraphs(span.start, span.stop) <= _MAX_CARD_PARAGRAPHS
        and sum(layout.weights[span.start : span.stop]) <= _MAX_EXCERPT
    )


def _side_by_side(
    layout: Layout,
    headlines: list[tuple[int, str]],
    boundaries: set[int],
    is_teased: Callable[[str], bool],
    declared_article: bool,
) -> Iterator[Teaser]:
    """Teasers with no element of their own: headline, excerpt, headline, excerpt, in one parent."""

    def parent(headline: tuple[int, str]) -> int:
        at = headline[0]
        return layout.around(at, min(at + 1, len(layout.blocks) - 1))

    for element, run in groupby(headlines, parent):
        teasers = []
        for at, href in run:
            end = at + 1
            while end < layout.ends[element] and end not in boundaries and end - at <= _MAX_CARD_BLOCKS:
                end += 1
            if (
                layout.paragraphs(at + 1, end) <= 1
                and _is_excerpt(layout, range(at, end))
                and is_teased(href)
            ):
                teasers.append(Teaser(range(at, end), href, True))
        if len(teasers) < 2:
            continue
        own = sum(layout.paragraphs(teaser.blocks.start, teaser.blocks.stop) for teaser in teasers)
        others = layout.paragraphs(layout.starts[element], layout.ends[element]) - own
        headed = all(layout.tag_of(teaser.blocks.start) in HEADINGS for teaser in teasers)
        if not others or (headed and not declared_article and others < own):
            yield from teasers
