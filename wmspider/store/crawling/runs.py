"""Runs: one active for each job, and their history."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from wmspider.errors import WmspiderError
from wmspider.store import processes
from wmspider.store.database import Store, upsert
from wmspider.store.tables.crawling import jobs, run_failures, runs

State = Literal["running", "done", "failed", "stopped", "died"]


class AlreadyRunning(WmspiderError):
    """Another live process holds the job."""


class RunLost(WmspiderError):
    """The run was given up for dead, and another may have taken over."""


@dataclass(slots=True)
class Counts:
    """`pages` were read, `unchanged` among them; `skipped` were not due; `waiting` are queued."""

    pages: int = 0
    unchanged: int = 0
    skipped: int = 0
    failed: int = 0
    unreadable: int = 0
    waiting: int = 0
    mentions: int = 0
    alerts: int = 0


@dataclass(frozen=True, slots=True)
class Run:
    """`note` says in plain words why the run failed or ended early."""

    id: int
    job: str
    state: State
    ticket: str | None
    host: str
    process: str
    started_at: float
    heartbeat_at: float
    finished_at: float | None
    stop_requested: bool
    note: str | None
    counts: Counts


@dataclass(frozen=True, slots=True)
class JobState:
    name: str
    active_run: int | None = None
    failures: int = 0
    failure_reported: bool = False
    baselined: bool = False
    mentions: int = 0
    unread: int = 0


def _run(row: Row[Any]) -> Run:
    values = row._asdict()
    counts = Counts(**{field.name: values.pop(field.name) for field in fields(Counts)})
    return Run(**values, counts=counts)


def _progress(counts: Counts) -> dict[str, Any]:
    """All but `alerts`, which whoever sends them adds, perhaps long after the run."""
    return {name: count for name, count in asdict(counts).items() if name != "alerts"}


def _lock_job(connection: Connection, job: str) -> int | None:
    """Hold the job's row until the transaction ends, and return its active run.

    Every transaction that locks both takes the job's row before the run's, so none can deadlock.
    """
    active: int | None = connection.scalar(_LOCK_JOB, {"job": job})
    return active


_LOCK_JOB = select(jobs.c.active_run).where(jobs.c.name == bindparam("job")).with_for_update()


def start(store: Store, job: str, ticket: str | None = None) -> Run:
    """Claim the job for this process. Raises AlreadyRunning while a live run has it."""
    now = store.clock()
    me = {"host": processes.this_host(), "process": processes.this_process()}
    with store.write() as connection:
        connection.execute(upsert(connection, jobs).values(name=job).on_conflict_do_nothing())
        if rival := _reap(connection, job, now):
            raise AlreadyRunning(f"job {job!r} is already running (run {rival.id}, on {rival.host})")
        new = insert(runs).values(
            job=job, state="running", ticket=ticket, started_at=now, heartbeat_at=now, **me
        )
        run = _run(connection.execute(new.returning(runs)).one())
        connection.execute(update(jobs).where(jobs.c.name == job).values(active_run=run.id))
    return run


def _is_dead(run: Run, now: float) -> bool:
    return processes.is_dead(run.host, run.process, now - run.heartbeat_at)


def _reap(connection: Connection, job: str, now: float) -> Run | None:
    """End the job's active run if its process is dead; otherwise return it."""
    active = _lock_job(connection, job)
    if active is None:
        return None
    run = _run(connection.execute(select(runs).where(runs.c.id == active)).one())
    if not _is_dead(run, now):
        return run
    _end(connection, run, "died", run.heartbeat_at, note="the run's process ended without finishing")
    return None


def reap(store: Store) -> list[Run]:
    """End every run whose process is dead, and return those runs as they were."""
    dead = []
    for run in active(store).values():
        if _is_dead(run, store.clock()):
            with store.write() as connection:
                if _reap(connection, run.job, store.clock()) is None:
                    dead.append(run)
    return dead


def hold(connection: Connection, run: Run) -> None:
    """Make sure that the run still has its job, until the transaction ends. Raises RunLost."""
    if _lock_job(connection, run.job) != run.id:
        raise RunLost(f"run {run.id} of job {run.job!r} was silent for too long and was given up")


def beat(store: Store, run: Run, counts: Counts, failures: Sequence[tuple[str, str]] = ()) -> bool:
    """Record progress and newly failed pages, as (URL, reason). Returns whether a stop was requested."""
    with store.write() as connection:
        hold(connection, run)
        if failures:
            rows = [{"run_id": run.id, "url": url, "reason": reason} for url, reason in failures]
            connection.execute(insert(run_failures), rows)
        progress = (
            update(runs).where(runs.c.id == run.id).values(heartbeat_at=store.clock(), **_progress(counts))
        )
        return bool(connection.scalar(progress.returning(runs.c.stop_requested)))


def end_baseline(store: Store, run: Run) -> None:
    """The run has read all that it could, even if it is to end as failed for the sake of one page."""
    with store.write() as connection:
        connection.execute(update(jobs).where(jobs.c.name == run.job).values(baselined=True))


