"""The pages of clipped articles: having them checked again, and comparing what they then hold."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import Connection, bindparam, case, exists, func, select, update

from wmspider.items import Copy, Fault
from wmspider.mentions.edits import Wording
from wmspider.store.archive import articles as stored
from wmspider.store.archive.articles import StoredArticle, Version
from wmspider.store.archive.content import Extent
from wmspider.store.archive.writing import Kept, Writer
from wmspider.store.clips import changes
from wmspider.store.clips.reading import ClipMention, Status
from wmspider.store.clips.writing import text_copy
from wmspider.store.crawling import pages as crawled
from wmspider.store.crawling.pages import url_key
from wmspider.store.database import Store
from wmspider.store.findings import copies
from wmspider.store.prepared import Prepared
from wmspider.store.tables.archive import articles, page_texts, readings, versions
from wmspider.store.tables.clips import clip_pages, clips
from wmspider.store.tables.crawling import pages

_ITS_PAGE = func.coalesce(articles.c.source, articles.c.url)
_SAW_IT = exists().where(readings.c.version_id == clips.c.version_id, readings.c.job == bindparam("job"))
_HAS_CLIP = Prepared(select(clips.c.id).where(clips.c.article_id == bindparam("article")).limit(1))
_CLIPS = select(
    *clips.c["id", "version_id", "status", "partial", "mentions", "copy_url", "copied_at"],
    # A job with other selectors may never have had the sentences.
    (_SAW_IT | (clips.c.source_job == bindparam("job"))).label("is_comparable"),
).where(clips.c.article_id == bindparam("article"))


class Checked(NamedTuple):
    """A clipped article's page after a check. `gone` counts the answers in a row that said so."""

    page_id: int
    url: str
    article_id: int
    at: float
    gone: int
    cause: str
    redirects_to: str | None
    holds_it: bool


def watch_new(writer: Writer, after: int, limit: int = 2000) -> int:
    """Have the job check its pages of the clips with an id above `after`. Returns the last id that it saw.

    A page is watched from the time of its copy, so a backfill sends no job back to its old articles.
    """
    connection = writer.connection
    ids = connection.scalars(
        select(clips.c.id).where(clips.c.id > after).order_by(clips.c.id).limit(limit)
    ).all()
    if not ids:
        return after
    is_read = exists().where(readings.c.article_id == clips.c.article_id, readings.c.job == writer.job)
    new = (clips.c.id.between(ids[0], ids[-1]), is_read)
    first = select(_ITS_PAGE, func.max(clips.c.copied_at), articles.c.id).join_from(clips, articles)
    later = select(clip_pages.c.copy_url, func.max(clip_pages.c.copied_at)).join_from(clip_pages, clips)
    for query in (first.group_by(articles.c.id), later.group_by(clip_pages.c.copy_url)):
        for row in connection.execute(query.where(*new)).all():
            _watch(writer, *row)
    return int(ids[-1])


def _watch(writer: Writer, url: str, since: float, article_id: int | None = None) -> None:
    latest = case((pages.c.watched_since > since, pages.c.watched_since), else_=since)
    page = update(pages).where(pages.c.job == writer.job, pages.c.url_key == url_key(url))
    marked = {"clipped_article": article_id} if article_id else {}
    writer.connection.execute(page.values(watched_since=latest, **marked))


def compare(writer: Writer, url: str, kept: Kept, page: Sequence[str], copy: Copy | None) -> None:
    """Note what the article's clips have lost, now that `url` has given the blocks of `page`."""
    article, connection = kept.article, writer.connection
    if article.first_seen == writer.now or not _HAS_CLIP(connection, {"article": article.id}):
        return
    # A print or AMP copy may be out of date.
    if url == article.page_url or _part_at(writer, url) > 1:
        keep = cache(lambda: copies.keep(connection, copy) if copy else None)
        _compare(writer, article.id, article, kept.version, url, page, keep)


def _part_at(writer: Writer, url: str) -> int:
    return next((part for _, part in stored.at(writer.connection, writer.key(url)).values()), 0)


