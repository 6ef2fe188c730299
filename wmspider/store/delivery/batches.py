"""Sending from the outbox: create a batch, lease it, and settle it only after it has gone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, select, update

from wmspider.store import processes
from wmspider.store.database import Store, chunks
from wmspider.store.delivery.outbox import (
    FAILED,
    TOPIC,
    UNSENT,
    Kind,
    Route,
    kind_of,
    lock,
    new_batch,
    on_route,
)
from wmspider.store.tables.clips import clips
from wmspider.store.tables.crawling import jobs, runs
from wmspider.store.tables.delivery import batches, outbox
from wmspider.store.tables.findings import mentions

# An alert dated so far ahead was queued by a wrong clock, and may be of any age.
_CLOCK_ERROR = 900.0
# Takes the number of mentions of each page, or of clips of each story, and gives the size of each batch.
Split = Callable[[Sequence[int]], Sequence[int]]


@dataclass(frozen=True, slots=True)
class Batch:
    """A leased batch. `attempts` counts this one, and tells this lease from a later one."""

    id: int
    token: str
    kind: Kind
    title: str | None
    note: str | None
    size: int
    part: int
    parts: int
    attempts: int
    created_at: float
    heartbeat_at: float
    progress: str | None
    report_id: int | None
    html: str | None


@dataclass(slots=True)
class Queue:
    """What one route has undelivered. `due_at` is set while it has batches to send.

    It is `blocked` while new alerts must wait behind one of them.
    """

    oldest_unbatched: float | None = None
    due_at: float | None = None
    blocked: bool = False
    leased: bool = False
    orphaned: bool = False


class Cutoff(NamedTuple):
    """Which waiting alerts may join a batch. `ending_run` counts as ended."""

    before: float | None = None
    ended_runs_only: bool = False
    ending_run: int = 0


def queues(store: Store, job: str) -> dict[Route, Queue]:
    """The job's routes that have any undelivered alert, even a failed one."""
    return _queues(store, outbox.c.job == job, batches.c.job == job).get(job, {})


def queues_of_topics(store: Store) -> dict[str, dict[Route, Queue]]:
    """By key, for the topics that have any undelivered alert."""
    return _queues(store, outbox.c.job.startswith(TOPIC), batches.c.job.startswith(TOPIC))


def _queues(
    store: Store, rows: ColumnElement[bool], its: ColumnElement[bool]
) -> dict[str, dict[Route, Queue]]:
    route = (outbox.c.job, outbox.c.channel, outbox.c.recipient)
    unbatched = select(*route, func.min(outbox.c.created_at)).where(outbox.c.batch_id.is_(None), rows)
    found: dict[str, dict[Route, Queue]] = defaultdict(lambda: defaultdict(Queue))
    now = store.clock()
    with store.read() as connection:
        for job, channel, to, oldest in connection.execute(unbatched.group_by(*route)):
            found[job][Route(channel, to)].oldest_unbatched = oldest
        for row in connection.execute(select(batches).where(batches.c.state.in_(UNSENT), its)):
            queue = found[row.job][Route(row.channel, row.recipient)]
            queue.leased |= is_leased(row, now)
            queue.orphaned |= row.state == "orphaned"
            if row.state not in FAILED:
                clock_went_back = now < (row.heartbeat_at or row.created_at)
                queue.due_at = max(now if clock_went_back else row.due_at, queue.due_at or 0)
                queue.blocked |= not row.partly_sent
    return {job: dict(routes) for job, routes in found.items()}


def count_since(store: Store, job: str, route: Route, since: float) -> int:
    recent = (batches.c.created_at > since, batches.c.created_at <= store.clock())
    query = select(func.count()).where(on_route(batches, job, route), *recent)
    with store.read() as connection:
        return connection.scalar(query) or 0


def _unbatched(job: str, route: Route, cutoff: Cutoff, now: float) -> list[ColumnElement[bool]]:
    conditions = [outbox.c.batch_id.is_(None), on_route(outbox, job, route)]
    if cutoff.before is not None:
        conditions.append((outbox.c.created_at < cutoff.before) | (outbox.c.created_at > now + _CLOCK_ERROR))
    if cutoff.ended_runs_only:
        active = select(jobs.c.active_run).where(jobs.c.active_run != cutoff.ending_run)
        conditions.append(outbox.c.run_id.not_in(active))
    return conditions


def has_due(store: Store, job: str, route: Route, cutoff: Cutoff) -> bool:
    with store.read() as connection:
        return (
            connection.scalar(
                select(outbox.c.id).where(*_unbatched(job, route, cutoff, store.clock())).limit(1)
            )
            is not None
        )


