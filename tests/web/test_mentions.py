import csv
import io
from dataclasses import replace
from email.message import EmailMessage

import feedparser
import lxml.html
import pytest
from sqlalchemy import event

from tests.extract.samples import page_of, pdf
from tests.support import stored
from tests.support.waiting import dead_url
from tests.web.conftest import client_of
from wmspider.items import Copy
from wmspider.store import erasure
from wmspider.store.crawling import runs
from wmspider.store.findings import mentions
from wmspider.web import concordance

DAY = 86400
MARKUP = '<script>alert(1)</script>"><img src=x>'


@pytest.fixture
def db(store):
    """These tests run on both databases."""
    return store


@pytest.fixture
def client(home, db):
    client = client_of(home, db)
    client.set_cookie("zone", "Europe%2FBelgrade")
    return client


def found(db, *sentences, job="news", url=None, **changes):
    visit = stored.read(url or f"http://a.test/{mentions.newest_id(db)}", *sentences)
    stored.record(db, replace(visit, **changes), job=job)
    db.clock.now += 1


def lines(client, query=""):
    return [line.text_content() for line in client.page(f"/mentions?{query}").find_class("kwic")]


def test_mentions_are_aligned_on_the_match_newest_first(client, db):
    found(db, "Juče je Tadić stigao.", title="Dolazak", url="http://a.test/1")
    for url in ("http://a.test/b", "http://a.test/c"):
        found(db, "Juče je Tadić stigao.", url=url)
    found(db, "Sa Tadićem o putevima.", url="http://a.test/d")
    newest, older = client.page("/mentions").find_class("line")
    assert newest.findtext(".//mark") == "Tadićem"
    assert [part.text_content() for part in older.find_class("kwic")[0]] == ["Juče je ", "Tadić stigao."]
    assert {link.text: link.get("href") for link in older.iter("a")} == {
        "Dolazak": "http://a.test/1",
        "saved copy": "/mentions/1",
        "also seen on 2 pages": "/mentions/1#seen",
    }


def test_filters_by_job_local_day_and_text(client, db):
    db.clock.now = 1_800_055_800  # 00:30 on 16 January in Belgrade, still the 15th in UTC
    found(db, "Tadić u Čačku.")
    found(db, "Tadić u Nišu.", job="other")
    db.clock.now += DAY
    found(db, "Tadić o 100% budžeta.")
    assert lines(client, "job=other") == ["Tadić u Nišu."]
    assert lines(client, "since=2027-01-16&until=2027-01-16&job=news") == ["Tadić u Čačku."]
    assert lines(client, "until=2027-01-15") == []
    assert lines(client, "text=ЧАЧКУ+tadic") == ["Tadić u Čačku."]
    assert lines(client, "text=%25") == lines(client, "run=3") == ["Tadić o 100% budžeta."]
    for query, counts in (("", ["16 Jan: 2", "17 Jan: 1"]), ("text=nisu", ["16 Jan: 1"])):
        assert client.page(f"/mentions?{query}").xpath("//rect[@class='some']/title/text()") == counts


def test_contexts_sort_by_the_nearest_word_in_serbian_order(client, db):
    order = [
        "Zato ana Tadić žuri.",
        "Ali cvet, Tadić đuska.",
        "Zato цвет Tadić džogira.",
        "Ah čaj Tadić dolazi.",
    ]
    order += ["A ćup Tadić bira."]
    found(db, *order[2:], *order[:2])
    assert lines(client, "sort=left") == order
    assert lines(client, "sort=right") == order[::-1]


def test_a_sort_says_when_it_leaves_mentions_out(client, db, monkeypatch):
    monkeypatch.setattr(concordance, "MOST_SORTED", 2)
    found(db, "A Tadić.", "B Tadić.", "C Tadić.")
    assert "Only the newest 2 are sorted" in client.get("/mentions?sort=left").text


def test_the_first_page_neither_counts_nor_skips_mentions(client, db):
    found(db, "Tadić je stigao.")
    asked = []
    event.listen(db.engine, "before_cursor_execute", lambda *call: asked.append((call[2], call[3])))
    for query in ("", "job=news", "unread=1", "job=news&unread=1"):
        client.page(f"/mentions?{query}")
    reads = [(sql, values) for sql, values in asked if "FROM mentions" in sql]
    assert len(reads) == 14
    for sql, values in reads:
        assert "count(" not in sql or "found_at >=" in sql  # the chart of the unread reads its own days
        if db.is_sqlite:
            with db.read() as connection:
                plan = str(connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all())
            assert "TEMP B-TREE" not in plan, sql


def test_marking_by_a_filter_spares_other_jobs_and_what_arrived_meanwhile(client, db):
    found(db, "Tadić jedan.", "Tadić dva.")
    found(db, "Tadić drugde.", job="other")
    found(db, "Tadić kasnije.")
    client.send("/mentions/mark?job=news", up_to="3")
    assert lines(client, "unread=1") == ["Tadić kasnije.", "Tadić drugde."]
    client.send("/mentions/mark", id="1", **{"as": "unread"})
    assert runs.job_states(db)["news"].unread == 2


def test_the_export_holds_what_is_shown_in_its_order(client, db):
    found(db, "B Tadić danas.", "A Tadić danas.", "C Tadić juče.")
    links = client.page("/mentions?text=danas&sort=left").xpath("//main//details//a/@href")
    replies = [client.get(link) for link in links]
    assert all(reply.headers["Content-Disposition"].startswith("attachment") for reply in replies)
    rows = csv.DictReader(io.StringIO(replies[1].data.decode("utf-8-sig")))
    assert [row["sentence"] for row in rows] == ["A Tadić danas.", "B Tadić danas."]


