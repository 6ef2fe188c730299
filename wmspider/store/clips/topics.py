"""The topics as their files were last seen. A topic keeps its clips, alerts and clients when renamed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select, update

from wmspider.store.archive.writing import lock
from wmspider.store.clips import reports
from wmspider.store.clips.counting import recounting
from wmspider.store.clips.reading import State
from wmspider.store.database import Store, chunks
from wmspider.store.delivery import audiences
from wmspider.store.delivery.audiences import Record
from wmspider.store.delivery.outbox import UNSENT, Route, topic_key
from wmspider.store.tables import delivery
from wmspider.store.tables.accounts import credentials, user_topics
from wmspider.store.tables.clips import clips, topic_faults, topics, unsearched

Rule = Callable[[Record, Record, Collection[Route]], Record]
_REPLACED = "the topic was deleted, and another has taken its name"


class Seen(NamedTuple):
    """A topic's file. `source` is its hash."""

    source: str
    saved_at: float
    record: Record
    plan: reports.Plan | None = None


class Moves(NamedTuple):
    """Each by its old name: the topics that were `renamed`, and those `set_aside` for a namesake."""

    renamed: dict[str, str]
    set_aside: dict[str, str]


def sources(store: Store) -> dict[str, str]:
    """The hash of each topic's file."""
    with store.read() as connection:
        return dict(connection.execute(select(topics.c.name, topics.c.source).where(~topics.c.is_gone)).all())


def update_all(store: Store, seen: Mapping[str, Seen], gone: Collection[str], rule: Rule) -> Moves:
    """Record new, edited and removed files. `rule` gives a topic's recipients after an edit."""
    moves = Moves({}, {})
    with store.write() as connection:
        lock(connection)
        rows = {row.name: row for row in connection.execute(select(topics))}
        left = {name: row.source for name, row in rows.items() if name in gone and not row.is_gone}
        for part in chunks(list(left)):
            connection.execute(update(topics).where(topics.c.name.in_(part)).values(is_gone=True))
        candidates = {name: (source, _record(connection, name)) for name, source in left.items()}
        changed = {n: each for n, each in seen.items() if n not in rows or rows[n].source != each.source}
        for name, each in seen.items():
            row, old = rows.get(name), None
            if row is None or row.is_gone:
                old = _renamed_from(each, candidates)
            known = _record(connection, name) if row and name in changed else None
            if row and row.is_gone and (old or (known and _is_other(known, each.record))):
                moves.set_aside[name] = _set_aside(connection, name, row.id)
            elif row and known:
                _part_from_former(connection, name, known, each.record, was_deleted=row.is_gone)
            if old:
                del candidates[old]
                _move(connection, old, name)
                moves.renamed[old], changed[name] = name, each
            if row or old:
                _edit(connection, name, each.record, rule, is_renamed=bool(old), is_new=name in changed)
        audiences.add_new(connection, {topic_key(name): each.record for name, each in changed.items()})
        reports.replan(connection, {name: each.plan for name, each in changed.items()})
        new = [
            {"name": n, "source": s.source, "saved_at": s.saved_at, "is_gone": False}
            for n, s in changed.items()
        ]
        if new:
            connection.execute(insert(topics), new)
    return moves


def _record(connection: Connection, name: str) -> Record:
    return audiences.get_in(connection, topic_key(name)) or Record()


def _renamed_from(new: Seen, candidates: Mapping[str, tuple[str, Record]]) -> str | None:
    """The file that has just gone and was the same, or had the same query and jobs and a recipient of it."""
    same = (name for name, (source, _) in candidates.items() if source == new.source)
    alike = (
        n
        for n, (_, old) in candidates.items()
        if (old.terms, old.sources) == (new.record.terms, new.record.sources)
        and old.routes & new.record.routes
    )
    return next(same, None) or next(alike, None)


def _is_other(deleted: Record, new: Record) -> bool:
    return deleted.terms != new.terms and not deleted.routes & new.routes


