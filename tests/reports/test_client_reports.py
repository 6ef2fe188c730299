import base64
import zipfile
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from zoneinfo import ZoneInfo

import lxml.html
import openpyxl
import pytest

from tests.support.reports import LOGO, clip, pdf_text
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.reports.client import agency, contents, files
from wmspider.reports.client.agency import Agency, Logo

ZONE = ZoneInfo("Europe/Belgrade")
OURS = Agency("Kliping Čačak", "desk@example.org", Logo("png", LOGO))
HOSTILE = ["=1+1", "<script>alert(1)</script>", '#read("report.json") *a* $x$ @b', "<r>x</r>"]


def at(text):
    return text and datetime.fromisoformat(text).replace(tzinfo=ZONE).timestamp()


def composed(clips, since="2026-12-21", until="2026-12-28", language="en", title="Banka Morava"):
    clips = sorted(clips, key=lambda each: each.cursor, reverse=True)
    frame = contents.Frame(title, at(since), at(until), ZONE, language)
    return contents.compose(frame, OURS, clips, at("2026-12-28 08:00")), clips


def written(ending, clips, **options):
    report, clips = composed(clips, **options)
    return b"".join(files.write(report, ending, clips))


def text_of(ending, body):
    if ending == "xlsx":
        book = openpyxl.load_workbook(BytesIO(body))
        return " ".join(str(cell) for sheet in book for row in sheet.values for cell in row if cell)
    return (
        pdf_text(body)
        if ending == "pdf"
        else " ".join(lxml.html.fromstring(body).body.text_content().split())
    )


def test_totals_and_charts_count_local_days_and_add_up():
    report, _ = composed(
        [
            clip(1, "2026-12-20T23:30:00Z", tone="negative"),
            clip(2, "2026-12-21", story_id=1, outlet="Dnevnik"),
            clip(3, "2026-12-27T22:59:00Z"),
            clip(4, "2026-12-20"),
        ]
    )
    assert report.totals == [(4, "clips"), (3, "stories"), (2, "outlets"), (4, "mentions")]
    assert [bar.clips for bar in report.timeline.bars] == [1, 2, 0, 0, 0, 0, 0, 1]
    assert report.timeline.bars[0].label == "Earlier" and report.late.endswith(": 1.")
    assert {chart.title: {bar.label: bar.clips for bar in chart.bars} for chart in report.breakdowns} == {
        "Outlets": {"Glasnik": 3, "Dnevnik": 1},
        "Tone": {"positive": 0, "neutral": 0, "negative": 1, "not rated": 3},
        "Authors": {"Ana Ilić": 4},
    }


def test_a_story_is_one_entry_with_its_earliest_outlet_first():
    clips = [clip(1, "2026-12-23", outlet="Drugi"), clip(2, "2026-12-22", story_id=1, outlet="Prvi"), clip(3)]
    entries = lxml.html.fromstring(written("html", clips)).findall(".//article")
    assert [each.xpath(".//p/b/text()") for each in entries] == [["Glasnik"], ["Prvi", "Drugi"]]


@pytest.mark.parametrize(
    ("since", "until", "language", "period", "bars"),
    [
        ("2026-12-21", "2026-12-28", "sr", "21. – 27. decembar 2026.", 7),
        ("2026-12-24", "2026-12-25", "sr-Cyrl", "24. децембар 2026.", 0),
        ("2026-10-01", "2027-01-01", "en", "1 October – 31 December 2026", 14),
        ("2026-01-01", "2027-02-01", "en", "1 January 2026 – 31 January 2027", 13),
        ("2026-12-23 18:00", "2026-12-24 18:00", "en", "23 December 2026 18:00 – 24 December 2026 18:00", 0),
        ("1970-01-02", "2999-01-01", "en", "2 January 1970 – 31 December 2998", 0),
        (None, None, "en", "24 December 2026", 0),
        ("2026-12-21", None, "en", "21 – 28 December 2026", 8),
    ],
)
def test_a_period_is_named_and_charted(since, until, language, period, bars):
    report, _ = composed([clip(1)], since, until, language)
    assert (report.period, len(report.timeline.bars) if report.timeline else 0) == (period, bars)


