"""An analyst's edits to clips: tone, tags, comments, corrections and stories. Each is recorded."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal

from sqlalchemy import select, update

from wmspider.errors import WmspiderError
from wmspider.store.archive import stories
from wmspider.store.archive.writing import lock
from wmspider.store.clips import actions
from wmspider.store.clips.actions import Step
from wmspider.store.clips.counting import recounting
from wmspider.store.database import Store, chunks
from wmspider.store.tables.archive import articles
from wmspider.store.tables.clips import clips

Field = Literal["tone", "tags", "title", "published", "authors"]
MOST_TAGS = 12
LONGEST_TAG = 40
LONGEST_COMMENT = 2000
_ITS_ARTICLE = articles.c.id == clips.c.article_id


class TooManyTagsError(WmspiderError):
    pass


def put(store: Store, ids: Sequence[int], name: Field, value: Any, step: Step) -> int:
    """Set a field of the clips, and return how many it changed."""
    return _edit(store, ids, name, lambda _: tuple(value) if isinstance(value, list) else value, step)


def tag(store: Store, ids: Sequence[int], added: Sequence[str], removed: Collection[str], step: Step) -> int:
    """Two people's tags add up, so there is no conflict. A clip takes at most `MOST_TAGS`."""

    def edited(old: tuple[str, ...]) -> tuple[str, ...]:
        new = tuple(each for each in dict.fromkeys((*old, *added)) if each not in removed)
        if len(new) > MOST_TAGS:
            raise TooManyTagsError(f"a clip takes at most {MOST_TAGS} tags")
        return new

    return _edit(store, ids, "tags", edited, Step(step.actor, None, step.can_undo, step.key))


def _edit(store: Store, ids: Sequence[int], name: Field, edited: Callable[[Any], Any], step: Step) -> int:
    changed = 0
    with store.write() as connection:
        lock(connection)
        for part in chunks(ids):
            rows = connection.execute(select(clips.c.id, clips.c[name]).where(clips.c.id.in_(part)))
            changes = {n: (n, old, new) for n, old in rows if (new := edited(old)) != old}
            free = [changes[n] for n in actions.uncontested(connection, step, name, list(changes))]
            actions.record(connection, step, name, free, store.clock())
            with recounting(connection, clips.c.id.in_(part)):
                for clip_id, _, new in free:
                    values = {name: new} | (_dated(new) if name == "published" else {})
                    connection.execute(update(clips).where(clips.c.id == clip_id).values(values))
            changed += len(free)
    return changed


def _dated(published: str | None) -> dict[str, Any]:
    if published is None:
        return {"dated_at": select(articles.c.first_seen).where(_ITS_ARTICLE).scalar_subquery()}
    moment = datetime.fromisoformat(published)
    return {"dated_at": moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()}


def comment(store: Store, ids: Sequence[int], text: str, step: Step) -> int:
    with store.write() as connection:
        lock(connection)
        actions.record(connection, step, "comment", [(n, None, text) for n in ids], store.clock())
    return len(ids)


def of_article(store: Store, article_id: int) -> dict[str, int]:
    """The id of the article's clip in each topic."""
    query = select(clips.c.topic, clips.c.id).where(clips.c.article_id == article_id)
    with store.read() as connection:
        return dict(connection.execute(query).all())


def split(store: Store, article_ids: Sequence[int], step: Step) -> int:
    """Make one new story of these articles. Returns how many clips moved, in all topics."""
    return _moving(store, article_ids, partial(stories.split, store, article_ids), step)


def join(store: Store, article_ids: Sequence[int], step: Step) -> int:
    """Make one story of the articles' stories. Returns how many clips moved, in all topics."""
    return _moving(store, article_ids, partial(stories.join, store, article_ids), step)


def put_back(store: Store, article_ids: Sequence[int], story: int, step: Step) -> int:
    return _moving(store, article_ids, partial(stories.put_back, store, article_ids, story), step)


def _moving(store: Store, article_ids: Sequence[int], move: Callable[[], object], step: Step) -> int:
    places = select(clips.c.id, clips.c.story_id)
    theirs = select(clips.c.story_id).where(clips.c.article_id.in_(article_ids)).correlate(None)
    with store.read() as connection:
        old = dict(connection.execute(places.where(clips.c.story_id.in_(theirs))).all())
    move()
    with store.write() as connection:
        lock(connection)
        new = connection.execute(places.where(clips.c.story_id.in_(theirs)))
        changes = [(n, old[n], story) for n, story in new if old.get(n, story) != story]
        actions.record(connection, step, "story_id", changes, store.clock())
    return len(changes)