def _is_taken_over(old: Record, new: Record) -> bool:
    """Whether a file that was written over keeps none of its query and none of its recipients."""
    return bool(old.routes) and old.routes.isdisjoint(new.routes) and old.terms.isdisjoint(new.terms)


def _part_from_former(
    connection: Connection, name: str, old: Record, new: Record, *, was_deleted: bool
) -> None:
    """A file with a wholly new query may serve another client, although it keeps the topic's clips."""
    is_taken_over = _is_taken_over(old, new)
    if is_taken_over:
        theirs = (clips.c.topic == name, clips.c.state == State.APPROVED.value)
        connection.execute(update(clips).where(*theirs).values(alert="former"))
    # The recipient that a deleted topic shares with its namesake may be the agency itself.
    if is_taken_over or (was_deleted and old.terms.isdisjoint(new.terms)):
        _end_access(connection, name)


def _edit(
    connection: Connection, name: str, record: Record, rule: Rule, *, is_renamed: bool, is_new: bool
) -> None:
    def edited(known: Record | None, owed: set[Route]) -> Record:
        return (
            rule(replace(known, deleted=known.deleted and not is_renamed), record, owed) if known else record
        )

    audiences.change_in(connection, topic_key(name), edited)
    its = topics.c.name == name
    connection.execute(
        delete(topics).where(its) if is_new else update(topics).where(its).values(is_gone=False)
    )
    connection.execute(
        update(unsearched).where(unsearched.c.topic == name, unsearched.c.tries > 0).values(tries=0)
    )


def _set_aside(connection: Connection, name: str, number: int) -> str:
    """Keep a deleted topic's clips from another of its name. Returns their new name, or "" if it has none."""
    outbox, batches, aside = delivery.outbox, delivery.batches, f"{name}/{number}"
    connection.execute(delete(outbox).where(outbox.c.job == topic_key(name), outbox.c.batch_id.is_(None)))
    unsent = update(batches).where(batches.c.job == topic_key(name), batches.c.state.in_(UNSENT))
    connection.execute(unsent.values(state="cancelled", error=_REPLACED, settled_at=batches.c.created_at))
    connection.execute(delete(topic_faults).where(topic_faults.c.topic == name))
    _end_access(connection, name)
    _move(connection, name, aside)
    return aside if connection.scalar(select(exists().where(clips.c.topic == aside))) else ""


def end_access(store: Store, name: str) -> None:
    """Take a deleted topic from its clients and their feed readers, so that they do not get a namesake."""
    with store.write() as connection:
        _end_access(connection, name)


def _end_access(connection: Connection, name: str) -> None:
    for table in (user_topics, credentials):
        connection.execute(delete(table).where(table.c.topic == name))


def _move(connection: Connection, old: str, new: str) -> None:
    connection.execute(delete(topics).where(topics.c.name == old))
    # While its file was broken, runs may have met it under the new name.
    connection.execute(delete(topic_faults).where(topic_faults.c.topic == new))
    connection.execute(delete(delivery.audiences).where(delivery.audiences.c.job == topic_key(new)))
    for table in (delivery.audiences, delivery.outbox, delivery.batches):
        connection.execute(update(table).where(table.c.job == topic_key(old)).values(job=topic_key(new)))
    reports.move(connection, old, new)
    other = clips.alias()
    is_there = exists().where(other.c.topic == new, other.c.article_id == clips.c.article_id)
    with recounting(connection, clips.c.topic.in_((old, new))):
        connection.execute(update(clips).where(clips.c.topic == old, ~is_there).values(topic=new))
    has_both = user_topics.c.user_id.in_(select(user_topics.c.user_id).where(user_topics.c.topic == new))
    connection.execute(delete(user_topics).where(user_topics.c.topic == old, has_both))
    for table in (unsearched, topic_faults, user_topics, credentials):
        connection.execute(update(table).where(table.c.topic == old).values(topic=new))
