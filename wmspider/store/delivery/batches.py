"""Sending from the outbox: create a batch, lease it, and settle it only after it has gone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, select, update

from wmspider.store import processes
from wmspider.store.database import Store, chunks
from wmspider.store.delivery.outbox import UNSENT, Kind, Route, lock, new_batch, on_route
from wmspider.store.tables.crawling import jobs
from wmspider.store.tables.delivery import batches, outbox
from wmspider.store.tables.findings import mentions

NO_SUCCESSOR = "no longer in the job; add a recipient of this kind and the alerts go there"
# Takes the number of mentions of each page, and gives the size of each batch.
Split = Callable[[Sequence[int]], Sequence[int]]


@dataclass(frozen=True, slots=True)
class Batch:
    """A leased batch. `attempts` counts this one, and tells this lease from a later one."""

    id: int
    token: str
    kind: Kind
    note: str | None
    size: int
    part: int
    parts: int
    attempts: int
    created_at: float


@dataclass(slots=True)
class Queue:
    """What one route has undelivered. `due_at` is set while it has batches to send."""

    oldest_unbatched: float | None = None
    due_at: float | None = None
    leased: bool = False
    orphaned: bool = False


class Cutoff(NamedTuple):
    """Which waiting alerts may join a batch."""

    before: float | None = None
    ended_runs_only: bool = False


def queues(store: Store, job: str) -> dict[Route, Queue]:
    """The job's routes that have any undelivered alert, even a failed one."""
    unbatched = select(outbox.c.channel, outbox.c.recipient, func.min(outbox.c.created_at))
    unbatched = unbatched.where(outbox.c.batch_id.is_(None), outbox.c.job == job)
    batched = select(batches).where(batches.c.state.in_(UNSENT), batches.c.job == job)
    found: dict[Route, Queue] = defaultdict(Queue)
    with store.read() as connection:
        for channel, to, oldest in connection.execute(
            unbatched.group_by(outbox.c.channel, outbox.c.recipient)
        ):
            found[Route(channel, to)].oldest_unbatched = oldest
        for row in connection.execute(batched):
            queue = found[Route(row.channel, row.recipient)]
            queue.leased |= is_leased(row, store.clock())
            queue.orphaned |= row.state == "failed" and row.error == NO_SUCCESSOR
            if row.state != "failed":
                queue.due_at = max(row.due_at, queue.due_at or row.due_at)
    return dict(found)


def count_since(store: Store, job: str, route: Route, since: float) -> int:
    query = select(func.count()).where(on_route(batches, job, route), batches.c.created_at > since)
    with store.read() as connection:
        return connection.scalar(query) or 0


def _unbatched(job: str, route: Route, cutoff: Cutoff) -> list[ColumnElement[bool]]:
    conditions = [outbox.c.batch_id.is_(None), on_route(outbox, job, route)]
    if cutoff.before is not None:
        conditions.append(outbox.c.created_at < cutoff.before)
    if cutoff.ended_runs_only:
        active = select(jobs.c.active_run).where(jobs.c.name == job).scalar_subquery()
        conditions.append(outbox.c.run_id.is_distinct_from(active))
    return conditions


def has_due(store: Store, job: str, route: Route, cutoff: Cutoff) -> bool:
    with store.read() as connection:
        return (
            connection.scalar(select(outbox.c.id).where(*_unbatched(job, route, cutoff)).limit(1)) is not None
        )


def create(store: Store, job: str, route: Route, cutoff: Cutoff, split: Split, most: int = 10_000) -> bool:
    """Put up to `most` due alerts in batches, which never change. Returns whether more may be left."""
    query = select(outbox.c.id, outbox.c.run_id, mentions.c.page_url, mentions.c.found_at)
    query = query.join_from(outbox, mentions).where(*_unbatched(job, route, cutoff))
    with store.write() as connection:
        lock(connection, job)
        rows = connection.execute(query.order_by(outbox.c.mention_id).limit(most)).all()
        sizes = split([len(list(page)) for _, page in groupby(rows, lambda row: row[1:])])
        start = 0
        for part, size in enumerate(sizes, 1):
            members, start = rows[start : start + size], start + size
            runs = {"first_run": members[0].run_id, "last_run": members[-1].run_id}
            content = {"kind": "mentions", "size": size, "part": part, "parts": len(sizes)}
            batch_id = new_batch(connection, job, route, store.clock(), **content, **runs)
            for ids in chunks([row.id for row in members]):
                connection.execute(update(outbox).where(outbox.c.id.in_(ids)).values(batch_id=batch_id))
    return len(rows) == most


def is_leased(row: Row[Any], now: float) -> bool:
    """Whether a batch's sender is alive and has renewed its lease in time."""
    if row.state != "sending":
        return False
    silence = now - row.heartbeat_at
    return silence <= processes.HEARTBEAT_TIMEOUT and not processes.is_dead(row.host, row.process, silence)


def claim(store: Store, job: str, route: Route, tried: Collection[int]) -> Batch | None:
    """Lease the route's oldest batch not yet `tried`. None if there is none, or another sender is at work."""
    now = store.clock()
    query = select(batches).where(batches.c.state.in_(("waiting", "sending")), on_route(batches, job, route))
    me = {"host": processes.this_host(), "process": processes.this_process()}
    with store.write() as connection:
        lock(connection, job)
        rows = connection.execute(query.order_by(batches.c.id).with_for_update()).all()
        chosen = next((row for row in rows if row.id not in tried), None)
        if chosen is None or any(is_leased(row, now) for row in rows):
            return None
        lease = update(batches).where(batches.c.id == chosen.id)
        lease = lease.values(state="sending", attempts=chosen.attempts + 1, heartbeat_at=now, **me)
        return Batch(*connection.execute(lease.returning(*(batches.c[f.name] for f in fields(Batch)))).one())


def mention_ids(store: Store, batch: Batch) -> Sequence[int]:
    with store.read() as connection:
        return connection.scalars(select(outbox.c.mention_id).where(outbox.c.batch_id == batch.id)).all()


def _while_leased(connection: Connection, batch: Batch, **values: object) -> None:
    mine = (batches.c.id == batch.id, batches.c.state == "sending", batches.c.attempts == batch.attempts)
    connection.execute(update(batches).where(*mine).values(values))


def renew(store: Store, batch: Batch) -> None:
    with store.write() as connection:
        _while_leased(connection, batch, heartbeat_at=store.clock())


def mark_sent(store: Store, batch: Batch) -> None:
    """Holds even if the lease has lapsed: the message did go."""
    sent = update(batches).where(batches.c.id == batch.id)
    with store.write() as connection:
        connection.execute(sent.values(state="sent", error=None, settled_at=store.clock()))


def mark_unsent(store: Store, batch: Batch, error: str, retry_in: float | None) -> None:
    """With no `retry_in`, the batch has failed for good."""
    now = store.clock()
    with store.write() as connection:
        if retry_in is None:
            _while_leased(connection, batch, state="failed", error=error, settled_at=now)
        else:
            _while_leased(connection, batch, state="waiting", error=error, due_at=now + retry_in)