@pytest.mark.parametrize("ending", ["html", "pdf", "xlsx"])
def test_each_format_is_in_the_language_and_leaves_text_as_it_is(ending):
    clips = [clip(n, title=title, outlet=title, tags=("tajna",)) for n, title in enumerate(HOSTILE)]
    clips += [clip(9, title="Ђорђе и đak", url="javascript:alert(1)", status="deleted", tone="positive")]
    clips += [clip(10, title="\x00\x1b 漢字 😀 " + "x" * 400, url="https://news.example/" + "ž" * 9000)]
    body = written(ending, clips, language="sr-Cyrl", title="=Тема")
    text = text_of(ending, body)
    for expected in (
        *HOSTILE,
        "=Тема",
        "Ђорђе и đak",
        "Kliping Čačak",
        "обрисано после",
        "позитиван",
        "објава",
    ):
        assert expected in text
    assert "tajna" not in text and b'href="javascript' not in body and b"<script" not in body
    assert {"pdf": b"/Subtype/Image", "xlsx": b"xl/media/image1.png", "html": base64.b64encode(LOGO)}[
        ending
    ] in body.replace(b" ", b"")


@pytest.mark.parametrize("ending", ["html", "pdf", "xlsx"])
def test_a_period_without_clips_has_a_report(ending):
    text = text_of(ending, written(ending, []))
    assert "21 – 27 December 2026" in text and (ending == "xlsx" or "no clips in this period" in text)


def test_the_workbook_has_dates_links_and_charts_but_no_formula():
    body = written("xlsx", [clip(1, "2026-12-22T08:15:00Z", title="=1+1"), clip(2, "2026-12-21")])
    rows = list(openpyxl.load_workbook(BytesIO(body))["Clips"].iter_rows(min_row=2))
    assert [row[0].value for row in rows] == [
        datetime.fromisoformat("2026-12-22 09:15"),
        datetime.fromisoformat("2026-12-21"),
    ]
    title = rows[0][2]
    assert (title.value, title.data_type, title.hyperlink.target) == ("=1+1", "s", "https://news.example/1")
    assert sum(name.startswith("xl/charts/chart") for name in zipfile.ZipFile(BytesIO(body)).namelist()) == 3


def test_a_long_report_says_what_it_leaves_out_and_counts_it():
    report, _ = composed(clip(n, outlet=f"List {n % 20}") for n in range(contents.MOST_LISTED + 20))
    assert (len(report.stories), report.totals[0][0]) == (2000, 2020)
    assert "2000 of 2020" in report.unlisted
    assert report.breakdowns[0].bars[-1][:2] == ("Others", 13 * 101)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_the_agency_s_file_is_read_as_people_save_it(tmp_path, encoding):
    (tmp_path / "slike").mkdir()
    (tmp_path / "slike" / "znak.png").write_bytes(LOGO)
    text = 'Name = "Kliping Čačak" \r\ncontact = “desk@example.org”\r\nlogo = "slike\\znak.png"'
    (tmp_path / "agency.toml").write_bytes(text.encode(encoding))
    assert agency.load(Home(tmp_path)) == OURS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('nmae = "x"', "nmae: no such field"),
        ("name = 5", "name: must be text"),
        (f'name = "{"x" * 201}"', "name: must be at most 200"),
        ('logo = "gone.png"', "logo: No such file"),
        ('logo = "cut.png"', "logo: a logo must be"),
        ('logo = "agency.toml"', "logo: a logo must be"),
    ],
)
def test_a_mistake_in_the_agency_s_file_is_placed(tmp_path, line, cause):
    (tmp_path / "cut.png").write_bytes(LOGO[:40])
    (tmp_path / "agency.toml").write_text(f'contact = "x"\n{line}\n')
    with pytest.raises(WmspiderError, match=f"agency.toml:2: {cause}"):
        agency.load(Home(tmp_path))


@pytest.mark.parametrize("ending", ["pdf", "html", "xlsx"])
def test_a_report_names_its_time_zone_and_dates_every_clip(ending):
    text = text_of(ending, written(ending, [replace(clip(1), published=None)]))
    assert "Times are in Europe/Belgrade" in text
    assert ("2026-12-24" if ending == "xlsx" else "seen 24 December 2026") in text
