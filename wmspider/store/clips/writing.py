"""Making clips and queueing their alerts, within a transaction that holds the archive's lock."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update

from wmspider.items import Copy
from wmspider.store.archive.articles import StoredArticle, Version, address_key
from wmspider.store.archive.stories import story_of
from wmspider.store.clips import actions
from wmspider.store.clips.counting import count_new, recounting
from wmspider.store.clips.reading import ClipMention, PageCopy, State, Status
from wmspider.store.crawling.pages import url_key
from wmspider.store.delivery import outbox
from wmspider.store.findings import copies
from wmspider.store.prepared import Prepared
from wmspider.store.tables.archive import addresses, articles
from wmspider.store.tables.clips import clip_pages, clips
from wmspider.store.tables.crawling import pages as crawled

_DAY = 86400.0
_INSERT = Prepared(insert(clips).returning(clips.c.id))
_KNOWN = select(
    *clips.c["topic", "id", "article_id", "version_id", "story_id", "partial", "copy"],
    *clips.c["state", "alert", "source_job", "found_at"],
)
_SET_ALERT = Prepared(update(clips).where(clips.c.id == bindparam("clip")))


@dataclass(frozen=True, slots=True)
class Policy:
    """What a topic does with a clip. `max_age` is in seconds. With `in_comments`, it reads them.

    `jobs` are those that it names.
    """

    topic: str
    routes: Sequence[outbox.Route] = ()
    review: bool = False
    max_age: float = 7 * _DAY
    once_per_story: bool = False
    in_comments: bool = False
    jobs: Sequence[str] = ()


class Hit(NamedTuple):
    """A topic holds for an article."""

    policy: Policy
    mentions: Sequence[ClipMention]


class Origin(NamedTuple):
    """Who read the article, and when. A silent reading makes clips that never alert."""

    job: str | None
    run_id: int
    read_at: float
    is_silent: bool


def add(
    connection: Connection,
    article: StoredArticle,
    version: Version,
    hits: Sequence[Hit],
    origin: Origin,
    keep_copies: Callable[[], Sequence[PageCopy]],
    now: float,
) -> int:
    """Make a clip for each topic that has none of this article, and return how many.

    A clip of a teaser takes the whole article's mentions and copy, with no second alert, and keeps an
    analyst's corrections. `keep_copies` stores the article's pages; if it has none, the version's
    text is the copy.
    """
    if not hits:
        return 0
    known = {row.topic: row for row in connection.execute(_KNOWN.where(clips.c.article_id == article.id))}
    pages = cache(lambda: keep_copies() or [text_copy(connection, version)])
    made = 0
    for policy, mentions in hits:
        old = known.get(policy.topic) or _of_twin(connection, article, policy)
        if old and old.alert == "former":  # the new query holds for it too
            _SET_ALERT(connection, {"clip": old.id, "alert": "none"})
        is_owed = old and _was_forestalled(old, origin) and _is_news(article, policy, origin)
        if old and is_owed:
            _alert_after_all(connection, old, policy, origin, now)
        gets_its_page = old and is_owed and old.version_id == version.id
        if old and not gets_its_page and (article.partial or not old.partial):
            continue
        content = _facts(article) | pages()[0]._asdict()
        content |= {"version_id": version.id, "mentions": json.dumps(mentions, separators=(",", ":"))}
        if old:
            clip_id = old.id
            kept = actions.corrected(connection, clip_id)
            kept |= {"dated_at"} if "published" in kept else set()
            content = {name: value for name, value in content.items() if name not in kept}
            if old.article_id != article.id:
                content["article_id"] = article.id
                _watch(connection, article, origin)
            with recounting(connection, clips.c.id == clip_id):
                connection.execute(update(clips).where(clips.c.id == clip_id).values(content))
            connection.execute(delete(clip_pages).where(clip_pages.c.clip_id == clip_id))
        else:
            clip_id = _add(connection, article, policy, origin, content, now)
            made += 1
        for number, page in enumerate(pages()[1:], 2):
            connection.execute(insert(clip_pages), {"clip_id": clip_id, "number": number, **page._asdict()})
        if old:
            copies.drop_unused(connection, [old.copy])
    return made


def clip_of(connection: Connection, article: StoredArticle, policy: Policy) -> int:
    """The id of the topic's clip that `add` has made or found for the article."""
    its = _KNOWN.where(clips.c.article_id == article.id, clips.c.topic == policy.topic)
    clip = connection.execute(its).first() or _of_twin(connection, article, policy)
    assert clip
    return int(clip.id)


