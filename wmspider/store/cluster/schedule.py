"""Due times, launches, and which scheduler is in charge."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import delete, select, update

from wmspider.store import processes
from wmspider.store.database import Store, upsert
from wmspider.store.tables import scheduling
from wmspider.store.tables.scheduling import schedule


@dataclass(frozen=True, slots=True)
class Entry:
    """A job's place in the schedule. It has a `ticket` from a run's launch until that process has ended."""

    job: str
    counted_from: float | None = None
    requested_at: float | None = None
    ticket: str | None = None
    node: str | None = None
    launched_at: float | None = None
    stop_requested: bool = False


@dataclass(frozen=True, slots=True)
class Leader:
    host: str
    process: str
    heartbeat_at: float
    nodes: dict[str, bool]

    def is_alive(self, now: float) -> bool:
        # A scheduler that hangs is of no use, even if its process is there to be seen.
        silence = now - self.heartbeat_at
        return abs(silence) <= processes.HEARTBEAT_TIMEOUT and not processes.is_dead(
            self.host, self.process, silence
        )


def entries(store: Store) -> dict[str, Entry]:
    with store.read() as connection:
        return {row.job: Entry(**row._asdict()) for row in connection.execute(select(schedule))}


def entry(store: Store, job: str) -> Entry:
    with store.read() as connection:
        row = connection.execute(select(schedule).where(schedule.c.job == job)).first()
    return Entry(**row._asdict()) if row else Entry(job)


def request_run(store: Store, job: str) -> None:
    asked = {"requested_at": store.clock()}
    with store.write() as connection:
        new = upsert(connection, schedule).values(job=job, **asked)
        connection.execute(new.on_conflict_do_update(index_elements=["job"], set_=asked))


def request_stop(store: Store, job: str) -> bool:
    """Withdraw a request for a run, and flag a launch for stopping. Returns whether there was either."""
    pending = schedule.c.requested_at.is_not(None) | schedule.c.ticket.is_not(None)
    change = update(schedule).values(requested_at=None, stop_requested=schedule.c.ticket.is_not(None))
    with store.write() as connection:
        return bool(connection.execute(change.where(schedule.c.job == job, pending)).rowcount)


def claim(store: Store, seen: Entry, ticket: str, node: str, counted_from: float | None) -> Entry | None:
    """Take the job's next run, unless its entry has changed since it was `seen`: one caller gets each run."""
    unchanged = (
        schedule.c.job == seen.job,
        schedule.c.ticket.is_(None),
        schedule.c.launched_at.is_not_distinct_from(seen.launched_at),
        schedule.c.requested_at.is_not_distinct_from(seen.requested_at),
    )
    launch = update(schedule).values(
        counted_from=counted_from, requested_at=None, ticket=ticket, node=node, launched_at=store.clock()
    )
    with store.write() as connection:
        connection.execute(upsert(connection, schedule).values(job=seen.job).on_conflict_do_nothing())
        row = connection.execute(launch.where(*unchanged).returning(schedule)).first()
    return Entry(**row._asdict()) if row else None


def release(store: Store, launched: Entry, *, again: bool = False) -> None:
    """End a launch. With `again`, its run was cut short through no fault of the job, which is due at once."""
    change = update(schedule).values(ticket=None, stop_requested=False)
    if again:
        change = change.values(counted_from=None)
    with store.write() as connection:
        connection.execute(change.where(schedule.c.job == launched.job, schedule.c.ticket == launched.ticket))


def set_back(store: Store, seconds: float) -> None:
    """Move every job's times back with the clock, so that no run is late for it."""
    times = {name: schedule.c[name] - seconds for name in ("counted_from", "requested_at", "launched_at")}
    with store.write() as connection:
        connection.execute(update(schedule).values(times))


def leader(store: Store) -> Leader | None:
    """The scheduler in charge, if it is alive."""
    with store.read() as connection:
        row = connection.execute(select(scheduling.leader)).first()
    found = Leader(row.host, row.process, row.heartbeat_at, json.loads(row.nodes)) if row else None
    return found if found and found.is_alive(store.clock()) else None


def lead(store: Store, nodes: Mapping[str, bool]) -> bool:
    """Take charge, or stay in charge, unless another live scheduler has it. Call it every few seconds."""
    table, now = scheduling.leader, store.clock()
    me = (processes.this_host(), processes.this_process())
    mine = {"host": me[0], "process": me[1], "heartbeat_at": now, "nodes": json.dumps(nodes)}
    with store.write() as connection:
        connection.execute(upsert(connection, table).values(id=1, **mine).on_conflict_do_nothing())
        row = connection.execute(select(table).with_for_update()).first()
        if row is None:
            return False
        if (row.host, row.process) != me and Leader(row.host, row.process, row.heartbeat_at, {}).is_alive(
            now
        ):
            return False
        connection.execute(update(table).values(mine))
    return True


def resign(store: Store) -> None:
    table = scheduling.leader
    mine = (table.c.host == processes.this_host(), table.c.process == processes.this_process())
    with store.write() as connection:
        connection.execute(delete(table).where(*mine))
