"""What goes on beside the crawl: the heartbeat, the time limit, delivery, and the run's end."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from wmspider import alerts
from wmspider.alerts.topics import TopicDispatcher
from wmspider.errors import WmspiderError
from wmspider.frontier.levels import MOST_URLS, Status
from wmspider.job.values import format_duration
from wmspider.net import pacing
from wmspider.run import artifacts, evidence, health
from wmspider.run.context import RunContext
from wmspider.run.log import logger
from wmspider.run.recording import save_links
from wmspider.run.summary import tally
from wmspider.run.threads import in_store_thread, in_thread
from wmspider.store import retention
from wmspider.store.clips import reading
from wmspider.store.cluster import schedule
from wmspider.store.crawling import pages, runs
from wmspider.store.delivery import outbox

_PROGRESS = 30.0  # seconds between lines in the log
_LAST_DELIVERY = 3.0  # seconds, once asked to stop


class Supervisor:
    """Call `start`, `clip_the_rest`, `wind_down` and `finish` in turn, and `close` whatever happened.

    `channels` names those that this run delivers on; None is all.
    """

    def __init__(self, context: RunContext, channels: Sequence[str] | None = None) -> None:
        self._context, self._control, self._channels = context, context.control, channels
        self._began = self._shown = time.monotonic()
        self._crawled, self._over = asyncio.Event(), asyncio.Event()
        self._delivered = alerts.Delivered()
        self._topics = TopicDispatcher(context.store, context.home, channels)
        self._errors: set[str] = set()
        self._clips = 0
        self._is_finished = False
        self._send_files: Callable[[], object] | None = None
        if context.is_remote:
            from wmspider.store.cluster.run_files import Sender

            place = (context.home, context.job.name, context.run.id)
            files = [artifacts.log_path(*place), artifacts.feed_path(*place)]
            self._send_files = Sender(context.store, context.run, files).send

    def start(self) -> None:
        logger.info("Run %d of %s has started", self._context.run.id, self._context.job.name)
        self._delivering = asyncio.create_task(self._every(1, self._deliver, self._crawled))
        self._dispatching = asyncio.create_task(self._every(1, self._dispatch, self._crawled))
        self._beating = asyncio.create_task(self._every(1, self._beat, self._over))

    def check_time(self) -> None:
        now, max_time = time.monotonic(), self._context.job.max_time
        if now - self._began >= max_time:
            self._control.halt(f"reached max_time ({format_duration(max_time)})")
        elif now - self._shown >= _PROGRESS:
            self._shown = now
            logger.info("So far: %s", tally(self.counts))

    @property
    def counts(self) -> runs.Counts:
        counts, traversal = self._context.counts, self._context.traversal
        waiting = traversal.not_reached if self._crawled.is_set() else len(traversal.queued)
        return replace(
            counts,
            skipped=counts.skipped + len(traversal.not_due),
            unreadable=counts.unreadable + len(traversal.frontier.not_text),
            waiting=counts.waiting + waiting,
        )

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
            self._context.faults.fail(error)

    async def _beat(self) -> None:
        context = self._context
        if await in_store_thread(
            runs.beat, context.store, context.run, self.counts, context.faults.take_unsaved()
        ):
            self._control.stop("stopped on request")
        if self._send_files:
            await in_thread(self._send_files)

    async def _deliver(self, final: bool = False) -> None:
        context = self._context
        self._delivered = done = await in_store_thread(
            alerts.deliver, context.store, context.home, context.job, final=final, channels=self._channels
        )
        self._note(done)

    async def _dispatch(self, ending_run: int | None = None) -> None:
        """Send topics' alerts, unless a scheduler does: it has their files, and can outwait a slow server."""
        context = self._context

        def dispatch() -> alerts.Delivered:
            is_ours = not schedule.leader(context.store)
            return self._topics.dispatch(ending_run=ending_run) if is_ours else alerts.Delivered()

        if context.clipping.has_topics and not context.is_remote:
            self._note(await in_store_thread(dispatch))

    def _note(self, done: alerts.Delivered) -> None:
        self._context.counts.alerts += done.sent
        for error in done.errors:
            if error not in self._errors:
                self._errors.add(error)
                logger.warning("%s", error)

    async def _deliver_the_rest(self) -> None:
        await self._delivering
        await self._deliver(final=True)

    async def _dispatch_the_rest(self) -> None:
        await self._dispatching
        await self._dispatch(self._context.run.id)

    async def clip_the_rest(self) -> None:
        """Commit the last pages, search what topics have yet to, and note which clipped articles are gone."""
        context = self._context
        try:
            save_links(context, context.job.name)
            await context.writer.flush()
            if not (self._control.is_stopped or context.writer.has_store_failed):
                await self._attempt(in_thread(context.clipping.finish, context.run, context.faults.report))
                await self._attempt(in_thread(evidence.settle, context.store, context.run, context.job))
        finally:
            context.clipping.is_finished.set()

    async def wind_down(self) -> None:
        """Send the last pages' alerts."""
        self._crawled.set()
        if self._context.job.url:
            self._judge_crawl()
        with suppress(TimeoutError):
            patience = _LAST_DELIVERY if self._control.is_stopped else None
            steps = (self._deliver_the_rest(), self._dispatch_the_rest())
            await asyncio.wait_for(asyncio.gather(*map(self._attempt, steps)), patience)

    def _judge_crawl(self) -> None:
        control, traversal, faults = self._control, self._context.traversal, self._context.faults
        if traversal.budget <= 0 and traversal.not_reached:
            control.halt(f"reached max_pages ({self._context.job.max_pages:,})")
        elif traversal.frontier.is_full:
            control.halt(f"kept only the first {MOST_URLS:,} links")
        elif traversal.announced and not control.halted.is_set():
            logger.warning("A middleware dropped the requests for %d pages", len(traversal.announced))
        if not (traversal.has_read_any or control.is_stopped or traversal.has_only_caught_up):
            faults.fail(f"no seed could be read: {faults.first or control.note or 'none was fetched'}")

    async def finish(self) -> None:
        """Put the run's end on record, and give the job back."""
        control = self._control
        if not control.is_stopped:
            await self._attempt(in_thread(self._clean_up))
            await self._attempt(in_thread(self._judge_health))
        self._over.set()
        await self._beating
        await self._attempt(in_thread(self._record_end))
        await self._attempt(self._tell_health())
        if self._context.clipping.has_topics:
            await self._attempt(self._finish_topics())
        logger.info("%s", self._summary())
        if self._send_files:
            await self._attempt(in_thread(self._send_files))

    async def _finish_topics(self) -> None:
        """The job is given back by now, so one topic's slow server delays no other's next clips."""
        context = self._context
        self._clips = await in_thread(
            reading.count_made, context.store, context.run.id, context.clipping.last_clip
        )
        if not self._control.is_stopped:
            self._note(await in_thread(self._topics.finish))

    def close(self) -> None:
        """Give the job back if the run never reached its end."""
        context = self._context
        if not self._is_finished:
            if not self._control.failure:
                self._control.stop("stopped by a signal")
                logger.info("Run %d of %s was stopped by a signal", context.run.id, context.job.name)
            with suppress(WmspiderError):
                self._record_end()
        context.store.close()

    def _clean_up(self) -> None:
        job, store, home = self._context.job, self._context.store, self._context.home
        if job.retention:
            retention.expire(store, job.name, job.retention)
        if self.counts.waiting and (dropped := pages.trim_unread(store, job.name, MOST_URLS)):
            logger.warning("Over %d pages are waiting, so the %d oldest were given up", MOST_URLS, dropped)
        runs.trim(store, job.name, job.keep_runs)
        artifacts.trim(home, job.name, job.keep_runs)
        pacing.forget_idle(home)

    def _judge_health(self) -> None:
        context, traversal = self._context, self._context.traversal
        if context.writer.has_store_failed:
            return
        if context.is_baseline and (traversal.has_read_any or self.counts.pages):
            runs.end_baseline(context.store, context.run)
        if any(hub.in_baseline and hub.status is Status.WAITING for hub in traversal.frontier.open_hubs):
            logger.warning("The baseline was cut short: old mentions behind the pages not reached will alert")
        if context.job.url:
            health.record(context)

    def _record_end(self) -> None:
        context, control, counts = self._context, self._control, self.counts
        if unsaved := context.faults.take_unsaved():
            runs.beat(context.store, context.run, counts, unsaved)
        state: runs.State = "failed" if control.failure else "stopped" if control.is_stopped else "done"
        runs.finish(context.store, context.run, state, counts, control.failure or control.note)
        self._is_finished = True

    async def _tell_health(self) -> None:
        store, job = self._context.store, self._context.job
        await in_thread(alerts.report_health, store, job)
        backlog = (await in_thread(outbox.backlog, store, job.name)).get(job.name)
        if backlog and backlog.waiting > self._delivered.waiting and not self._control.is_stopped:
            await self._deliver(final=True)

    def _summary(self) -> str:
        context, control, delivered = self._context, self._control, self._delivered
        parts = [tally(self.counts, self._clips if context.clipping.searcher else None)]
        parts += [f"{delivered.waiting} waiting to be sent"] if delivered.waiting else []
        parts += [f"{delivered.failed} refused"] if delivered.failed else []
        notes = [control.note] if control.note else []
        if context.is_baseline:
            notes.append("this was the baseline, so nothing was alerted")
        elif context.traversal.has_new_seeds:
            notes.append("this was the baseline of a new seed, so its pages alerted nobody")
        if context.faults.without_text:
            notes.append(f"{context.faults.without_text:,} of the pages gave no text (see `wmspider pages`)")
        ending = "failed after" if control.failure else "took"
        head = f"Run {context.run.id} of {context.job.name} {ending} {time.monotonic() - self._began:.1f} s"
        return "; ".join([f"{head}: {', '.join(parts)}", *notes])
