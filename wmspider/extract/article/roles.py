"""A role for every block of a page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from wmspider.extract.article import marks, phrases
from wmspider.extract.article.body import Body, Context, find_body
from wmspider.extract.article.bylines import is_byline, is_dated_entry
from wmspider.extract.article.comments import headed_comments, later_posts, named_comments
from wmspider.extract.article.declared import Declared
from wmspider.extract.article.layout import HEADINGS, PARAGRAPH, Layout
from wmspider.extract.article.model import Role
from wmspider.extract.article.teasers import Teaser

_TEXT_TAGS: Final = HEADINGS | {"p", "li", "td", "th", "dd", "dt", "blockquote", "pre", "caption", "summary"}
_NOT_LEAD: Final = marks.FURNITURE | marks.BYLINE | marks.COMMENT | marks.CAPTION
_MAX_NOTICE: Final = 250
# A shorter line is a label, unless its tag or its place says that it is text.
_MIN_LINE: Final = 20
_MIN_POINT: Final = 5  # words
_PROBE: Final = 50


class Roles:
    """`of` has each block's role, `hrefs` each teaser's raw link, and `comments` the ranges of comments.
    In a thread, those are its later `posts`."""

    def __init__(
        self, layout: Layout, title: int | None, teasers: Sequence[Teaser], declared: Declared
    ) -> None:
        self._layout = layout
        self._headline = "" if title is None else layout.blocks[title].text
        description = declared.meta("description", "og:description")
        self._description = description[:_PROBE] if len(description) > _PROBE else ""
        self.of = [Role.FURNITURE] * len(layout.blocks)
        self.hrefs: dict[int, str] = {}
        self.posts = range(0)
        self._text_paths: set[int] = set()

        weights = list(layout.weights)
        for teaser in teasers:
            for at in teaser.blocks:
                weights[at] *= 0 if teaser.is_sure else 0.3
        self.comments = comments = [headed_comments(layout, title)]
        for at in comments[0]:
            weights[at] = 0
        self.body = body = find_body(layout, title, weights)
        self._context = Context(layout, body.trusted if body else frozenset())
        self._mark_teasers(teasers)
        if body:
            self._mark_text(body)
            self._drop_headings(body)
            comments += named_comments(layout, body)
            if not declared.is_news:
                self.posts = later_posts(layout, body)
                comments.append(self.posts)
        self._mark_comments(teasers)
        if title is not None:
            self.of[title] = Role.TITLE
            self.hrefs.pop(title, None)

    def _mark_teasers(self, teasers: Sequence[Teaser]) -> None:
        """A doubtful teaser is text if it has the text's own markup, or is a link out of the midst of it."""
        core = self.body.core if self.body else [-1]
        members, role = set(core), Role.TEASER
        for teaser in teasers:
            blocks = teaser.blocks
            if teaser.is_sure or not (
                members.intersection(blocks) or (len(blocks) == 1 and core[0] < blocks[0] < core[-1])
            ):
                for at in blocks:
                    self.of[at], self.hrefs[at] = role, teaser.href

    def _mark_text(self, body: Body) -> None:
        layout, core = self._layout, set(body.core)
        whole = self._inline_marks(body.span)
        for at in body.span:
            may_lead = at <= body.core[0] and layout.weights[at] and layout.sizes[at] >= _MIN_LINE
            if at in self.hrefs and not may_lead:
                continue
            found = self._context.of(layout.owners[at]) | whole.get(at, 0)
            if may_lead and self._is_lead(at, found, body):
                self.of[at] = Role.LEAD
                self.hrefs.pop(at, None)
            elif at not in self.hrefs:
                self.of[at] = self._other_role(at, found, body) or self._text_role(at, body, at in core)

    def _inline_marks(self, span: range) -> dict[int, int]:
        """The marks of the inline elements that hold most of a block."""
        found: dict[int, int] = {}
        blocks = self._layout.blocks
        for tag, attributes, at, text in self._layout.inlines_in(span):
            if len(text) > 0.7 * len(blocks[at].text) and at not in self.hrefs:
                found[at] = found.get(at, 0) | marks.marks_of(tag, attributes)
        return found

    def _is_lead(self, at: int, found: int, body: Body) -> bool:
        """Whether a block above the text is called a lead, or says what the page's description does."""
        if at < body.core[0] and self._description and self._description in self._layout.blocks[at].text:
            return not found & marks.CAPTION
        return bool(found & marks.LEAD and not found & _NOT_LEAD and at not in self.hrefs)

    def _other_role(self, at: int, found: int, body: Body) -> Role | None:
        """The role of a block whose marks or wording say that it is not the text."""
        layout = self._layout
        if found & marks.CAPTION:
            return Role.CAPTION
        found &= marks.NOT_BODY
        if found and not self._is_inset(at, found, body):
            return Role.FURNITURE
        size, text = layout.sizes[at], layout.blocks[at].text
        if size > _MAX_NOTICE:
            return None
        if phrases.CREDIT.match(text):
            return Role.CAPTION
        is_short, is_late = size < PARAGRAPH, at >= body.core[-3:][0] and at > body.core[0]
        is_furniture = (
            ((is_short or is_late or layout.linked[at]) and phrases.NOTICE.match(text))
            or (is_short and phrases.SEE_ALSO.match(text))
            or (at >= body.core[-1] > body.core[0] and phrases.PAYWALL.search(text))
            or (not body.core[0] < at < body.core[-1] and body.core != [at] and self._is_byline(at, body))
        )
        return Role.FURNITURE if is_furniture else None

    def _is_byline(self, at: int, body: Body) -> bool:
        """A last paragraph that says more than its date is text, as in a schedule."""
        layout = self._layout
        if not is_byline(text := layout.blocks[at].text):
            return False
        return not (at > body.core[0] and self._is_like_core(at, body) and is_dated_entry(text))

    def _is_like_core(self, at: int, body: Body) -> bool:
        layout = self._layout
        return layout.path(layout.owners[at]) == layout.path(layout.owners[body.core[0]])

    def _is_inset(self, at: int, found: int, body: Body) -> bool:
        """Whether a block is a fact box or folded text in the article, or a summary beside its date."""
        layout = self._layout
        if found == marks.DATE:
            return at < body.core[0] and layout.weights[at] >= 2 * PARAGRAPH and not layout.linked[at]
        if found not in (marks.ASIDE, marks.HIDDEN) or at < body.core[0] or layout.linked[at] > 0.3:
            return False
        if found == marks.HIDDEN:
            return layout.tag_of(at) == "p" and layout.weights[at] >= 2 * PARAGRAPH
        is_text = layout.weights[at] >= PARAGRAPH or layout.tag_of(at) in HEADINGS
        return is_text and (at < body.core[-1] or at in body.closing_box)

    def _text_role(self, at: int, body: Body, is_core: bool) -> Role:
        if is_core:
            return Role.BODY
        if self._is_in_figure(at, body):
            return Role.CAPTION
        layout = self._layout
        weight, owner = layout.weights[at], layout.owners[at]
        is_inside, is_amid = at >= layout.starts[body.container], body.core[0] < at < body.core[-1]
        if not is_inside:
            is_sentence = weight == layout.sizes[at] > _MIN_LINE and layout.blocks[at].text[-2:-1].isalpha()
            return Role.LEAD if weight >= PARAGRAPH or is_sentence or self._is_point(at) else Role.FURNITURE
        if layout.tags[owner] in _TEXT_TAGS or layout.tags[layout.parents[owner]] == "blockquote":
            return Role.BODY if weight or is_amid or self._is_point(at) else Role.FURNITURE
        if weight >= PARAGRAPH:
            self._text_paths.add(layout.path(owner))
        is_text = weight and (
            layout.path(owner) in self._text_paths
            or self._is_like_core(at, body)
            or (is_amid and layout.parents[owner] == body.container and layout.sizes[at] > _MIN_LINE)
        )
        return Role.BODY if is_text else Role.FURNITURE

    def _is_point(self, at: int) -> bool:
        """Whether a line is a subtitle or a key point, which need no full stop, and not the title again."""
        block, tag = self._layout.blocks[at], self._layout.tag_of(at)
        if tag not in HEADINGS and (tag != "li" or block.links):
            return False
        words = block.text.split()
        if len(words) < _MIN_POINT or any(href[:1] != "#" for href, _ in block.links):
            return False
        return 2 * len(set(words).intersection(self._headline.split())) < len(words)

    def _is_in_figure(self, at: int, body: Body) -> bool:
        layout = self._layout
        for element in layout.lineage(layout.owners[at]):
            tag = layout.tags[element]
            if tag in ("table", "blockquote") or element in body.trusted:
                return False
            if tag == "figure" or layout.marks(element) & marks.MEDIA:
                return layout.paragraphs(layout.starts[element], layout.ends[element]) < 3
        return False

    def _drop_headings(self, body: Body) -> None:
        """A heading over nothing, or over several teasers, is not the article's."""
        layout, text = self._layout, Role.BODY
        has_text, teased = False, set()
        for at in reversed(body.span):
            if at in self.hrefs:
                teased.add(self.hrefs[at])
            elif self.of[at] is not text:
                continue
            elif layout.weights[at] >= PARAGRAPH or layout.tag_of(at) not in HEADINGS or at in body.core[:1]:
                has_text = True
                teased.clear()
            elif not has_text or len(teased) > 1:
                self.of[at] = Role.FURNITURE

    def _mark_comments(self, teasers: Sequence[Teaser]) -> None:
        """What follows a heading may go on into a related box. A comment's own link has a fragment."""
        headed, *named = self.comments
        boxes = [each.blocks for each in teasers if headed and each.is_sure and "#" not in each.href]
        for at in set(headed).difference(*boxes).union(*named):
            self._mark_comment(at)

    def _mark_comment(self, at: int) -> None:
        layout = self._layout
        if not layout.weights[at]:
            if at not in self.hrefs:
                self.of[at] = Role.FURNITURE
            return
        is_short = layout.weights[at] < PARAGRAPH
        is_control = is_short and (
            self._context.of(layout.owners[at]) & (marks.FURNITURE | marks.ASIDE | marks.DATE)
            or phrases.COMMENTS.match(layout.blocks[at].text)
        )
        self.of[at] = Role.FURNITURE if is_control else Role.COMMENT
        self.hrefs.pop(at, None)
