"""An article's title, and the block that shows it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from wmspider.extract.article import marks
from wmspider.extract.article.layout import HEADINGS, Layout

_SEPARATOR = re.compile(r" (?:[-–—|•·»«>/]|::) | ?[|｜] ?")
_WORD = re.compile(r"\w+")
_MAX_TITLE = 400
_SECTION_NAME = 30


def title_block(layout: Layout, declared: Sequence[str], sites: Sequence[str]) -> int | None:
    """The block that best agrees with a declared title, else the heading over the text."""
    site_words = [_words(site) for site in sites]
    wanted = [words for title in declared if (words := _words(bare_title(title, sites)))]
    longest = max(map(len, declared), default=0)
    shortest = min(map(len, declared), default=0)
    best, best_score = None, 0.0
    tags, owners = layout.tags, layout.owners
    for at, size in enumerate(layout.sizes):
        tag = tags[owners[at]]
        if size > _MAX_TITLE:
            continue
        if tag != "h1":
            text = layout.blocks[at].text
            if not shortest / 3 < len(text) < longest * 1.5 or not any(
                text[-12:] in title for title in declared
            ):
                continue
        words = _words(layout.blocks[at].text)
        if not words or words in site_words:
            continue
        agreement = max((len(words & other) / max(len(words), len(other)) for other in wanted), default=0)
        if tag != "h1" and agreement < 0.6:
            continue
        score = agreement + (0.7 if tag == "h1" else 0.2 if tag in HEADINGS else 0) - 0.3 * layout.linked[at]
        score += 0.3 * bool(layout.paragraphs(at + 1, min(at + 25, len(owners)))) - 0.4 * (len(words) < 3)
        if score > best_score:
            best, best_score = at, score
    return best


def heading_over(layout: Layout, first: int) -> int | None:
    """The nearest heading above the text's first block, for a page whose titles name only the site."""
    for at in range(first - 1, max(first - 8, -1), -1):
        is_title = layout.tag_of(at) in HEADINGS or layout.marks(layout.owners[at]) & marks.TITLE
        if is_title and not layout.linked[at] and layout.sizes[at] <= _MAX_TITLE:
            return at
    return None


def best_title(shown: str, declared: Sequence[str], sites: Sequence[str]) -> str:
    """The title as the page shows it, less a kicker or label that some declared title lacks."""
    titles = [bare_title(title, sites) for title in declared]
    if not shown:
        return titles[0][:_MAX_TITLE] if titles else ""
    inside = [title for title in titles if title in shown and 2 * len(title) > len(shown)]
    return min(inside, key=len, default=shown)


def bare_title(title: str, sites: Sequence[str]) -> str:
    """The title without the name of the site or section at either end."""
    while cuts := list(_SEPARATOR.finditer(title)):
        head, tail = title[: cuts[0].start()], title[cuts[-1].end() :]
        if tail in sites or (len(tail) < min(_SECTION_NAME, cuts[-1].start()) and tail.count(" ") < 3):
            title = title[: cuts[-1].start()]
        elif head in sites or ("|" in cuts[0][0] and len(head) < _SECTION_NAME < len(title) - len(head)):
            title = title[cuts[0].end() :]
        else:
            break
    return title


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.replace("\xad", "").casefold()))
