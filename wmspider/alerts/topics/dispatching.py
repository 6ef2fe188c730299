"""Delivery for all of a home's topics, of which none waits for another."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from wmspider.alerts import delivery, recipients, timing
from wmspider.alerts.audience import Audience
from wmspider.alerts.delivery import Delivered
from wmspider.alerts.sender import Sender
from wmspider.alerts.topics.changes import queue_due
from wmspider.alerts.topics.registry import register
from wmspider.alerts.topics.reporting import queue_reports
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job.topic import read_topic
from wmspider.search.topics.summaries import stamp
from wmspider.store import Store, StoreError
from wmspider.store.clips import changes
from wmspider.store.delivery import audiences, batches, outbox
from wmspider.store.delivery.batches import Queue
from wmspider.store.delivery.outbox import TOPIC, Route

# A mail server refuses a thousand connections at 08:00. A slow sender gives up its place.
_PLACES, _SLOW_AFTER = 8, 1.0  # senders; seconds
_FOR_REPORTS = 2.0  # seconds of a call, so that alerts do not wait for a thousand reports


class TopicDispatcher:
    """Use it from one thread at a time. With `channels`, it sends on those alone."""

    def __init__(
        self,
        store: Store,
        home: Home,
        channels: Collection[str] | None = None,
        limits: timing.Limits | None = None,
    ) -> None:
        self._store, self._home, self._limits = store, home, limits or timing.Limits()
        self._prepare = partial(delivery.prepare, store, home, channels=channels, limits=self._limits)
        self._audiences: dict[str, tuple[str, Audience | None]] = {}  # as each file last was when valid
        self._working: dict[str, list[Sender]] = {}
        self._pending: dict[str, dict[Route, Sender]] = {}
        self._expire_at = float("-inf")

    def dispatch(self, *, ending_run: int | None = None) -> Delivered:
        """Start to send what is due, and report on the senders that have ended since the last call.

        With `ending_run`, everything but digests is due, and the call waits for all but slow senders.
        """
        result, is_final = Delivered(), ending_run is not None
        self._collect(result)
        if time.monotonic() > self._expire_at:
            self._expire_at = time.monotonic() + 3600
            outbox.expire(self._store, TOPIC)
        self._queue_changes(result, is_final)
        result.errors += queue_reports(self._store, self._home, None if is_final else _FOR_REPORTS)
        for key, queues in batches.queues_of_topics(self._store).items():
            with _reporting(result, key):
                if (audience := self._audience(key)) and self._may_be_due(audience, queues, is_final):
                    self._wait(result, _PLACES - 1, _SLOW_AFTER)
                    due, _ = self._prepare(audience, final=is_final, ending_run=ending_run or 0)
                    self._advance(key, due, result)
                    if is_final and due:  # its routes are still busy with earlier alerts
                        self._pending[key] = due
        if is_final:
            self._wait(result, 0, self._limits.background_after)
        return result

    def finish(self) -> Delivered:
        """Wait for the senders that are still at work."""
        result = Delivered()
        self._wait(result, 0, float("inf"))
        return result

    def _queue_changes(self, result: Delivered, is_final: bool) -> None:
        for topic, owed in changes.owed(self._store).items():
            with _reporting(result, key := outbox.topic_key(topic)):
                if (audience := self._audience(key)) and not audience.is_remembered:
                    queue_due(self._store, self._home, audience, owed, is_final=is_final)

    def _audience(self, key: str) -> Audience | None:
        path, (was, audience) = (
            self._home.topics / f"{key.removeprefix(TOPIC)}.toml",
            self._audiences.get(key, (None, None)),
        )
        if not (now := stamp(path)):
            path = self._home.topic_file(key.removeprefix(TOPIC))  # its ending may be in capitals
            now = stamp(path)
        if now != was:
            if not now and recipients.note_deleted(self._store, {key: path}):
                audience = None
            try:
                audience = Audience.of(read_topic(path, self._home))
            except WmspiderError:
                audience = audience or recipients.remembered(self._store, key.removeprefix(TOPIC))
            else:
                known = audiences.get(self._store, key)
                if known and known.routes.isdisjoint(audience.routes) and known.terms != audience.terms:
                    register(self._store, self._home)  # while the store can tell that it is another client's
            self._audiences[key] = now, audience
        return audience

    def _may_be_due(self, audience: Audience, queues: Mapping[Route, Queue], is_final: bool) -> bool:
        """A cheap test, since most of the topics that have alerts are waiting for their digest."""
        now, routes = self._store.clock(), audience.routes
        for route, queue in queues.items():
            if queue.orphaned and queue.oldest_unbatched is None:
                if any(each.channel == route.channel for each in routes):
                    return True
            elif route not in routes or (queue.due_at is not None and (is_final or queue.due_at <= now)):
                return True
            elif queue.oldest_unbatched is not None and not queue.blocked:
                digest = delivery.digest_time(audience, route, now)
                if digest is None or not digest <= queue.oldest_unbatched <= now:
                    return True
        return False

    def _advance(self, key: str, due: dict[Route, Sender], result: Delivered) -> None:
        own = Delivered()
        self._working[key] = delivery.advance(self._store, key, due, own)
        if not self._working[key]:
            del self._working[key]
        result.sent += own.sent
        result.errors += (f"{_label(key)}: {error}" for error in own.errors)

    def _collect(self, result: Delivered) -> None:
        for key in list(self._working):
            self._advance(key, self._pending.get(key, {}), result)

    def _wait(self, result: Delivered, most: int, slow_after: float) -> None:
        """Until at most so many senders are at work that began less than `slow_after` seconds ago."""
        while len(quick := [s for each in self._working.values() for s in each if s.age < slow_after]) > most:
            quick[0].join(0.02)
            self._collect(result)


@contextmanager
def _reporting(result: Delivered, key: str) -> Iterator[None]:
    """One topic's fault must not stop the others."""
    try:
        yield
    except StoreError:
        raise
    except Exception as error:
        result.errors.append(f"{_label(key)}: {error!r}")


def _label(key: str) -> str:
    return f"topic {key.removeprefix(TOPIC)}"
