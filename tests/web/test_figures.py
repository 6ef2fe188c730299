"""The mentions page: its counts, its pages, its marks and its exports agree with each other."""

import csv
import io
from dataclasses import replace

import openpyxl
import pytest
from werkzeug.datastructures import MultiDict

from tests.support import stored
from tests.support.waiting import dead_url
from tests.web.test_mentions import DAY, client, db, found, lines  # noqa: F401
from wmspider.items import Copy
from wmspider.store import retention
from wmspider.store.findings import mentions
from wmspider.web import concordance

# ruff: noqa: F811


def ids(page):
    return [int(line.get("id").removeprefix("mention-")) for line in page.find_class("line")]


def follow(client, page, relation):
    return next((client.page(link) for link in page.xpath(f"//a[@rel='{relation}']/@href")), None)


def press(client, page, label):
    (button,) = page.xpath(f"//button[starts-with(., '{label}')]")
    form = next(button.iterancestors("form"))
    sent = MultiDict([*form.form_values(), (button.get("name", ""), button.get("value", ""))])
    return client.page(client.post(form.get("action"), data=sent).location)


def unread(db):
    return mentions.totals(db, mentions.Filter()).unread


def bars(page):
    return page.xpath("//rect[@class='some']/title/text()")


def exported(client, page, kind):
    return client.get(page.xpath(f"//a[contains(@href, '/mentions.{kind}')]/@href")[0]).data


@pytest.fixture
def many(db):
    found(db, *(f"Broj {number} Tadić." for number in range(120)))


@pytest.mark.parametrize("query", ["", "sort=left", "sort=match&unread=1"])
def test_pages_hold_still_while_mentions_arrive_and_are_read(client, db, many, query):
    pages = [client.page(f"/mentions?{query}")]
    rows = list(csv.DictReader(io.StringIO(exported(client, pages[0], "csv").decode("utf-8-sig"))))
    found(db, "0 Tadić.", "Broj 50 i Tadić.", "Žuri Tadić.")
    assert exported(client, pages[0], "jsonl").count(b"\n") == 120
    pages.append(follow(client, pages[0], "next"))
    assert ids(follow(client, pages[1], "prev")) == ids(pages[0])
    assert follow(client, follow(client, pages[1], "prev"), "prev") is None
    mentions.mark(db, ids(pages[0])[:7] + ids(pages[1])[-1:])
    pages.append(follow(client, pages[1], "next"))
    shown = [line.text_content() for page in pages for line in page.find_class("kwic")]
    assert (shown, follow(client, pages[2], "next")) == ([row["sentence"] for row in rows], None)


def test_a_sorted_export_holds_what_the_screen_has_no_room_for(client, db, monkeypatch):
    monkeypatch.setattr(concordance, "MOST_SORTED", 2)
    found(db, "B Tadić.", "C Tadić.", "A Tadić.")
    rows = csv.DictReader(io.StringIO(client.get("/mentions.csv?sort=left").text))
    assert [row["left"] for row in rows] == ["A ", "B ", "C "]


def test_marking_many_spares_what_was_not_shown_and_can_be_undone(client, db, many):
    mentions.mark(db, [60])
    first = client.page("/mentions")
    found(db, "Tadić kasnije.")
    marked = press(client, follow(client, first, "next"), "Mark this page as read")
    assert (unread(db), "49 mentions are marked" in marked.text_content()) == (71, True)
    second = press(client, marked, "Undo")
    assert (unread(db), mentions.by_id(db, [60])[0].is_read) == (120, True)
    marked = press(client, second, "All pages (119)")
    assert lines(client, "unread=1") == ["Tadić kasnije."]
    press(client, marked, "Undo")
    assert unread(db) == 120


@pytest.mark.parametrize(
    ("query", "totals", "chart"),
    [
        ("", "3 mentions · 2 unread", ["14 Jan: 2", "15 Jan: 1"]),
        ("text=nisu", "2 mentions of 3 · 2 unread", ["14 Jan: 1", "15 Jan: 1"]),
        ("unread=1&job=news", "1 mention of 2 · 1 unread", ["14 Jan: 1"]),
        ("since=2027-01-15", "1 mention of 3 · 1 unread", ["15 Jan: 1"]),
        ("run=1", "2 mentions · 1 unread", ["14 Jan: 2"]),
        ("author=ana", "0 mentions of 3 · 0 unread", []),
    ],
)
def test_the_counts_and_the_chart_follow_the_filter(client, db, query, totals, chart):
    db.clock.now -= DAY
    found(db, "Tadić u Čačku.", "Tadić u Nišu.")
    db.clock.now += DAY
    found(db, "Tadić opet u Nišu.", job="other")
    mentions.mark(db, [1])
    page = client.page(f"/mentions?{query}")
    assert (page.get_element_by_id("totals").text, bars(page)) == (totals, chart)


@pytest.mark.parametrize(
    ("zone", "midnight"), [("Asia/Kolkata", 1_800_037_800), ("Asia/Kathmandu", 1_800_036_900)]
)
def test_a_day_starts_at_midnight_in_any_zone(client, db, workspace, zone, midnight):
    workspace.job(url=dead_url())
    client.set_cookie("zone", zone)
    db.clock.now = midnight - 1
    for word in ("pre", "tada", "posle"):
        found(db, f"Tadić {word}.")
    for path in ("/", "/mentions", "/mentions?unread=1"):
        assert bars(client.page(path)) == ["15 Jan: 1", "16 Jan: 2"], path


