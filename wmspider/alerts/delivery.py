"""Draining a job's outbox: deciding what is due, and giving each route a sender of its own."""

from __future__ import annotations

import threading
from collections.abc import Collection
from dataclasses import dataclass, field

from wmspider.alerts import timing
from wmspider.alerts.channels import CHANNELS, routes
from wmspider.alerts.sender import Sender
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, load_job
from wmspider.store import Store, processes
from wmspider.store.crawling import runs
from wmspider.store.delivery import batches, notices, outbox, rerouting
from wmspider.store.delivery.batches import Queue, Ripe
from wmspider.store.delivery.outbox import Route

PATIENCE = 3.0
# Senders outlive the call that started them, so that a slow route holds up no other.
_senders: dict[tuple[Store, str, Route], Sender] = {}
_senders_lock = threading.Lock()


@dataclass(slots=True)
class Delivered:
    """In alerts: `sent` by this process since its last call; `waiting` and `failed` in all, for the job."""

    sent: int = 0
    waiting: int = 0
    failed: int = 0
    errors: list[str] = field(default_factory=list)


def deliver(
    store: Store, home: Home, job: Job, *, final: bool = False, channels: Collection[str] | None = None
) -> Delivered:
    """Send what is due. Safe from any thread or process; a channel's failure is reported, never raised.

    With `final`, everything but hourly and daily digests is due, and the call waits for the outcome.
    Without, a route that takes longer than `PATIENCE` carries on in the background.
    """
    result = Delivered()
    allowed = CHANNELS if channels is None else channels
    _collect(_senders_of(store, job, allowed), result)
    if queues := batches.queues(store, job.name):
        mine = routes(job)
        back = [route for route in mine if route in queues and queues[route].orphaned]
        for route in back:
            rerouting.revive(store, job.name, route)
        if _reroute(store, home, job, [route for route in queues if route not in mine]) or back:
            queues = batches.queues(store, job.name)
        due = {
            route: ripe
            for route in mine
            if route in queues and route.channel in allowed
            if (ripe := _due(store, job, route, queues[route], final)) is not None
        }
        _start([Sender(store, home, job, route, ripe) for route, ripe in due.items()], final)
    senders = _senders_of(store, job, allowed)
    for sender in senders:
        sender.wait(None if final else PATIENCE)
    _collect(senders, result)
    if queues:
        result.waiting, result.failed, _ = outbox.backlog(store, job.name).get(job.name, outbox.Backlog())
    if final:
        outbox.expire(store, job.name)
    return result


def report_health(store: Store, job: Job) -> None:
    """After a run has ended, queue the "failing" or "recovered" notice if one is owed."""
    people = [route for route in routes(job) if CHANNELS[route.channel].for_people]
    notices.queue_owed(store, job.name, people, job.alarm.after_failures)


def _due(store: Store, job: Job, route: Route, queue: Queue, final: bool) -> Ripe | None:
    """Which loose alerts may go, or None if the route has nothing to do now."""
    now = store.clock()
    digest = job.alarm.digest if CHANNELS[route.channel].for_people else None
    if digest is None:
        ripe = Ripe()
    elif digest.at is not None:
        ripe = Ripe(timing.last_daily(now, digest.at, job.zone))
    elif digest.every == "hour":
        ripe = Ripe(timing.last_hour(now, job.zone))
    else:
        ripe = Ripe(ended_runs_only=not final)
    if queue.due_at is not None:
        return ripe if final or (queue.due_at <= now and not queue.leased) else None
    if queue.oldest_loose is None:
        return None
    if digest is not None:
        return ripe if batches.has_ripe(store, job.name, route, ripe) else None
    if final:
        return ripe
    recent = batches.count_since(store, job.name, route, now - timing.BUSY_WINDOW)
    return ripe if now - queue.oldest_loose >= timing.gathering(recent) else None


def _reroute(store: Store, home: Home, job: Job, strangers: list[Route]) -> bool:
    """Pass the alerts of recipients that were edited out on to the present ones. Returns whether any were."""
    if not strangers:
        return False
    run = runs.active(store).get(job.name)
    if run and run.process != processes.this_process():
        return False  # That run may have recipients of its own, given with -a.
    try:
        # Only the file says who was edited out: `job` may be older, or overridden for one run.
        present = routes(load_job(home, job.name))
    except WmspiderError:
        return False
    gone = [route for route in strangers if route not in present]
    for route in gone:
        while batches.fix(store, job.name, route, Ripe(), CHANNELS[route.channel].split):
            pass
        rerouting.reroute(store, job.name, route, [heir for heir in present if heir.channel == route.channel])
    return bool(gone)


def _senders_of(store: Store, job: Job, channels: Collection[str]) -> list[Sender]:
    with _senders_lock:
        return [
            sender
            for (its_store, name, route), sender in _senders.items()
            if its_store is store and name == job.name and route.channel in channels
        ]


def _start(senders: list[Sender], final: bool) -> None:
    """A route has one sender at a time. A final one takes its turn behind the one at work."""
    with _senders_lock:
        for sender in senders:
            if final or sender.key not in _senders:
                sender.start_after(_senders.get(sender.key))
                _senders[sender.key] = sender


def _collect(senders: list[Sender], result: Delivered) -> None:
    """Count each sender that has ended, or is stuck, exactly once."""
    with _senders_lock:
        for sender in senders:
            if _senders.get(sender.key) is sender and (sender.is_stuck() or not sender.is_alive()):
                del _senders[sender.key]
                result.sent += sender.sent
                result.errors += sender.errors()
