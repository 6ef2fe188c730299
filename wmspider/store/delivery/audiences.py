"""What a job's file last said about its recipients."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from wmspider.store.database import Store, upsert
from wmspider.store.delivery.outbox import UNSENT, Route, lock
from wmspider.store.tables.delivery import audiences, batches, outbox


@dataclass(frozen=True, slots=True)
class Record:
    """`sources` and `terms` are hashes. `former` are the routes of earlier jobs of this name."""

    routes: frozenset[Route] = frozenset()
    sources: frozenset[str] = frozenset()
    terms: frozenset[str] = frozenset()
    former: frozenset[Route] = frozenset()
    deleted: bool = False


def get(store: Store, job: str) -> Record | None:
    with store.read() as connection:
        return _get(connection, job)


def change(store: Store, job: str, rule: Callable[[Record | None, set[Route]], Record]) -> Record:
    """Store what `rule` makes of the present record and of the routes that have undelivered alerts."""
    unbatched = select(outbox.c.channel, outbox.c.recipient).where(outbox.c.batch_id.is_(None))
    unsent = select(batches.c.channel, batches.c.recipient).where(batches.c.state.in_(UNSENT))
    owed = unbatched.where(outbox.c.job == job).union(unsent.where(batches.c.job == job))
    with store.write() as connection:
        lock(connection, job)
        record = rule(_get(connection, job), {Route(*row) for row in connection.execute(owed)})
        lists = (record.routes, record.sources, record.terms, record.former)
        values = {"content": json.dumps([sorted(each) for each in lists]), "deleted": record.deleted}
        connection.execute(upsert(connection, audiences).values(job=job, **values).on_conflict_do_nothing())
        connection.execute(update(audiences).where(audiences.c.job == job).values(values))
    return record


def _get(connection: Connection, job: str) -> Record | None:
    row = connection.execute(select(audiences).where(audiences.c.job == job)).first()
    if row is None:
        return None
    routes, sources, terms, former = json.loads(row.content)
    routes, former = (frozenset(Route(*pair) for pair in pairs) for pairs in (routes, former))
    return Record(routes, frozenset(sources), frozenset(terms), former, row.deleted)
