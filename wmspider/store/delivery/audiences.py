"""What a job's file last said about its recipients."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from wmspider.store.database import Store, insert_new
from wmspider.store.delivery.outbox import UNSENT, Route, lock
from wmspider.store.tables.delivery import audiences, batches, outbox


@dataclass(frozen=True, slots=True)
class Record:
    """`sources` and `terms` are hashes. `former` are the routes of earlier jobs of this name.

    `mailing` is a topic's: how its mails are worded and timed, as JSON.
    """

    routes: frozenset[Route] = frozenset()
    sources: frozenset[str] = frozenset()
    terms: frozenset[str] = frozenset()
    former: frozenset[Route] = frozenset()
    deleted: bool = False
    mailing: str = ""


def get(store: Store, job: str) -> Record | None:
    with store.read() as connection:
        return get_in(connection, job)


def change(store: Store, job: str, rule: Callable[[Record | None, set[Route]], Record]) -> Record:
    """Store what `rule` makes of the present record and of the routes that have undelivered alerts."""
    with store.write() as connection:
        return change_in(connection, job, rule)


def change_in(
    connection: Connection, job: str, rule: Callable[[Record | None, set[Route]], Record]
) -> Record:
    unbatched = select(outbox.c.channel, outbox.c.recipient).where(outbox.c.batch_id.is_(None))
    unsent = select(batches.c.channel, batches.c.recipient).where(batches.c.state.in_(UNSENT))
    owed = unbatched.where(outbox.c.job == job).union(unsent.where(batches.c.job == job))
    lock(connection, job)
    record = rule(get_in(connection, job), {Route(*row) for row in connection.execute(owed)})
    add_new(connection, {job: record})
    connection.execute(update(audiences).where(audiences.c.job == job).values(_row(record)))
    return record


def add_new(connection: Connection, records: Mapping[str, Record]) -> None:
    insert_new(connection, audiences, [{"job": job, **_row(record)} for job, record in records.items()])


def _row(record: Record) -> dict[str, object]:
    lists = (record.routes, record.sources, record.terms, record.former)
    content = [*(sorted(each) for each in lists), record.mailing]
    return {"content": json.dumps(content), "deleted": record.deleted}


def get_in(connection: Connection, job: str) -> Record | None:
    row = connection.execute(select(audiences).where(audiences.c.job == job)).first()
    if row is None:
        return None
    routes, sources, terms, former, *mailing = json.loads(row.content)
    routes, former = (frozenset(Route(*pair) for pair in pairs) for pairs in (routes, former))
    return Record(routes, frozenset(sources), frozenset(terms), former, row.deleted, *mailing)
