"""The outbox: alerts that are still to be delivered."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, insert

from wmspider.store.tables.delivery import outbox
from wmspider.store.tables.findings import mentions


class Route(NamedTuple):
    """One channel and one of its recipients. It is stored, so it holds no secret."""

    channel: str
    recipient: str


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
    if rows:
        connection.execute(insert(outbox), rows)


def undelivered() -> ColumnElement[bool]:
    """True for a row of `mentions` that some recipient has not had yet. Such a mention never expires."""
    return exists().where(outbox.c.mention_id == mentions.c.id)
