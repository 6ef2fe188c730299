"""Reading clips. Every list and count takes a `Filter`."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, tzinfo
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Text, func, select, tuple_, type_coerce

from wmspider.store.database import Store, chunks
from wmspider.store.periods import dated_within
from wmspider.store.tables.clips import clip_pages, clips, unindexed_state, unindexed_topic

Cursor = tuple[float, int]


class State(StrEnum):
    HELD = "held"
    APPROVED = "approved"
    REJECTED = "rejected"


class Status(StrEnum):
    LIVE = "live"
    CHANGED = "changed"
    DELETED = "deleted"


class Tone(StrEnum):
    POSITIVE = "positive"
    NEUTRAL = "neutral"
    NEGATIVE = "negative"


UNRATED = "unrated"
TONES = (*(tone.value for tone in Tone), UNRATED)


class ClipMention(NamedTuple):
    left: str
    match: str
    right: str
    sentence: str
    output: str | None
    role: str


class PageCopy(NamedTuple):
    """`copy` is a SHA-256. With no `copy_url`, it is of the archive's text and not of a page as served."""

    copy: str
    copy_url: str | None
    copied_at: float


@dataclass(frozen=True, slots=True)
class Clip:
    """`version_id` and the copy are those that it was made from. A backfilled one has no `source_job`."""

    id: int
    topic: str
    article_id: int
    version_id: int
    story_id: int
    state: str
    status: str
    source_job: str | None
    run_id: int
    found_at: float
    url: str
    outlet: str
    title: str
    published: str | None
    authors: tuple[str, ...]
    dated_at: float
    partial: bool
    copy: str
    copy_url: str | None
    copied_at: float
    mentions: Sequence[ClipMention]
    tone: str | None = None
    tags: tuple[str, ...] = ()  # the analysts' own: no client is shown them

    @property
    def cursor(self) -> Cursor:
        return self.dated_at, self.id

    @property
    def has_time(self) -> bool:
        """Whether `published` is more than a day."""
        return "T" in (self.published or "")


@dataclass(frozen=True, slots=True)
class Filter:
    """With `topics` None, those of all topics. Times are half-open, and are of publication or first sight."""

    topics: Collection[str] | None = None
    states: Collection[str] = (State.APPROVED,)
    since: float | None = None
    until: float | None = None
    story_id: int | None = None
    zone: tzinfo = UTC  # of articles that give only their day
    outlet: str | None = None
    author: str | None = None
    tag: str | None = None
    tone: str | None = None  # one of `TONES`
    status: str | None = None

    def conditions(self, *, has_ids: bool = False) -> list[ColumnElement[bool]]:
        is_few = has_ids or self.story_id is not None
        state, topic = (unindexed_state, unindexed_topic) if is_few else (clips.c.state, clips.c.topic)
        conditions: list[ColumnElement[bool]] = [
            state.in_([str(each) for each in self.states]),
            ~topic.contains("/") if self.topics is None else topic.in_(self.topics),
        ]
        conditions += dated_within(clips, self.since, self.until, self.zone)
        for name in ("story_id", "outlet", "status"):
            if (value := getattr(self, name)) is not None:
                conditions.append(clips.c[name] == value)
        if self.tone is not None:
            conditions.append(func.coalesce(clips.c.tone, UNRATED) == self.tone)
        for column, line in ((clips.c.authors, self.author), (clips.c.tags, self.tag)):
            if line is not None:
                # Not LIKE, which ignores case on SQLite alone.
                lines = "\n" + type_coerce(column, Text) + "\n"
                conditions.append(func.replace(lines, f"\n{line}\n", "") != lines)
        return conditions

    def within(self, allowed: Filter) -> Filter:
        """Narrowed to the topics and states that a viewer may see."""
        topics = self.topics
        if allowed.topics is not None:
            topics = allowed.topics if topics is None else [each for each in topics if each in allowed.topics]
        return replace(self, topics=topics, states=[each for each in self.states if each in allowed.states])


