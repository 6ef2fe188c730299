"""What goes on beside the crawl: the heartbeat, the time limit, delivery, and the run's end."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from wmspider import alerts
from wmspider.crawl.ledger import ledger_of
from wmspider.crawl.logs import logger
from wmspider.crawl.walk import walk_of
from wmspider.job.values import format_duration
from wmspider.net import pacing
from wmspider.run import artifacts
from wmspider.run.threads import in_thread, in_turn
from wmspider.store import retention
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox

_PROGRESS = 30.0
_PARTING = 3.0  # seconds for delivery, once asked to stop


class Lifecycle:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._ledger = ledger = ledger_of(crawler)
        self._channels = crawler.settings.getlist("WMSPIDER_CHANNELS") or None
        self._began = self._shown = time.monotonic()
        self._crawled, self._over = asyncio.Event(), asyncio.Event()
        self._waiting = self._refused = 0
        self._errors: set[str] = set()
        self._send_files: Callable[[], object] = lambda: None
        if ledger.is_remote:
            from wmspider.store.cluster.run_files import Sender

            place = (ledger.home, ledger.job.name, ledger.run.id)
            files = [artifacts.log_path(*place), artifacts.feed_path(*place)]
            self._send_files = Sender(ledger.store, ledger.run, files).send

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        self = cls(crawler)
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._stop_watching, signals.spider_closed)
        crawler.signals.connect(self._end, signals.engine_stopped)
        crawler.signals.connect(self._fail, signals.spider_error)
        crawler.signals.connect(self._fail, signals.item_error)
        return self

    def _start(self) -> None:
        logger.info("Run %d of %s has started", self._ledger.run.id, self._ledger.job.name)
        self._watching = asyncio.create_task(self._keep_watching())
        self._delivering = asyncio.create_task(self._every(1, self._deliver, self._crawled))
        self._beating = asyncio.create_task(self._every(1, self._beat, self._over))

    def _stop_watching(self) -> None:
        self._watch()
        self._crawled.set()

    def _fail(self, failure: Failure) -> None:
        self._ledger.fail(failure.value or "an unknown failure")

    async def _every(self, seconds: float, step: Callable[[], Awaitable[None]], until: asyncio.Event) -> None:
        while not until.is_set():
            try:
                await asyncio.wait_for(until.wait(), seconds)
            except TimeoutError:
                await self._attempt(step())

    async def _attempt(self, step: Awaitable[object]) -> None:
        try:
            await step
        except Exception as error:
            self._ledger.fail(error)

    async def _keep_watching(self) -> None:
        while not self._crawled.is_set():
            self._watch()
            if not self._ledger.job.url:
                self._let_scrapy_close()
            await asyncio.sleep(0.1)

    def _let_scrapy_close(self) -> None:
        """A closing Scrapy waits for its items, but only notices the end of one that came from a response."""
        spider, slot = self._crawler.spider, self._crawler.engine.scraper.slot
        if spider and slot and slot.closing and not slot.closing.called and slot.is_idle():
            slot.closing.callback(spider)

    def _watch(self) -> None:
        ledger, now = self._ledger, time.monotonic()
        if not self._crawler.crawling:  # Scrapy got SIGTERM or Ctrl-C, and would wait for every download
            ledger.halt("stopped by a signal", stopped=True)
        elif now - self._began >= ledger.job.max_time:
            ledger.halt(f"reached max_time ({format_duration(ledger.job.max_time)})")
        elif now - self._shown >= _PROGRESS:
            self._shown = now
            logger.info("So far: %s", tally(ledger.counts))

    async def _beat(self) -> None:
        ledger = self._ledger
        if await in_turn(runs.beat, ledger.store, ledger.run, replace(ledger.counts), ledger.take_reports()):
            ledger.halt("stopped on request", stopped=True)
        if ledger.is_remote:
            await in_thread(self._send_files)

    async def _deliver(self, final: bool = False) -> None:
        ledger = self._ledger
        done = await in_turn(
            alerts.deliver, ledger.store, ledger.home, ledger.job, final=final, channels=self._channels
        )
        ledger.counts.alerts += done.sent
        self._waiting, self._refused = done.waiting, done.failed
        for error in done.errors:
            if error not in self._errors:
                self._errors.add(error)
                logger.warning("%s", error)

    async def _deliver_the_rest(self) -> None:
        await self._delivering
        await self._deliver(final=True)

    async def _end(self) -> None:
        ledger = self._ledger
        await ledger.flush()
        walk_of(self._crawler).conclude()
        with suppress(TimeoutError):
            await asyncio.wait_for(
                self._attempt(self._deliver_the_rest()), _PARTING if ledger.stopped else None
            )
        if not ledger.stopped:
            await self._attempt(in_thread(self._tidy))
        self._over.set()
        await self._beating
        await self._attempt(in_thread(self._finish))
        await self._attempt(self._tell_health())
        if ledger.alerting.silent and ledger.counts.waiting and not (ledger.failure or ledger.stopped):
            logger.warning("The baseline was cut short: old mentions on the pages not reached will alert")
        logger.info("%s", self._summary())
        if ledger.is_remote:
            await self._attempt(in_thread(self._send_files))

    def _tidy(self) -> None:
        job, store, home = self._ledger.job, self._ledger.store, self._ledger.home
        if job.retention:
            retention.expire(store, job.name, job.retention)
        runs.trim(store, job.name, job.keep_runs)
        artifacts.trim(home, job.name, job.keep_runs)
        pacing.forget_idle(home)

    def _finish(self) -> None:
        ledger = self._ledger
        if reports := ledger.take_reports():
            runs.beat(ledger.store, ledger.run, ledger.counts, reports)
        state: runs.State = "failed" if ledger.failure else "stopped" if ledger.stopped else "done"
        runs.finish(ledger.store, ledger.run, state, ledger.counts, ledger.failure or ledger.note)
        ledger.finished = True

    async def _tell_health(self) -> None:
        store, job = self._ledger.store, self._ledger.job
        await in_thread(alerts.report_health, store, job)
        backlog = (await in_thread(outbox.backlog, store, job.name)).get(job.name)
        if backlog and backlog.waiting > self._waiting and not self._ledger.stopped:
            await self._deliver(final=True)

    def _summary(self) -> str:
        ledger = self._ledger
        parts = [tally(ledger.counts)]
        parts += [f"{self._waiting} waiting to be sent"] if self._waiting else []
        parts += [f"{self._refused} refused"] if self._refused else []
        notes = [ledger.note] if ledger.note else []
        notes += ["this was the baseline, so nothing was alerted"] if ledger.alerting.silent else []
        ending = "failed after" if ledger.failure else "took"
        head = f"Run {ledger.run.id} of {ledger.job.name} {ending} {time.monotonic() - self._began:.1f} s"
        return "; ".join([f"{head}: {', '.join(parts)}", *notes])


def tally(counts: runs.Counts) -> str:
    def some(count: int, noun: str) -> str:
        return f"{count:,} {noun}{'' if count == 1 else 's'}"

    parts = [some(counts.pages, "page") + (f" ({counts.unchanged:,} unchanged)" if counts.unchanged else "")]
    others = {"skipped": counts.skipped, "unreadable": counts.unreadable, "not reached": counts.waiting}
    parts += [f"{count:,} {word}" for word, count in others.items() if count]
    parts += [f"{counts.failed:,} failed", some(counts.mentions, "new mention")]
    return ", ".join([*parts, f"{some(counts.alerts, 'alert')} sent"])
