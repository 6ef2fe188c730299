"""One run's account: what it has read, what went wrong, and the commits that make it count."""

from __future__ import annotations

import asyncio
import math
import time
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from scrapy.exceptions import DropItem

from wmspider.alerts.redaction import redact
from wmspider.crawl.logs import DETAIL, logger
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.items import Mention
from wmspider.job import Job
from wmspider.run.threads import in_turn
from wmspider.store import Store
from wmspider.store.crawling import pages, runs
from wmspider.store.findings.sightings import Alerting
from wmspider.store.visits import commit

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from wmspider.fst import Matcher
    from wmspider.pipelines.page import PageItem

_SHOWN, _STORED = 10, 1000  # of a run's page failures
_GATHER, _AT_ONCE = 0.05, 64  # seconds and pages, for one transaction
_MENTIONS_AT_ONCE = 2000  # other writers wait while they are stored
_OVERTIME = 45.0  # seconds for slow pages after a halt: less than the scheduler waits for a hung run


class _Entry(NamedTuple):
    visit: pages.Visit
    marks: Mapping[str, str] | None
    new: asyncio.Future[list[Mention]]


@dataclass(eq=False)
class Ledger:
    """`failure` is why the run fails, and `note` why it ended early. `is_remote`: it runs on another node."""

    home: Home
    job: Job
    store: Store
    run: runs.Run
    matcher: Matcher
    revision: str
    alerting: Alerting
    is_remote: bool = False

    counts: runs.Counts = field(default_factory=runs.Counts)
    failure: str | None = None
    note: str | None = None
    stopped: bool = False
    finished: bool = False
    halted: asyncio.Event = field(default_factory=asyncio.Event)
    matching: asyncio.Lock = field(default_factory=asyncio.Lock)

    _leave_at: float = math.inf  # on the monotonic clock
    _reported: int = 0
    _reports: list[tuple[str, str]] = field(default_factory=list)
    _pending: list[_Entry] = field(default_factory=list)
    _writer: asyncio.Task[None] | None = None
    _store_failed: bool = False

    def halt(self, note: str, *, stopped: bool = False) -> None:
        """Fetch nothing more. Pages that are already here are still matched and committed, unless slow."""
        if not self.halted.is_set() or (stopped and not self.stopped):
            self.note, self.stopped = note, stopped
        self._halt(0 if stopped else _OVERTIME)

    def _halt(self, overtime: float) -> None:
        self._leave_at = min(self._leave_at, time.monotonic() + overtime)
        self.halted.set()

    def must_leave(self) -> bool:
        """Whether a slow page is to be left to the next run."""
        return time.monotonic() >= self._leave_at

    def fail(self, error: BaseException | str, *, halt: bool = True) -> None:
        if isinstance(error, BaseException) and not isinstance(error, WmspiderError):
            logger.error("An unexpected failure", exc_info=error, extra=DETAIL)
        self.failure = self.failure or redact(describe(error), self.job, self.home)
        if halt:
            self._halt(_OVERTIME)

    def report(self, url: str, reason: str) -> None:
        """Note a page's fault in the log and in the run's record."""
        self._reported += 1
        logger.warning("%s: %s", url, reason, extra=DETAIL if self._reported > _SHOWN else None)
        if self._reported == _SHOWN + 1:
            logger.warning("More pages have faults: see the run's log in %s", self.home.var / "runs")
        if self._reported <= _STORED:
            self._reports.append((url, redact(reason, self.job, self.home)))

    def take_reports(self) -> list[tuple[str, str]]:
        reports, self._reports = self._reports, []
        return reports

    @contextmanager
    def handling(self, page: PageItem) -> Iterator[None]:
        """A pipeline's failure costs this page, which stays due, and makes the run end as failed."""
        try:
            yield
        except Exception as error:
            self._lose(page.url, error)
            self.commit(pages.Failed(page.url))
            page.on_done()
            raise DropItem("a pipeline failed") from None

    def _lose(self, url: str, error: Exception) -> None:
        logger.error("A pipeline failed on %s", url, exc_info=error, extra=DETAIL)
        self.counts.failed += 1
        self.report(url, describe(error))
        self.fail(f"a pipeline failed on {url}: {describe(error)}", halt=False)

    def commit(
        self, visit: pages.Visit, marks: Mapping[str, str] | None = None
    ) -> asyncio.Future[list[Mention]]:
        """Store the visit, in order. Gives its new mentions, or none if the store failed."""
        entry = _Entry(visit, marks, asyncio.get_running_loop().create_future())
        self._pending.append(entry)
        self._writer = self._writer or asyncio.create_task(self._write())
        return entry.new

    async def flush(self) -> None:
        while self._writer:
            await self._writer

    async def _write(self) -> None:
        while self._pending:
            if len(self._pending) < _AT_ONCE:
                await asyncio.sleep(_GATHER)
            count = _fitting(self._pending[:_AT_ONCE])
            entries, self._pending = self._pending[:count], self._pending[count:]
            for entry, new in zip(entries, await self._store(entries), strict=True):
                self.counts.mentions += len(new)
                entry.new.set_result(new)
        self._writer = None

    async def _store(self, entries: list[_Entry]) -> list[list[Mention]]:
        marks = {name: value for entry in entries for name, value in (entry.marks or {}).items()}
        if self.failure:
            marks = {}  # a bookmark must not move past a page that was lost
        visits = [entry.visit for entry in entries]
        try:
            if not self._store_failed:
                return await in_turn(commit, self.store, self.run, visits, self.alerting, marks)
        except WmspiderError as error:
            self._store_failed = True
            self.fail(error)
        except Exception as error:
            if len(entries) > 1:  # the fault is in one page, and must not cost the others
                return [(await self._store([entry]))[0] for entry in entries]
            self._lose(visits[0].url, error)
        return [[] for _ in entries]

    def abandon(self, error: BaseException | None) -> str | None:
        """Give the job back if the run never reached its end. Returns why the run failed, if it did."""
        if not self.finished:
            if error:
                self.fail(error)
            if not self.failure:
                logger.info("Run %d of %s was stopped by a signal", self.run.id, self.job.name)
            state: runs.State = "failed" if self.failure else "stopped"
            with suppress(WmspiderError):
                runs.finish(self.store, self.run, state, self.counts, self.failure or "stopped by a signal")
        self.store.close()
        return self.failure


def _fitting(entries: list[_Entry]) -> int:
    """How many of `entries` go into one transaction. A page is never divided."""
    sizes = [len(entry.visit.mentions) if isinstance(entry.visit, pages.Read) else 0 for entry in entries]
    return max(bisect_right(list(accumulate(sizes)), _MENTIONS_AT_ONCE), 1)


def describe(error: BaseException | str) -> str:
    if isinstance(error, str | WmspiderError):
        return str(error)
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


def ledger_of(crawler: Crawler) -> Ledger:
    ledger: Ledger = vars(crawler.spider)["ledger"]
    return ledger
