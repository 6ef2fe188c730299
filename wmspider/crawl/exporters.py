"""The CSV and XML formats of feed exports."""

from __future__ import annotations

import csv
import io
import re
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, XmlItemExporter

from wmspider.crawl.meta import context_of
from wmspider.reports.cells import as_text
from wmspider.run.log import logger

_COLUMNS = ("job", "url", "title", "fetched_at", "left", "match", "right", "sentence", "output", "link")
_ADDED = ("role", "outlet", "published", "authors")
_OF_CLIPS = ("topic", "clip", "story", "state")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class CsvExporter(BaseItemExporter):
    """A mention a row. A new file starts with a BOM, by which Excel knows UTF-8, and with the header.

    Clips' mentions are written only where a `topic` column tells them from the job's. By default that is
    for a job with no query, whose feed no program can have read for mentions.
    """

    def __init__(self, file: IO[bytes], *, for_clips: bool = False, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._columns = list(self.fields_to_export or _COLUMNS + _ADDED + (_OF_CLIPS if for_clips else ()))
        self._has_warned = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(file, for_clips=not context_of(crawler).job.has_query, **options)

    def start_exporting(self) -> None:
        if not (self._file.seekable() and self._file.tell()):
            self._file.write("\ufeff".encode())
            self._write(self._columns)
        elif not self.fields_to_export and isinstance(name := getattr(self._file, "name", None), str):
            with open(name, encoding="utf-8-sig", errors="replace") as existing:
                header = existing.readline(1000).strip().split(",")
            if tuple(header[: len(_COLUMNS)]) == _COLUMNS:  # another job or an earlier release began it
                self._columns = header

    def export_item(self, item: Any) -> None:
        page = ItemAdapter(item)
        for mention in self._of_clip(page["clip"]) if "clip" in page else page["mentions"]:
            row = {
                **mention,
                "link": mention["url"],
                "authors": ", ".join(mention.get("authors", ())),
                **{name: value for name, value in page.items() if name != "clip"},
            }
            self._write([as_text(row.get(column) or "") for column in self._columns])

    def _of_clip(self, clip: dict[str, Any]) -> list[dict[str, Any]]:
        if "topic" in self._columns:
            facts = {name: clip[name] for name in ("topic", "url", "outlet", "published", "authors", "state")}
            facts |= {"clip": str(clip["id"]), "story": str(clip["story"])}
            return [mention | facts for mention in clip["mentions"]]
        if not self._has_warned:
            logger.warning("This CSV feed has only the job's mentions; `wmspider clips TOPIC` gives clips")
            self._has_warned = True
        return []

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
    if isinstance(value, list | tuple):
        return [_for_xml(inner) for inner in value]
    return _NOT_XML.sub("", "" if value is None else str(value))
