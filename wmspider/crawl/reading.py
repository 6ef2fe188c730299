"""Extraction, off the reactor when it may be slow."""

from __future__ import annotations

from functools import partial

from wmspider.extract import Document, extract, may_take_long
from wmspider.job import Job
from wmspider.run.threads import give_way, in_thread


async def read(job: Job, body: bytes, url: str, content_type: str | None) -> Document:
    """Raises Unreadable."""
    work = partial(extract, body, url=url, content_type=content_type, select=job.select, remove=job.remove)
    await give_way()
    return await in_thread(work) if may_take_long(body) else work()
