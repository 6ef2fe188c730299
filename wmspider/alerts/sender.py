"""One pass over one route's batches: claim, send, settle."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from wmspider.alerts import recipients, timing
from wmspider.alerts.audience import Audience
from wmspider.alerts.channels import CHANNELS
from wmspider.alerts.message import Attachment, Outgoing, PartlySent, Progress, Refused
from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.reports.client import MEDIA_TYPES
from wmspider.store import Store, StoreError
from wmspider.store.clips import reading as clips
from wmspider.store.clips import reports
from wmspider.store.delivery import batches
from wmspider.store.delivery.batches import Batch, Cutoff
from wmspider.store.delivery.outbox import Route
from wmspider.store.findings import mentions

_RENEW_EVERY = 15.0
_HEAD_START = 0.5  # seconds
_TRY_NEXT_EVERY = 4  # attempts; the message itself may be what breaks the channel
logger = logging.getLogger(__name__)


class Sender(threading.Thread):
    """Sends one route's batches. A daemon, since a batch cut off at any point is simply sent again."""

    def __init__(
        self,
        store: Store,
        home: Home,
        audience: Audience,
        route: Route,
        cutoff: Cutoff,
        limits: timing.Limits,
    ) -> None:
        super().__init__(name=f"alerts-{audience.key}-{route.channel}", daemon=True)
        self.sent, self.channel_is_up = 0, False
        self._store, self._home, self._audience, self._route = store, home, audience, route
        self._channel, self._cutoff, self._limits = CHANNELS[route.channel], cutoff, limits
        self._causes: list[str] = []
        self._down: dict[str, str] = {}
        self._last_tried, self._tried_next = 0, False
        self._started_at = self._progress_at = time.monotonic()
        self._ahead: Sender | None = None

    def start_after(self, ahead: Sender | None) -> None:
        """Start once `ahead` has ended or had a head start: side by side, both wait much for the GIL."""
        self._ahead = ahead
        self.start()

    def is_stuck(self) -> bool:
        """A server that drips its answer never trips a socket's timeout."""
        return self.is_alive() and time.monotonic() - self._progress_at > self._limits.stuck_after

    def is_slow(self) -> bool:
        return self.age > self._limits.background_after

    @property
    def age(self) -> float:
        return time.monotonic() - self._started_at

    def errors(self) -> list[str]:
        stuck = [f"no answer in {self._limits.stuck_after:.0f} seconds"] if self.is_stuck() else []
        return [f"{self._route.label}: {cause}" for cause in dict.fromkeys(self._causes + stuck)]

    def run(self) -> None:
        if ahead := self._ahead:
            self._ahead = None
            ahead.join(max(_HEAD_START - ahead.age, 0))
        queue = (self._store, self._audience.key, self._route)
        try:
            # Old batches go first, so that during an outage new alerts gather instead of making many mails.
            up, more = self._drain(), True
            while up and more:
                more = batches.create(*queue, self._cutoff, self._channel.split)
                up = self._drain()
            self.channel_is_up = up
        except Exception as error:
            self._note(error)

    def _drain(self) -> bool:
        """Try each batch once. Returns whether the channel is up and its recipient still listed."""
        while self._route in recipients.refresh(self._store, self._home, self._audience).routes:
            batch = batches.claim(self._store, self._audience.key, self._route, after=self._last_tried)
            if batch is None:
                return True
            self._last_tried, self._progress_at = batch.id, time.monotonic()
            if not self._send(batch):
                break
        return False

    def _send(self, batch: Batch) -> bool:
        """Send and settle. Returns whether the next batch is worth trying."""
        try:
            with self._leased(batch):
                message = self._message(batch)
                # Its clips may all have been rejected during an earlier try.
                if message.clips or batch.kind != "clips":
                    self._channel.send(self._audience, self._home, self._route.recipient, message)
        except Exception as error:
            permanent = isinstance(error, Refused) and error.permanent
            delay = None if permanent else timing.back_off(batch.attempts)
            partly = isinstance(error, PartlySent)
            batches.mark_unsent(self._store, batch, self._note(error), delay, partly_sent=partly)
            try_next = batch.attempts % _TRY_NEXT_EVERY == 0
            if try_next and self._down and not self._tried_next:
                self._down, self._tried_next = {}, True
            return try_next or isinstance(error, Refused)
        batches.mark_sent(self._store, batch)
        self.sent += batch.size
        return True

    def _message(self, batch: Batch) -> Outgoing:
        def save(done: set[str]) -> None:
            self._progress_at = time.monotonic()
            batches.save_progress(self._store, batch, done)

        files = reports.attached(self._store, batch.report_id) if batch.report_id else {}
        return Outgoing(
            batch.token,
            batch.kind,
            min(batch.created_at, self._store.clock()),
            mentions.by_id(self._store, batches.mention_ids(self._store, batch)),
            batch.title and self._redact(batch.title),
            batch.note and self._redact(batch.note),
            batch.part,
            batch.parts,
            partial(mentions.copy, self._store),
            Progress(set((batch.progress or "").split()), save, self._down),
            clips.by_id(self._store, batches.clip_ids(self._store, batch), clips.Filter()),
            partial(clips.copies_of, self._store),
            [Attachment(name, MEDIA_TYPES[name.rpartition(".")[2]], body) for name, body in files.items()],
            batch.html,
        )

    @contextmanager
    def _leased(self, batch: Batch) -> Iterator[None]:
        done, clock = threading.Event(), self._store.clock

        def renew(renewed_at: float) -> None:
            # Others judge the lease by the clock, so a jump of the clock must renew it at once.
            while not done.wait(0.1) and not self.is_stuck():
                if abs(clock() - renewed_at) >= _RENEW_EVERY:
                    renewed_at = clock()
                    with suppress(StoreError):
                        batches.renew(self._store, batch)

        threading.Thread(target=renew, args=(batch.heartbeat_at,), daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _note(self, error: Exception) -> str:
        cause = str(error)
        if not isinstance(error, WmspiderError):
            logger.debug("Sending to %s failed", self._route.label, exc_info=error)
            cause = f"{type(error).__name__}: {error}"
        self._causes.append(" ".join(self._redact(cause).split())[:500])
        return self._causes[-1]

    def _redact(self, text: str) -> str:
        return redact(text, self._audience.settings, self._home)
