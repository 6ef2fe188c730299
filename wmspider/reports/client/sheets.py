"""A report as a workbook: a row for each clip, and a sheet of totals and charts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from functools import partial
from io import BytesIO
from typing import Any

from wmspider.reports import view, xlsx
from wmspider.reports.client.charts import COLOURS, Chart
from wmspider.reports.client.contents import Frame, Report, flags
from wmspider.reports.language import translations
from wmspider.store.clips.reading import Clip

_COLUMNS = {
    "Published": 17,
    "Outlet": 20,
    "Title": 60,
    "Authors": 22,
    "Tone": 11,
    "Story": 8,
    "Mentions": 13,
    "Sentences": 80,
    "Remark": 24,
    "Address": 45,
    "Found": 17,
}
_CHART_ROWS = 14
_LOGO = (240, 64)  # the most pixels


def workbook(report: Report, clips: Iterable[Clip]) -> Iterator[bytes]:
    _ = translations(report.frame.language).gettext
    columns = {_(heading): width for heading, width in _COLUMNS.items()}
    rows = (_row(clip, report.frame) for clip in clips)
    return xlsx.workbook(columns, rows, _("Clips"), finish=partial(_add_summary, report))


def _row(clip: Clip, frame: Frame) -> list[xlsx.Cell]:
    published: date | None = None
    if clip.published:
        moment = datetime.fromisoformat(clip.published)
        moment = moment.astimezone(frame.zone) if moment.tzinfo else moment
        published = moment if clip.has_time else moment.date()
    return [
        published,
        clip.outlet,
        xlsx.Link(clip.url, clip.title),
        ", ".join(clip.authors),
        clip.tone and translations(frame.language).gettext(clip.tone),
        clip.story_id,
        len(clip.mentions),
        "\n".join(dict.fromkeys(mention.sentence for mention in clip.mentions)),
        ", ".join(flags(clip, frame.language)),
        xlsx.Link(clip.url, view.place(clip.url)),
        datetime.fromtimestamp(clip.found_at, frame.zone),
    ]


def _add_summary(report: Report, book: Any) -> None:
    _, agency = translations(report.frame.language).gettext, report.agency
    book.set_properties({"title": report.frame.title, "author": agency.name})
    book.worksheets()[0].set_landscape()
    sheet = book.add_worksheet(_("Summary"))
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    sheet.set_column(0, 0, 34)
    plain, bold = book.add_format(), book.add_format({"bold": True, "font_color": COLOURS[""]})
    large = book.add_format({"bold": True, "font_size": 18})
    if agency.logo:
        _add_logo(sheet, agency.logo.body)
    lines = [(agency.name, bold), (agency.contact, plain), ("", plain), (_("Media report"), bold)]
    lines += [(report.frame.title, large), (report.period, plain), (report.made, plain)]
    lines.append((report.late or "", plain))
    for row, (text, shape) in enumerate(lines):
        xlsx.write_text(sheet, row, 0, text, shape)
    for row, (count, noun) in enumerate(report.totals, len(lines) + 1):
        xlsx.write_text(sheet, row, 0, noun, plain)
        sheet.write_number(row, 1, count, bold)
    top = len(lines) + len(report.totals) + 2
    for chart in filter(None, [report.timeline, *report.breakdowns]):
        xlsx.write_text(sheet, top, 0, chart.title, bold)
        for row, bar in enumerate(chart.bars, top + 1):
            xlsx.write_text(sheet, row, 0, bar.label, plain)
            sheet.write_number(row, 1, bar.clips)
        drawn = _drawn(book, chart, sheet.name, top + 1, is_upright=chart is report.timeline)
        sheet.insert_chart(top, 3, drawn, {"description": chart.title})
        top += max(len(chart.bars) + 2, _CHART_ROWS)


def _add_logo(sheet: Any, body: bytes) -> None:
    from xlsxwriter.image import Image

    image = Image(BytesIO(body))
    width, height = image.width * 96 / image.x_dpi, image.height * 96 / image.y_dpi
    scale = min(_LOGO[0] / width, _LOGO[1] / height)
    sheet.insert_image(0, 7, image, {"x_scale": scale, "y_scale": scale})


def _drawn(book: Any, chart: Chart, sheet: str, first: int, *, is_upright: bool) -> Any:
    drawn, last = book.add_chart({"type": "column" if is_upright else "bar"}), first + len(chart.bars) - 1
    series = {
        "categories": [sheet, first, 0, last, 0],
        "values": [sheet, first, 1, last, 1],
        # Rows that are already written cannot be read back, and previews draw from these.
        "categories_data": [bar.label for bar in chart.bars],
        "values_data": [bar.clips for bar in chart.bars],
        "points": [{"fill": {"color": bar.colour}} for bar in chart.bars],
        "data_labels": {"value": True, "num_format": "#,##0;;"},
        "gap": 40,
    }
    drawn.add_series(series)
    hidden = {"visible": False, "major_gridlines": {"visible": False}, "min": 0}
    drawn.set_x_axis({} if is_upright else hidden)
    drawn.set_y_axis(hidden if is_upright else {"reverse": True})
    drawn.set_legend({"none": True})
    drawn.set_title({"name": chart.title, "name_font": {"size": 11}})
    drawn.set_size({"width": 520, "height": 20 * (_CHART_ROWS - 1)})
    return drawn
