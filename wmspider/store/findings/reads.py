"""Each user's read marks, kept as a row for each unread mention. A `reader` of None is the owner."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    true,
)

from wmspider.store.database import Store, upsert
from wmspider.store.prepared import Prepared
from wmspider.store.tables.accounts import unread_mentions, users
from wmspider.store.tables.crawling import jobs
from wmspider.store.tables.findings import mentions

_MANY = 10_000
_COLUMNS = unread_mentions.c.keys()
_ADD_FOR_STAFF = Prepared(
    insert(unread_mentions).from_select(
        _COLUMNS,
        select(users.c.id, mentions.c.id, mentions.c.job)
        .join_from(users, mentions, true())
        .where(users.c.role != "client", mentions.c.id == bindparam("mention")),
    )
)


def add_unread(connection: Connection, mention_ids: Collection[int]) -> None:
    """For mentions that have just been stored."""
    for each in mention_ids:
        _ADD_FOR_STAFF(connection, {"mention": each})


def start(connection: Connection, reader: int | None) -> None:
    """Begin with the owner's marks, so that whoever moves from the one password to an account keeps them."""
    the_owner_s = select(literal(reader), mentions.c.id, mentions.c.job).where(is_unread(None))
    connection.execute(insert(unread_mentions).from_select(_COLUMNS, the_owner_s))


def is_read(reader: int | None) -> ColumnElement[bool]:
    """For a column of a query of mentions."""
    its = (unread_mentions.c.user_id == reader, unread_mentions.c.mention_id == mentions.c.id)
    return mentions.c.is_read if reader is None else ~exists().where(*its).correlate(mentions)


def is_unread(reader: int | None) -> ColumnElement[bool]:
    """For a condition: a few unread mentions are found without passing over all the others."""
    theirs = select(unread_mentions.c.mention_id).where(unread_mentions.c.user_id == reader).correlate(None)
    return ~mentions.c.is_read if reader is None else mentions.c.id.in_(theirs)


def has_many_unread(store: Store, reader: int | None) -> bool:
    """Whether a page of them is found sooner by passing over the read ones than by sorting them all."""
    query = select(unread_mentions.c.mention_id).where(unread_mentions.c.user_id == reader)
    with store.read() as connection:
        return connection.scalar(query.offset(_MANY).limit(1)) is not None


def mark(store: Store, reader: int, conditions: Sequence[ColumnElement[bool]], *, read: bool) -> list[int]:
    """Mark the mentions that meet the conditions, and return the ids of those that changed."""
    marked = unread_mentions.c.mention_id
    with store.write() as connection:
        if read:
            chosen = marked.in_(select(mentions.c.id).where(*conditions))
            gone = delete(unread_mentions).where(unread_mentions.c.user_id == reader, chosen)
            return list(connection.scalars(gone.returning(marked)))
        # SQLite needs a WHERE before ON CONFLICT.
        rows = select(literal(reader), mentions.c.id, mentions.c.job).where(mentions.c.id > 0, *conditions)
        added = upsert(connection, unread_mentions).from_select(_COLUMNS, rows).on_conflict_do_nothing()
        return list(connection.scalars(added.returning(marked)))


def unread_by_job(store: Store, reader: int | None) -> dict[str, int]:
    counted = select(unread_mentions.c.job, func.count()).where(unread_mentions.c.user_id == reader)
    query = select(jobs.c.name, jobs.c.unread) if reader is None else counted.group_by(unread_mentions.c.job)
    with store.read() as connection:
        return dict(connection.execute(query).all())
