"""Feed exports: the run's own JSON Lines file, and those that `-O` names."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from wmspider.crawl import compat
from wmspider.crawl.meta import context_of
from wmspider.errors import WmspiderError
from wmspider.reports.clips import as_json
from wmspider.run import artifacts
from wmspider.run.threads import in_store_thread
from wmspider.store.clips import reading
from wmspider.text.times import iso


def _clip_item(job: str, clip: reading.Clip) -> dict[str, Any]:
    """A page with no mentions of the job's, so that a program which knows no clips passes over it."""
    page = {"job": job, "url": clip.url, "title": clip.title, "fetched_at": iso(clip.copied_at)}
    return page | {"mentions": [], "clip": as_json(clip)}


class Feeds:
    """Wraps Scrapy's feed extension, which only logs a failure and lets the run succeed."""

    def __init__(self, crawler: Crawler) -> None:
        self._context = context = context_of(crawler)
        self._stats = crawler.stats
        self._path = artifacts.feed_path(context.home, context.job.name, context.run.id)
        self._named = None
        self._exporting: asyncio.Task[None] | None = None
        if crawler.settings.getdict("FEEDS"):
            from scrapy.extensions.feedexport import FeedExporter

            try:
                self._named = FeedExporter(crawler)
            except NotConfigured:
                raise WmspiderError("the feed's format or place is not supported") from None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        self = cls(crawler)
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._write, signals.item_scraped)
        crawler.signals.connect(self._close, signals.spider_closed)
        return self

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._context.faults.fail(
                WmspiderError(f"cannot write the feed: {error.strerror}", path=error.filename)
            )
        except Exception as error:
            self._context.faults.fail(error)

    def _open(self, spider: Spider) -> None:
        with self._writing():
            self._path.write_bytes(b"")
            if self._named:
                self._named.open_spider(spider)
        if self._context.clipping.searcher:
            self._exporting = asyncio.create_task(self._export_clips(spider))

    async def _export_clips(self, spider: Spider) -> None:
        """From the store, since a clip may be made after its page has left the pipelines."""
        context, after, is_last = self._context, self._context.clipping.last_clip, False
        while not is_last:
            with suppress(TimeoutError):
                await asyncio.wait_for(context.clipping.is_finished.wait(), 1)
            is_last = context.clipping.is_finished.is_set()
            with self._writing():
                while made := await in_store_thread(reading.made_by, context.store, context.run.id, after):
                    after = made[-1].id
                    for clip in made:
                        self._write(_clip_item(context.job.name, clip), spider)

    def _write(self, item: Any, spider: Spider) -> None:
        with self._writing():
            with self._path.open("a", encoding="utf-8", errors="replace", newline="") as file:
                file.write(json.dumps(ItemAdapter(item).asdict(), ensure_ascii=False) + "\n")
            if self._named:
                self._named.item_scraped(item, spider)

    async def _close(self, spider: Spider) -> None:
        if self._exporting:
            await self._exporting
        if not self._named:
            return
        with self._writing():
            compat.flush_feeds(self._named)
            await self._named.close_spider(spider)
        if any(name.startswith("feedexport/failed_count") for name in self._stats.get_stats()):
            self._context.faults.fail("the feed could not be stored")
