"""Reading a document as a job asks, for a crawl and for the commands that show what a crawl would see."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wmspider.extract import Document, Metadata, extract

if TYPE_CHECKING:
    from wmspider.extract.article import Article
    from wmspider.job import Job


def read_document(job: Job | None, body: bytes, url: str, content_type: str | None) -> Document:
    """Raises Unreadable."""
    select, remove, encoding = (job.select, job.remove, job.encoding) if job else ((), (), None)
    return extract(body, url=url, content_type=content_type, select=select, remove=remove, encoding=encoding)


def read_page(
    job: Job, body: bytes, url: str, content_type: str | None, hint: Metadata | None = None
) -> tuple[Document, Article]:
    """The document and its article. `hint` is what a feed or sitemap said. Raises Unreadable."""
    from wmspider.extract.article import ArticleSelectors, read_article

    document = read_document(job, body, url, content_type)
    return document, read_article(document, url, hint, ArticleSelectors(**dict(job.article)))
