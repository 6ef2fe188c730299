"""Readers' comments that no class names: those under a heading, and the later posts of a forum thread."""

from __future__ import annotations

import re

from wmspider.extract.article import marks, phrases
from wmspider.extract.article.body import Body
from wmspider.extract.article.layout import HEADINGS, Layout

_MAX_HEADING = 32
_PROFILE = re.compile(r"(?:^|[/?&])(?:members?|memberlist|users?|u|profile?|korisnik|clan)[/.=]", re.I)
_POST = re.compile(r"post|message|poruka|reply|comment|komentar", re.I)


def comment_blocks(layout: Layout, title: int | None) -> list[int]:
    """What follows a heading such as "Komentari (3)" under the text, to the end of its section."""
    start = 0 if title is None else title + 1
    for at in range(start, len(layout.blocks) - 1):
        if layout.sizes[at] > _MAX_HEADING or layout.linked[at] or not layout.paragraphs(start, at):
            continue
        if not phrases.COMMENTS.match(layout.blocks[at].text):
            continue
        section = layout.around(at, at + 1)
        # A counter among the share buttons stands above the text, or holds nothing.
        after = layout.paragraphs(at, layout.ends[section])
        if layout.tag_of(at) in HEADINGS or (layout.paragraphs(start, at) > 1 and _is_list(layout, at, section)):
            if after or layout.tag_of(at) in HEADINGS:
                return list(range(at, layout.ends[section]))
    return []


def _is_list(layout: Layout, heading: int, section: int) -> bool:
    """Whether no two paragraphs follow each other at the start of a section, as an article's would."""
    end = min(layout.ends[section], heading + 8)
    return all(layout.paragraphs(at, at + 2) < 2 for at in range(heading, end - 1)) and (
        layout.paragraphs(heading, end) > 0 and layout.starts[section] == heading
    )


def later_posts(layout: Layout, body: Body) -> list[int]:
    """The blocks after the first post, if the text lies in like posts that each name their own writer."""
    signed = {at for tag, attributes, at, _ in layout.inlines if at in body.span and _names_writer(tag, attributes)}
    for post in layout.lineage(layout.owners[body.core[0]]):
        if layout.marks(post) & marks.LIVE:
            break
        if not _is_post(layout, post, signed):
            continue
        parent, tag = layout.parents[post], layout.tags[post]
        posts = [
            other
            for other in range(parent)
            if layout.parents[other] == parent and layout.tags[other] == tag and _is_post(layout, other, signed)
        ]
        if len(posts) > 1:
            return list(range(layout.starts[posts[1]], layout.ends[posts[-1]]))
    return []


def _names_writer(tag: str, attributes: marks.Attributes) -> bool:
    return bool(marks.marks_of(tag, attributes) & marks.BYLINE or _PROFILE.search(attributes.get("href", "")))


def _is_post(layout: Layout, element: int, signed: set[int]) -> bool:
    attributes = layout.attributes[element]
    if not _POST.search(attributes.get("class", "") + attributes.get("id", "")):
        return False
    span = layout.span(element)
    return len(span) > 1 and any(at in signed or layout.marks(layout.owners[at]) & marks.BYLINE for at in span)
