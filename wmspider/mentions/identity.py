"""From a block and its matches to keyed mentions. The keys are stored: see `RULE_VERSION`."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from wmspider.items import Key, Mention
from wmspider.mentions.headlines import MAX_HEADLINE, Anchor, headlines
from wmspider.mentions.keys import key, plain_url
from wmspider.mentions.teasers import is_cut_off
from wmspider.mentions.volatile import (
    Span,
    badges,
    blanked,
    end_counters,
    ignored,
    media_labels,
    volatile_spans,
)
from wmspider.text.folding import fold, folded_span
from wmspider.text.normalize import normalize_text
from wmspider.text.sentences import sentence_starts, separate_lines
from wmspider.text.urls import canonical_url

if TYPE_CHECKING:
    import regex

    from wmspider.extract import Block
    from wmspider.extract.article import Article
    from wmspider.fst import Match

# Raise this with any change that gives the same text other keys.
RULE_VERSION = 1

# In a longer block, a sentence and its two neighbours stand for the block.
MAX_BLOCK = 4000
CONTEXT = 60
_MAX_LABELS = 100

_SEPARATORS = " |•·/›"
_TRAILING = _SEPARATORS + "-–—"
_EMPTY_BRACKETS = re.compile(r"\( *\)|\[ *\]")


def find_mentions(
    url: str,
    block: Block,
    matches: Sequence[Match | _Place],
    *,
    base: str,
    ignore: Sequence[regex.Pattern[str]] = (),
    article: Article | None = None,
    index: int = 0,
) -> list[Mention]:
    """One mention for each match in the normalized `block` of the page at `url`, in the same order.

    The block's `index` in the page's `article` gives its role, and the page that a teaser points to. Neither
    changes `text_key` or `page_key`, so that a page understood differently alerts for nothing.
    """
    if not matches:
        return []
    text = block.text
    places = _places(text, (link_text for _, link_text in block.links))
    anchors = [Anchor(*at, href) for at, (href, _) in zip(places, block.links, strict=True) if at]
    times = [place for place in _places(text, block.times) if place]
    edges = {edge for anchor in anchors for edge in anchor[:2]}
    edges.update(edge for place in _places(text, block.labels) if place for edge in place)
    trimmed = _trimmed(block, anchors, matches, volatile_spans(text, times, edges, ignore))
    breaks = separate_lines(text, block.breaks, edges.union(*times))
    links = headlines(trimmed, anchors)
    link_starts = [link.start for link in links]
    home = _target(block.entry, url, base, (url, None))
    role = article.roles[index].value if article else None
    teased = _teased(article, index, url) if article and not block.entry else None
    is_partial = article is not None and article.partial
    passages: dict[Span, list[_Passage]] = {}
    mentions = []
    for match in matches:
        at = bisect_right(link_starts, match.start) - 1
        link = links[at] if at >= 0 and match.end <= links[at].end else None
        extent = (link.start, link.end) if link else (0, len(text))
        if extent not in passages:
            spellings = {trimmed: None, _unlabelled(trimmed, extent, matches): None}
            passages[extent] = [_Passage(text, each, extent, breaks) for each in spellings]
        passage = passages[extent][0]
        keyed = _target((link.href, passage.whole), url, base, home) if link else home
        target, title = teased if teased and keyed[0] == url else keyed
        mention = passage.mention(match, keyed[0], target, title)
        aliases = {key for each in passages[extent] for key in each.keys_of(match, target)}
        is_excerpt = target != url and not link and text.endswith(mention.sentence) and text != title
        mentions.append(
            replace(
                mention,
                aliases=tuple(sorted(aliases.difference(mention.all_keys()))),
                is_cut=(target != url or is_partial) and is_cut_off(mention.sentence, is_excerpt=is_excerpt),
                role=role,
            )
        )
    return mentions


def _teased(article: Article, index: int, url: str) -> tuple[str, str | None] | None:
    """The page that a teaser points to, and the headline near it."""
    target = article.targets.get(index)
    if target is None or target == url:
        return None
    near = [article.blocks[at] for at in range(index - 4, index + 3) if article.targets.get(at) == target]
    headline = max((text for block in near for _, text in block.links), key=len, default="")
    return target, normalize_text(headline[:MAX_HEADLINE]) or None


def _unlabelled(trimmed: str, extent: Span, matches: Sequence[Match | _Place]) -> str:
    """`trimmed` without such a label as "(VIDEO)" in a headline at `extent`, unless that is matched."""
    part = trimmed[extent[0] : extent[1]].rstrip()
    start = extent[0] + len(part) - len(part.lstrip())
    labels = media_labels(part.lstrip()) if len(part) <= MAX_HEADLINE else []
    spans = [(start + first, start + last) for first, last in labels]
    return blanked(trimmed, [(a, b) for a, b in spans if not any(a < m.end and m.start < b for m in matches)])


def refound(
    url: str, block: str, match: str, ignore: Sequence[regex.Pattern[str]]
) -> list[tuple[Mention, Mention]]:
    """Each place of `match` in a stored block, without and with `ignore`, where that changes its keys."""
    from wmspider.extract import Block

    if not any(ignored(block, ignore)):
        return []
    matches = [_Place(*found.span()) for found in re.finditer(re.escape(match), block)]
    old, new = (find_mentions(url, Block(block), matches, base=url, ignore=each) for each in ((), ignore))
    return list(zip(old, new, strict=True))


class _Place(NamedTuple):
    start: int
    end: int
    output: None = None


class _Sentence(NamedTuple):
    """What the matches in one sentence share."""

    start: int
    trimmed: str
    folded: str
    block: str
    text_key: bytes


class _Passage:
    """The part of a block that stands for it: all of it, or one headline."""

    def __init__(self, text: str, trimmed: str, extent: Span, breaks: Sequence[int]) -> None:
        start, end = extent
        self._text, self._trimmed = text, trimmed
        inside = [at - start for at in breaks[bisect_right(breaks, start) : bisect_left(breaks, end)]]
        self._starts = [start + offset for offset in sentence_starts(trimmed[start:end], inside)]
        self._sentences: dict[tuple[int, int], _Sentence] = {}
        self.whole = _tidy(trimmed[start:end])
        self._folded = fold(self.whole) if len(self.whole) <= MAX_BLOCK else None

    def _around(self, match: Match | _Place) -> _Sentence:
        starts = self._starts
        first = min(bisect_right(starts, match.start), len(starts) - 1) - 1
        last = max(bisect_left(starts, match.end), first + 1)
        if (first, last) not in self._sentences:
            self._sentences[first, last] = self._sentence(first, last)
        return self._sentences[first, last]

    def keys_of(self, match: Match | _Place, url: str) -> list[Key]:
        """The match's keys if it points to `url`."""
        start, trimmed, folded, _, text_key = self._around(match)
        span = folded_span(trimmed, match.start - start, match.end - start)
        of_pages = [Key(key(b"page", each, folded), span, True) for each in {url, plain_url(url)}]
        return [Key(text_key, span, False), *of_pages]

    def mention(self, match: Match | _Place, keyed_url: str, url: str, title: str | None) -> Mention:
        text = self._text
        start, trimmed, folded, block, text_key = self._around(match)
        shown_start = start + len(trimmed) - len(trimmed.lstrip(_SEPARATORS))
        shown_end = start + len(trimmed.rstrip(_TRAILING))
        return Mention(
            left=_left(text, match.start),
            match=text[match.start : match.end],
            right=_right(text, match.end),
            sentence=text[min(shown_start, match.start) : max(shown_end, match.end)],
            output=match.output,
            url=url,
            title=title,
            block=block,
            text_key=text_key,
            page_key=key(b"page", keyed_url, folded),
            span=folded_span(trimmed, match.start - start, match.end - start),
        )

    def _sentence(self, first: int, last: int) -> _Sentence:
        starts = self._starts
        trimmed = self._trimmed[starts[first] : starts[last]]
        block, folded_block = self.whole, self._folded
        if folded_block is None:
            block = _tidy(self._trimmed[starts[max(first - 1, 0)] : starts[min(last + 1, len(starts) - 1)]])
            folded_block = fold(block)
        folded = fold(trimmed)
        return _Sentence(starts[first], trimmed, folded, block, key(b"text", folded_block, folded))


