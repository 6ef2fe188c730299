"""Draining a job's outbox: deciding what is due, and giving each route a sender of its own."""

from __future__ import annotations

import logging
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial

from wmspider.alerts import recipients, timing
from wmspider.alerts.audience import Audience
from wmspider.alerts.channels import CHANNELS, notice_routes
from wmspider.alerts.sender import Sender
from wmspider.home import Home
from wmspider.job import Job
from wmspider.job.fields import File
from wmspider.store import Store, processes
from wmspider.store.crawling import runs
from wmspider.store.delivery import audiences, batches, notices, outbox, rerouting
from wmspider.store.delivery.batches import Cutoff, Queue
from wmspider.store.delivery.outbox import Route

_LIMITS = timing.Limits()
# Senders outlive the call that started them, so that a slow route holds up no other.
_senders: dict[tuple[Store, str], dict[Route, Sender]] = {}
_senders_lock = threading.Lock()
logger = logging.getLogger(__name__)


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
    owner: File | Audience,
    *,
    final: bool = False,
    channels: Collection[str] | None = None,
    limits: timing.Limits = _LIMITS,
) -> Delivered:
    """Send what is due. Safe from any thread or process; a channel's failure is reported, never raised.

    With `final`, everything but hourly and daily digests is due, and the call waits for the outcome.
    Without, a slow route carries on in the background.
    """
    result, key = Delivered(), Audience.of(owner).key
    advance(store, key, {}, result)
    due, has_queues = prepare(store, home, owner, final=final, channels=channels, limits=limits)
    step = partial(advance, store, key, due, result, in_turn=True)
    while busy := [each for each in step() if final or not each.is_slow()]:
        busy[0].join(0.05)
    if has_queues:
        result.waiting, result.failed, _ = outbox.backlog(store, key).get(key, outbox.Backlog())
    if final:
        outbox.expire(store, key)
    return result


def prepare(
    store: Store,
    home: Home,
    owner: File | Audience,
    *,
    final: bool,
    ending_run: int = 0,
    channels: Collection[str] | None = None,
    limits: timing.Limits = _LIMITS,
) -> tuple[dict[Route, Sender], bool]:
    """A sender, not yet started, for each route with something due; and whether any alert is undelivered."""
    key = Audience.of(owner).key
    present, queues = recipients.refresh(store, home, owner), batches.queues(store, key)
    if _reroute(store, present, queues):
        queues = batches.queues(store, key)
    senders = {
        route: Sender(store, home, present.audience, route, cutoff, limits)
        for route in present.routes
        if route in queues and (channels is None or route.channel in channels)
        if (cutoff := _due(store, present.audience, route, queues[route], final, ending_run)) is not None
    }
    return senders, bool(queues)


def report_health(store: Store, job: Job) -> None:
    """After a run has ended, queue the "failing" or "recovered" notice if one is owed."""
    notices.queue_owed(store, job.name, notice_routes(job), job.alarm.after_failures)


def cancel_all(store: Store, key: str) -> None:
    """Record that an audience is deleted, and give up its undelivered alerts."""
    audiences.change(store, key, lambda known, _: replace(known or audiences.Record(), deleted=True))
    for route in batches.queues(store, key):
        _batch_all(store, key, route)
        rerouting.cancel(store, key, route)


def digest_time(audience: Audience, route: Route, now: float) -> float | None:
    """When the route's last hourly or daily digest fell due, if it has one."""
    digest = audience.alarm.digest if CHANNELS[route.channel].for_people else None
    if digest and digest.at is not None:
        return timing.last_daily(now, digest.at, audience.zone)
    return timing.last_hour(now, audience.zone) if digest and digest.every == "hour" else None


def _due(
    store: Store, audience: Audience, route: Route, queue: Queue, final: bool, ending_run: int
) -> Cutoff | None:
    """Which unbatched alerts may go, or None if the route has nothing to do now."""
    now = store.clock()
    digest = audience.alarm.digest if CHANNELS[route.channel].for_people else None
    cutoff = Cutoff(digest_time(audience, route, now))
    # A topic's alerts come from every job, so one run's end is not another's.
    if digest and digest.every == "run" and (not final or outbox.kind_of(audience.key) == "clips"):
        cutoff = Cutoff(ended_runs_only=True, ending_run=ending_run)
    if queue.due_at is not None and (final or (queue.due_at <= now and not queue.leased)):
        return cutoff
    if queue.blocked or queue.leased or queue.oldest_unbatched is None:
        return None
    if digest is not None:
        return cutoff if batches.has_due(store, audience.key, route, cutoff) else None
    if final:
        return cutoff
    recent = batches.count_since(store, audience.key, route, now - timing.BUSY_WINDOW)
    # An age below zero means that the clock has gone back.
    return None if 0 <= now - queue.oldest_unbatched < timing.batching_delay(recent) else cutoff


def _reroute(store: Store, present: recipients.Recipients, queues: dict[Route, Queue]) -> bool:
    """Bring the queues in line with the file's recipients. Returns whether any has changed."""
    key, record = present.audience.key, present.record
    back = [route for route in present.routes if route in queues and queues[route].orphaned]
    for route in back:
        rerouting.revive(store, key, route)
    gone = [route for route in queues if record and route not in (*present.routes, *record.routes)]
    run = runs.active(store).get(key) if gone else None
    # Another process's run may have recipients of its own, given with -a.
    if record is None or (run and run.process != processes.this_process()):
        return bool(back)
    for route in gone:
        _batch_all(store, key, route)
        if route not in record.former:
            rerouting.reroute(
                store, key, route, sorted(to for to in record.routes if to.channel == route.channel)
            )
        elif count := rerouting.cancel(store, key, route):
            cause = (
                "they were found by an earlier job of this name, or before its source or query was replaced"
            )
            logger.warning("%s: alerts for %s are cancelled (%d): %s", key, route.label, count, cause)
    return bool(back or gone)


def _batch_all(store: Store, key: str, route: Route) -> None:
    while batches.create(store, key, route, Cutoff(), CHANNELS[route.channel].split):
        pass


def advance(
    store: Store, key: str, due: dict[Route, Sender], result: Delivered, *, in_turn: bool = False
) -> list[Sender]:
    """Count the senders that have ended, start the `due` ones on free routes, and return those at work.

    `in_turn` gives each a head start on the next, which saves processor time.
    """
    with _senders_lock:
        working = _senders.pop((store, key), {})
        for route, sender in list(working.items()):
            if sender.is_stuck() or not sender.is_alive():
                del working[route]
                result.sent += sender.sent
                result.errors += sender.errors()
                if not sender.channel_is_up:
                    due.pop(route, None)  # It has only just failed, and a second timeout would tell no more.
        ahead = None
        for route in [route for route in due if route not in working]:
            working[route] = due.pop(route)
            working[route].start_after(ahead)
            ahead = working[route] if in_turn else None
        if working:
            _senders[store, key] = working
        return list(working.values())
