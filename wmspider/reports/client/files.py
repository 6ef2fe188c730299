"""A report as a file, and the letter that goes with it."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

from wmspider.reports.client import sheets, typesetting
from wmspider.reports.client.charts import Chart
from wmspider.reports.client.contents import Report
from wmspider.reports.language import LOCALES, translations
from wmspider.reports.rendering import built_in
from wmspider.store.clips.reading import Clip

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"  # all that the HTML needs
_MOST_LABELS = 8  # under a timeline
_LONG_WORD = re.compile(r"\S{40}(?=\S)")


def write(report: Report, ending: str, clips: Iterable[Clip]) -> Iterator[bytes]:
    """`clips` are those that the report was composed from. Only a workbook reads them."""
    if ending == "xlsx":
        return sheets.workbook(report, clips)
    return iter([_pdf(report) if ending == "pdf" else _html(report)])


def letter(report: Report) -> tuple[str, str]:
    """A subject and a text."""
    subject, _, text = _rendered(report, "letter.txt").partition("\n")
    return subject, text.strip()


def _html(report: Report) -> bytes:
    logo = report.agency.logo
    address = logo and f"data:image/{logo.kind};base64,{base64.b64encode(logo.body).decode()}"
    return _rendered(report, "report.html", logo=address, policy=POLICY).encode(errors="replace")


def _rendered(report: Report, template: str, **more: object) -> str:
    environment = built_in(__package__, report.frame.language)
    return environment.get_template(template).render(_values(report) | more)


def _pdf(report: Report) -> bytes:
    """Texts reach the template as data, so none of them can be taken for markup."""
    data = json.dumps(_breakable(_values(report)), ensure_ascii=False).encode(errors="replace")
    logo = {"logo": report.agency.logo.body} if report.agency.logo else {}
    source = files(__package__).joinpath("templates/report.typ").read_bytes()
    return typesetting.typeset(source, {"report.json": data, **logo})


def _breakable(value: Any) -> Any:
    """A word that is longer than a line would run off the page."""
    if isinstance(value, dict):
        return {key: each if key == "link" else _breakable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_breakable, value))
    return _LONG_WORD.sub("\\g<0>\u200b", value) if isinstance(value, str) else value


def _values(report: Report) -> dict[str, Any]:
    _ = translations(report.frame.language).gettext

    def drawn(chart: Chart, most_labels: int) -> dict[str, Any]:
        every = -(-len(chart.bars) // most_labels)
        bars = [
            bar._asdict()
            | {"figure": report.number(bar.clips), "share": bar.clips / chart.top, "named": at % every == 0}
            for at, bar in enumerate(chart.bars)
        ]
        return {"title": chart.title, "bars": bars}

    return {
        "language": LOCALES[report.frame.language].replace("_", "-"),
        "agency": report.agency.name,
        "contact": report.agency.contact,
        "logo": bool(report.agency.logo),
        "heading": _("Media report"),
        "title": report.frame.title,
        "period": report.period,
        "made": report.made,
        "totals": [{"figure": report.number(count), "noun": noun} for count, noun in report.totals],
        "late": report.late,
        "timeline": report.timeline and drawn(report.timeline, _MOST_LABELS),
        "breakdowns": [drawn(chart, len(chart.bars)) for chart in report.breakdowns],
        "stories": report.stories,
        "unlisted": report.unlisted,
        "words": {
            "stories": _("Stories"),
            "reprints": _("Also published by"),
            "nothing": _("There were no clips in this period."),
        },
    }