def test_the_chart_forgets_expired_mentions(client, db):
    found(db, "Tadić jedan.")
    db.clock.now += 600
    found(db, "Tadić dva.")
    db.clock.now += 2 * DAY
    assert retention.expire(db, "news", 2 * DAY + 300) == 1
    assert bars(client.page("/mentions")) == ["15 Jan: 1"]


@pytest.mark.parametrize("typed", ["Dokovic", "Djokovic", "ђоковић", "Dordje+Đoković", "dorde"])
def test_the_filter_takes_any_spelling_of_dj(client, db, typed):
    found(db, "Tadić i Đorđe Đoković.", "Tadić, dakle.")
    assert (lines(client, f"text={typed}"), lines(client, "text=đak")) == (["Tadić i Đorđe Đoković."], [])


def test_a_filter_that_cannot_match_says_why(client, db):
    found(db, "Tadić je stigao.")
    reply = client.get("/mentions?job=nwes")
    assert (reply.status_code, "Did you mean news?" in reply.text) == (404, True)
    for prefix in ("", "published_"):
        assert (
            "From is later than To"
            in client.get(f"/mentions?{prefix}since=2027-01-02&{prefix}until=2027-01-01").text
        )


def test_new_arrivals_are_those_of_the_filter_and_their_link_keeps_it(client, db):
    found(db, "Tadić u Nišu.")
    live = client.page("/mentions?text=nisu&sort=left").get_element_by_id("arrivals").get("data-from")
    found(db, "Tadić opet u Nišu.", "Tadić u Čačku.")
    (link,) = client.page(live).iter("a")
    assert (link.text, link.get("href")) == ("1 new mention has arrived", "/mentions?text=nisu&sort=left")


@pytest.mark.parametrize(
    ("markup", "sentence", "block"),
    [
        ("<h1>Tadić u Nišu</h1><p>Sa Tadićem.<p id=it>Tadić", "Tadić", None),
        ("<p>Juče Tadić kaže. Da.<p id=it>Tadić kaže.<p>Tadić kaže. Ne.", "Tadić kaže.", None),
        ("<p>Prvi. Tadić kaže.<p id=it>Drugi. Tadić kaže.", "Tadić kaže.", "Drugi. Tadić kaže."),
        ("<p title='Boris Tadić >'>Ne.<p id=it>A &amp; <b>Boris</b> Ta<i>dić</i>.", "A & Boris Tadić.", None),
    ],
)
def test_both_views_of_a_saved_page_mark_the_right_occurrence(client, db, markup, sentence, block):
    mention = stored.mention("http://a.test/", sentence, block=block)
    found(db, mention, url=mention.url, copy=Copy(markup.encode(), "text/html", ".html", "utf-8"))
    assert client.page("/mentions/1").get_element_by_id("match").text_content() == (block or sentence)
    layout = client.page("/mentions/1/layout")
    assert "".join(layout.xpath("//*[@id='it']//mark//text()")) == "".join(layout.xpath("//mark//text()"))
    assert "".join(layout.xpath("//mark//text()")) == mention.match


def test_the_html_export_names_its_query_and_period_and_repeats_no_sentence(client, db, workspace):
    workspace.job(url=dead_url(), query="<<^Tadić>>", unless="Dušan")
    for day in range(3):
        sentence = f"Tadić i Tadićev broj {day}."
        first, second = (stored.mention("http://a.test/", sentence, word) for word in ("Tadić", "Tadićev"))
        found(db, first, replace(second, span=(8, 15)), url=f"http://a.test/{day}")
        db.clock.now += DAY
    report = client.page("/mentions.html?since=2027-01-01&text=broj")
    facts = {each.text: each.getnext().text for each in report.iter("dt")}
    assert facts == {
        "Query of news": "<<^Tadić>>, except Dušan",
        "Period": "2027-01-01 – 2027-01-17 (Europe/Belgrade)",
        "Text": "broj",
    }
    assert [each.xpath("mark/text()") for each in report.iter("blockquote")] == [["Tadić", "Tadićev"]] * 3
    report = client.page("/mentions.html?sort=match")
    assert (report.xpath("//mark/text()"), report.xpath("//h2")) == (["Tadić"] * 3 + ["Tadićev"] * 3, [])


def test_the_spreadsheet_leaves_dialogue_as_it_is(client, db):
    stored.record(db, stored.article("http://a.test/1", "- Tadić je stigao.", published="2027-01-02"))
    book = openpyxl.load_workbook(io.BytesIO(exported(client, client.page("/mentions"), "xlsx")))
    row = {heading.value: cell for heading, cell in zip(*book.active.rows, strict=True)}
    assert [str(row[name].value) for name in ("left", "found_at", "published")] == [
        "- ",
        "2027-01-15 09:00:00",
        "2027-01-02 00:00:00",
    ]
    assert row["url"].hyperlink.target == "http://a.test/1"
