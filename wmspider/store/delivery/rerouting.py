"""Undelivered alerts whose recipient has been edited out of the job."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, exists, insert, literal, select, update

from wmspider.store.database import Store
from wmspider.store.delivery.batches import NO_SUCCESSOR, is_leased
from wmspider.store.delivery.outbox import UNSENT, Route, lock, new_batch, on_route
from wmspider.store.tables.delivery import batches, outbox


def reroute(store: Store, job: str, old: Route, successors: Sequence[Route]) -> None:
    """Queue the old route's alerts for each successor that has not had them. With no successor they are kept.

    They must all be in batches already.
    """
    now = store.clock()
    query = select(batches).where(batches.c.state.in_(UNSENT), on_route(batches, job, old))
    with store.write() as connection:
        lock(connection, job)
        for batch in connection.execute(query.order_by(batches.c.id).with_for_update()).all():
            if is_leased(batch, now) or (
                batch.error == NO_SUCCESSOR and batch.state == "failed" and not successors
            ):
                continue
            for successor in successors:
                if batch.kind == "mentions":
                    _copy_mentions(connection, batch, successor)
                else:
                    _copy_notice(connection, batch, successor, now)
            outcome = {"state": "moved"} if successors else {"state": "failed", "error": NO_SUCCESSOR}
            connection.execute(
                update(batches).where(batches.c.id == batch.id).values(settled_at=now, **outcome)
            )


def revive(store: Store, job: str, route: Route) -> None:
    """Send after all what was kept while the route was not in the job."""
    kept = update(batches).where(
        batches.c.state == "failed", batches.c.error == NO_SUCCESSOR, on_route(batches, job, route)
    )
    with store.write() as connection:
        connection.execute(kept.values(state="waiting", error=None, due_at=store.clock(), settled_at=None))


def _copy_mentions(connection: Connection, batch: Row[Any], successor: Route) -> None:
    other = outbox.alias()
    moved_away = exists().where(batches.c.id == other.c.batch_id, batches.c.state == "moved")
    had = exists().where(
        other.c.mention_id == outbox.c.mention_id,
        other.c.channel == successor.channel,
        other.c.recipient == successor.recipient,
        ~moved_away,
    )
    kept = ("job", "channel", "mention_id", "run_id", "created_at")
    owed = select(*(outbox.c[name] for name in kept), literal(successor.recipient))
    connection.execute(
        insert(outbox).from_select([*kept, "recipient"], owed.where(outbox.c.batch_id == batch.id, ~had))
    )


def _copy_notice(connection: Connection, batch: Row[Any], successor: Route, now: float) -> None:
    same = (batches.c.kind == batch.kind, batches.c.last_run == batch.last_run, batches.c.state != "moved")
    if not connection.scalar(select(exists().where(on_route(batches, batch.job, successor), *same))):
        content = {name: getattr(batch, name) for name in ("kind", "note", "size", "first_run", "last_run")}
        new_batch(connection, batch.job, successor, now, **content)
