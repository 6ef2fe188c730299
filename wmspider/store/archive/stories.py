"""Giving articles their stories. An article gets one when it is first asked for, and keeps it.

A private job's articles are only ever in stories with each other.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from sqlalchemy import Connection, Insert, bindparam, insert, select, update

from wmspider.errors import WmspiderError
from wmspider.mentions.stories import Text, keys, likeness, probes
from wmspider.store.archive import articles as stored
from wmspider.store.archive.articles import StoredArticle
from wmspider.store.archive.content import PROSE_ROLES, Extent
from wmspider.store.archive.writing import lock
from wmspider.store.database import Store, chunks, per_dialect, upsert
from wmspider.store.tables import metadata
from wmspider.store.tables.archive import articles
from wmspider.store.tables.stories import stories, story_articles, story_keys

_MOST_STORIES = 8  # that an article is compared with
_MOST_ARTICLES = 3  # of a story, that it is compared with for each reason
_PROSE = 80  # characters
_recent = lru_cache(maxsize=16)(Text)
_members = story_articles.c
_MEMBER = select(_members.story_id, _members.version).where(_members.article_id == bindparam("id"))
_HOLDERS = (
    select(story_keys.c.key, _members.story_id, _members.article_id)
    .join_from(story_keys, story_articles, _members.article_id == story_keys.c.article_id)
    .where(story_keys.c.key.in_(bindparam("keys", expanding=True)))
)
_FIRST = (
    select(_members.article_id)
    .where(_members.story_id == bindparam("story"))
    .order_by(_members.article_id)
    .limit(_MOST_ARTICLES)
)
_FIRST_OF_OUTLET = _FIRST.join(articles).where(articles.c.outlet == bindparam("outlet"))


class StoryError(WmspiderError):
    """Articles cannot be moved as asked."""


def story_of(connection: Connection, article_id: int) -> int:
    """The article's story, in a write transaction. It holds the archive's lock from then on."""
    lock(connection)
    article = stored.by_id(connection, [article_id])[article_id]
    story, version = connection.execute(_MEMBER, {"id": article_id}).first() or (0, None)
    return story if version == article.version_id else _file(connection, article, story)


def _file(connection: Connection, article: StoredArticle, story: int) -> int:
    """File the article's keys under the story, or with 0 under the one that fits. Returns the story."""
    text = _text(connection, article)
    sample = probes(text, article.owner)
    holders = connection.execute(_HOLDERS, {"keys": list(sample)}).all()
    story = story or _best(connection, article, text, holders) or _new(connection, article)
    row = {"article_id": article.id, "story_id": story, "version": article.version_id}
    connection.execute(_upsert(connection, "story_articles"), row)
    # Another story's keys are background or a formula. Its own story's pass to it, as it expires last.
    if own := keys(sample, taken={key for key, other, _ in holders if other != story}):
        rows = [{"key": key, "article_id": article.id} for key in own]
        connection.execute(_upsert(connection, "story_keys"), rows)
    return story


def known(connection: Connection, article_ids: Sequence[int]) -> dict[int, int]:
    """The story of each of the articles that has one yet."""
    query = select(_members.article_id, _members.story_id)
    parts = (query.where(_members.article_id.in_(part)) for part in chunks(article_ids))
    return {row.article_id: row.story_id for part in parts for row in connection.execute(part)}


def of(store: Store, article_ids: Sequence[int]) -> dict[int, int]:
    """The story of each of the articles that still exists."""
    with store.read() as connection:
        found = known(connection, article_ids)
    for part in chunks(sorted(set(article_ids) - found.keys()), 50):
        with store.write() as connection:
            lock(connection)
            found |= {each: story_of(connection, each) for each in sorted(stored.by_id(connection, part))}
    return found


