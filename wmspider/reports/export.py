"""Stored mentions as a file. Each format is written as it goes, in bounded memory."""

from __future__ import annotations

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator
from datetime import date, datetime, tzinfo

from wmspider.reports import view, xlsx
from wmspider.reports.about import About
from wmspider.reports.cells import as_text
from wmspider.store.findings.mentions import StoredMention
from wmspider.text.times import iso

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": xlsx.MEDIA_TYPE,
    "jsonl": "application/x-ndjson",
    "html": "text/html; charset=utf-8",
}
_TEXTS = (
    "left",
    "match",
    "right",
    "sentence",
    "output",
    "title",
    "url",
    "page_url",
    "role",
    "outlet",
    "published",
)
_WIDTHS = {"job": 14, "found_at": 17} | dict.fromkeys((*_TEXTS, "authors"), 18)
_WIDTHS |= dict.fromkeys(("left", "right", "sentence", "title", "url"), 50)
_LONGEST_CELL = 32_000  # Excel spills a longer one into the next rows
_CHUNK = 65_536
_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # some readers end a line at these


def export(
    form: str,
    mentions: Iterable[StoredMention],
    *,
    title: str,
    zone: tzinfo,
    about: About,
    separator: str = ",",
) -> Iterator[bytes]:
    """`title` and `about` head the HTML report. JSON Lines gives times in UTC, the others in `zone`."""
    if form == "xlsx":
        return xlsx.workbook(_WIDTHS, (_cells(mention, zone) for mention in mentions), "Mentions")
    if form == "csv":
        pieces = _csv(mentions, zone, separator)
    else:
        pieces = _json_lines(mentions) if form == "jsonl" else _html(mentions, title, zone, about)
    return encoded(pieces, for_excel=form == "csv")


def encoded(pieces: Iterable[str], *, for_excel: bool = False) -> Iterator[bytes]:
    # Without the mark, Excel reads UTF-8 in the machine's own code page.
    chunk = bytearray(codecs.BOM_UTF8 if for_excel else b"")
    for piece in pieces:
        chunk += piece.encode(errors="replace")
        if len(chunk) >= _CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def csv_line(values: Iterable[object], separator: str) -> str:
    text, cells = io.StringIO(), (as_text(value)[:_LONGEST_CELL] for value in values)
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerow(cells)
    return text.getvalue()


def json_line(row: object) -> str:
    return json.dumps(row, ensure_ascii=False).translate(_BREAKS) + "\n"


def csv_time(moment: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(moment, zone):%Y-%m-%d %H:%M:%S}"


def _csv(mentions: Iterable[StoredMention], zone: tzinfo, separator: str) -> Iterator[str]:
    yield csv_line(["job", "found_at", *_TEXTS, "authors"], separator)
    for mention in mentions:
        values = [*(getattr(mention, name) for name in _TEXTS), ", ".join(mention.authors)]
        yield csv_line([mention.job, csv_time(mention.found_at, zone), *values], separator)


def _cells(mention: StoredMention, zone: tzinfo) -> list[xlsx.Cell]:
    cells: dict[str, xlsx.Cell] = {name: getattr(mention, name) for name in _WIDTHS}
    cells["found_at"] = datetime.fromtimestamp(mention.found_at, zone)
    cells["authors"] = ", ".join(mention.authors)
    cells["url"], cells["page_url"] = (xlsx.Link(url, url) for url in (mention.url, mention.page_url))
    if published := view.publication_time(mention.published, zone):
        cells["published"] = (datetime if " " in published else date).fromisoformat(published)
    return list(cells.values())


def _json_lines(mentions: Iterable[StoredMention]) -> Iterator[str]:
    for mention in mentions:
        row = {"job": mention.job, "found_at": iso(mention.found_at)}
        yield json_line(row | {name: getattr(mention, name) for name in (*_TEXTS, "authors")})


def _html(mentions: Iterable[StoredMention], title: str, zone: tzinfo, about: About) -> Iterator[str]:
    from wmspider.reports.rendering import built_in

    report = built_in("wmspider.reports").get_template("report.html")
    groups = ([each] for each in mentions) if about.order else [mentions]
    pages = (page for group in groups for page in view.pages(group, zone))
    return report.generate(title=title, pages=pages, about=about, period=about.period(zone), zone=zone)
