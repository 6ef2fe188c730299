"""Readers' comments that no class names: those under a heading, and the later posts of a forum thread."""

from __future__ import annotations

import re
from collections import Counter

from wmspider.extract.article import marks, phrases
from wmspider.extract.article.body import Body
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout
from wmspider.extract.outline import Attributes

_MAX_HEADING, _MAX_HEADINGS = 32, 10
# More paragraphs than this in one element are an article sooner than a comment.
_MAX_RUN = 3
_PROFILE = re.compile(r"(?:^|[/?&])(?:members?|memberlist|users?|u|profile?|korisnik|clan)[/.=]", re.I)
_POST = re.compile(r"post|message|poruka|reply|comment|komentar", re.I)


def comment_blocks(layout: Layout, title: int | None) -> list[int]:
    """What follows a heading such as "Komentari (3)" under the text, to the end of its section."""
    start, tried = 0 if title is None else title + 1, 0
    for at in range(start, len(layout.blocks) - 1):
        if layout.sizes[at] > _MAX_HEADING or layout.linked[at] or not layout.paragraphs(start, at):
            continue
        if not phrases.COMMENTS.match(layout.blocks[at].text):
            continue
        if (tried := tried + 1) > _MAX_HEADINGS:
            break
        section = layout.span(layout.around(at, at + 1))
        under = range(at, section.stop)
        # A counter among the share buttons may stand above the text, or in the middle of it.
        if layout.tag_of(at) in HEADINGS or section.start == at or layout.paragraphs(start, at) > 2:
            own = _longest_run(layout, range(start, at))
            if _longest_run(layout, under) <= max(own, _MAX_RUN) and not _goes_on(layout, start, under):
                return list(under)
    return []


def _longest_run(layout: Layout, span: range) -> int:
    """The most paragraphs that one element holds directly."""
    parents = Counter(layout.parents[layout.owners[at]] for at in span if layout.weights[at] >= PARAGRAPH)
    return max(parents.values(), default=0)


def _goes_on(layout: Layout, start: int, under: range) -> bool:
    """Whether the text above a label that is no heading goes on under it."""
    if layout.tag_of(under.start) in HEADINGS:
        return False
    above, below = (
        {layout.path(layout.owners[at]) for at in span if layout.weights[at] >= PARAGRAPH}
        for span in (range(start, under.start), under)
    )
    return not above.isdisjoint(below) or not layout.paragraphs(under.start, under.start + min(len(under), 8))


def later_posts(layout: Layout, body: Body) -> list[int]:
    """The blocks after the first post, if the text lies in like posts that each name their own writer."""
    signed = {
        at for tag, attributes, at, _ in layout.inlines if at in body.span and _names_writer(tag, attributes)
    }
    for post in layout.lineage(layout.owners[body.core[0]]):
        if layout.marks(post) & marks.LIVE:
            break
        if not _is_post(layout, post, signed):
            continue
        parent, path = layout.parents[post], layout.path(post)
        siblings = (other for other in range(parent) if layout.parents[other] == parent)
        posts = [
            other for other in siblings if layout.path(other) == path and _is_post(layout, other, signed)
        ]
        if len(posts) > 1:
            return list(range(layout.starts[posts[1]], layout.ends[posts[-1]]))
    return []


def _names_writer(tag: str, attributes: Attributes) -> bool:
    return bool(marks.marks_of(tag, attributes) & marks.BYLINE or _PROFILE.search(attributes.get("href", "")))


def _is_post(layout: Layout, element: int, signed: set[int]) -> bool:
    attributes = layout.attributes[element]
    if not _POST.search(attributes.get("class", "") + attributes.get("id", "")):
        return False
    span = layout.span(element)
    return len(span) > 1 and any(
        at in signed or layout.marks(layout.owners[at]) & marks.BYLINE for at in span
    )
