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
from wmspider.alerts.message import Message, Refused
from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.store import Store, StoreError
from wmspider.store.delivery import batches
from wmspider.store.delivery.batches import Batch, Cutoff
from wmspider.store.delivery.outbox import Route
from wmspider.store.findings import mentions

_RENEW_EVERY = 15.0
_TRY_NEXT_EVERY = 4
logger = logging.getLogger(__name__)


class Sender(threading.Thread):
    """Sends one route's batches. A daemon, since a batch cut off at any point is simply sent again."""

    def __init__(
        self, store: Store, home: Home, job: Job, route: Route, cutoff: Cutoff, limits: timing.Limits
    ) -> None:
        super().__init__(name=f"alerts-{job.name}-{route.channel}", daemon=True)
        self.sent, self.channel_is_up = 0, False
        self._store, self._home, self._job, self._route = store, home, job, route
        self._channel, self._cutoff, self._limits = CHANNELS[route.channel], cutoff, limits
        self._causes: list[str] = []
        self._started_at = self._progress_at = time.monotonic()

    def is_stuck(self) -> bool:
        """A server that drips its answer never trips a socket's timeout."""
        return self.is_alive() and time.monotonic() - self._progress_at > self._limits.stuck_after

    def is_slow(self) -> bool:
        return time.monotonic() - self._started_at > self._limits.background_after

    def errors(self) -> list[str]:
        stuck = [f"no answer in {self._limits.stuck_after:.0f} seconds"] if self.is_stuck() else []
        return [f"{self._route.label}: {cause}" for cause in dict.fromkeys(self._causes + stuck)]

    def run(self) -> None:
        tried: set[int] = set()
        try:
            # Old batches go first, so that during an outage new alerts gather instead of making many mails.
            up, more = self._drain(tried), True
            while up and more:
                more = batches.create(
                    self._store, self._job.name, self._route, self._cutoff, self._channel.split
                )
                up = self._drain(tried)
            self.channel_is_up = up
        except Exception as error:
            self._note(error)

    def _drain(self, tried: set[int]) -> bool:
        """Try each batch once. Returns whether the channel is up."""
        while batch := batches.claim(self._store, self._job.name, self._route, tried):
            tried.add(batch.id)
            self._progress_at = time.monotonic()
            try:
                with self._leased(batch):
                    self._channel.send(self._job, self._home, self._route.recipient, self._message(batch))
            except Exception as error:
                permanent = isinstance(error, Refused) and error.permanent
                delay = None if permanent else timing.back_off(batch.attempts)
                batches.mark_unsent(self._store, batch, self._note(error), delay)
                # Now and then the next one is tried anyway, in case this message is itself the fault.
                if not isinstance(error, Refused) and batch.attempts % _TRY_NEXT_EVERY:
                    return False
            else:
                batches.mark_sent(self._store, batch)
                self.sent += batch.size
        return True

    def _message(self, batch: Batch) -> Message:
        found = mentions.by_id(self._store, batches.mention_ids(self._store, batch))
        note = batch.note and redact(batch.note, self._job, self._home)
        copy = partial(mentions.copy, self._store)
        return Message(batch.token, batch.kind, batch.created_at, found, note, batch.part, batch.parts, copy)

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
