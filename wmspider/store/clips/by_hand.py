"""Clips that a person adds."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select

from wmspider.items import Copy
from wmspider.store.archive import articles
from wmspider.store.archive.articles import StoredArticle
from wmspider.store.archive.content import Found
from wmspider.store.archive.writing import Archiving, Writer, lock
from wmspider.store.clips import actions, writing
from wmspider.store.clips.reading import PageCopy
from wmspider.store.clips.writing import Hit, Origin
from wmspider.store.database import Store
from wmspider.store.findings import copies
from wmspider.store.tables.clips import clips

# No job has this name. A job that meets the article later must find it new, for the other topics' sake.
READER = "(added)"


class Downloaded(NamedTuple):
    found: Found
    copy: Copy
    outlet: str | None


def add(store: Store, source: StoredArticle | Downloaded, hit: Hit, actor: str) -> tuple[int, bool]:
    """The id of the article's clip in the hit's topic, and whether it is new."""
    now = store.clock()

    def keep_copies() -> list[PageCopy]:
        if isinstance(source, StoredArticle):
            return []
        return [PageCopy(copies.keep(connection, source.copy), source.found.source, now)]

    with store.write() as connection:
        lock(connection)
        if isinstance(source, Downloaded):
            writer = Writer(connection, READER, Archiving(source.outlet), now)
            kept = writer.keep(replace(source.found, is_article=True, next_page=None))
            writer.close()
            assert kept  # None only for a page that is no article
            article, version = kept.article, kept.version
        else:
            article, version = source, articles.version(connection, source.version_id)
        is_new = writing.add(
            connection, article, version, [hit], Origin(None, 0, now, False), keep_copies, now
        )
        clip_id = writing.clip_of(connection, article, hit.policy)
        if is_new:
            actions.record(
                connection, actions.Step(actor, can_undo=False), "added", [(clip_id, None, None)], now
            )
    return clip_id, bool(is_new)


def is_silent(store: Store, clip_id: int) -> bool:
    """Whether the clip is owed no alert, even once it is approved."""
    with store.read() as connection:
        return bool(connection.scalar(select(clips.c.alert).where(clips.c.id == clip_id)) == "none")
