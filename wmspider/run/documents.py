"""Folders and mailboxes: their documents, read in a thread, as items for the same pipelines."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from functools import partial

from wmspider.extract import Unreadable
from wmspider.items import FailureItem, Fault
from wmspider.run.context import RunContext
from wmspider.run.faults import describe
from wmspider.run.log import DETAIL, logger
from wmspider.run.page import PageItem
from wmspider.run.reading import read_page
from wmspider.run.threads import in_thread
from wmspider.sources import Failed, Fetched, Ignored, Postponed, Unchanged, documents
from wmspider.store.crawling import pages

_AHEAD_PAGES, _AHEAD_BYTES = 128, 20_000_000  # read, but not yet committed
_Result = PageItem | Failed | Unchanged | Postponed | Ignored


class _Reader:
    """Reads ahead of the pipelines, but only so far."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._loop = asyncio.get_running_loop()
        self.results: asyncio.Queue[_Result | None] = asyncio.Queue()
        self._released = threading.Condition()
        self._ahead: dict[int, int] = {}  # each item's size, by its id

    def read(self) -> None:
        context = self._context
        with closing(documents(context.job, context.store, context.revision, context.home)) as source:
            for found in source:
                if context.control.halted.is_set():
                    return
                result = self._page(found) if isinstance(found, Fetched) else found
                with suppress(RuntimeError):  # the run has ended
                    self._loop.call_soon_threadsafe(self.results.put_nowait, result)
                with self._released:
                    self._released.wait_for(self._may_read_on)

    def _release(self, key: int) -> None:
        with self._released:
            self._ahead.pop(key, None)
            self._released.notify()

    def _may_read_on(self) -> bool:
        return len(self._ahead) < _AHEAD_PAGES and sum(self._ahead.values()) < _AHEAD_BYTES

    def _page(self, fetched: Fetched) -> PageItem:
        page = PageItem(fetched.url, fetched.body, None, etag=fetched.etag, marks=fetched.marks)
        page.is_silent = self._context.is_baseline
        try:
            page.document, page.article = read_page(
                self._context.job, page.body, page.url, fetched.content_type
            )
        except Unreadable as error:
            page.fault, page.cause = Fault.NOT_TEXT if error.skipped else Fault.DAMAGED, error.cause
        except Exception as error:
            logger.error("Could not read %s", page.url, exc_info=True, extra=DETAIL)
            page.fault, page.cause = Fault.DAMAGED, describe(error)
        with self._released:
            self._ahead[id(page)] = len(page.body)
        page.on_done = partial(self._release, id(page))
        return page


async def read_documents(context: RunContext) -> AsyncIterator[PageItem | FailureItem]:
    reader, counts = _Reader(context), context.counts
    ignored: list[pages.Link] = []
    reading, halting = in_thread(reader.read), asyncio.ensure_future(context.control.halted.wait())
    for ending in (reading, halting):
        ending.add_done_callback(lambda _: reader.results.put_nowait(None))
    while (result := await reader.results.get()) is not None:
        if isinstance(result, Unchanged):
            counts.skipped += result.count
        elif isinstance(result, Postponed):
            counts.waiting = result.count
            context.control.note = f"reached max_pages ({context.job.max_pages:,})"
        elif isinstance(result, Failed):
            yield FailureItem(result.url, Fault.ERROR, result.reason)
        elif isinstance(result, Ignored):
            ignored.append(pages.Link(result.url, None, 0, False, Fault.IGNORED, result.reason.text))
        else:
            yield result
    halting.cancel()
    if ignored:
        counts.skipped += len(ignored)
        context.writer.write(pages.Seen(ignored[0].url, ignored))
    if reading.done() and (error := reading.exception()):
        context.faults.fail(error, halt=False)