def create(store: Store, job: str, route: Route, cutoff: Cutoff, split: Split, most: int = 10_000) -> bool:
    """Put up to `most` due alerts in batches, which never change. Returns whether more may be left."""
    query, kind = select(outbox.c.id, outbox.c.run_id), kind_of(job)
    if kind == "clips":
        query = query.add_columns(clips.c.story_id).join_from(outbox, clips)
        query = query.order_by(clips.c.story_id, clips.c.id)
    else:
        query = query.add_columns(mentions.c.page_url, mentions.c.found_at).join_from(outbox, mentions)
        query = query.order_by(outbox.c.mention_id)
    query = query.where(*_unbatched(job, route, cutoff, store.clock()))
    with store.write() as connection:
        lock(connection, job)
        rows = connection.execute(query.limit(most)).all()
        sizes = split([len(list(group)) for _, group in groupby(rows, lambda row: row[2:])])
        start = 0
        for part, size in enumerate(sizes, 1):
            members, start = rows[start : start + size], start + size
            run_ids = [row.run_id for row in members]
            span = {"first_run": min(run_ids), "last_run": max(run_ids)}
            content = {"kind": kind, "size": size, "part": part, "parts": len(sizes)}
            batch_id = new_batch(connection, job, route, store.clock(), **content, **span)
            for ids in chunks([row.id for row in members]):
                connection.execute(update(outbox).where(outbox.c.id.in_(ids)).values(batch_id=batch_id))
    return len(rows) == most


def is_leased(row: Row[Any], now: float) -> bool:
    """Whether a batch's sender is alive and has renewed its lease in time."""
    if row.state != "sending":
        return False
    silence = abs(now - row.heartbeat_at)
    return silence <= processes.HEARTBEAT_TIMEOUT and not processes.is_dead(row.host, row.process, silence)


def claim(store: Store, job: str, route: Route, after: int = 0) -> Batch | None:
    """Lease the route's oldest batch with an id above `after`. None if there is none, or one is leased."""
    now = store.clock()
    query = select(batches).where(on_route(batches, job, route)).order_by(batches.c.id).with_for_update()
    untried = query.where(batches.c.state.in_(("waiting", "sending")), batches.c.id > after).limit(1)
    me = {"host": processes.this_host(), "process": processes.this_process()}
    with store.write() as connection:
        lock(connection, job)
        sending = connection.execute(query.where(batches.c.state == "sending")).all()
        chosen = connection.execute(untried).first()
        if chosen is None or any(is_leased(row, now) for row in sending):
            return None
        lease = update(batches).where(batches.c.id == chosen.id)
        lease = lease.values(state="sending", attempts=chosen.attempts + 1, heartbeat_at=now, **me)
        return Batch(*connection.execute(lease.returning(*(batches.c[f.name] for f in fields(Batch)))).one())


def mention_ids(store: Store, batch: Batch) -> Sequence[int]:
    return _members(store, batch, outbox.c.mention_id)


def clip_ids(store: Store, batch: Batch) -> Sequence[int]:
    return _members(store, batch, outbox.c.clip_id)


def _members(store: Store, batch: Batch, column: ColumnElement[int]) -> Sequence[int]:
    query = select(column).where(outbox.c.batch_id == batch.id, column.is_not(None))
    with store.read() as connection:
        return connection.scalars(query).all()


def _while_leased(connection: Connection, batch: Batch, **values: object) -> None:
    mine = (batches.c.id == batch.id, batches.c.state == "sending", batches.c.attempts == batch.attempts)
    connection.execute(update(batches).where(*mine).values(values))


def renew(store: Store, batch: Batch) -> None:
    with store.write() as connection:
        _while_leased(connection, batch, heartbeat_at=store.clock())


def save_progress(store: Store, batch: Batch, done: Iterable[str]) -> None:
    with store.write() as connection:
        _while_leased(connection, batch, progress=" ".join(sorted(done)))


def mark_sent(store: Store, batch: Batch) -> None:
    """Holds even if the lease has lapsed: the message did go. Each alert counts for the run that found it."""
    sent = update(batches).where(batches.c.id == batch.id, batches.c.state != "sent")
    its = (outbox.c.batch_id == batch.id, outbox.c.mention_id.is_not(None))
    count = select(func.count()).where(*its, outbox.c.run_id == runs.c.id).scalar_subquery()
    counted = update(runs).where(runs.c.id.in_(select(outbox.c.run_id).where(*its)))
    with store.write() as connection:
        if connection.execute(sent.values(state="sent", error=None, settled_at=store.clock())).rowcount:
            connection.execute(counted.values(alerts=runs.c.alerts + count))


def mark_unsent(
    store: Store, batch: Batch, error: str, retry_in: float | None, *, partly_sent: bool = False
) -> None:
    """With no `retry_in`, the batch has failed for good."""
    now = store.clock()
    outcome = {"error": error, "heartbeat_at": now, "partly_sent": partly_sent}
    with store.write() as connection:
        if retry_in is None:
            _while_leased(connection, batch, state="failed", settled_at=now, **outcome)
        else:
            _while_leased(connection, batch, state="waiting", due_at=now + retry_in, **outcome)
