"""Readers' comments: those that a class names, those under a heading, and the later posts of a thread."""

from __future__ import annotations

import re
from collections import Counter
from typing import Final

from wmspider.extract.article import marks, phrases
from wmspider.extract.article.body import Body
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout

_MAX_HEADING: Final = 32
_MAX_HEADINGS: Final = 10
# More paragraphs than this in one element are an article sooner than a comment.
_MAX_RUN: Final = 3
_PROFILE: Final = re.compile(
    r"(?:^|[/?&;])(?:members?|memberlist|users?|u|profile?|korisnik|clan)[/.=]", re.I
)
_POST: Final = re.compile("post|message|poruka|reply|comment|komentar")


def named_comments(layout: Layout, body: Body) -> list[range]:
    """The outermost elements, from the text on, whose class or id says that they are comments."""
    found: list[range] = []
    start, end, trusted = body.core[0], len(layout.blocks), body.trusted
    for element in reversed(range(layout.root)):
        if layout.ends[element] <= start:
            break
        if layout.starts[element] < end and layout.marks(element) & marks.COMMENT and element not in trusted:
            found.append(layout.span(element))
            end = layout.starts[element]
    return found


def headed_comments(layout: Layout, title: int | None) -> range:
    """What follows a heading such as "Komentari (3)" under the text, to the end of its section."""
    start, tried = 0 if title is None else title + 1, 0
    for at in range(start, len(layout.blocks) - 1):
        if layout.linked[at] or layout.sizes[at] > _MAX_HEADING:
            continue
        if not phrases.COMMENTS.match(layout.blocks[at].text) or not layout.paragraphs(start, at):
            continue
        if (tried := tried + 1) > _MAX_HEADINGS:
            break
        section = layout.span(layout.around(at, at + 1))
        under = range(at, section.stop)
        # A counter among the share buttons may stand above the text, or in the middle of it.
        if layout.tag_of(at) in HEADINGS or section.start == at or layout.paragraphs(start, at) > 2:
            own = _longest_run(layout, range(start, at))
            is_apart = section.start == at and layout.paragraphs(start, at) > 1
            if _longest_run(layout, under) <= max(own, _MAX_RUN) and (
                is_apart or not _goes_on(layout, start, under)
            ):
                return under
    return range(0)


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


def later_posts(layout: Layout, body: Body) -> range:
    """The blocks after the first post, if the text lies in like posts that each name their own writer."""
    lineage = list(layout.lineage(layout.owners[body.core[0]]))
    if any(layout.marks(element) & marks.LIVE for element in lineage):
        return range(0)
    for post in lineage:
        if not _is_called_post(layout, post):
            continue
        like = _like_elements(layout, post)
        if len(like) > 1 and _is_signed(layout, post):
            posts = [other for other in like if _is_called_post(layout, other) and _is_signed(layout, other)]
            if len(posts) > 1:
                return range(layout.starts[posts[1]], layout.ends[posts[-1]])
    return range(0)


def _like_elements(layout: Layout, post: int) -> list[int]:
    """An element and its like, as siblings or each in a wrapper of its own."""
    parent = layout.parents[post]
    if parent == layout.root or layout.span(parent) != layout.span(post):
        return [other for other in layout.children(parent) if layout.path(other) == layout.path(post)]
    tag, name, around = layout.tags[post], layout.attributes[post].get("class"), layout.parents[parent]
    like = [
        other
        for other in layout.descendants(around)
        if layout.tags[other] == tag
        and layout.parents[layout.parents[other]] == around
        and layout.attributes[other].get("class") == name
    ]
    # Two with no id may be the rows of one article.
    return like if len(like) > 2 or "id" in layout.attributes[post] else []


def _is_called_post(layout: Layout, element: int) -> bool:
    attributes = layout.attributes[element]
    return len(layout.span(element)) > 1 and bool(
        _POST.search((attributes.get("class", "") + attributes.get("id", "")).lower())
    )


def _is_signed(layout: Layout, post: int) -> bool:
    is_marked = any(layout.marks(element) & marks.BYLINE for element in layout.descendants(post))
    return is_marked or bool(members(layout, layout.span(post)))


def members(layout: Layout, span: range) -> list[str]:
    """The texts in `span` that are marked as a writer's name, or link to a member's profile."""
    return [
        text
        for tag, attributes, _, text in layout.inlines_in(span)
        if marks.marks_of(tag, attributes) & marks.BYLINE or _PROFILE.search(attributes.get("href", ""))
    ]
