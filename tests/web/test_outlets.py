"""Outlets from a list: what is found on their sites, the jobs that they get, and their table."""

import io
import random
import re
from datetime import UTC, datetime

import pytest

from tests.support import stored
from tests.support.site import Reply, Site, page
from tests.support.waiting import dead_url, eventually
from tests.web.test_topics import texts
from wmspider.frontier.scope import Scope
from wmspider.net.visit import Allowance
from wmspider.web.outlets import lists
from wmspider.web.outlets.discovery import survey

TEXT = (
    "Banka Morava je u ponedeljak otvorila novu poslovnicu u Kragujevcu i najavila povoljnije kredite.",
    "Krediti su namenjeni malim preduzećima, poljoprivrednicima i mladim bračnim parovima iz celog okruga.",
    "Zahtevi će se primati od početka sledeće godine, a odluka će se donositi u roku od sedam radnih dana.",
)


def xml(body):
    return Reply(f'<?xml version="1.0"?>{body}', headers={"Content-Type": "application/xml"})


def feed(*links):
    items = "".join(f"<item><title>Vest</title><link>{link}</link></item>" for link in links)
    return xml(f"<rss><channel><title>Najnovije</title>{items}</channel></rss>")


def sitemap(*links, news="<news:news><news:title>Vest</news:title></news:news>"):
    return xml("<urlset>" + "".join(f"<url><loc>{link}</loc>{news}</url>" for link in links) + "</urlset>")


def index(*links):
    return xml(
        "<sitemapindex>" + "".join(f"<sitemap><loc>{n}</loc></sitemap>" for n in links) + "</sitemapindex>"
    )


def robots(text):
    return Reply(text, headers={"Content-Type": "text/plain"})


def article(title, *paragraphs):
    now = datetime.now(UTC).isoformat(timespec="seconds")
    head = f'<meta property="article:published_time" content="{now}"><meta name="author" content="Ana Ilić">'
    body = "".join(f"<p>{each}</p>" for each in paragraphs or TEXT)
    return f'<meta charset="utf-8"><title>{title}</title>{head}<article><h1>{title}</h1>{body}</article>'


def front(*feeds, links=()):
    declared = "".join(f'<link rel=alternate type=application/rss+xml href="{each}">' for each in feeds)
    return '<meta property="og:site_name" content="Гласник">' + declared + page("Naslovna", links=links)


def portal(site):
    site.pages |= {
        "/robots.txt": robots(f"Sitemap: {site.url}/news.xml"),
        "/": front("/rss"),
        "/rss": feed(f"{site.url}/vesti/1"),
        "/news.xml": sitemap(f"{site.url}/vesti/1"),
        "/vesti/1": article("Otvorena poslovnica u Kragujevcu"),
    }


@pytest.fixture
def other():
    site = Site()
    yield site
    site.close()


def look(home, *typed, **limits):
    return survey(home, lists.entries("\n".join(typed))[0], Allowance(delay=0, **limits))


def proposed(outlet):
    return {
        "/" + each.url.split("/", 3)[3]: each.kind for each in outlet.sources.values() if each.is_proposed
    }


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("a.test", [("https://a.test/", "")]),
        ("  1. Novi glasnik – HTTP://WWW.A.TEST/rss.", [("http://www.a.test/rss", "Novi glasnik")]),
        ('7;"Glasnik";"https://a.test/rss?k=1,2&x=3";dnevni', [("https://a.test/rss?k=1,2&x=3", "Glasnik")]),
        ("https://a.test/?feed=rss2,Glasnik", [("https://a.test/?feed=rss2", "Glasnik")]),
        ("a.test/vesti,Glasnik", [("https://a.test/vesti", "Glasnik")]),
        ("Гласник\tfeed://a.test/rss\turednik@a.test", [("http://a.test/rss", "Гласник")]),
        ("a.test, <b.test>; a.test", [("https://a.test/", ""), ("https://b.test/", "")]),
        ("# a.test", []),
    ],
)
def test_a_list_is_read_as_people_write_it(line, read):
    entries, unread = lists.entries(f"\ufeff\r\n{line}\r\n")
    assert ([entry[:2] for entry in entries], unread) == (read, [])


