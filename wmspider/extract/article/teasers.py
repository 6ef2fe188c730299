"""Headlines that link to other pages, and the text that goes with each."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Final

from wmspider.extract.article import phrases
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout, is_page

_NO_STORY: Final = re.compile(
    r"/(?:tags?|authors?|autori?|category|kategorija|users?|members?|profile?)[/.]|#(?:msg|post|p)\d"
)
# A picture, a file, or a place or a view of the same page.
_NO_CARD: Final = re.compile(r"^\?|#|/attachment/|\.(?:jpe?g|png|gif|webp|avif|pdf|docx?|xlsx?|zip)\b", re.I)
# After a link, what begins a new sentence and does not go on with the link's.
_EXCERPT: Final = re.compile(r"\s*(?:[-–—:|(\v]|[\dA-ZČĆĐŠŽЂ-Я„\"])")
_MIN_HEADLINE: Final = 18
_MAX_CARD_BLOCKS: Final = 12
_MAX_CARD_PARAGRAPHS: Final = 2
_MIN_EXCERPT: Final = 20
_MAX_EXCERPT: Final = 700
_MIN_CARDS: Final = 3


class Teaser:
    """The blocks that stand for another page. Unless it `is_sure`, they may be a part of the article."""

    def __init__(self, blocks: range, href: str, is_sure: bool) -> None:
        self.blocks, self.href, self.is_sure = blocks, href, is_sure


def find_teasers(layout: Layout, title: int | None, site: str, *, is_declared: bool) -> list[Teaser]:
    """`site` is the page's own. A page that `is_declared` an article has no long teasers, and no foreign
    ones: an article that lists things links them to other sites."""
    headlines = [headline for headline in _headlines(layout) if headline[0] != title]
    teasers = [
        Teaser(range(at, at + 1), href, _is_on(site, href) and layout.linked[at] >= 0.3)
        for at, href in headlines
    ]
    cards: list[tuple[int, str]] = []
    bare: list[tuple[int, str]] = []
    for at, href, room in _with_room(headlines, len(layout.blocks), title):
        has_excerpt = len(room) > 1 and max(layout.weights[room.start : room.stop]) > _MIN_EXCERPT
        if has_excerpt and (not is_declared or _is_on(site, href)):
            card = _card(layout, at, room, any_length=not is_declared)
            if card is None or len(layout.span(card)) == 1:
                bare.append((at, href))
            else:
                cards.append((card, href))
    repeats = Counter(layout.path(card) for card, _ in cards)
    for card, href in cards:
        span, count = layout.span(card), repeats[layout.path(card)]
        if _is_excerpt(layout, span):
            teasers.append(Teaser(span, href, count > 1 or _is_cut(layout, span)))
        elif count > 2:
            teasers.append(Teaser(span, href, True))
    teasers += _side_by_side(layout, bare, {at for at, _ in headlines}, site, is_declared)
    return teasers + _run_in(layout, site)


def unlinked_cards(layout: Layout, span: range, site: str) -> list[Teaser]:
    """Like cards in `span` whose headline is no link: each is opened by a picture, an overlay or a button."""
    kinds: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for tag, attributes, at, text in layout.inlines_in(range(span.start, span.stop + 1)):
        if tag == "a" and len(text) < _MIN_HEADLINE and "href" in attributes:
            kinds[text, attributes.get("class", "")].setdefault(attributes["href"].strip(), at)
    teasers: list[Teaser] = []
    for (text, _), places in kinds.items():
        if len(places) >= _MIN_CARDS:
            links = [(at, href) for href, at in places.items() if _opens_card(site, href)]
            cards = _like_cards(layout, links, span)
            if not text:
                # A link with no text lies between two blocks, and may end a card as well as begin one.
                ended = _like_cards(layout, [(at - 1, href) for at, href in links], span)
                cards = ended if len(ended) > len(cards) else cards
            teasers += cards
    return teasers


def _opens_card(site: str, href: str) -> bool:
    return _is_on(site, href) and _is_story(href) and not _NO_CARD.search(href)


def _like_cards(layout: Layout, links: list[tuple[int, str]], span: range) -> list[Teaser]:
    """The widest element around each link and no other, where several are alike and have a headline."""
    rows: dict[int, list[Teaser]] = defaultdict(list)
    bounds = [span.start - 1, *[at for at, _ in links], span.stop]
    for number, (at, href) in enumerate(links):
        card = -1
        for element in layout.lineage(layout.owners[at] if at in span else layout.root):
            if layout.starts[element] <= bounds[number] or layout.ends[element] > bounds[number + 2]:
                break
            card = element
        if card >= 0 and _has_plain_headline(layout, card, at) and _is_excerpt(layout, layout.span(card)):
            rows[layout.path(card)].append(Teaser(layout.span(card), href, True))
    return [teaser for row in rows.values() if len(row) >= _MIN_CARDS for teaser in row]


def _has_plain_headline(layout: Layout, card: int, link: int) -> bool:
    if layout.tags[card] == "tr":
        return phrases.MORE.match(layout.blocks[link].text)
    return any(
        layout.tag_of(at) in HEADINGS and layout.sizes[at] >= _MIN_HEADLINE and not layout.linked[at]
        for at in layout.span(card)[:3]
    )


def _is_on(site: str, href: str) -> bool:
    return "//" not in href[:8] or site in href[:100].partition("//")[2].partition("/")[0]


def _with_room(
    headlines: list[tuple[int, str]], count: int, title: int | None
) -> Iterator[tuple[int, str, range]]:
    """The first headline of each link, and the blocks around it that hold no other link's, nor the title."""
    low = first = 0
    for number, (at, href) in enumerate(headlines):
        following, other = headlines[number + 1] if number + 1 < len(headlines) else (count, "")
        if other == href:
            continue
        headline, high = headlines[first][0], following
        if title is not None and low <= title < high:
            low, high = (title + 1, high) if title < headline else (low, title)
        yield headline, href, range(low, high)
        low, first = at + 1, number + 1


