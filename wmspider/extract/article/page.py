"""An HTML page to its article."""

from __future__ import annotations

from wmspider.extract.article import addresses, marks, titles
from wmspider.extract.article.body import Body
from wmspider.extract.article.bylines import is_byline
from wmspider.extract.article.corrections import Corrections
from wmspider.extract.article.credits import Credits
from wmspider.extract.article.declared import Declared
from wmspider.extract.article.layout import Layout
from wmspider.extract.article.model import Article, ArticleSelectors, Role
from wmspider.extract.article.paging import next_page
from wmspider.extract.article.roles import Roles
from wmspider.extract.article.targets import Targets
from wmspider.extract.article.teasers import Teaser, find_teasers, unlinked_cards
from wmspider.extract.article.verdict import MIN_HEADLINE, Verdict, is_headline
from wmspider.extract.document import Document, Metadata
from wmspider.extract.outline import Outline
from wmspider.text.normalize import normalize_text
from wmspider.text.urls import canonical_url

_TEXT = (Role.LEAD, Role.BODY)
_PROBE = 40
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
        if not (cards := unlinked_cards(layout, span, site)):
            return roles
        teased = Roles(layout, title, teasers + cards, declared)
        return roles if self._are_items(cards, title, teased.body) else teased

    def _are_items(self, cards: list[Teaser], title: int | None, rest: Body | None) -> bool:
        """Whether the cards are the article's own, as in a list or a gallery. `rest` is its other text."""
        layout = self._layout
        looks_like_article = self._declared.is_article or is_headline(layout, title)
        if not looks_like_article or addresses.is_front_page(self._url):
            return False
        return not rest or len(rest.core) < 2 or cards[0].blocks.start in layout.span(rest.container)

    def _settled_title(self, title: int | None) -> int | None:
        """The heading over the text replaces a missing title, or a site's or a section's name."""
        layout, roles = self._layout, self._roles
        name = "" if title is None else layout.blocks[title].text
        is_short = name.count(" ") < 2
        if not roles.body or not (is_short or len(name) <= MIN_HEADLINE):
            return title
        heading = titles.heading_over(layout, roles.body.core[0])
        if heading is None or heading in roles.hrefs:
            return title
        if title is not None:
            is_far = is_short and heading - title >= 3
            if self._corrections.title or not (is_far or self._heads_dated_text(title, heading)):
                return title
            roles.of[title] = Role.FURNITURE
        roles.of[heading] = Role.TITLE
        return heading

    def _heads_dated_text(self, title: int, heading: int) -> bool:
        """Whether a heading under a short title is the headline: it is longer, and boxed with a date."""
        layout = self._layout
        if heading <= title or not is_headline(layout, heading) or self._declared.titles():
            return False
        box = layout.span(layout.around(heading, heading + 1))
        beside = [layout.blocks[at].text for at in (heading - 1, heading + 1) if at in box]
        is_lead = layout.marks(layout.owners[heading]) & marks.LEAD
        is_one_article = layout.tags[layout.around(title, heading)] == "article"
        return not (title in box or is_lead or is_one_article) and any(map(is_byline, beside))

    def article(self) -> Article:
        declared, outline = self._declared, self._outline
        shown = "" if self._title is None else normalize_text(self._layout.blocks[self._title].text)
        title = self._corrections.title or titles.best_title(shown, self._titles, self._sites)
        credits = Credits(self._layout, self._roles, self._title, self._text, declared, self._hint)
        published = self._corrections.published or credits.published(self._address)
        authors = self._corrections.authors or credits.authors(self._sites, self._titles)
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
            targets=Targets(hrefs, self._base),
            next_page=self._next_page() if is_article else None,
            obstacle=obstacle,
        )

    def _next_page(self) -> str | None:
        own, inlines = (self._url, self._address), self._layout.inlines
        return next_page(own, self._base, self._declared.links, inlines, self._is_own_pager)

    def _is_own_pager(self, at: int) -> bool:
        """A pager under the comments, or among related articles, turns their pages and not the article's."""
        layout, roles = self._layout, self._roles
        if roles.posts or not self._text or not self._text[-1] < at < len(layout.blocks):
            return True
        last = self._text[-1]
        boxes = (element for element in layout.lineage(layout.owners[at]) if layout.starts[element] > last)
        return Role.COMMENT not in roles.of[last:at] and not any(
            layout.marks(box) & marks.RELATED for box in boxes
        )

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