def finish(store: Store, run: Run, state: State, counts: Counts, note: str | None = None) -> None:
    with store.write() as connection:
        hold(connection, run)
        _end(connection, run, state, store.clock(), note=note, **_progress(counts))


def _end(connection: Connection, run: Run, state: State, at: float, **values: object) -> None:
    connection.execute(update(runs).where(runs.c.id == run.id).values(state=state, finished_at=at, **values))
    outcome: dict[str, object] = {"active_run": None}
    if state == "done":
        outcome |= {"failures": 0, "baselined": True}
    elif state != "stopped":
        outcome["failures"] = jobs.c.failures + 1
    connection.execute(update(jobs).where(jobs.c.name == run.job).values(outcome))


def record_failure(store: Store, job: str, ticket: str, node: str, started_at: float, note: str) -> None:
    """Record a run whose process never got as far as `start`. It counts like any other failure."""
    now = store.clock()
    times = {"started_at": started_at, "heartbeat_at": now, "finished_at": now}
    with store.write() as connection:
        connection.execute(upsert(connection, jobs).values(name=job).on_conflict_do_nothing())
        connection.execute(update(jobs).where(jobs.c.name == job).values(failures=jobs.c.failures + 1))
        connection.execute(
            insert(runs).values(
                job=job, state="failed", ticket=ticket, host=node, process="", note=note, **times
            )
        )


def record_death(store: Store, run: Run, note: str, state: State) -> None:
    """End a run whose process is known to be gone, or give the cause to one that was reaped meanwhile."""
    with store.write() as connection:
        if _lock_job(connection, run.job) == run.id:
            _end(connection, run, state, store.clock(), note=note)
        else:
            connection.execute(
                update(runs).where(runs.c.id == run.id, runs.c.state == "died").values(note=note)
            )


def annotate(store: Store, run: Run, note: str) -> None:
    with store.write() as connection:
        connection.execute(update(runs).where(runs.c.id == run.id).values(note=note))


def request_stop(store: Store, job: str) -> bool:
    """Ask the job's active run to stop at its next heartbeat. Returns whether there was one."""
    with store.write() as connection:
        asked = update(runs).where(runs.c.id == _lock_job(connection, job)).values(stop_requested=True)
        return bool(connection.execute(asked).rowcount)


def active(store: Store) -> dict[str, Run]:
    """The runs that hold a job, by job. Some may be dead: `reap` ends those."""
    with store.read() as connection:
        rows = connection.execute(select(runs).where(runs.c.id.in_(select(jobs.c.active_run))))
        return {row.job: _run(row) for row in rows}


def get(store: Store, run_id: int) -> Run | None:
    with store.read() as connection:
        row = connection.execute(select(runs).where(runs.c.id == run_id)).first()
    return _run(row) if row else None


def with_ticket(store: Store, job: str, ticket: str) -> Run | None:
    query = select(runs).where(runs.c.job == job, runs.c.ticket == ticket).order_by(runs.c.id.desc())
    with store.read() as connection:
        row = connection.execute(query.limit(1)).first()
    return _run(row) if row else None


def last_finished(store: Store) -> dict[str, Run]:
    """Each job's newest run that has ended, by job."""
    ended = runs.alias()
    newest = select(ended.c.id).where(ended.c.job == jobs.c.name, ended.c.state != "running")
    ids = select(newest.order_by(ended.c.id.desc()).limit(1).scalar_subquery()).select_from(jobs)
    with store.read() as connection:
        return {row.job: _run(row) for row in connection.execute(select(runs).where(runs.c.id.in_(ids)))}


def history(store: Store, job: str | None, limit: int = 20, before: int | None = None) -> list[Run]:
    """Runs of one job or of all, newest first, with ids below `before`."""
    query = select(runs).order_by(runs.c.id.desc()).limit(limit)
    if job is not None:
        query = query.where(runs.c.job == job)
    if before is not None:
        query = query.where(runs.c.id < before)
    with store.read() as connection:
        return [_run(row) for row in connection.execute(query)]


def failures(store: Store, run_id: int) -> list[tuple[str, str]]:
    query = select(run_failures.c.url, run_failures.c.reason).where(run_failures.c.run_id == run_id)
    with store.read() as connection:
        return [(url, reason) for url, reason in connection.execute(query.order_by(run_failures.c.id))]


def job_states(store: Store) -> dict[str, JobState]:
    """By name, for the jobs that have ever run."""
    with store.read() as connection:
        return {row.name: JobState(**row._asdict()) for row in connection.execute(select(jobs))}


def trim(store: Store, job: str, keep: int) -> None:
    """Forget all but the job's newest `keep` runs."""
    newest_first = select(runs.c.id).where(runs.c.job == job).order_by(runs.c.id.desc())
    with store.write() as connection:
        if (last := connection.scalar(newest_first.offset(keep).limit(1))) is not None:
            connection.execute(delete(runs).where(runs.c.job == job, runs.c.id <= last))
