"""The outbox: queueing alerts, and showing what became of them.

An alert is a mention or a clip for one recipient. Wherever a job is named, a topic's key may stand.
"""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, insert, select, update

from wmspider.store.database import Store
from wmspider.store.prepared import Prepared
from wmspider.store.tables.crawling import jobs
from wmspider.store.tables.delivery import audiences, batches, outbox
from wmspider.store.tables.findings import mentions

Kind = Literal["mentions", "clips", "notice", "failing", "recovered"]
State = Literal["waiting", "sending", "sent", "failed", "moved", "cancelled"]
# "orphaned" has no recipient left on its channel. It is shown as "failed".
FAILED = ("failed", "orphaned")
UNSENT = ("waiting", "sending", *FAILED)
HISTORY = 30 * 86400.0
TOPIC = "topic/"  # no job's name has a slash
_ENQUEUE = Prepared(insert(outbox))


class Route(NamedTuple):
    """One channel and one of its recipients. It is stored, so it holds no secret."""

    channel: str
    recipient: str

    @property
    def label(self) -> str:
        return "saved pages" if self.channel == "location" else self.recipient


@dataclass(frozen=True, slots=True)
class Delivery:
    """`count` alerts that travel together. `id` is None while they are being gathered.

    "failed" was refused for good and waits for `retry`. "moved" went to the job's present
    recipients, because its own was edited out. "cancelled" belonged to a job that is gone.
    """

    id: int | None
    job: str
    route: Route
    kind: Kind
    count: int
    state: State
    attempts: int
    created_at: float
    due_at: float | None = None
    settled_at: float | None = None
    error: str | None = None


class Backlog(NamedTuple):
    """A job's undelivered alerts, and the newest reason why."""

    waiting: int = 0
    failed: int = 0
    error: str | None = None


def topic_key(topic: str) -> str:
    return TOPIC + topic


def kind_of(job: str) -> Kind:
    """What its alerts carry."""
    return "clips" if job.startswith(TOPIC) else "mentions"


def enqueue(
    connection: Connection,
    job: str,
    run_id: int,
    routes: Sequence[Route],
    mention_ids: Sequence[int],
    now: float,
) -> None:
    """Queue each mention on each route, within the page's transaction."""
    rows = [
        {"job": job, "run_id": run_id, "mention_id": mention_id, "created_at": now, **route._asdict()}
        for route in routes
        for mention_id in mention_ids
    ]
    _ENQUEUE.each(connection, rows)


def enqueue_clip(
    connection: Connection, topic: str, run_id: int, routes: Sequence[Route], clip_id: int, now: float
) -> None:
    row = {"job": topic_key(topic), "run_id": run_id, "clip_id": clip_id, "created_at": now}
    if routes:
        connection.execute(insert(outbox), [row | route._asdict() for route in routes])


def add_notice(
    connection: Connection,
    job: str,
    routes: Sequence[Route],
    title: str,
    text: str,
    *,
    now: float,
    run_id: int = 0,
    kind: Literal["notice", "failing", "recovered"] = "notice",
    html: str | None = None,
) -> None:
    """Queue a message with this subject and text, which no digest holds back. `kind` sets a chat's colour."""
    for route in routes:
        runs = {"first_run": run_id, "last_run": run_id}
        new_batch(connection, job, route, now, kind=kind, title=title, note=text, html=html, size=1, **runs)


def new_batch(connection: Connection, job: str, route: Route, now: float, **content: object) -> int:
    row = {"job": job, "token": uuid.uuid4().hex, "state": "waiting", "created_at": now, "due_at": now}
    added = insert(batches).returning(batches.c.id)
    batch_id: int = connection.execute(added, row | route._asdict() | content).scalar_one()
    return batch_id


def lock(connection: Connection, job: str) -> None:
    """Shut out the job's page commits and its other senders until the transaction ends."""
    connection.execute(select(jobs.c.name).where(jobs.c.name == job).with_for_update())
    connection.execute(select(audiences.c.job).where(audiences.c.job == job).with_for_update())


def on_route(table: Table, job: str, route: Route) -> ColumnElement[bool]:
    return (table.c.job == job) & (table.c.channel == route.channel) & (table.c.recipient == route.recipient)


