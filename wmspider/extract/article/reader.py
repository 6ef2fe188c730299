"""A document to its article."""

from __future__ import annotations

from wmspider.extract.article.model import Article, ArticleSelectors, Role
from wmspider.extract.document import Document, Metadata
from wmspider.text.normalize import normalize_text
from wmspider.text.urls import canonical_url

_LISTINGS = ("feed", "sitemap")
_MAX_TITLE, _MAX_FIRST_LINE = 400, 150


def read_article(
    document: Document, url: str, hint: Metadata | None = None, selectors: ArticleSelectors | None = None
) -> Article:
    """Understand the document that was read at `url`. `hint` is what a feed or sitemap said of it."""
    hint = hint or Metadata()
    if document.outline:
        # The readers of feeds and files import this package for its dates, and need none of the rules.
        from wmspider.extract.article.page import PageReader

        return PageReader(document, document.outline, url, hint, selectors or ArticleSelectors()).article()
    return _listing(document, url) if document.kind in _LISTINGS else _file(document, url, hint)


def _listing(document: Document, url: str) -> Article:
    """The blocks of a feed's entry are teasers for its link."""
    hrefs = {at: block.entry[0] for at, block in enumerate(document.blocks) if block.entry and block.entry[0]}
    targets = {at: target for at, href in hrefs.items() if (target := canonical_url(href, document.base))}
    roles = [Role.TEASER if block.entry else Role.FURNITURE for block in document.blocks]
    return Article(False, url, document.title, blocks=document.blocks, roles=roles, targets=targets)


def _file(document: Document, url: str, hint: Metadata) -> Article:
    """A document or a mail is all text. A short first line is the title of one that declares none."""
    own, blocks = document.metadata, document.blocks
    title = own.title or hint.title
    first = normalize_text(blocks[0].text[: _MAX_TITLE + 1]) if blocks else ""
    if not title and len(first) <= _MAX_FIRST_LINE and len(blocks) > 1 and not first.endswith((".", ",")):
        title = first
    roles = [Role.BODY] * len(blocks)
    if title and first == title:
        roles[0] = Role.TITLE
    return Article(
        is_article=bool(blocks),
        url=url,
        title=title[:_MAX_TITLE],
        published=own.published or hint.published,
        authors=own.authors or hint.authors,
        blocks=blocks,
        roles=roles,
    )
