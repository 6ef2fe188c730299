"""Folders and mailboxes: their documents, read in a thread, as items for the same pipelines."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from functools import partial

from wmspider.crawl.ledger import Ledger, describe
from wmspider.crawl.logs import DETAIL, logger
from wmspider.extract import Unreadable, extract
from wmspider.pipelines.page import PageItem
from wmspider.run.threads import in_thread
from wmspider.sources import Failed, Fetched, Ignored, Postponed, Result, Unchanged, documents
from wmspider.store.crawling import pages

_AHEAD_PAGES, _AHEAD_BYTES = 128, 20_000_000  # read, but not yet committed


class _Reader:
    """Reads ahead of the pipelines, but only so far."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._loop = asyncio.get_running_loop()
        self.results: asyncio.Queue[PageItem | Result | None] = asyncio.Queue()
        self._room = threading.Condition()
        self._ahead: dict[int, int] = {}  # each item's size, by its id

    def read(self) -> None:
        ledger = self._ledger
        with closing(documents(ledger.job, ledger.store, ledger.revision, ledger.home)) as source:
            for result in source:
                if ledger.halted.is_set():
                    return
                self._post(self._page(result) if isinstance(result, Fetched) else result)
                with self._room:
                    self._room.wait_for(self._has_room)

    def _release(self, key: int) -> None:
        with self._room:
            self._ahead.pop(key, None)
            self._room.notify()

    def _has_room(self) -> bool:
        return len(self._ahead) < _AHEAD_PAGES and sum(self._ahead.values()) < _AHEAD_BYTES

    def _post(self, result: PageItem | Result) -> None:
        with suppress(RuntimeError):  # the run has ended
            self._loop.call_soon_threadsafe(self.results.put_nowait, result)

    def _page(self, fetched: Fetched) -> PageItem:
        job, url = self._ledger.job, fetched.url
        page = PageItem(url, fetched.body, None, etag=fetched.etag, marks=fetched.marks)
        try:
            page.document = extract(
                page.body, url=url, content_type=fetched.content_type, select=job.select, remove=job.remove
            )
        except Unreadable as error:
            page.fault = None if error.skipped else error.cause
        except Exception as error:
            logger.error("Could not read %s", url, exc_info=True, extra=DETAIL)
            page.fault = describe(error)
        with self._room:
            self._ahead[id(page)] = len(page.body)
        page.on_done = partial(self._release, id(page))
        return page


async def read_documents(ledger: Ledger) -> AsyncIterator[PageItem]:
    reader = _Reader(ledger)
    reading, halting = in_thread(reader.read), asyncio.ensure_future(ledger.halted.wait())
    for ending in (reading, halting):
        ending.add_done_callback(lambda _: reader.results.put_nowait(None))
    while (result := await reader.results.get()) is not None:
        if isinstance(result, PageItem):
            ledger.counts.unreadable += result.document is None
            if result.fault:
                ledger.report(result.url, result.fault)
            yield result
        elif isinstance(result, Unchanged):
            ledger.counts.skipped += result.count
        elif isinstance(result, Ignored):
            ledger.counts.skipped += 1
        elif isinstance(result, Postponed):
            ledger.counts.waiting = result.count
            ledger.note = f"reached max_pages ({ledger.job.max_pages:,})"
        elif isinstance(result, Failed):
            ledger.counts.failed += 1
            ledger.report(result.url, result.reason)
            ledger.commit(pages.Failed(result.url))
    halting.cancel()
    if reading.done() and (error := reading.exception()):
        ledger.fail(error, halt=False)
