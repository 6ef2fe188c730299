"""What every job is doing, for the shell, the control centre and the health route."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

from wmspider.home import Home
from wmspider.job import Job
from wmspider.scheduler.catalog import JobFile, job_files
from wmspider.scheduler.rules import due
from wmspider.store import Store
from wmspider.store.cluster import schedule
from wmspider.store.cluster.schedule import Entry
from wmspider.store.crawling import runs
from wmspider.store.crawling.health import Health, blind_spots
from wmspider.store.crawling.runs import JobState, Run

State = Literal["running", "queued", "broken", "paused", "failing", "resting", "idle"]


@dataclass(frozen=True, slots=True)
class JobOverview:
    """`job` is None if its file has an `error`. `last` is the newest run that has ended.

    `next_due` is None for a paused or broken job, and for all while no scheduler is alive.
    `blind` has the seeds and sites where it may be missing news.
    """

    name: str
    job: Job | None
    error: str | None
    state: State
    active: Run | None
    last: Run | None
    next_due: float | None
    overdue: bool
    totals: JobState
    blind: tuple[Health, ...] = ()

    @property
    def condition(self) -> str:
        """The state as people are shown it. Programs know only the values of `state`."""
        return "blind" if self.blind and self.state in ("idle", "resting") else self.state


def overview(home: Home, store: Store) -> list[JobOverview]:
    """One for each job file, by name. Runs whose process has died are ended first."""
    runs.reap(store)
    now, scheduled = store.clock(), schedule.leader(store) is not None
    entries, active = schedule.entries(store), runs.active(store)
    last, totals, blind = runs.last_finished(store), runs.job_states(store), blind_spots(store)
    rows = []
    for name, file in job_files(home).items():
        entry = entries.get(name) or Entry(name)
        row = JobOverview(
            name=name,
            job=file.job,
            error=file.error,
            state="idle",
            active=active.get(name),
            last=last.get(name),
            next_due=due.next_due(file.job, entry, now) if file.job and scheduled else None,
            overdue=False,
            totals=totals.get(name) or JobState(name),
            blind=tuple(blind.get(name, ())),
        )
        state = _state(row, entry, scheduled, now)
        rows.append(replace(row, state=state, overdue=_is_overdue(row, file, entry, scheduled, now)))
    return rows


def _state(row: JobOverview, entry: Entry, scheduled: bool, now: float) -> State:
    if row.active:
        return "running"
    if row.job is None:
        return "broken"
    starting = scheduled and entry.ticket and not (row.last and row.last.ticket == entry.ticket)
    if starting or entry.requested_at is not None or (row.next_due is not None and row.next_due <= now):
        return "queued"
    if row.job.paused:
        return "paused"
    if row.totals.failures:
        return "failing"
    return "idle" if due.is_active(row.job, now) else "resting"


def _is_overdue(row: JobOverview, file: JobFile, entry: Entry, scheduled: bool, now: float) -> bool:
    if row.job is None:
        return False
    if row.active:
        return now > row.active.started_at + row.job.max_time + due.GRACE + due.OVERDUE_AFTER
    if not scheduled:
        # Something else, such as cron, may be starting the runs.
        if row.last is None:
            return False
        entry = replace(entry, counted_from=row.last.started_at)
    elif entry.ticket:
        entry = replace(entry, requested_at=entry.launched_at)
    free_since = max(file.changed_at, (row.last and row.last.finished_at) or 0)
    return due.is_overdue(row.job, entry, free_since, now)


def health(home: Home, store: Store) -> dict[str, Any]:
    """`ok` means that a scheduler is alive and no job is overdue. One job's own faults are only listed."""
    leader, rows = schedule.leader(store), overview(home, store)
    overdue = [row.name for row in rows if row.overdue]
    return {
        "ok": leader is not None and not overdue,
        "scheduler": leader is not None,
        "jobs": len(rows),
        "running": sum(row.active is not None for row in rows),
        "overdue": overdue,
        "broken": [row.name for row in rows if row.error],
        "failing": [row.name for row in rows if row.totals.failures],
        "blind": [row.name for row in rows if row.blind],
        "nodes": leader.nodes if leader else {},
    }