def _trimmed(
    block: Block,
    anchors: Sequence[Anchor],
    matches: Sequence[Match | _Place],
    volatile: Sequence[Span],
) -> str:
    """The block's text with spaces in place of whatever is volatile and not matched."""
    text = block.text
    spans = [*volatile, *end_counters(text, block.labels, [link_text for _, link_text in block.links])]
    if block.labels:
        spans += [span for link in headlines(blanked(text, spans), anchors) for span in _badges(block, link)]
    if not spans:
        return text
    characters = list(blanked(text, spans))
    for match in matches:
        characters[match.start : match.end] = text[match.start : match.end]
    return "".join(characters)


def _badges(block: Block, link: Anchor) -> list[Span]:
    text = block.text[link.start : link.end]
    return badges(block.text, link[:2], [label for label in block.labels[:_MAX_LABELS] if label in text])


def _places(text: str, parts: Iterable[str]) -> Iterator[Span | None]:
    """Where each part lies in `text`, given that they come in order."""
    done = misses = 0
    for part in parts:
        # Normalizing can fuse a part with its neighbour, and each such miss scans the rest of the text.
        start = text.find(part, done) if part and misses < 20 else -1
        if start < 0:
            misses += bool(part)
            yield None
        else:
            done = start + len(part)
            yield start, done


def _target(
    link: tuple[str, str] | None, url: str, base: str, otherwise: tuple[str, str | None]
) -> tuple[str, str | None]:
    """The URL and title of a link, unless it leads nowhere or back to the page at `url`."""
    if link is None or not link[0] or link[0].startswith("#"):
        return otherwise
    target = canonical_url(link[0], base)
    return otherwise if target is None or target == url else (target, link[1] or None)


def _tidy(text: str) -> str:
    return " ".join(_EMPTY_BRACKETS.sub(" ", text).split()).lstrip(_SEPARATORS).rstrip(_TRAILING)


def _left(text: str, end: int) -> str:
    """At least `CONTEXT` characters where there are so many, beginning at a word."""
    start = max(end - CONTEXT, 0)
    reach = max(start - CONTEXT // 2, 0)
    space = text.rfind(" ", reach, start)
    return text[space + 1 if space >= 0 else reach : end]


def _right(text: str, start: int) -> str:
    reach = start + CONTEXT + CONTEXT // 2
    space = text.find(" ", start + CONTEXT, reach)
    return text[start : space if space >= 0 else reach]