def test_page_text_stays_text(client, db, workspace):
    workspace.job(url=dead_url(), query=MARKUP)
    found(db, f"{MARKUP} Tadić \x01.", title=MARKUP, url="javascript:alert(1)")
    for path in (
        "/",
        "/mentions",
        "/mentions/1",
        "/jobs/news",
        "/jobs/news/edit",
        f"/mentions?text={MARKUP}",
    ):
        page = lxml.html.fromstring(client.get(path).text)
        assert page.xpath("//main//script | //main//img | //a[starts-with(@href, 'javascript')]") == []
    feed = feedparser.parse(client.get("/feeds/news.atom").data)
    assert (feed.bozo, feed.entries[0].title, feed.entries[0].link) == (
        0,
        MARKUP,
        "http://localhost/mentions/1",
    )


def mail():
    message = EmailMessage()
    message["From"], message["Subject"], message["Message-ID"] = "ana@example.org", "Vesti", "<1@example.org>"
    message.set_content("<p>Juče je Tadić stigao.</p><img src=x>", subtype="html", charset="iso-8859-2")
    return Copy(bytes(message), "message/rfc822", ".eml")


@pytest.mark.parametrize(
    "copy",
    [
        Copy("<p>Juče je Tadić stigao.".encode("cp1250"), "text/html", ".html", "cp1250"),
        Copy("<p>Juče je Tadić stigao.".encode("utf-16"), "text/html", ".html", "utf-16"),
        Copy("Juče je Tadić stigao.".encode(), "text/plain", ".txt", "utf-8"),
        mail(),
        Copy(pdf(page_of("Juče je Tadić stigao.")), "application/pdf", ".pdf"),
    ],
)
def test_a_saved_page_is_shown_as_text_and_downloaded_as_it_was(client, db, copy):
    found(db, "Juče je Tadić stigao.", copy=copy)
    paragraph = client.page("/mentions/1").get_element_by_id("match")
    assert (paragraph.text_content(), paragraph.findtext("mark")) == ("Juče je Tadić stigao.", "Tadić")
    original = client.get("/mentions/1/original")
    assert (original.data, original.mimetype) == (copy.body, "application/octet-stream")
    layout = client.get("/mentions/1/layout")
    assert "Tadić</mark> stigao" in layout.text if copy.extension == ".html" else layout.status_code == 404


def test_a_copy_that_cannot_be_read_is_explained(client, db):
    found(db, "Tadić jedan.", copy=Copy(b"%PDF-1.4\n1 0 obj\n\0", "application/pdf", ".pdf"))
    found(db, "Tadić dva.", copy=None)
    assert "cannot be shown" in client.get("/mentions/1").text
    assert "No copy" in client.get("/mentions/2").text


def test_erasing_a_job_leaves_nothing_of_it_and_all_of_the_others(db):
    for job in ("news", "other"):
        found(db, "Tadić je stigao.", job=job, url="http://a.test/")
    erasure.erase(db, "news")
    (kept,) = mentions.page_of(db, mentions.Filter(), 9)
    assert (kept.job, list(runs.job_states(db)), runs.history(db, "news")) == ("other", ["other"], [])
    assert mentions.copy(db, kept.copy)
    erasure.erase(db, "other")
    assert mentions.copy(db, kept.copy) is None
    assert len(stored.record(db, stored.read("http://a.test/", "Tadić je stigao."))) == 1


def test_mentions_show_their_articles_and_can_be_filtered_by_them(client, db):
    front = stored.article("http://a.test/", ("teaser", "Tadić stiže.", "http://a.test/1"), is_article=False)
    facts = {"published": "2020-03-01T23:30:00Z", "authors": (MARKUP, "Ана Липић")}
    page = stored.article("http://a.test/1", ("title", "Tadić stiže."), ("comment", "Tadiću!"), **facts)
    stored.record(db, front, page, stored.article("http://b.test/2", "Tadić ćuti."))

    def listed(query):
        return sorted(row["sentence"] for row in client.get(f"/api/mentions?{query}").json["items"])

    assert listed("role=title,body") == listed("role=title&role=body") == ["Tadić stiže.", "Tadić ćuti."]
    for query in ("outlet=a.test", "author=lipic", "published_since=2020-03-01&published_until=2020-03-01"):
        assert listed(query) == ["Tadić stiže.", "Tadiću!"]
    assert {client.get(f"/api/mentions?{q}").status_code for q in ("role=x", "published_since=juče")} == {400}
    (title,) = client.get("/api/mentions?role=title").json["items"]
    assert (title["outlet"], title["published"], title["authors"]) == (
        "a.test",
        facts["published"],
        [*facts["authors"]],
    )
    assert [client.get(title[name]).data for name in ("copy", "article_copy")] == [
        front.copy.body,
        page.copy.body,
    ]
    shown = lxml.html.fromstring(client.get("/mentions?role=title&role=lead&outlet=a.test").text)
    (line,) = shown.find_class("line")
    assert f"2 Mar 2020, 00:30 · {MARKUP}, Ана Липић" in line.text_content()
    assert "role=title,lead" in shown.xpath("//a[contains(@href, 'mentions.csv')]/@href")[0]
    assert "Tadiću!" in client.get(line.xpath(".//a[contains(@href, 'of=article')]/@href")[0]).text
