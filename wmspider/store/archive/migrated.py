"""Making articles of the page text that was stored before there was an archive.

The schema's migration cannot do it: only a job's file says whether the job is private.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from sqlalchemy import select

from wmspider.store.archive import texts
from wmspider.store.archive.content import Content, Extent, Found, StoredBlock
from wmspider.store.archive.matching import host_of
from wmspider.store.archive.writing import Archiving, Writer
from wmspider.store.database import Store, chunks
from wmspider.store.delivery.outbox import lock
from wmspider.store.tables.archive import page_texts
from wmspider.store.tables.base import shortened
from wmspider.store.tables.crawling import pages

_COMPARED, _AT_ONCE = 1000, 100  # pages
_PROSE = 80  # characters


def convert(store: Store, job: str, archiving: Archiving) -> int:
    """Archive the job's migrated pages, none of them as new. Returns how many there were."""
    waiting = select(page_texts.c.page_id).where(
        page_texts.c.version_id.is_(None), page_texts.c.digest.is_(None)
    )
    query = select(pages.c.id, pages.c.url, pages.c.title, pages.c.first_seen, page_texts.c.text)
    with store.read() as connection:
        of_job = waiting.join(pages).where(pages.c.job == job).order_by(page_texts.c.page_id)
        ids = connection.scalars(of_job).all()
    for part in chunks(ids, _COMPARED):
        with store.read() as connection:
            rows = connection.execute(query.join_from(pages, page_texts).where(pages.c.id.in_(part))).all()
        lines = {row.id: row.text.decode().split("\n") for row in rows}
        counts = Counter(text for each in lines.values() for text in set(each))
        for some in chunks(rows, _AT_ONCE):
            with store.write() as connection:
                lock(connection, job)
                writer = Writer(connection, job, archiving, store.clock())
                # A run, or another caller, may have come first.
                left = set(connection.scalars(waiting.where(page_texts.c.page_id.in_([r.id for r in some]))))
                for row in (row for row in some if row.id in left):
                    writer.now = row.first_seen
                    found = _guess(row.url, row.title, lines[row.id], counts)
                    texts.keep(writer, row.id, lines[row.id], found)
                writer.close()
    return len(ids)


def _guess(url: str, title: str, lines: Sequence[str], counts: Counter[str]) -> Found | None:
    """The markup is gone, but menus stand on many pages, and a listing's prose on the pages that it lists."""
    blocks = [StoredBlock(text, "body") for text in lines if text]
    if host_of(url):
        own = sum(len(text) for text in lines if len(text) >= _PROSE and counts[text] == 1)
        teased = sum(len(text) for text in lines if len(text) >= _PROSE and 1 < counts[text] < 10)
        parts = urlsplit(url)
        if (parts.path == "/" and not parts.query) or own * 4 < teased:
            return None
        for at, (text, *_) in enumerate(blocks):
            if counts[text] >= (10 if len(text) >= _PROSE else 3):
                blocks[at] = StoredBlock(text, "furniture")
    return Found(url, url, Content(shortened(title), blocks), Extent.MIGRATED)
