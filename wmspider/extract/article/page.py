"""An HTML page to its article."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from wmspider.extract.article import addresses, titles
from wmspider.extract.article.bylines import Bylines, names
from wmspider.extract.article.corrections import Corrections
from wmspider.extract.article.dates import read_date
from wmspider.extract.article.declared import Declared
from wmspider.extract.article.layout import Layout
from wmspider.extract.article.model import Article, ArticleSelectors, Obstacle, Role
from wmspider.extract.article.obstacles import find_obstacle, is_partial
from wmspider.extract.article.roles import Roles
from wmspider.extract.article.teasers import find_teasers
from wmspider.extract.document import Document, Metadata
from wmspider.extract.outline import Outline
from wmspider.text.normalize import normalize_text
from wmspider.text.urls import canonical_url

_TEXT = (Role.LEAD, Role.BODY)
_DAY_IN_ADDRESS = re.compile(r"/(20\d\d[/-]\d\d?[/-]\d\d?)(?=[/-])")
# How many blocks above the title and under the text may be the byline.
_ABOVE, _BELOW, _HEAD = 3, 3, 30
_MIN_TEASERS = 3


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
        teasers = find_teasers(layout, title, self._may_be_teased, declared_article=declared.is_article)
        self._roles = roles = Roles(layout, title, teasers, declared)
        if (
            title is None
            and roles.body
            and (title := titles.heading_over(layout, roles.body.core[0])) is not None
        ):
            roles.of[title] = Role.TITLE
        self._title = title
        corrections.apply(roles.of)
        self._text = [at for at, role in enumerate(roles.of) if role in _TEXT]

    def article(self) -> Article:
        shown = "" if self._title is None else normalize_text(self._layout.blocks[self._title].text)
        title = self._corrections.title or titles.best_title(shown, self._titles, self._sites)
        published, authors = self._published(), self._authors()
        is_listing = self._is_listing(is_signed=bool(published or authors))
        obstacle = None if is_listing else self._obstacle(title, is_signed=bool(published or authors))
        is_whole = bool(self._outline.unshown or is_listing or obstacle)
        partial = not is_whole and is_partial(
            self._layout, self._roles.body, self._text, is_paid=self._declared.is_paid
        )
        has_text = bool(self._text or self._outline.unshown or self._declared.is_article)
        is_article = has_text and not (is_listing or obstacle or self._document.moved_to)
        roles, targets = self._document_roles(title, is_listing)
        return Article(
            is_article=is_article,
            url=self._address if is_article or not canonical_url(self._url) else self._url,
            title=title,
            published=published,
            authors=authors,
            partial=partial,
            blocks=self._document.blocks,
            roles=roles,
            targets=targets,
            next_page=self._next_page() if is_article else None,
            obstacle=obstacle,
        )

    def _may_be_teased(self, href: str) -> bool:
        """An article that lists things links them to other sites; a listing may link anywhere."""
        if not self._declared.is_article or "//" not in href:
            return True
        target, own = canonical_url(href, self._base), canonical_url(self._address)
        return bool(target and own and addresses.site_of(target) == addresses.site_of(own))

    def _is_listing(self, *, is_signed: bool) -> bool:
        if self._corrections.has_body or self._outline.unshown:
            return False
        layout, declared, hrefs = self._layout, self._declared, self._roles.hrefs
        count = len(set(hrefs.values()))
        text = sum(layout.weights[at] for at in self._text)
        teased = sum(layout.sizes[at] for at in hrefs)
        if addresses.is_front_page(self._url) or declared.is_listing:
            return count > 0 and teased > text
        if declared.is_article:
            return False
        if not text:
            return count > 0
        if self._title is not None and layout.sizes[self._title] > 25 and (is_signed or text > 300):
            return False
        return count >= _MIN_TEASERS and text < 600 and teased > 3 * text

    def _obstacle(self, title: str, *, is_signed: bool) -> Obstacle | None:
        if self._outline.unshown or self._corrections.has_body or self._document.moved_to:
            return None
        text = [self._layout.blocks[at].text for at in self._text]
        is_scripted = (
            self._outline.is_scripted and not self._declared.is_paid and Role.COMMENT not in self._roles.of
        )
        return find_obstacle(title, text, is_signed=is_signed, is_scripted=is_scripted)

    @cached_property
    def _bylines(self) -> Bylines:
        layout, roles, text = self._layout, self._roles.of, self._text
        first = self._roles.body.core[0] if self._roles.body else len(roles)
        top = self._title if self._title is not None and self._title < first else max(first - _ABOVE, 0)
        near = [*range(top, min(first + 2, top + _HEAD)), *range(top - 1, top - 1 - _ABOVE, -1)]
        if text:
            near += range(text[-1] - 1, text[-1] + 1 + _BELOW)
        other = (Role.TITLE, Role.TEASER, Role.COMMENT, Role.CAPTION)
        return Bylines(
            layout, [at for at in dict.fromkeys(near) if 0 <= at < len(roles) and roles[at] not in other]
        )

    def _published(self) -> str | None:
        return (
            self._corrections.published
            or _first_date(self._declared.dates())
            or self._hint.published
            or self._bylines.published()
            or _first_date(_DAY_IN_ADDRESS.findall(self._address))
        )

    def _authors(self) -> tuple[str, ...]:
        """Many sites declare their own name for every article, so a person's byline comes before that."""
        if self._corrections.authors:
            return self._corrections.authors
        sites = {site.casefold() for site in self._sites}
        fallback: tuple[str, ...] = ()
        for found in map(names, (*self._declared.authors(), self._hint.authors)):
            if any(name.casefold() not in sites for name in found):
                return found
            fallback = fallback or found
        return self._bylines.labelled_authors() or fallback or self._bylines.marked_authors()

    def _next_page(self) -> str | None:
        declared = self._declared.links.get("next")
        return addresses.next_page((self._url, self._address), self._base, declared, self._layout.inlines)

    def _document_roles(self, title: str, is_listing: bool) -> tuple[Sequence[Role], dict[int, str]]:
        """Roles and targets for the document's blocks, which `select` and `remove` may have narrowed."""
        shown, blocks = self._layout.blocks, self._document.blocks
        roles, hrefs = self._roles.of, self._roles.hrefs
        if self._outline.unshown:
            roles = [
                Role.FURNITURE if role is Role.BODY and not self._is_declared(at) else role
                for at, role in enumerate(roles)
            ]
        if blocks[: len(shown)] != shown:
            places = {block.text: at for at, block in enumerate(shown) if roles[at] not in _TEXT}
            places |= {shown[at].text: at for at in self._text}
            found = [places.get(block.text) for block in blocks]
            hrefs = {index: hrefs[at] for index, at in enumerate(found) if at in hrefs}
            roles = [Role.BODY if at is None else roles[at] for at in found]
        else:
            roles = roles + [Role.BODY] * (len(blocks) - len(shown))
        for index in range(max(len(blocks) - len(self._outline.unshown) - 1, 0), len(blocks)):
            block = blocks[index]
            is_added = block not in shown
            if is_added and (normalize_text(block.text) == title or block.text in self._document.title):
                roles[index] = Role.TITLE
        resolved = {href: canonical_url(href, self._base) for href in set(hrefs.values())}
        targets = {
            at: target
            for at, href in hrefs.items()
            if roles[at] is Role.TEASER and (target := resolved[href])
        }
        return roles, targets

    def _is_declared(self, at: int) -> bool:
        return self._layout.blocks[at].text[:40] in str(self._declared.article.get("articleBody"))


def _first_date(texts: Iterable[str]) -> str | None:
    return next(filter(None, map(read_date, filter(None, texts))), None)
