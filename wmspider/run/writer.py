"""Commits visits in order, several to a transaction."""

from __future__ import annotations

import asyncio
import time
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from wmspider.errors import WmspiderError
from wmspider.items import Mention
from wmspider.run.faults import FaultLog, describe
from wmspider.run.log import DETAIL, logger
from wmspider.run.threads import in_store_thread
from wmspider.store import visits
from wmspider.store.crawling import runs

_AT_ONCE = 64  # pages in one transaction
_GATHER, _LONGEST_GATHER = 0.05, 2.0  # seconds
_BUSY = 0.1  # of the processor's time
_MENTIONS_AT_ONCE = 2000  # other writers wait while they are stored

Commit = Callable[[Sequence[visits.Visit], Mapping[str, str]], list[list[Mention]]]


class _Entry(NamedTuple):
    visit: visits.Visit
    marks: Mapping[str, str]
    new: asyncio.Future[list[Mention]]


class PageWriter:
    """`commit` stores visits with their bookmarks, all or none, and returns each one's new mentions."""

    def __init__(self, commit: Commit, counts: runs.Counts, faults: FaultLog) -> None:
        self._commit, self._counts, self._faults = commit, counts, faults
        self._pending: list[_Entry] = []
        self._task: asyncio.Task[None] | None = None
        self.has_store_failed = False
        self._keeps_marks = True

    def write(
        self, visit: visits.Visit, marks: Mapping[str, str] | None = None
    ) -> asyncio.Future[list[Mention]]:
        """The future gives the visit's new mentions once it is committed, or none if that failed."""
        entry = _Entry(visit, marks or {}, asyncio.get_running_loop().create_future())
        self._pending.append(entry)
        self._task = self._task or asyncio.create_task(self._drain())
        return entry.new

    def lose(self, url: str, cause: str) -> None:
        """Count and report a page that was read and will not be stored. It stays due."""
        self._keeps_marks = False  # a bookmark must not move past it
        self._counts.failed += 1
        self._faults.report(url, cause)

    def crash(self, url: str, error: BaseException) -> None:
        """`lose` for an unexpected error, which costs this page alone and makes the run end as failed."""
        logger.error("A pipeline failed on %s", url, exc_info=error, extra=DETAIL)
        self.lose(url, describe(error))
        self._faults.fail(f"a pipeline failed on {url}: {describe(error)}", halt=False)

    async def flush(self) -> None:
        while self._task:
            await self._task

    async def _drain(self) -> None:
        while self._pending:
            await self._gather()
            count = _fitting(self._pending[:_AT_ONCE])
            entries, self._pending = self._pending[:count], self._pending[count:]
            for entry, new in zip(entries, await self._store(entries), strict=True):
                self._counts.mentions += len(new)
                entry.new.set_result(new)
        self._task = None

    async def _gather(self) -> None:
        """Wait for more pages while the reactor is at work: a transaction costs as much as several pages."""
        end = time.monotonic() + _LONGEST_GATHER
        while len(self._pending) < _AT_ONCE and time.monotonic() < end:
            worked = time.thread_time()
            await asyncio.sleep(_GATHER)
            if time.thread_time() - worked < _BUSY * _GATHER:
                return

    async def _store(self, entries: list[_Entry]) -> list[list[Mention]]:
        marks = {name: value for entry in entries if self._keeps_marks for name, value in entry.marks.items()}
        try:
            if not self.has_store_failed:
                return await in_store_thread(self._commit, [entry.visit for entry in entries], marks)
        except WmspiderError as error:
            self.has_store_failed = True
            self._faults.fail(error)
        except Exception as error:
            if len(entries) > 1:  # the fault is in one page, and must not cost the others
                return [(await self._store([entry]))[0] for entry in entries]
            self.crash(entries[0].visit.url, error)
        return [[] for _ in entries]


def _fitting(entries: list[_Entry]) -> int:
    """How many of `entries` go into one transaction. A page is never divided."""
    sizes = [len(entry.visit.mentions) if isinstance(entry.visit, visits.Read) else 0 for entry in entries]
    return max(bisect_right(list(accumulate(sizes)), _MENTIONS_AT_ONCE), 1)
