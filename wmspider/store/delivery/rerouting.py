"""Undelivered alerts whose recipient has been edited out of the job, or whose job is gone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, exists, insert, literal, select, update

from wmspider.store.database import Store
from wmspider.store.delivery.batches import is_leased
from wmspider.store.delivery.outbox import UNSENT, Route, kind_of, lock, new_batch, on_route
from wmspider.store.tables.delivery import batches, outbox

_ORPHANED = "no longer in the job; add a recipient of this kind and the alerts go there"
_CANCELLED = "the job was deleted, or replaced by another of the same name"
_CONTENT = (
    "kind",
    "title",
    "note",
    "size",
    "part",
    "parts",
    "first_run",
    "last_run",
    "progress",
    "report_id",
    "html",
)
_NEVER_SENT = ("moved", "cancelled")


def reroute(store: Store, job: str, old: Route, successors: Sequence[Route]) -> None:
    """Queue the old route's batches for each successor that has not had them. With none they are kept."""
    now = store.clock()
    with store.write() as connection:
        for batch in _unsent(connection, job, old, now):
            for successor in successors:
                copy = _copy_alerts if batch.kind == kind_of(job) else _copy_notice
                copy(connection, batch, successor, now)
            if successors:
                _settle(connection, batch, now, state="moved")
            elif batch.state != "orphaned":
                _settle(connection, batch, now, state="orphaned", error=_ORPHANED)


def cancel(store: Store, job: str, route: Route) -> int:
    """Give up the route's batches. Returns how many alerts they held."""
    now = store.clock()
    with store.write() as connection:
        unsent = _unsent(connection, job, route, now)
        for batch in unsent:
            _settle(connection, batch, now, state="cancelled", error=_CANCELLED)
    return sum(batch.size for batch in unsent)


def revive(store: Store, job: str, route: Route) -> None:
    """Send after all what was kept while the route was not in the job."""
    kept = update(batches).where(batches.c.state == "orphaned", on_route(batches, job, route))
    with store.write() as connection:
        connection.execute(kept.values(state="waiting", error=None, due_at=store.clock(), settled_at=None))


def _unsent(connection: Connection, job: str, route: Route, now: float) -> list[Row[Any]]:
    lock(connection, job)
    query = select(batches).where(batches.c.state.in_(UNSENT), on_route(batches, job, route))
    rows = connection.execute(query.order_by(batches.c.id).with_for_update())
    return [row for row in rows if not is_leased(row, now)]


def _settle(connection: Connection, batch: Row[Any], now: float, **outcome: str) -> None:
    connection.execute(update(batches).where(batches.c.id == batch.id).values(settled_at=now, **outcome))


def _copy_alerts(connection: Connection, batch: Row[Any], successor: Route, now: float) -> None:
    other, subject = outbox.alias(), "clip_id" if batch.kind == "clips" else "mention_id"
    never_sent = exists().where(batches.c.id == other.c.batch_id, batches.c.state.in_(_NEVER_SENT))
    had = exists().where(
        other.c[subject] == outbox.c[subject],
        other.c.channel == successor.channel,
        other.c.recipient == successor.recipient,
        ~never_sent,
    )
    kept = ("job", "channel", subject, "run_id", "created_at")
    owed = select(*(outbox.c[name] for name in kept), literal(successor.recipient))
    added = insert(outbox).from_select([*kept, "recipient"], owed.where(outbox.c.batch_id == batch.id, ~had))
    ids = connection.scalars(added.returning(outbox.c.id)).all()
    if batch.progress and len(ids) == batch.size:
        # The same message, so that the targets which both URLs name do not get it again.
        copy = _copy_batch(connection, batch, successor, now)
        connection.execute(update(outbox).where(outbox.c.id.in_(ids)).values(batch_id=copy))


def _copy_notice(connection: Connection, batch: Row[Any], successor: Route, now: float) -> None:
    same = [
        batches.c[name] == getattr(batch, name) for name in ("kind", "title", "note", "last_run", "report_id")
    ]
    had = exists().where(on_route(batches, batch.job, successor), batches.c.state.not_in(_NEVER_SENT), *same)
    if not connection.scalar(select(had)):
        _copy_batch(connection, batch, successor, now)


def _copy_batch(connection: Connection, batch: Row[Any], route: Route, now: float) -> int:
    return new_batch(connection, batch.job, route, now, **{name: getattr(batch, name) for name in _CONTENT})
