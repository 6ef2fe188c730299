"""Reading a document as a job asks, for a crawl and for the commands that show what a crawl would see."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from wmspider.errors import Message
from wmspider.extract import Document, Metadata, extract
from wmspider.text.normalize import normalize_text

if TYPE_CHECKING:
    from wmspider.extract.article import Article, ArticleSelectors
    from wmspider.job import Job


def read_document(job: Job | None, body: bytes, url: str, content_type: str | None) -> Document:
    """Raises Unreadable."""
    select, remove, encoding = (job.select, job.remove, job.encoding) if job else ((), (), None)
    return extract(body, url=url, content_type=content_type, select=select, remove=remove, encoding=encoding)


def selectors_of(job: Job | None) -> ArticleSelectors | None:
    from wmspider.extract.article import ArticleSelectors

    return ArticleSelectors(**vars(job.article)) if job else None


def read_page(
    job: Job, body: bytes, url: str, content_type: str | None, hint: Metadata | None = None
) -> tuple[Document, Article]:
    """The document, less its outline, and its article. `hint` is what a feed said. Raises Unreadable."""
    from wmspider.extract.article import read_article

    document = read_document(job, body, url, content_type)
    article = read_article(document, url, hint, selectors_of(job))
    # The outline is most of a page's objects, and pages wait for the store by the dozen.
    return replace(document, outline=None), article


def with_roles(job: Job | None, document: Document, url: str) -> tuple[list[tuple[str, str]], list[str]]:
    """Each block's normalized text and role, and a note if the page itself may not have been read."""
    from wmspider.extract.article import read_article

    article = read_article(document, url, selectors=selectors_of(job))
    texts = (normalize_text(block.text) for block in article.blocks)
    blocks = [(text, str(role)) for text, role in zip(texts, article.roles, strict=True) if text]
    if article.obstacle == "shell" or not blocks:
        return blocks, [
            Message("The page has no text of its own. If JavaScript writes it, set render = true.")
        ]
    if article.obstacle:
        return blocks, [Message("A notice, a consent page or a browser check stands in the page's place.")]
    return blocks, [Message("Only its beginning could be read, as behind a paywall.")] * article.partial