def split(store: Store, article_ids: Sequence[int]) -> int:
    """Move the articles, with their clips, to a new story of their own. Returns its id."""
    with store.write() as connection:
        found = _movable(connection, article_ids)
        left, story = set(known(connection, article_ids).values()), _new(connection, found[0])
        _move(connection, article_ids, story)
        for old in left:  # whose keys the articles may have taken along
            for article in stored.by_id(
                connection, connection.scalars(_FIRST, {"story": old}).all()
            ).values():
                _file(connection, article, old)
    return story


def join(store: Store, article_ids: Sequence[int]) -> int:
    """Make one story of the articles' whole stories. It has the oldest one's id, which is returned."""
    with store.write() as connection:
        ids = {story_of(connection, article.id) for article in _movable(connection, article_ids)}
        members = connection.scalars(select(_members.article_id).where(_members.story_id.in_(ids))).all()
        _move(connection, members, min(ids))
    return min(ids)


def put_back(store: Store, article_ids: Sequence[int], story: int) -> None:
    """Undo a split or a join. If the story has expired, the articles get a new one."""
    with store.write() as connection:
        found = _movable(connection, article_ids)
        still = connection.scalar(select(stories.c.id).where(stories.c.id == story))
        _move(connection, article_ids, still or _new(connection, found[0]))


def _movable(connection: Connection, article_ids: Sequence[int]) -> list[StoredArticle]:
    lock(connection)
    found = stored.by_id(connection, article_ids)
    if not found or set(article_ids) - found.keys():
        raise StoryError("no such article in the archive")
    if len({article.owner for article in found.values()}) > 1:
        raise StoryError("a private job's articles can only be in a story with each other")
    for article_id in sorted(found):
        story_of(connection, article_id)
    return list(found.values())


def _move(connection: Connection, article_ids: Sequence[int], story: int) -> None:
    for table in metadata.tables.values():
        if "story_id" in table.c and "article_id" in table.c:
            for part in chunks(article_ids):
                connection.execute(update(table).where(table.c.article_id.in_(part)).values(story_id=story))


def _new(connection: Connection, article: StoredArticle) -> int:
    added = connection.execute(insert(stories).returning(stories.c.id), {"created_at": article.first_seen})
    return int(added.scalar_one())


@per_dialect
def _upsert(connection: Connection, name: str) -> Insert:
    table = metadata.tables[name]
    row = upsert(connection, table)
    changes = {column.name: row.excluded[column.name] for column in table.c if not column.primary_key}
    return row.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)


def _text(connection: Connection, article: StoredArticle) -> Text:
    content = stored.version(connection, article.version_id).content
    paragraphs = content.texts(*PROSE_ROLES)
    if article.extent == Extent.MIGRATED:  # its menus and headlines may count as body
        paragraphs = [text for text in paragraphs if len(text) >= _PROSE]
    site = urlsplit(article.url).netloc if article.url.startswith("http") else None
    return _recent(content.title, tuple(paragraphs), site and f"{article.outlet} {site.removeprefix('www.')}")


def _best(
    connection: Connection, article: StoredArticle, text: Text, holders: Sequence[Sequence[int]]
) -> int | None:
    """The story with the article that is most like this one."""

    def texts(ids: Sequence[int]) -> list[Text]:
        members = stored.by_id(connection, ids).values()
        return [_text(connection, each) for each in members if each.owner == article.owner]

    scores = []
    for story, _ in Counter(story for _, story, _ in holders).most_common(_MOST_STORIES):
        hits = Counter(holder for _, other, holder in holders if other == story).most_common(_MOST_ARTICLES)
        ids = [*dict(hits), *connection.scalars(_FIRST, {"story": story})]
        if score := max((likeness(text, other) for other in texts(ids)), default=0):
            # Today's notice is not yesterday's, however much it is like another outlet's copy of that.
            ids = list(connection.scalars(_FIRST_OF_OUTLET, {"story": story, "outlet": article.outlet}))
            own = [
                likeness(text, other) for other in texts(ids) if text.outlet and other.outlet == text.outlet
            ]
            if not own or any(own):
                scores.append((score, -story))
    return -max(scores)[1] if scores else None
