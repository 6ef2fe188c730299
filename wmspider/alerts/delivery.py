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
from wmspider.store.delivery.batches import Cutoff, Queue
from wmspider.store.delivery.outbox import Route

_LIMITS = timing.Limits()
# Senders outlive the call that started them, so that a slow route holds up no other.
_senders: dict[tuple[Store, str], dict[Route, Sender]] = {}
_senders_lock = threading.Lock()


@dataclass(slots=True)
class Delivered:
    """In alerts: `sent` by this process since its last call; `waiting` and `failed` in all, for the job."""

    sent: int = 0
    waiting: int = 0
    failed: int = 0
    errors: list[str] = field(default_factory=list)


def deliver(
    store: Store,
    home: Home,
    job: Job,
    *,
    final: bool = False,
    channels: Collection[str] | None = None,
    limits: timing.Limits = _LIMITS,
) -> Delivered:
    """Send what is due. Safe from any thread or process; a channel's failure is reported, never raised.

    With `final`, everything but hourly and daily digests is due, and the call waits for the outcome.
    Without, a slow route carries on in the background.
    """
    result, mine = Delivered(), routes(job)
    _advance(store, job, {}, result)
    queues = batches.queues(store, job.name)
    back = [route for route in mine if route in queues and queues[route].orphaned]
    for route in back:
        rerouting.revive(store, job.name, route)
    if _reroute(store, home, job, [route for route in queues if route not in mine]) or back:
        queues = batches.queues(store, job.name)
    due = {
        route: Sender(store, home, job, route, cutoff, limits)
        for route in mine
        if route in queues and (channels is None or route.channel in channels)
        if (cutoff := _due(store, job, route, queues[route], final)) is not None
    }
    while busy := [each for each in _advance(store, job, due, result) if final or not each.is_slow()]:
        busy[0].join(0.05)
    if queues:
        result.waiting, result.failed, _ = outbox.backlog(store, job.name).get(job.name, outbox.Backlog())
    if final:
        outbox.expire(store, job.name)
    return result


def report_health(store: Store, job: Job) -> None:
    """After a run has ended, queue the "failing" or "recovered" notice if one is owed."""
    people = [route for route in routes(job) if CHANNELS[route.channel].for_people]
    notices.queue_owed(store, job.name, people, job.alarm.after_failures)


def _due(store: Store, job: Job, route: Route, queue: Queue, final: bool) -> Cutoff | None:
    """Which unbatched alerts may go, or None if the route has nothing to do now."""
    now = store.clock()
    digest = job.alarm.digest if CHANNELS[route.channel].for_people else None
    if digest is None:
        cutoff = Cutoff()
    elif digest.at is not None:
        cutoff = Cutoff(timing.last_daily(now, digest.at, job.zone))
    elif digest.every == "hour":
        cutoff = Cutoff(timing.last_hour(now, job.zone))
    else:
        cutoff = Cutoff(ended_runs_only=not final)
    if queue.due_at is not None:
        return cutoff if final or (queue.due_at <= now and not queue.leased) else None
    if queue.oldest_unbatched is None:
        return None
    if digest is not None:
        return cutoff if batches.has_due(store, job.name, route, cutoff) else None
    if final:
        return cutoff
    recent = batches.count_since(store, job.name, route, now - timing.BUSY_WINDOW)
    return cutoff if now - queue.oldest_unbatched >= timing.batching_delay(recent) else None


def _reroute(store: Store, home: Home, job: Job, unknown: list[Route]) -> bool:
    """Pass the alerts of recipients that were edited out on to the present ones. Returns whether any were."""
    if not unknown:
        return False
    run = runs.active(store).get(job.name)
    if run and run.process != processes.this_process():
        return False  # That run may have recipients of its own, given with -a.
    try:
        # Only the file says who was edited out: `job` may be older, or overridden for one run.
        present = routes(load_job(home, job.name))
    except WmspiderError:
        return False
    gone = [route for route in unknown if route not in present]
    for route in gone:
        while batches.create(store, job.name, route, Cutoff(), CHANNELS[route.channel].split):
            pass
        rerouting.reroute(
            store, job.name, route, [successor for successor in present if successor.channel == route.channel]
        )
    return bool(gone)


def _advance(store: Store, job: Job, due: dict[Route, Sender], result: Delivered) -> list[Sender]:
    """Count the senders that have ended, start the `due` ones on free routes, and return those at work."""
    with _senders_lock:
        working = _senders.pop((store, job.name), {})
        for route, sender in list(working.items()):
            if sender.is_stuck() or not sender.is_alive():
                del working[route]
                result.sent += sender.sent
                result.errors += sender.errors()
                if not sender.channel_is_up:
                    due.pop(route, None)  # It has only just failed, and a second timeout would tell no more.
        for route in due.keys() - working.keys():
            working[route] = due.pop(route)
            working[route].start()
        if working:
            _senders[store, job.name] = working
        return list(working.values())
