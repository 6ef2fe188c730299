"""An HTML page to its article."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import takewhile

from wmspider.extract.article import addresses, marks, titles
from wmspider.extract.article.bylines import (
    Bylines,
    is_byline,
    is_dated_entry,
    is_organisation,
    is_todays_date,
    names,
)
from wmspider.extract.article.comments import members
from wmspider.extract.article.corrections import Corrections
from wmspider.extract.article.dates import read_date
from wmspider.extract.article.declared import Declared
from wmspider.extract.article.layout import HEADINGS, Layout
from wmspider.extract.article.model import Article, ArticleSelectors, Role
from wmspider.extract.article.paging import next_page
from wmspider.extract.article.roles import Roles
from wmspider.extract.article.teasers import find_teasers, unlinked_cards
from wmspider.extract.article.verdict import Verdict
from wmspider.extract.document import Document, Metadata
from wmspider.extract.outline import Outline
from wmspider.text.normalize import normalize_text
from wmspider.text.urls import canonical_url

_TEXT = (Role.LEAD, Role.BODY)
_DAY_IN_ADDRESS = re.compile(r"/(20\d\d[/-]\d\d?[/-]\d\d?)(?=[/-])")
_SLASHED = re.compile(r"^(\d\d?)/(\d\d?)/")
# How many blocks above the title and under the text may be the byline.
_ABOVE, _BELOW, _HEAD = 3, 4, 30
_HOST = re.compile(r"[\w-]+(?:\.[a-z]{2,3})+")
_PROBE = 40
_MAX_NAME = 25  # of a site, a section or a forum's member
_MIN_PAGED_LIST = 3
# A text of so few blocks may itself be one card among many.
_FEW_BLOCKS = 2


class PageReader:
    """Understands one page. `article` gives the result."""

    def __init__(
        self, document: Document, outline: Outline, url: str, hint: Metadata, selectors: ArticleSelectors
    ) -> None:
        self._document, self._outline, self._url, self._hint = document, outline, url, hint
        self._layout = layout = Layout(outline)
        self._declared = declared = Declared(outline)
        named = (declared.links.get("canonical", ""), declared.meta("og:url"))
        self._address = addresses.own_address(url, document.base, named)
        self._base = document.base if canonical_url(document.base) else self._address
        self._sites = declared.site_names()
        self._titles = [title for title in (*declared.titles(), hint.title, document.title[:1000]) if title]
        self._corrections = corrections = Corrections(outline, selectors)

        title = corrections.title_block
        if title is None:
            title = titles.title_block(layout, self._titles, self._sites)
        main_story = None
        if title is not None and layout.linked[title] and addresses.is_front_page(url):
            main_story, title = title, None
        self._roles = roles = self._find_roles(title, main_story)
        self._title = self._settled_title(title)
        corrections.apply(roles.of)
        self._text = [at for at, role in enumerate(roles.of) if role in _TEXT]

    def _find_roles(self, title: int | None, main_story: int | None) -> Roles:
        """`main_story` is the block of a front page's first headline. Cards with no linked headline are
        looked for only in and near the text."""
        layout, declared = self._layout, self._declared
        site = addresses.site_of(self._address) if canonical_url(self._address) else ""
        teasers = find_teasers(layout, title, site, is_declared=declared.is_article)
        if main_story is not None:
            for teaser in teasers:
                teaser.is_sure |= main_story in teaser.blocks
        roles = Roles(layout, title, teasers, declared)
        if not (body := roles.body):
            return roles
        span = range(body.span.start, body.span.stop if len(body.core) > _FEW_BLOCKS else len(layout.blocks))
        cards = unlinked_cards(layout, span, site)
        return Roles(layout, title, teasers + cards, declared) if cards else roles

    def _settled_title(self, title: int | None) -> int | None:
        """The heading over the text replaces a missing title, or a site's or a section's name."""
        layout, roles = self._layout, self._roles
        name = "" if title is None else layout.blocks[title].text
        is_short = name.count(" ") < 2
        if not roles.body or not (is_short or len(name) <= _MAX_NAME):
            return title
        heading = titles.heading_over(layout, roles.body.core[0])
        if heading is None or heading in roles.hrefs:
            return title
        if title is not None:
            is_far = is_short and heading - title >= 3
            if self._corrections.title or not (is_far or self._heads_dated_text(title, heading)):
                return title
        if title is not None:
            roles.of[title] = Role.FURNITURE
        roles.of[heading] = Role.TITLE
        return heading

    def _heads_dated_text(self, title: int, heading: int) -> bool:
        """Whether a heading under a short title is the headline: it is longer, and boxed with a date."""
        layout = self._layout
        if heading <= title or layout.sizes[heading] <= _MAX_NAME or self._declared.titles():
            return False
        box = layout.span(layout.around(heading, heading + 1))
        beside = [layout.blocks[at].text for at in (heading - 1, heading + 1) if at in box]
        is_lead = layout.marks(layout.owners[heading]) & marks.LEAD
        return title not in box and not is_lead and any(map(is_byline, beside))

    def article(self) -> Article:
        declared, outline = self._declared, self._outline
        shown = "" if self._title is None else normalize_text(self._layout.blocks[self._title].text)
        title = self._corrections.title or titles.best_title(shown, self._titles, self._sites)
        published, authors = self._published(), self._authors()
        is_signed = bool(published or any(name not in self._sites for name in authors))
        verdict = Verdict(self._layout, self._roles, self._title, self._text, is_signed=is_signed)
        is_article, obstacle = bool(outline.unshown or self._corrections.has_body), None
        if not is_article and not self._document.moved_to:
            may_be_introduction = verdict.is_short and not (declared.is_article or published)
            is_section = may_be_introduction and addresses.is_section(self._url)
            is_expected = is_section or declared.is_listing or addresses.is_front_page(self._url)
            is_listing = verdict.is_listing(is_expected=is_expected, is_declared_article=declared.is_article)
            if not is_listing and not verdict.is_not_found(title):
                obstacle = verdict.obstacle(title, is_scripted=outline.is_scripted and not declared.is_paid)
                is_article = not obstacle and bool(self._text or declared.is_article or verdict.has_headline)
        roles, hrefs = self._document_roles(title)
        return Article(
            is_article=is_article,
            url=self._address if is_article or not canonical_url(self._url) else self._url,
            title=title,
            published=published,
            authors=authors,
            partial=is_article and not outline.unshown and verdict.is_partial(is_paid=declared.is_paid),
            blocks=self._document.blocks,
            roles=roles,
            targets=_Targets(hrefs, self._base),
            next_page=self._next_page() if is_article else None,
            obstacle=obstacle,
        )

    @cached_property
    def _bylines(self) -> Bylines:
        """Under the title, then just above it, then at the end of the text."""
        layout, roles = self._layout, self._roles
        count = len(layout.blocks)
        first = roles.body.core[0] if roles.body else count
        top = self._title if self._title is not None and self._title < first else max(first - _ABOVE, 0)
        near = list(range(top, min(first + 2, top + _HEAD, count)))
        if top < first < count:
            start = max(layout.starts[layout.around(top, first)], top - _ABOVE)
            near += [at for at in range(top - 1, start - 1, -1) if not is_todays_date(layout.blocks[at].text)]
        if self._text:
            last = self._text[-1]
            if len(self._text) == 1:
                near.append(last)
            elif not all(is_dated_entry(layout.blocks[at].text) for at in (last - 1, last)):  # a schedule
                near += (last - 1, last)
            near += takewhile(self._is_own_line, range(last + 1, min(last + 1 + _BELOW, count)))
        others = (Role.TITLE, Role.TEASER, Role.COMMENT)
        lines = [at for at in dict.fromkeys(near) if roles.of[at] not in others]
        if self._is_linked_byline(top + 1):
            lines.append(top + 1)
        return Bylines(layout, lines)

    def _is_linked_byline(self, at: int) -> bool:
        """Whether a lone teaser is only the author's name, linked to the author's page."""
        layout, hrefs = self._layout, self._roles.hrefs
        return at in hrefs and at + 1 not in hrefs and bool(layout.marks(layout.owners[at]) & marks.BYLINE)

    def _is_own_line(self, at: int) -> bool:
        """Whether a block under the text is still the article's, and not another page's or a reader's."""
        is_comment = any(at in span for span in self._roles.comments)
        return not (is_comment or at in self._roles.hrefs or self._layout.tag_of(at) in HEADINGS)

    def _published(self) -> str | None:
        return (
            self._corrections.published
            or self._declared_date()
            or self._hint.published
            or self._bylines.published()
            or _first_date(_DAY_IN_ADDRESS.findall(self._address))
            or _first_date(self._declared.likely_dates())
        )

    def _declared_date(self) -> str | None:
        """Software writes 12/05/2026 in either order, so the byline may tell which is meant."""
        for text in filter(None, self._declared.dates()):
            if day_first := read_date(text):
                month_first = _SLASHED.match(text) and read_date(_SLASHED.sub(r"\2/\1/", text))
                is_shown = month_first and (self._bylines.published() or "")[:10] == month_first[:10]
                return month_first if month_first and is_shown else day_first
        return None

    def _authors(self) -> tuple[str, ...]:
        """Many sites declare their own name for every article, so a person's byline comes before that."""
        if self._corrections.authors:
            return self._corrections.authors
        sites = {site.casefold() for site in self._sites}

        def people(found: Iterable[str]) -> tuple[str, ...]:
            return tuple(name for name in found if name.casefold() not in sites and not _HOST.fullmatch(name))

        def credited(found: tuple[str, ...]) -> tuple[str, ...]:
            """After a person's name the site is only the employer, but beside an agency it is an author."""
            return people(found) if " " in found[0] and people(found[:1]) else found

        fallback: tuple[str, ...] = ()
        for found in map(names, (*self._declared.authors(), self._hint.authors)):
            if not all(map(is_organisation, people(found))):
                return credited(found)
            fallback = fallback or found
        if starter := self._thread_starter():
            return (starter,)
        if shown := self._bylines.labelled_authors() or self._bylines.marked_authors():
            return credited(shown)
        if signed := self._bylines.unlabelled_authors(self._text[-1] if self._text else None):
            return signed
        likely = names(text for text in self._declared.likely_authors() if text not in self._titles)
        return tuple(name for name in people(likely) if " " in name) or fallback

    def _thread_starter(self) -> str:
        """The member named over a thread's first post. Such a name may have any form."""
        if not (self._roles.posts and self._roles.body and self._title is not None):
            return ""
        found = members(self._layout, range(self._title + 1, self._roles.body.core[0]))
        return next((normalize_text(name) for name in found if 1 < len(name) <= _MAX_NAME), "")

    def _next_page(self) -> str | None:
        own, inlines = (self._url, self._address), self._layout.inlines
        return next_page(own, self._base, self._declared.links, inlines, self._is_own_pager)

    def _is_own_pager(self, at: int) -> bool:
        """A pager under the comments, or in a box of teasers, turns their pages and not the article's."""
        layout, roles = self._layout, self._roles
        if roles.posts or not self._text or not self._text[-1] < at < len(layout.blocks):
            return True
        last = self._text[-1]
        boxes = [element for element in layout.lineage(layout.owners[at]) if layout.starts[element] > last]
        start = layout.starts[boxes[-1]] if boxes else at
        teased = {roles.hrefs[other] for other in range(start, at) if other in roles.hrefs}
        return len(teased) < _MIN_PAGED_LIST and Role.COMMENT not in roles.of[last:at]

    def _document_roles(self, title: str) -> tuple[list[Role], dict[int, str]]:
        """Roles and raw links for the document's blocks, which `select` and `remove` may have narrowed."""
        shown, unshown, blocks = self._layout.blocks, self._outline.unshown, self._document.blocks
        roles = self._roles.of
        hrefs = {at: href for at, href in self._roles.hrefs.items() if roles[at] is Role.TEASER}
        if unshown:
            declared = str(self._declared.article.get("articleBody"))
            for at in self._text:
                if roles[at] is Role.BODY and shown[at].text[:_PROBE] not in declared:
                    roles[at] = Role.FURNITURE
        if blocks[: len(shown)] == shown:
            return roles + [self._added_role(block.text, title) for block in blocks[len(shown) :]], hrefs
        places = {block.text: at for at, block in enumerate(shown)} | {
            shown[at].text: at for at in self._text
        }
        found = [(block.text, places.get(block.text)) for block in blocks]
        return (
            [self._added_role(text, title) if at is None else roles[at] for text, at in found],
            {index: hrefs[at] for index, (_, at) in enumerate(found) if at in hrefs},
        )

    def _added_role(self, text: str, title: str) -> Role:
        """The role of a block that the page does not show as it is."""
        is_title = len(text) <= len(title) + len(self._document.title) and (
            text in self._document.title or normalize_text(text) == title
        )
        return Role.TITLE if is_title else Role.BODY


class _Targets(Mapping[int, str]):
    """The addresses of teasers. A page has dozens, and most are never asked for, so each is resolved late."""

    def __init__(self, hrefs: dict[int, str], base: str) -> None:
        self._hrefs, self._base = hrefs, base

    def __getitem__(self, at: int) -> str:
        if target := canonical_url(self._hrefs[at], self._base):
            return target
        raise KeyError(at)

    def __iter__(self) -> Iterator[int]:
        return filter(self.__contains__, self._hrefs)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _first_date(texts: Iterable[str]) -> str | None:
    return next(filter(None, map(read_date, filter(None, texts))), None)