def undelivered() -> ColumnElement[bool]:
    """True for a row of `mentions` that some recipient has not had yet. Such a mention never expires."""
    settled = exists().where(batches.c.id == outbox.c.batch_id, batches.c.state.not_in(UNSENT))
    return exists().where(outbox.c.mention_id == mentions.c.id, ~settled)


def backlog(store: Store, job: str | None = None) -> dict[str, Backlog]:
    """By job, for the jobs that have undelivered alerts."""
    unbatched = select(outbox.c.job, func.count()).where(outbox.c.batch_id.is_(None)).group_by(outbox.c.job)
    unsent = select(batches.c.job, batches.c.state, batches.c.size, batches.c.error)
    unsent = unsent.where(batches.c.state.in_(UNSENT)).order_by(batches.c.id)
    if job is not None:
        unbatched, unsent = unbatched.where(outbox.c.job == job), unsent.where(batches.c.job == job)
    with store.read() as connection:
        found = {name: Backlog(count) for name, count in connection.execute(unbatched)}
        for name, state, size, error in connection.execute(unsent):
            waiting, failed, earlier = found.get(name, Backlog())
            waiting, failed = (waiting, failed + size) if state in FAILED else (waiting + size, failed)
            found[name] = Backlog(waiting, failed, error or earlier)
    return found


def listing(store: Store, job: str, *, run_id: int | None = None, limit: int = 50) -> list[Delivery]:
    """The job's deliveries, or those of one run: the unsent first, then the newest."""
    route = (outbox.c.channel, outbox.c.recipient)
    unbatched = select(*route, func.count(), func.min(outbox.c.created_at)).group_by(*route).order_by(*route)
    unbatched = unbatched.where(outbox.c.batch_id.is_(None), outbox.c.job == job)
    batched = select(batches).where(batches.c.job == job).limit(limit)
    batched = batched.order_by(batches.c.state.not_in(UNSENT), batches.c.id.desc())
    if run_id is not None:
        unbatched = unbatched.where(outbox.c.run_id == run_id)
        batched = batched.where(batches.c.first_run <= run_id, batches.c.last_run >= run_id)
    with store.read() as connection:
        found = [
            Delivery(None, job, Route(channel, recipient), kind_of(job), count, "waiting", 0, oldest)
            for channel, recipient, count, oldest in connection.execute(unbatched)
        ]
        for row in connection.execute(batched):
            what = (row.id, job, Route(row.channel, row.recipient), row.kind, row.size)
            times = (row.created_at, row.due_at, row.settled_at)
            state: State = "failed" if row.state in FAILED else row.state
            found.append(Delivery(*what, state, row.attempts, *times, row.error))
    return found[:limit]


def retry(store: Store, job: str, delivery_id: int | None = None) -> int:
    """Make failed alerts wait again, and end the back-off of waiting ones. Returns how many are due now."""
    again = update(batches).where(batches.c.job == job)
    again = again.values(state="waiting", due_at=store.clock(), heartbeat_at=store.clock(), settled_at=None)
    chosen = again.where(batches.c.state.in_(("waiting", "failed")))
    if delivery_id is not None:
        chosen = chosen.where(batches.c.id == delivery_id)
    with store.write() as connection:
        lock(connection, job)
        rows = connection.execute(
            chosen.returning(batches.c.channel, batches.c.recipient, batches.c.size)
        ).all()
        # A route backs off as a whole, so its other batches must become due too.
        for route in {Route(row.channel, row.recipient) for row in rows}:
            connection.execute(again.where(batches.c.state == "waiting", on_route(batches, job, route)))
    return sum(row.size for row in rows)


def expire(store: Store, job: str) -> None:
    """Forget the deliveries that were settled more than `HISTORY` ago. `TOPIC` stands for every topic."""
    cutoff, its = (
        store.clock() - HISTORY,
        batches.c.job.startswith(job) if job == TOPIC else batches.c.job == job,
    )
    old = (batches.c.created_at < cutoff, batches.c.settled_at < cutoff, batches.c.state.not_in(UNSENT))
    with store.write() as connection:
        connection.execute(delete(batches).where(its, *old))