def _of_twin(connection: Connection, article: StoredArticle, policy: Policy) -> Row[Any] | None:
    """The topic's clip of the same page as another of its jobs keeps it, where one of the two is private."""
    owners = {"", *policy.jobs} - {article.owner}
    urls = {article.url, article.page_url}
    if not (keys := [address_key(owner, url) for owner in owners for url in urls]):
        return None
    twins = select(articles.c.id).join_from(addresses, articles)
    twins = twins.where(addresses.c.key.in_(keys), articles.c.title == article.title)
    query = _KNOWN.where(clips.c.topic == policy.topic, clips.c.article_id.in_(twins))
    return connection.execute(query).first()


def _watch(connection: Connection, article: StoredArticle, origin: Origin) -> None:
    """A run only begins to watch the pages of new clips."""
    page = (crawled.c.job == origin.job, crawled.c.url_key == url_key(article.page_url))
    watched = {"clipped_article": article.id, "watched_since": origin.read_at}
    connection.execute(update(crawled).where(*page).values(watched))


def _was_forestalled(clip: Row[Any], origin: Origin) -> bool:
    """Whether a backfill made the clip while this reading was waiting for the topic."""
    return bool(clip.source_job is None and clip.alert == "none" and origin.read_at < clip.found_at)


def _alert_after_all(
    connection: Connection, clip: Row[Any], policy: Policy, origin: Origin, now: float
) -> None:
    _SET_ALERT(connection, {"clip": clip.id, "alert": "owed"})
    if clip.state == State.APPROVED:
        queue_alert(connection, clip.id, clip.story_id, policy, origin.run_id, now)


def _add(
    connection: Connection,
    article: StoredArticle,
    policy: Policy,
    origin: Origin,
    content: dict[str, object],
    now: float,
) -> int:
    is_news = _is_news(article, policy, origin)
    story_id = story_of(connection, article.id)
    row = {
        "topic": policy.topic,
        "article_id": article.id,
        "story_id": story_id,
        "state": (State.HELD if policy.review else State.APPROVED).value,
        "status": Status.LIVE.value,
        "alert": "owed" if is_news else "none",
        "source_job": origin.job,
        "run_id": origin.run_id,
        "found_at": now,
    }
    clip_id = int(_INSERT(connection, row | content)[0][0])
    count_new(connection, clip_id)
    if is_news and not policy.review:
        queue_alert(connection, clip_id, story_id, policy, origin.run_id, now)
    return clip_id


def queue_alert(
    connection: Connection, clip_id: int, story_id: int, policy: Policy, run_id: int, now: float
) -> None:
    """Queue an approved clip's alert. A reprint of a story that was told once still has its page saved."""
    its_story = (clips.c.story_id == story_id, clips.c.topic == policy.topic)
    is_told = policy.once_per_story and connection.scalar(
        select(exists().where(*its_story, clips.c.alert == "queued"))
    )
    routes = [route for route in policy.routes if not is_told or route.channel == "location"]
    outbox.enqueue_clip(connection, policy.topic, run_id, routes, clip_id, now)
    _SET_ALERT(connection, {"clip": clip_id, "alert": "reprint" if is_told else "queued"})


def _is_news(article: StoredArticle, policy: Policy, origin: Origin) -> bool:
    """An article with no date is recent. A bare day counts from its end."""
    if origin.is_silent or article.published is None:
        return not origin.is_silent
    return article.dated_at + (_DAY if len(article.published) == 10 else 0) >= origin.read_at - policy.max_age


def _facts(article: StoredArticle) -> dict[str, object]:
    names = ("url", "outlet", "title", "published", "authors", "dated_at", "partial")
    return {name: getattr(article, name) for name in names}


def text_copy(connection: Connection, version: Version) -> PageCopy:
    content = version.content
    lines = content.texts() if content.texts("title") else [content.title, *content.texts()]
    body = ("\n\n".join(filter(None, lines)) + "\n").encode(errors="replace")
    digest = copies.keep(connection, Copy(body, "text/plain", ".txt", "utf-8"))
    return PageCopy(digest, None, version.created_at)