def _compare(
    writer: Writer,
    article_id: int,
    found: StoredArticle,
    version: Version,
    url: str,
    page: Sequence[str],
    keep_copy: Callable[[], str | None],
) -> None:
    """Compare an article's clips with a version of `found`, which stands in its place."""

    @cache
    def wording(version_id: int) -> tuple[Wording, bool]:
        each = version if version_id == version.id else stored.version(writer.connection, version_id)
        return Wording(each.content.title, each.content.texts(), writer.stable), each.is_migrated

    rows = writer.connection.execute(_CLIPS, {"article": article_id, "job": writer.job}).all()
    if found.id == article_id and url == found.page_url:
        _watch(writer, url, max(clip.copied_at for clip in rows), article_id)
    if version.content.has_more or found.extent == Extent.MIGRATED:
        return
    for clip in rows:
        is_as_it_was = clip.version_id == version.id and clip.status == Status.LIVE
        if is_as_it_was or not clip.is_comparable or (found.partial and not clip.partial):
            continue
        (before, is_migrated), (now, _) = wording(clip.version_id), wording(version.id)
        # A feed's summary, or the menu of a page from before the archive, need not be in the article.
        is_summary = clip.partial and not (found.partial and clip.copy_url)
        if before.is_same_article(now) and not (is_summary or is_migrated):
            mentions = [ClipMention(*each) for each in json.loads(clip.mentions)]
            edits = before.edits([each.sentence for each in mentions if each.role != "comment"], now, page)
            changes.note_text(writer.connection, clip.id, edits, url, writer.now, keep_copy)


def checked_since(store: Store, job: str, since: float) -> list[Checked]:
    """The job's pages that did not give their clipped article, or whose article counts as deleted."""
    is_deleted = exists().where(clips.c.article_id == articles.c.id, clips.c.status == Status.DELETED.value)
    holds_it = func.coalesce(versions.c.article_id, 0) == articles.c.id
    query = (
        select(*pages.c["id", "url", "checked_at", "failures", "fault", "cause", "links"])
        .add_columns(articles.c.id.label("article_id"), holds_it.label("holds_it"))
        .join_from(pages, articles, articles.c.id == pages.c.clipped_article)
        .join(page_texts, page_texts.c.page_id == pages.c.id)
        .outerjoin(versions, versions.c.id == page_texts.c.version_id)
        .where(pages.c.job == job, pages.c.checked_at >= since, pages.c.url == _ITS_PAGE)
        .where((pages.c.fault == Fault.GONE) | ~holds_it | is_deleted)
    )
    with store.read() as connection:
        rows = connection.execute(query.order_by(pages.c.id)).all()
    found = []
    for row in rows:
        links = {} if row.failures or row.holds_it else json.loads(row.links or "{}")
        target = crawled.redirect_target(links)
        gone = row.failures if row.fault == Fault.GONE else 0
        facts = (row.checked_at, gone, row.cause or "", target, row.holds_it and not row.failures)
        found.append(Checked(row.id, row.url, row.article_id, *facts))
    return found


def note_presence(connection: Connection, page: Checked, deletion: str | None = None) -> None:
    """Note for each of its clips that the article is there, or what shows that it is deleted."""
    for clip_id in connection.scalars(select(clips.c.id).where(clips.c.article_id == page.article_id)).all():
        if deletion is None:
            changes.note_text(connection, clip_id, None, page.url, page.at)
        else:
            changes.note_deletion(connection, clip_id, page.url, page.at, deletion)


def follow(writer: Writer, page: Checked) -> bool:
    """Whether an article stands where the page has moved to. That is watched or compared in its place."""
    url = page.redirects_to or _successor(writer, page)
    found = writer.article_at(url) if url else None
    if not (url and found):
        return False
    connection = writer.connection
    if found.id != page.article_id:  # as when a new title makes a new address
        version = stored.version(connection, found.version_id)
        _compare(
            writer, page.article_id, found, version, url, (), lambda: text_copy(connection, version).copy
        )
        return True
    its = select(pages.c.id).where(pages.c.job == writer.job, pages.c.url_key == url_key(url))
    if page_id := connection.scalar(its):
        connection.execute(update(articles).where(articles.c.id == found.id).values(source=url))
        # As a mere copy it could only add to the article, so its text must count once more.
        connection.execute(update(page_texts).where(page_texts.c.page_id == page_id).values(digest=b""))
        crawled.read_again(connection, page_id)
        copied_at = select(func.max(clips.c.copied_at)).where(clips.c.article_id == found.id)
        _watch(writer, url, connection.scalar(copied_at) or 0, found.id)
        note_presence(connection, page)
    return True


def _successor(writer: Writer, page: Checked) -> str | None:
    """A page with another path that has appeared with the article since this one last gave it."""
    old = select(func.coalesce(pages.c.read_at, pages.c.first_seen)).where(pages.c.id == page.page_id)
    query = (
        select(pages.c.url).join_from(versions, page_texts).join(pages, pages.c.id == page_texts.c.page_id)
    )
    query = query.where(
        versions.c.article_id == page.article_id, pages.c.job == writer.job, pages.c.failures == 0
    )
    query = query.where(pages.c.first_seen > (writer.connection.scalar(old) or 0))
    others = [
        url for url in writer.connection.scalars(query) if urlsplit(url).path != urlsplit(page.url).path
    ]
    return next((url for url in others if _part_at(writer, url) == 1), None)