def _headlines(layout: Layout) -> Iterator[tuple[int, str]]:
    """Blocks that are one link of several words, perhaps after a label, or a "read more" under an excerpt."""
    sizes, blocks, weights = layout.sizes, layout.blocks, layout.weights
    for at, linked in enumerate(layout.linked):
        if not linked:
            continue
        text, links = blocks[at][0], blocks[at][1]
        href, words = links[0] if len(links) == 1 else max(links, key=lambda link: len(link[1]))
        if linked < 0.3 and _ends_with_more(layout, at):
            href, is_headline = links[-1][0], True
        elif sizes[at] < _MIN_HEADLINE or (words.count(" ") < 2 and sizes[at] <= len(text)):
            is_headline = linked > 0.9 and (
                (" " in text and layout.tags[layout.owners[at]] in HEADINGS)
                or (at > 0 and weights[at - 1] >= PARAGRAPH and _ends_with_more(layout, at))
            )
        elif len(words) > 0.9 * len(text):
            is_headline = text != words + "."  # a full stop outside the link ends a sentence
        else:
            label, _, rest = text.partition(words)
            is_short = len(words) >= _MIN_HEADLINE and len(text) - len(words) < PARAGRAPH
            is_headline = is_short and _is_label(label.strip(), rest.strip(), linked)
        if is_headline and _is_story(href):
            yield at, href


def _ends_with_more(layout: Layout, at: int) -> bool:
    text, words = layout.blocks[at].text, layout.blocks[at].links[-1][1]
    return text.endswith(words) and phrases.MORE.match(words)


def _is_story(href: str) -> bool:
    return is_page(href) and not _NO_STORY.search(href)