ALL = Filter(states=tuple(State))
_CLIPS = select(*(clips.c[field.name] for field in fields(Clip)))


def _clip(row: Sequence[Any]) -> Clip:
    *facts, mentions, tone, tags = row
    return Clip(*facts, [ClipMention(*each) for each in json.loads(mentions)], tone, tags)  # type: ignore[call-arg]


def page_of(
    store: Store, wanted: Filter, limit: int, after: Cursor | None = None, *, oldest_first: bool = False
) -> list[Clip]:
    """Up to `limit` clips, by default newest first, that come after the cursor in that order."""
    order = (clips.c.dated_at, clips.c.id)
    query = select(*order).order_by(*(c if oldest_first else c.desc() for c in order)).limit(limit)
    if after:
        query = query.where(tuple_(*order) > after if oldest_first else tuple_(*order) < after)
    # One topic in one state is a range of an index. Several at once would have all their clips sorted.
    topics = [None] if wanted.topics is None else [[topic] for topic in set(wanted.topics)]
    ranges = [
        replace(wanted, topics=topic, states=[state]) for topic in topics for state in set(wanted.states)
    ]
    with store.read() as connection:
        found = [tuple(row) for each in ranges for row in connection.execute(query.where(*each.conditions()))]
    ids = [clip_id for _, clip_id in sorted(found, reverse=not oldest_first)[:limit]]
    return sorted(by_id(store, ids, wanted), key=lambda clip: clip.cursor, reverse=not oldest_first)


def every(store: Store, wanted: Filter, *, oldest_first: bool = False) -> Iterator[Clip]:
    """All that the filter lets through, in bounded memory."""
    after = None
    while page := page_of(store, wanted, 500, after, oldest_first=oldest_first):
        yield from page
        after = page[-1].cursor


def by_id(store: Store, ids: Sequence[int], wanted: Filter = ALL) -> list[Clip]:
    """Those of them that the filter lets through, in the order in which they were made."""
    query = _CLIPS.where(*wanted.conditions(has_ids=True)).order_by(clips.c.id)
    with store.read() as connection:
        parts = (query.where(clips.c.id.in_(part)) for part in chunks(sorted(ids)))
        return [_clip(row) for part in parts for row in connection.execute(part)]


def counts(store: Store, wanted: Filter = ALL) -> dict[str, dict[str, int]]:
    """By topic and state."""
    query = select(clips.c.topic, clips.c.state, func.count()).where(*wanted.conditions())
    found: dict[str, dict[str, int]] = {}
    with store.read() as connection:
        for topic, state, count in connection.execute(query.group_by(clips.c.topic, clips.c.state)):
            found.setdefault(topic, {})[state] = count
    return found


def last_id(store: Store) -> int:
    with store.read() as connection:
        return connection.scalar(select(func.max(clips.c.id))) or 0


def made_by(store: Store, run_id: int, after: int, limit: int = 500) -> list[Clip]:
    """The run's clips with an id above `after`, in order."""
    query = _CLIPS.where(clips.c.id > after, clips.c.run_id == run_id).order_by(clips.c.id)
    with store.read() as connection:
        return list(map(_clip, connection.execute(query.limit(limit))))


def count_made(store: Store, run_id: int, after: int) -> int:
    with store.read() as connection:
        return (
            connection.scalar(select(func.count()).where(clips.c.id > after, clips.c.run_id == run_id)) or 0
        )


def copies_of(store: Store, clip: Clip) -> list[PageCopy]:
    """The copy of each of the article's pages, in order."""
    query = select(*(clip_pages.c[name] for name in PageCopy._fields)).where(clip_pages.c.clip_id == clip.id)
    with store.read() as connection:
        rows = connection.execute(query.order_by(clip_pages.c.number))
        return [PageCopy(clip.copy, clip.copy_url, clip.copied_at), *map(PageCopy._make, rows)]
