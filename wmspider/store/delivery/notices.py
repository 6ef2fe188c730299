"""Saying once that a job keeps failing or is blind somewhere, and once that it has recovered."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import select, update

from wmspider.store.crawling import health
from wmspider.store.crawling.runs import Run, hold
from wmspider.store.database import Store
from wmspider.store.delivery.outbox import Route, add_notice, new_batch
from wmspider.store.tables.crawling import jobs, runs


class Notice(NamedTuple):
    kind: Literal["failing", "recovered"]
    title: str
    text: str


def record_health(
    store: Store, run: Run, subjects: Sequence[health.Health], routes: Sequence[Route], owed: Sequence[Notice]
) -> None:
    """Store the health of the job's seeds and sites, and queue the notices that it counts as told."""
    with store.write() as connection:
        hold(connection, run)
        health.write(connection, run.job, subjects)
        for kind, title, text in owed:
            add_notice(connection, run.job, routes, title, text, now=store.clock(), run_id=run.id, kind=kind)


def queue_owed(store: Store, job: str, routes: Sequence[Route], after_failures: int) -> None:
    """Queue the notice that is owed, if any, and record that it was, in one transaction."""
    last_run = select(runs.c.id, runs.c.note).where(
        runs.c.job == job, runs.c.state.not_in(("running", "stopped"))
    )
    with store.write() as connection:
        state = connection.execute(select(jobs).where(jobs.c.name == job).with_for_update()).first()
        if state is None:
            return
        failing = not state.failure_reported and bool(routes) and 0 < after_failures <= state.failures
        if not failing and not (state.failure_reported and state.failures == 0):
            return
        run_id, cause = connection.execute(last_run.order_by(runs.c.id.desc()).limit(1)).first() or (0, None)
        notice = {"kind": "recovered", "note": None}
        if failing:
            which = "The last run" if state.failures == 1 else f"The last {state.failures} runs"
            notice = {"kind": "failing", "note": f"{which} failed" + (f": {cause}" if cause else ".")}
        for route in routes if after_failures else ():
            new_batch(
                connection, job, route, store.clock(), size=1, first_run=run_id, last_run=run_id, **notice
            )
        connection.execute(update(jobs).where(jobs.c.name == job).values(failure_reported=failing))