def _is_label(before: str, after: str, linked: float) -> bool:
    """Whether the text around a link is a label or a date, and no sentence that the link is a part of."""
    if phrases.SEE_ALSO.match(before):
        return True
    if after[-1:] in (".", "!", "?", ":") and not after[-2:-1].isdigit():
        return False
    return linked > 0.5 and not after[:1].islower() and not before[-1:].islower()


def _card(layout: Layout, headline: int, room: range, *, any_length: bool) -> int | None:
    """The widest element within `room` in which no running text comes before the headline."""
    is_more = _ends_with_more(layout, headline)
    card, has_text = None, False
    for element in layout.lineage(layout.owners[headline]):
        start, end = layout.starts[element], layout.ends[element]
        if start < room.start or end > room.stop:
            break
        if end - start > 1:
            if not is_more and layout.paragraphs(start, headline):
                break
            is_post = any_length and not has_text and layout.tag_of(headline) in HEADINGS
            if not is_post and not _is_excerpt(layout, range(start, end)):
                break
            has_text = layout.paragraphs(start, end) > 0
        card = element
    return card


def _is_excerpt(layout: Layout, span: range) -> bool:
    return (
        len(span) <= _MAX_CARD_BLOCKS
        and layout.paragraphs(span.start, span.stop) <= _MAX_CARD_PARAGRAPHS
        and sum(layout.weights[span.start : span.stop]) <= _MAX_EXCERPT
    )


def _is_cut(layout: Layout, span: range) -> bool:
    """Whether a card is a heading over text that breaks off."""
    return layout.tag_of(span.start) in HEADINGS and any(
        layout.blocks[at].text.endswith(("…", "...", "…]", "...]")) for at in span[1:]
    )


def _parent(layout: Layout, headline: tuple[int, str]) -> int:
    return layout.around(headline[0], min(headline[0] + 1, len(layout.blocks) - 1))


def _side_by_side(
    layout: Layout, headlines: list[tuple[int, str]], boundaries: set[int], site: str, is_declared: bool
) -> Iterator[Teaser]:
    """Teasers with no element of their own: headline, excerpt, headline, excerpt, in one parent."""
    for element, run in groupby(headlines, partial(_parent, layout)):
        teasers = []
        for at, href in run:
            end = at + 1
            while end < layout.ends[element] and end not in boundaries and end - at <= _MAX_CARD_BLOCKS:
                end += 1
            if layout.paragraphs(at + 1, end) <= 1 and _is_excerpt(layout, range(at, end)):
                teasers.append(Teaser(range(at, end), href, True))
        if len(teasers) < 2:
            continue
        own = sum(layout.paragraphs(teaser.blocks.start, teaser.blocks.stop) for teaser in teasers)
        others = layout.paragraphs(layout.starts[element], layout.ends[element]) - own
        headed = all(layout.tag_of(teaser.blocks.start) in HEADINGS for teaser in teasers)
        is_local = any(_is_on(site, teaser.href) for teaser in teasers)
        if not others or (headed and is_local and not is_declared and others < own):
            yield from teasers


def _run_in(layout: Layout, site: str) -> list[Teaser]:
    """Blocks that each hold a headline and then its excerpt, where a list holds little else."""
    lists: dict[int, list[Teaser]] = defaultdict(list)
    for at, weight in enumerate(layout.weights):
        if weight > _MIN_EXCERPT and layout.linked[at] and weight <= _MAX_EXCERPT:
            text, ((href, words), *_) = layout.blocks[at][:2]
            is_opening = words.count(" ") > 2 and text.startswith(words) and _EXCERPT.match(text, len(words))
            if is_opening and _is_story(href) and _is_on(site, href):
                owner = layout.owners[at]
                parent = layout.parents[owner] if len(layout.span(owner)) == 1 else owner
                lists[parent].append(Teaser(range(at, at + 1), href, True))
    return [
        teaser
        for parent, teasers in lists.items()
        if len(teasers) > max(1, layout.paragraphs(layout.starts[parent], layout.ends[parent]) - 2)
        for teaser in teasers
    ]
