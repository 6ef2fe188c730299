"""The CSV and XML formats of feed exports."""

from __future__ import annotations

import csv
import io
import re
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter, XmlItemExporter

from wmspider.reports.cells import as_text

_COLUMNS = ("job", "url", "title", "fetched_at", "left", "match", "right", "sentence", "output", "link")
_ADDED = ("role", "outlet", "published", "authors")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class CsvExporter(BaseItemExporter):
    """A mention a row. A new file starts with a BOM, by which Excel knows UTF-8, and with the header."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._columns = list(self.fields_to_export or _COLUMNS + _ADDED)

    def start_exporting(self) -> None:
        if not (self._file.seekable() and self._file.tell()):
            self._file.write("\ufeff".encode())
            self._write(self._columns)
        elif not self.fields_to_export and isinstance(name := getattr(self._file, "name", None), str):
            with open(name, encoding="utf-8-sig", errors="replace") as existing:
                if existing.readline(1000).strip() == ",".join(_COLUMNS):  # an earlier release began it
                    self._columns = list(_COLUMNS)

    def export_item(self, item: Any) -> None:
        page = ItemAdapter(item)
        for mention in page["mentions"]:
            row = {
                **mention,
                "link": mention["url"],
                "authors": ", ".join(mention.get("authors", ())),
                **page,
            }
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
    if isinstance(value, list | tuple):
        return [_for_xml(inner) for inner in value]
    return _NOT_XML.sub("", "" if value is None else str(value))
