"""One pass over one route's batches: claim, send, settle."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from wmspider.alerts import timing
from wmspider.alerts.channels import CHANNELS
from wmspider.alerts.message import Parcel, Refused
from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.store import Store, StoreError
from wmspider.store.delivery import batches
from wmspider.store.delivery.batches import Batch, Ripe
from wmspider.store.delivery.outbox import Route
from wmspider.store.findings import mentions

STUCK_AFTER = 180.0
_RENEW_EVERY = 15.0
_LOOK_PAST_EVERY = 4
logger = logging.getLogger(__name__)


class Sender(threading.Thread):
    """A daemon, since a batch cut off at any point is simply sent again."""

    def __init__(self, store: Store, home: Home, job: Job, route: Route, ripe: Ripe) -> None:
        super().__init__(name=f"alerts-{job.name}-{route.channel}", daemon=True)
        self.key = (store, job.name, route)
        self.sent = 0
        self._store, self._home, self._job, self._route, self._ripe = store, home, job, route, ripe
        self._channel = CHANNELS[route.channel]
        self._causes: list[str] = []
        self._born_at = self._progress_at = time.monotonic()
        self._earlier: Sender | None = None
        self._up = False

    def start_after(self, earlier: Sender | None) -> None:
        """Start, and take over the count and the errors of the route's earlier sender once it has ended."""
        self._earlier = earlier
        self.start()

    def is_stuck(self) -> bool:
        """A server that drips its answer never trips a socket's timeout."""
        if earlier := self._earlier:
            return earlier.is_stuck()
        return self.is_alive() and time.monotonic() - self._progress_at > STUCK_AFTER

    def wait(self, most_age: float | None = None) -> None:
        """Until it has ended, is stuck, or is `most_age` seconds old."""
        while self.is_alive() and not self.is_stuck():
            if most_age is not None and time.monotonic() - self._born_at > most_age:
                return
            self.join(0.1)

    def errors(self) -> list[str]:
        causes = self._causes + ([_no_answer()] if self.is_stuck() else [])
        return [f"{self._route.label}: {cause}" for cause in dict.fromkeys(causes)]

    def run(self) -> None:
        store, name, tried = self._store, self._job.name, set[int]()
        if earlier := self._earlier:
            earlier.wait()
            self.sent, self._causes = earlier.sent, list(earlier._causes)
            if earlier.is_stuck():
                self._causes.append(_no_answer())
            self._progress_at, self._earlier = time.monotonic(), None
            if not earlier._up:
                return  # The channel has only just failed, and a second timeout would tell no more.
        try:
            # Old batches go first, so that during an outage new alerts gather instead of making many mails.
            up, more = self._drain(tried), True
            while up and more:
                more = batches.fix(store, name, self._route, self._ripe, self._channel.split)
                up = self._drain(tried)
            self._up = up
        except Exception as error:
            self._note(error)

    def _drain(self, tried: set[int]) -> bool:
        """Try each batch once. Returns whether the channel is up."""
        while batch := batches.claim(self._store, self._job.name, self._route, tried):
            tried.add(batch.id)
            self._progress_at = time.monotonic()
            try:
                with self._leased(batch):
                    self._channel.send(self._job, self._home, self._route.recipient, self._parcel(batch))
            except Exception as error:
                permanent = isinstance(error, Refused) and error.permanent
                delay = None if permanent else timing.back_off(batch.attempts)
                batches.mark_unsent(self._store, batch, self._note(error), delay)
                # Now and then the next one is tried anyway, in case this message is itself the fault.
                if not isinstance(error, Refused) and batch.attempts % _LOOK_PAST_EVERY:
                    return False
            else:
                batches.mark_sent(self._store, batch)
                self.sent += batch.size
        return True

    def _parcel(self, batch: Batch) -> Parcel:
        found = mentions.by_id(self._store, batches.mention_ids(self._store, batch))
        note = batch.note and redact(batch.note, self._job, self._home)
        copy = partial(mentions.copy, self._store)
        return Parcel(batch.token, batch.kind, batch.created_at, found, note, batch.part, batch.parts, copy)

    @contextmanager
    def _leased(self, batch: Batch) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(_RENEW_EVERY) and not self.is_stuck():
                with suppress(StoreError):
                    batches.renew(self._store, batch)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _note(self, error: Exception) -> str:
        cause = str(error)
        if not isinstance(error, WmspiderError):
            logger.debug("Sending to %s failed", self._route.label, exc_info=error)
            cause = f"{type(error).__name__}: {error}"
        self._causes.append(" ".join(redact(cause, self._job, self._home).split())[:500])
        return self._causes[-1]


def _no_answer() -> str:
    return f"no answer in {STUCK_AFTER:.0f} seconds"
