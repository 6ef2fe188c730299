"""Feed exports: the run's own JSON Lines file, and those that `-O` names."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.exporters import BaseItemExporter, XmlItemExporter

from wmspider.crawl.ledger import ledger_of
from wmspider.errors import WmspiderError
from wmspider.reports.cells import as_text
from wmspider.run import artifacts

_COLUMNS = ("job", "url", "title", "fetched_at", "left", "match", "right", "sentence", "output", "link")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Feeds:
    """Stands in for Scrapy's feed extension, which only logs a failure and lets the run succeed."""

    def __init__(self, crawler: Crawler) -> None:
        self._ledger = ledger = ledger_of(crawler)
        self._stats = crawler.stats
        self._path = artifacts.feed_path(ledger.home, ledger.job.name, ledger.run.id)
        self._named = None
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
            self._ledger.fail(WmspiderError(f"cannot write the feed: {error.strerror}", path=error.filename))
        except Exception as error:
            self._ledger.fail(error)

    def _open(self, spider: Spider) -> None:
        with self._writing():
            self._path.write_bytes(b"")
            if self._named:
                self._named.open_spider(spider)

    def _write(self, item: Any, spider: Spider) -> None:
        with self._writing():
            with self._path.open("a", encoding="utf-8", errors="replace", newline="") as file:
                file.write(json.dumps(ItemAdapter(item).asdict(), ensure_ascii=False) + "\n")
            if self._named:
                self._named.item_scraped(item, spider)

    async def _close(self, spider: Spider) -> None:
        if not self._named:
            return
        with self._writing():
            for slot in self._named.slots:
                if slot.file and not slot.file.closed:
                    slot.file.flush()
            await self._named.close_spider(spider)
        if any(name.startswith("feedexport/failed_count") for name in self._stats.get_stats()):
            self._ledger.fail("the feed could not be stored")


class CsvExporter(BaseItemExporter):
    """A mention a row. A new file starts with a BOM, by which Excel knows UTF-8, and with the header."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._columns = list(self.fields_to_export or _COLUMNS)

    def start_exporting(self) -> None:
        if not (self._file.seekable() and self._file.tell()):
            self._file.write("\ufeff".encode())
            self._write(self._columns)

    def export_item(self, item: Any) -> None:
        page = ItemAdapter(item)
        for mention in page["mentions"]:
            row = {**mention, "link": mention["url"], **page}
            self._write([as_text(row.get(column) or "") for column in self._columns])

    def _write(self, cells: list[str]) -> None:
        line = io.StringIO()
        csv.writer(line).writerow(cells)
        self._file.write(line.getvalue().encode(errors="replace"))


class XmlExporter(XmlItemExporter):
    """Leaves out the characters that XML cannot hold, and writes no output as an empty element."""

    def export_item(self, item: Any) -> None:
        super().export_item(_for_xml(ItemAdapter(item).asdict()))


def _for_xml(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _for_xml(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_for_xml(inner) for inner in value]
    return _NOT_XML.sub("", "" if value is None else str(value))
