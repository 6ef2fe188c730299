"""Rows as an Excel workbook. Dates are dates, and text is neither taken for a formula nor altered."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Excel's own limits.
_LONGEST_TEXT = 32_767
_LONGEST_URL = 2079
_MOST_LINKS = 65_530
_MOST_ROWS = 1_048_575


class Link(NamedTuple):
    """Shown as plain text unless `url` is a web address that Excel can hold."""

    url: str
    text: str


Cell = str | float | date | Link | None


def workbook(
    columns: Mapping[str, int],
    rows: Iterable[Sequence[Cell]],
    name: str,
    most_rows: int = _MOST_ROWS,
    finish: Callable[[Any], None] = lambda book: None,
) -> Iterator[bytes]:
    """The file in pieces, in bounded memory. `columns` gives each heading's width in characters.

    A time is written as its own clock shows it. Rows that a sheet has no room for go to further sheets,
    and text that a cell has no room for goes on after the last column. `finish` may add sheets of its own.
    """
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as file:
        options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True, "tmpdir": scratch}
        with Workbook(file, options) as book:
            sheet = _Sheet(book, name, columns)
            for row in rows:
                if sheet.rows == most_rows:
                    sheet = _Sheet(book, f"{name} {len(book.worksheets()) + 1}", columns)
                sheet.add(row)
            finish(book)
        file.seek(0)
        while piece := file.read(65_536):
            yield piece


class _Sheet:
    def __init__(self, book: Any, name: str, columns: Mapping[str, int]) -> None:
        self.rows = 0
        self._sheet = book.add_worksheet(name)
        self._day = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._time = book.add_format({"num_format": "yyyy-mm-dd hh:mm", "align": "left"})
        self._plain = book.add_format()
        for column, width in enumerate(columns.values()):
            self._sheet.set_column(column, column, width)
        for column, heading in enumerate(columns):
            self._sheet.write_string(0, column, heading, book.add_format({"bold": True, "bottom": 1}))
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, _MOST_ROWS, len(columns) - 1)

    def add(self, row: Sequence[Cell]) -> None:
        self.rows += 1
        cells = list(row)
        for column, cell in enumerate(cells):
            if isinstance(cell, Link):
                cell = None if self._link(column, cell) else cell.text
            if isinstance(cell, date) and cell.year < 1900:  # before Excel's calendar
                cell = cell.isoformat()
            if isinstance(cell, str):
                self._text(column, cell[:_LONGEST_TEXT])
                cells += filter(None, [cell[_LONGEST_TEXT:]])
            elif isinstance(cell, date):
                shape = self._time if isinstance(cell, datetime) else self._day
                self._sheet.write_datetime(self.rows, column, cell, shape)
            elif cell is not None:
                self._sheet.write_number(self.rows, column, cell)

    def _link(self, column: int, link: Link) -> bool:
        # XlsxWriter escapes the address, which can make it longer.
        fits = len(link.url) + 2 * sum(map(link.url.count, ' "%<>[]^`{}')) <= _LONGEST_URL
        fits = fits and self._sheet.hlink_count < _MOST_LINKS and len(link.text) <= _LONGEST_TEXT
        if not (fits and link.url.startswith(("http://", "https://")) and link.url.isprintable()):
            return False
        self._sheet.write_url(self.rows, column, link.url)
        self._text(column, link.text or link.url, self._sheet.default_url_format)
        return True

    def _text(self, column: int, text: str, shape: Any = None) -> None:
        write_text(self._sheet, self.rows, column, text, shape or self._plain)


def write_text(sheet: Any, row: int, column: int, text: str, shape: Any) -> None:
    text = text.encode(errors="replace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[:1], shape, text[1:])
    elif text:
        sheet.write_string(row, column, text, shape)