def test_no_line_is_dropped_in_silence():
    lines = ["Glasnik", "ftp://a.test/", "ana@a.test", "http://a.test:99999/"]
    assert lists.entries("\n".join(lines)) == ([], list(enumerate(lines, 1)))
    chance, pieces = (
        random.Random(17),
        ["http://", "a", ".test", "/", "?", ",", " ", "[", ":", "@", "č", "<!["],
    )
    for _ in range(2000):
        line = "a" + "".join(chance.choices(pieces, k=8))
        assert any(lists.entries(line)), line
        lists.of_file(f"<opml>{line}<outline xmlUrl='{line}'>".encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1250"])
def test_opml_is_read_as_feed_readers_write_it(encoding):
    opml = f"""<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>
        <opml><head><title>Moje</title></head>
        <body><outline text="Dnevne"><outline text="Večernje > Sport" xmlUrl="http://a.test/?r=1&region=2&amp;x=3"/>
        <!-- <outline xmlUrl="http://old.test/"/> -->
        <outline title='B.test' htmlUrl='http://b.test'></outline></outline>"""
    assert [entry[:2] for entry in lists.entries(lists.of_file(opml.encode(encoding)))[0]] == [
        ("http://a.test/?r=1&region=2&x=3", "Večernje > Sport"),
        ("http://b.test/", ""),
    ]


@pytest.mark.parametrize("typed", ["{url}", "127.0.0.1:{port}", "{url}/rss"])
def test_feeds_and_news_sitemaps_are_found_and_an_article_is_read(home, site, typed):
    portal(site)
    (outlet,) = look(home, typed.format(**vars(site)))
    assert (outlet.name, outlet.faults) == ("Гласник", {})
    assert proposed(outlet) == {"/": "page", "/rss": "feed", "/news.xml": "news"}
    (sample,) = outlet.samples
    assert (sample.title, sample.authors, sample.notes) == (
        "Otvorena poslovnica u Kragujevcu",
        ("Ana Ilić",),
        [],
    )
    assert sample.beginning.startswith(TEXT[0]) and set(site.fetched().values()) == {1}


def test_only_lasting_sources_of_news_are_proposed(home, site):
    one, two = f"{site.url}/vesti/1", f"{site.url}/vesti/2"
    site.pages |= {
        "/": front("/comments/feed/", links=["/rss-kanali"]),
        "/rss-kanali": page("Kanali", links=["/rss/sport", "/atom/sport", "/rss/svet"]),
        "/rss/sport": feed(one),
        "/atom/sport": feed(one),
        "/rss/svet": feed(two),
        "/comments/feed/": feed(f"{one}?c=1"),
        "/sitemap.xml": index(*(f"{site.url}/{each}.xml" for each in ("posts", "news-2026-12", "news"))),
        "/news-2026-12.xml": sitemap(one),
        "/news.xml": sitemap(one),
    }
    sure = {"/": "page", "/rss/sport": "feed", "/rss/svet": "feed"}
    assert proposed(*look(home, site.url)) == sure | {"/news.xml": "news"}
    site.pages["/sitemap.xml"] = sitemap(one, news="")
    (outlet,) = look(home, site.url)
    assert (proposed(outlet), outlet.sources[f"{site.url}/sitemap.xml"].kind) == (sure, "sitemap")


def test_robots_txt_is_obeyed_also_after_a_redirect(home, site):
    site.pages |= {
        "/robots.txt": robots("User-agent: wmspider\nDisallow: /tajno"),
        "/": front("/tajno/rss", "/kanal"),
        "/kanal": Reply(status=302, headers={"Location": "/tajno/kanal"}),
    }
    assert list(look(home, site.url)[0].faults.values()) == ["robots.txt disallows it"] * 2
    assert not [path for path in site.fetched() if "tajno" in path]

    site.pages["/robots.txt"], site.hits[:] = Reply(status=503), []
    (closed,) = look(home, site.url)
    assert (closed.sources, site.fetched()) == ({}, {})
    assert "closes the host" in closed.faults[f"{site.url}/"]


def test_a_site_cannot_lead_to_a_private_address_that_was_not_given(home, site, other):
    site.pages |= {
        "/robots.txt": robots(f"Sitemap: {other.url}/news.xml"),
        "/": front(f"{other.url}/rss", "/kanal"),
        "/kanal": Reply(status=302, headers={"Location": f"{other.url}/kanal"}),
    }
    (outlet,) = look(home, site.url)
    assert (other.hits, proposed(outlet)) == ([], {"/": "page"})
    assert ["private address" in fault for fault in outlet.faults.values()] == [True] * 3


def test_a_look_that_reaches_its_limit_says_so(home, site):
    portal(site)
    (outlet,) = look(home, site.url, pages=2)
    assert (outlet.is_cut, site.fetched().total()) == (True, 2)
    site.pages["/robots.txt"] = robots("User-agent: *\nCrawl-delay: 3000")
    (outlet,) = look(home, site.url, seconds=0.5)
    assert (outlet.is_cut, outlet.sources) == (True, {})


def chosen(client, addresses):
    path = client.submit("/outlets/add", addresses=addresses).location
    eventually(lambda: "looking" not in client.get(path).text, 120)
    return path


def tick(client, path, **changes):
    (form,) = client.page(path).xpath("//main//form")
    data = {name: [] for name, _ in form.form_values()}
    for name, value in form.form_values():
        data[name].append(value)
    return lambda: client.post(path, data=data | changes)


def test_a_list_gives_a_job_for_each_outlet_once(client, workspace, home, site, other, resident_in_process):
    portal(site)
    other.pages["/rss"] = feed(f"{site.url}/vesti/1")  # as a service that hosts feeds
    path = chosen(client, f"Naziv;Adresa\n{site.url}\n{other.url}/rss\n{dead_url()}")
    shown = client.page(path)
    assert texts(shown, "//*[@id='unread']//li") == ["Line 1: Naziv;Adresa"]
    assert (texts(shown, "//*[@class='state failed']"), len(shown.xpath("//*[@name='site']"))) == (
        ["Not read"],
        1,
    )
    assert "Otvorena poslovnica u Kragujevcu" in shown.text_content()

    assert "is not a duration" in tick(client, path, interval="soon")().text
    assert home.job_files() == {}
    save, stale = tick(client, path), tick(client, path)
    assert [save().location, save().location, stale().status_code] == ["/outlets", "/outlets", 422]
    assert list(home.job_files()) == ["glasnik"]
    job = workspace.load("glasnik")
    assert (job.outlet, job.baseline, job.url[0]) == ("Гласник", True, f"{site.url}/")
    assert set(job.url[1:]) == {f"{site.url}/rss", f"{site.url}/news.xml", f"{other.url}/rss"}


def test_a_job_may_read_the_site_that_its_feed_leads_to(client, workspace, site, other, resident_in_process):
    other.pages["/rss"] = feed(f"{site.url}/vesti/1")
    tick(client, chosen(client, f"Kurir {other.url}/rss"))()
    job = workspace.load("kurir")
    assert Scope(job, job.url).covers(f"{site.url}/vesti/1")
    assert [bool(re.search(*job.allow, f"{url}/vesti/1")) for url in (site.url, dead_url(""))] == [
        True,
        False,
    ]


def test_a_file_s_addresses_are_shown_before_any_is_asked_for(client, site):
    opml = f'<opml><outline text="Glasnik" xmlUrl="{site.url}/rss"/></opml>'.encode()
    reply = client.submit("/outlets/add", addresses="a.test", file=(io.BytesIO(opml), "moji.opml"))
    assert (texts(reply, "//textarea"), site.hits) == ([f"a.test Glasnik {site.url}/rss"], [])
    for data in (b"PK\3\4 a.test", b"a.test\n" * 200_000):
        refused = client.submit("/outlets/add", file=(io.BytesIO(data), "a.xlsx"))
        assert "a.xlsx is not an OPML file" in client.errors(refused)["addresses"]
    many = "\n".join(f"{site.url}/{n}" for n in range(201))
    assert "This list has 201" in client.errors(client.submit("/outlets/add", addresses=many))["addresses"]


def test_the_table_gives_health_and_articles_a_day_in_the_viewer_s_zone(client, workspace, db):
    workspace.job("a-glasnik", url=dead_url(), outlet="Glasnik")
    workspace.job("pokvaren", url="ftp://x")
    dates = [
        "2027-01-15",
        "2027-01-14T18:40:00+00:00",
        "2027-01-14T18:20:00+00:00",
        "2027-01-13",
        "2027-01-13",
        "2020-01-01",
    ]
    for text in ("Prva verzija", "Druga verzija"):
        visits = (
            stored.article(f"http://a.test/{n}", f"{text} {n}.", published=at) for n, at in enumerate(dates)
        )
        stored.record(db, *visits, job="a-glasnik")
    client.set_cookie("zone", "Asia/Kolkata")
    shown = client.page("/outlets")
    assert (texts(shown, "//tbody//th/a"), texts(shown, "//*[@id='troubled']")) == (
        ["pokvaren", "Glasnik"],
        ["1"],
    )
    assert texts(shown, "//tbody[2]//td[@class='figure']") == ["2", "1.5"]
    assert texts(shown, "//tbody[2]//title")[-3:] == ["13 Jan: 2", "14 Jan: 1", "15 Jan: 2"]
