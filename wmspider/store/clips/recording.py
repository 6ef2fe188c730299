"""A page's clips, within the page's transaction."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import Connection, select

from wmspider.items import Copy
from wmspider.store.archive.content import Content
from wmspider.store.archive.writing import Kept
from wmspider.store.clips import unsearched, writing
from wmspider.store.clips.reading import PageCopy
from wmspider.store.clips.writing import Hit, Origin
from wmspider.store.findings import copies
from wmspider.store.tables.archive import readings


@dataclass(frozen=True, slots=True)
class Searched:
    """What the topics made of a page, before it was stored. `open` are those with no verdict on it.

    `text` is what they searched, as `searched_text` gives it; None if the page was not searched. The
    archive adds to `repeated` the blocks that it finds in most of an outlet's articles.
    """

    text: Sequence[tuple[str, str]] | None = None
    hits: Sequence[Hit] = ()
    open: Collection[str] = ()
    repeated: set[str] = field(default_factory=set)


def searched_text(content: Content) -> list[tuple[str, str]]:
    own = [(block.text, str(block.role)) for block in content.blocks if block.role != "furniture"]
    return [(content.title, ""), *own]


def record(
    connection: Connection,
    kept: Kept,
    searched: Searched,
    origin: Origin,
    url: str = "",
    copy: Copy | None = None,
) -> bool:
    """Make the clips of the page at `url`, and note which topics have yet to judge it. True if it made any.

    The verdicts stand only if the archive's version is the text that was searched. It is another when it
    joins several pages, or when another copy of the article has more.
    """
    is_changed = _is_changed(connection, kept, origin.job, matters=bool(searched.hits))
    if is_changed is None:
        return False
    content, now = kept.version.content, origin.read_at
    searched.repeated.update(content.texts("furniture"))
    keep = cache(lambda: [PageCopy(copies.keep(connection, copy), url, now)] if copy else [])
    stands = not content.has_more and searched.text == searched_text(content)
    for_later = searched.open if stands else [unsearched.ALL_TOPICS]
    if for_later and origin.job:
        entry = unsearched.Entry("", kept.article.id, kept.version.id, now, origin.is_silent)
        if copy:
            entry = entry._replace(copy=keep()[0].copy, copy_url=url)
        unsearched.add(connection, origin.job, (entry._replace(topic=topic) for topic in for_later))
    hits = [hit for hit in searched.hits if stands and (is_changed or hit.policy.in_comments)]
    return writing.add(connection, kept.article, kept.version, hits, origin, keep, now) > 0


def _is_changed(connection: Connection, kept: Kept, job: str | None, *, matters: bool) -> bool | None:
    """None if the job has met nothing new, and False if only comments are."""
    if kept.reading_id is None:
        return None
    if not (matters or kept.version.is_migrated):
        return True
    its = (readings.c.article_id == kept.article.id, readings.c.job == job)
    query = select(readings.c.is_new, readings.c.version_id).where(*its).order_by(readings.c.id.desc())
    this, *earlier = connection.execute(query.limit(2))
    return (not earlier or earlier[0].version_id != this.version_id) if this.is_new else None
