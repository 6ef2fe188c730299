"""Reading a document as a job asks, for a crawl and for the commands that show what a crawl would see."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wmspider.extract import Document, extract

if TYPE_CHECKING:
    from wmspider.job import Job


def read_document(job: Job | None, body: bytes, url: str, content_type: str | None) -> Document:
    """Raises Unreadable."""
    select, remove, encoding = (job.select, job.remove, job.encoding) if job else ((), (), None)
    return extract(body, url=url, content_type=content_type, select=select, remove=remove, encoding=encoding)
