"""A role for every block of a page."""

from __future__ import annotations

from collections.abc import Sequence

from wmspider.extract.article import marks, phrases
from wmspider.extract.article.body import Body, Context, find_body
from wmspider.extract.article.comments import comment_blocks, later_posts
from wmspider.extract.article.declared import Declared
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout
from wmspider.extract.article.model import Role
from wmspider.extract.article.teasers import Teaser

_TEXT_TAGS = HEADINGS | {"p", "li", "td", "th", "dd", "dt", "blockquote", "pre", "caption", "summary"}
_MAX_NOTICE = 250
_PROBE = 50


class Roles:
    """`of` has a role for each block, and `hrefs` the raw link of each teaser."""

    def __init__(
        self, layout: Layout, title: int | None, teasers: Sequence[Teaser], declared: Declared
    ) -> None:
        self._layout, self._title = layout, title
        description = declared.meta("description", "og:description")
        self._description = description[:_PROBE] if len(description) > _PROBE else ""
        self.of = [Role.FURNITURE] * len(layout.blocks)
        self.hrefs: dict[int, str] = {}
        weights = list(layout.weights)
        for teaser in teasers:
            for at in teaser.blocks:
                weights[at] *= 0 if teaser.sure else 0.3
        headed = comment_blocks(layout, title)
        for at in headed:
            weights[at] = 0
        self.body = body = find_body(layout, title, weights)
        self._context = Context(layout, body.trusted if body else frozenset())
        core = set(body.core if body else ())
        for teaser in teasers:
            if teaser.sure or core.isdisjoint(teaser.blocks):
                for at in teaser.blocks:
                    self.of[at], self.hrefs[at] = Role.TEASER, teaser.href
        if body:
            self._mark_text(body, core)
            if not declared.is_news:
                headed = [*headed, *later_posts(layout, body)]
        self._mark_comments(headed)
        if title is not None:
            self.of[title] = Role.TITLE
            self.hrefs.pop(title, None)

    def _mark_text(self, body: Body, core: set[int]) -> None:
        layout, roles = self._layout, self.of
        whole = _inline_marks(layout, body.span)
        for at in body.span:
            found = self._context.of(layout.owners[at]) | whole.get(at, 0)
            if at <= body.core[0] and self._is_lead(at, found, body):
                roles[at] = Role.LEAD
                self.hrefs.pop(at, None)
            elif roles[at] is not Role.TEASER:
                roles[at] = self._role(at, found, body, at in core)
        following = Role.FURNITURE
        for at in reversed(body.span):
            if roles[at] is Role.BODY and layout.tag_of(at) in HEADINGS and layout.weights[at] < PARAGRAPH:
                if following is not Role.BODY:
                    roles[at] = Role.FURNITURE
            elif roles[at] in (Role.BODY, Role.TEASER):
                following = roles[at]

    def _is_lead(self, at: int, found: int, body: Body) -> bool:
        """Whether a block above the text is called a lead, or says what the page's description does."""
        layout = self._layout
        if layout.sizes[at] < PARAGRAPH or not layout.weights[at] or at == self._title:
            return False
        if at < body.core[0] and self._description and self._description in layout.blocks[at].text:
            return not found & marks.CAPTION
        others = marks.FURNITURE | marks.BYLINE | marks.COMMENT | marks.CAPTION
        return bool(found & marks.LEAD and not found & others and self.of[at] is not Role.TEASER)

    def _role(self, at: int, found: int, body: Body, is_core: bool) -> Role:
        layout = self._layout
        text, size, weight = layout.blocks[at].text, layout.sizes[at], layout.weights[at]
        tag = layout.tag_of(at)
        is_before = at < body.core[0]
        if found & marks.CAPTION or (size < _MAX_NOTICE and phrases.CREDIT.match(text)):
            return Role.CAPTION
        if found & marks.NOT_BODY & ~(marks.ASIDE if tag in HEADINGS else 0):
            return Role.FURNITURE
        if size < _MAX_NOTICE and phrases.NOTICE.match(text):
            return Role.FURNITURE
        if size < PARAGRAPH and phrases.SEE_ALSO.match(text):
            return Role.FURNITURE
        if is_core:
            return Role.BODY
        if self._is_in_figure(at, body):
            return Role.CAPTION
        inside = at >= layout.starts[body.container]
        if weight >= PARAGRAPH:
            return Role.LEAD if is_before and not inside else Role.BODY
        if not inside:
            return Role.FURNITURE
        if not weight:
            return Role.BODY if not is_before and at < body.core[-1] and tag in _TEXT_TAGS else Role.FURNITURE
        is_like_core = layout.path(layout.owners[at]) == layout.path(layout.owners[body.core[0]])
        is_subhead = (
            not is_before and at < body.core[-1] and layout.parents[layout.owners[at]] == body.container
        )
        return (
            Role.BODY if tag in _TEXT_TAGS or is_like_core or (is_subhead and size > 20) else Role.FURNITURE
        )

    def _is_in_figure(self, at: int, body: Body) -> bool:
        for element in self._layout.lineage(self._layout.owners[at]):
            tag = self._layout.tags[element]
            if tag in ("table", "blockquote") or element in body.trusted:
                return False
            if tag == "figure" or self._layout.marks(element) & marks.MEDIA:
                return self._layout.paragraphs(self._layout.starts[element], self._layout.ends[element]) < 3
        return False

    def _mark_comments(self, headed: Sequence[int]) -> None:
        layout = self._layout
        for at in headed:
            if self.of[at] is not Role.TEASER or not layout.linked[at]:
                self._comment(at)
        first = self.body.core[0] if self.body else 0
        for at in range(first, len(layout.blocks)):
            if layout.weights[at] and self._context.of(layout.owners[at]) & marks.COMMENT:
                self._comment(at)

    def _comment(self, at: int) -> None:
        layout = self._layout
        found = self._context.of(layout.owners[at])
        is_control = found & (marks.FURNITURE | marks.ASIDE) and layout.weights[at] < PARAGRAPH
        is_heading = phrases.COMMENTS.match(layout.blocks[at].text)
        self.of[at] = Role.FURNITURE if is_control or is_heading or not layout.weights[at] else Role.COMMENT
        self.hrefs.pop(at, None)


def _inline_marks(layout: Layout, span: range) -> dict[int, int]:
    """The marks of the inline elements that hold most of a block."""
    found: dict[int, int] = {}
    for tag, attributes, at, text in layout.inlines:
        if at in span and attributes and len(text) > 0.7 * len(layout.blocks[at].text):
            found[at] = found.get(at, 0) | marks.marks_of(tag, attributes)
    return found
