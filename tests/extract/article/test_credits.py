import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.article.pages import (
    BODY,
    LEAD,
    OTHERS,
    STORY,
    TEXT,
    TITLE,
    URL,
    each,
    read,
    text,
)
from wmspider.extract import Block, Document, Metadata
from wmspider.extract.article import read_article
from wmspider.extract.article.dates import read_date, timestamp


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2026-12-28", "2026-12-28"),
        ("2026-12-28T09:15:00.123Z", "2026-12-28T09:15:00Z"),
        ("2026-12-28 09:15:00 +0100", "2026-12-28T09:15:00+01:00"),
        ("20261228T091500Z", "2026-12-28T09:15:00Z"),
        ("1798449300", "2026-12-28T09:15:00Z"),
        ("Mon, 28 Dec 2026 09:15:00 GMT", "2026-12-28T09:15:00Z"),
        ("Dec. 28, 2026 at 9:15 p.m. EST", "2026-12-28T21:15:00-05:00"),
        ("28.12.2026. 09:15", "2026-12-28T09:15:00"),
        ("28.12.2026. | 09:15 - 10:30", "2026-12-28T09:15:00"),
        ("09:15, 28. 12. 2026.", "2026-12-28T09:15:00"),
        ("Beograd, 3.4.2026.", "2026-04-03"),
        ("28.12.26.", "2026-12-28"),
        ("28. XII 2026.", "2026-12-28"),
        ("12/28/2026", "2026-12-28"),
        ("ponedeljak, 28. decembar 2026. u 9.15", "2026-12-28T09:15:00"),
        ("ПОНЕДЕЉАК, 28. ДЕЦ 2026, 09:15", "2026-12-28T09:15:00"),
        ("1. маја 2026. године у 9:15", "2026-05-01T09:15:00"),
        ("5. avgusta 2026", "2026-08-05"),
        ("децембар 28, 2026", "2026-12-28"),
        ("7. ožujka 2026.", "2026-03-07"),
        ("7. studenoga 2026.", "2026-11-07"),
        ("28. pro. 2026.", "2026-12-28"),
        ("2026年12月28日", "2026-12-28"),
        ("28.12.2026. 25:61", "2026-12-28"),
        ("pre 2 sata", None),
        ("28. decembar", None),
        ("31.02.2026.", None),
        ("12 maraka 2026", None),
        ("1970-01-01T00:00:00Z", None),
        ("0000-00-00 00:00:00", None),
    ],
)
def test_dates_are_read_as_they_are_written(written, expected):
    assert read_date(written) == expected


@given(
    st.lists(st.sampled_from(["2026", "12", "99", "0", "-", ".", ":", " ", "T", "Z", "+", "maj", "²", "٣"]))
)
def test_whatever_is_read_as_a_date_can_be_ordered(pieces):
    published = read_date("".join(pieces))
    assert published is None or isinstance(timestamp(published), float)


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("<div>Piše: Ana Lipić</div>", ["Ana Lipić"]),
        ("<p>Пишу: Ана Липић и П. Јаворовић | Фото: Бета</p>", ["Ана Липић", "П. Јаворовић"]),
        ("<p>28.12.2026. Autorka: Ana Lipić, 09:15</p>", ["Ana Lipić"]),
        ("<p>Izvor: Beta | AUTOR: A. L.</p>", ["A. L."]),
        ("<dl><dt>Autor<dd>Ana Lipić</dl>", ["Ana Lipić"]),
        ("<p><span>Piše</span> <a href=/ana>Ana Lipić</a> <span>Politika</span></p>", ["Ana Lipić"]),
        ("<p>By Ana Lipić and Petar Javorović on May 3, 2026</p>", ["Ana Lipić", "Petar Javorović"]),
        ("<p><a rel=author href=/ana>Ana Lipić</a> <time>danas</time></p>", ["Ana Lipić"]),
        ("<div itemprop=author><span itemprop=name>Ana Lipić</span></div>", ["Ana Lipić"]),
        ("<div itemprop=author><meta itemprop=name content='Ana Lipić'></div>", ["Ana Lipić"]),
        ("<p>By Ana Lipić, January 5, 2026</p>", ["Ana Lipić"]),
        ("<p>By: 5 January</p>", []),
        ("<p>Piše: Ana Lipić, urednica, Glasnik</p>", ["Ana Lipić"]),
        ("<p>Pišu: Ana Lipić, urednica, i P. Javorović, novinar</p>", ["Ana Lipić", "P. Javorović"]),
        ("<p>Autor: Tanjug/Beta 20.12.2026.</p>", ["Tanjug", "Beta"]),
        ("<p><span class=authorname>Ana Lipić</span></p>", ["Ana Lipić"]),
        ("<p>Autor: Tanjug, M.S.</p>", ["Tanjug", "M.S."]),
        ("<p>Autor: Beta/RD</p>", ["Beta", "RD"]),
        ("<p>Piše: Ana Lipić novinarka i P. Javorović</p>", ["Ana Lipić novinarka", "P. Javorović"]),
        ("<p>By: Ana Lipić</p>", ["Ana Lipić"]),
        ("<p>By Ana Lipić, PhD, RD</p>", ["Ana Lipić"]),
        (
            "<p><b class=author>Ana Lipić</b> <i class=author-bio>Politics Editor</i></p>",
            ["Ana Lipić"],
        ),
        ("<p class=byline>Staff Writer</p>", ["Staff Writer"]),
        ("<div class=byline><p>Print Email</p><p>Štampaj</p><p>Ana Lipić</p></div>", ["Ana Lipić"]),
        ("<div class=byline>Published 11:11 PM</div>", []),
        ("<div class=byline>20 Nov 2026 08:00</div>", []),
        ("<div class=byline><a href=#c>View Comments</a></div>", []),
        ("<p>Аутор: Ана Липић понедељак, 28.12.2026.</p>", ["Ана Липић"]),
        ("<p>Novinar: Ana Lipić / Pon, 28. dec 2026.</p>", ["Ana Lipić"]),
        ("<p>Autor/ica: Ana Lipić pre 2 sata</p>", ["Ana Lipić"]),
        ("<p>Objavio/la Ana Lipić dana 28.12.2026.</p>", ["Ana Lipić"]),
        ("<p>Von Ana Lipić Stand: 28.12.2026</p>", ["Ana Lipić"]),
        ("<p>Submitted by Ana Lipić on 28/12/2026</p>", ["Ana Lipić"]),
        ("<p><i class=author-by>Od</i> <a href=/autori/ana>Ana Lipić</a></p>", ["Ana Lipić"]),
        ("<p class=byline><a href=/autor/ana><img src=a></a>Ana Lipić</p>", ["Ana Lipić"]),
        ("<p>Ana Lipić | 28.12.2026.</p>", ["Ana Lipić"]),
        ("<p>Novi Sad | 28.12.2026.</p>", []),
        ("<p class=poster>Postovi: 412</p>", []),
        ("<p>Autor knjige je stigao u Niš</p>", []),
        ("<p>Foto: Petar Javorović</p>", []),
        ("<p>Photo by: Petar Javorović</p>", []),
    ],
)
def test_bylines_are_read_above_and_under_the_text(byline, authors):
    assert list(read(f"<h1>{TITLE}</h1>{byline}<div>{BODY}</div>").authors) == authors
    assert list(read(f"<h1>{TITLE}</h1><div>{BODY}</div>{byline}").authors) == authors


def test_a_byline_outranks_the_name_of_the_site():
    declared = "<meta name=author content=Glasnik><meta property=og:site_name content=Glasnik>"
    assert read(f"{declared}<h1>{TITLE}</h1><p>Piše: Ana Lipić{BODY}").authors == ("Ana Lipić",)


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("Ana Lipić, Glasnik", ["Ana Lipić"]),
        ("Ana Lipić / glasnik.rs", ["Ana Lipić"]),
        ("Tanjug, Glasnik", ["Tanjug", "Glasnik"]),
        ("Glasnik, Radio Beograd", ["Glasnik", "Radio Beograd"]),
    ],
)
def test_the_site_is_no_author_beside_a_person(byline, authors):
    site = "<meta property=og:site_name content=Glasnik>"
    assert list(read(f"{site}<meta name=author content='{byline}'>{STORY}").authors) == authors
    assert list(read(f"{site}<h1>{TITLE}</h1><p>Piše: {byline}{BODY}").authors) == authors


def test_a_byline_that_links_to_its_author_is_read_and_a_related_articles_is_not():
    linked = "<h4 class=writer-name><a href=/ana-lipic>Ana Lipić</a></h4>"
    assert read(f"<h1>{TITLE}</h1>{linked}{BODY}").authors == ("Ana Lipić",)
    card = "<div><h3><a href={}>{}</a></h3><p class=author>Petar Javorović</p><p>{}</p></div>"
    assert read(f"<h1>{TITLE}</h1><div>{each(card, OTHERS)}</div><div>{BODY}</div>").authors == ()


def test_a_sites_own_tags_serve_where_nothing_else_tells():
    own = (
        "<meta name=cms_date_updated content=2026-12-30><meta name=cms_date_original content=2026-12-28>"
        "<meta name=author_twitter content='@ana lipic'><meta name=cms_author content='Ana Lipić | Glasnik'>"
    )
    article = read(own + STORY)
    assert (article.published, article.authors) == ("2026-12-28", ("Ana Lipić",))
    article = read(f"{own}<h1>{TITLE}</h1><p>Piše: Petar Javorović</p><p>27.12.2026.</p>{BODY}")
    assert (article.published, article.authors) == ("2026-12-27", ("Petar Javorović",))


@pytest.mark.parametrize(
    "markup",
    [
        "<meta name=post_modified_time content=2026-12-30><meta name=photo_author content='Ana Lipić'>",
        "<meta name=site_creation_date content=2009-03-01><meta name=theme-author content='Ana Lipić'>",
        f"<title>{TITLE[:19]}</title><meta name=feed_author content='{TITLE[:19]}'>",
        "<p><a href=/vesti/9/nagrada>Novinarka Ana Lipić (45) dobila nagradu</a></p>",
        "<p><time data-date-modified=2026-12-30>juče</time></p>",
    ],
)
def test_a_tag_about_something_else_gives_no_date_and_no_author(markup):
    article = read(f"<h1>{TITLE}</h1>{markup}{BODY}")
    assert (article.published, article.authors) == (None, ())


def test_a_time_that_a_script_words_is_read_from_its_data():
    time = "<time data-published=2026-12-28>pre 4 sata</time>"
    assert read(f"<h1>{TITLE}</h1><p>{time}</p>{BODY}").published == "2026-12-28"


def test_a_photographer_in_microdata_is_not_the_declared_authors_fellow():
    picture = "<figure><meta itemprop=author content='Petar Javorović'></figure>"
    assert read(f"<meta name=author content='Ana Lipić'>{picture}{STORY}").authors == ("Ana Lipić",)
    assert read(f"<meta name=author content=''>{picture}{STORY}").authors == ("Petar Javorović",)


@pytest.mark.parametrize(
    ("markup", "published"),
    [
        (
            f"<h1>{TITLE}</h1><time datetime=2026-12-28T09:15+01:00>juče</time>{BODY}",
            "2026-12-28T09:15:00+01:00",
        ),
        (f"<h1>{TITLE}</h1><p>Ažurirano: 29.12.2026.<p>Objavljeno: 28.12.2026.{BODY}", "2026-12-28"),
        (f"<p>28. децембар 2026.</p>{STORY}", "2026-12-28"),
        (f"<header>Utorak, 29. decembar 2026.</header><article>{STORY}</article>", None),
        (
            f"<h1>{TITLE}</h1><p>Rok je 5.1.2027.</p>"
            f"<p>Skupština je 3. maja 2020. godine usvojila plan.{BODY}",
            None,
        ),
        (f"<h1>{TITLE}</h1><p>Pop i rok | 12.03.2026.</p>{BODY}", "2026-03-12"),
        (f"{STORY}<p>Predsednik opštine, dana 12.3.2026.<p>U Novom Sadu, 12.3.2026. godine", "2026-03-12"),
        (f"<h1>{TITLE}</h1><p>Rok za prijavu: 15. januar 2027.</p>{BODY}", None),
        (f"<h1>{TITLE}</h1><p>Ažurirano: 29.12.2026. | Objavljeno: 28.12.2026.{BODY}", "2026-12-28"),
        (f"<h1>{TITLE}</h1><p>Pridružio se: 3. mart 2015.<p>28.12.2026.{BODY}", "2026-12-28"),
        (f"<h1>{TITLE}</h1><div>28</div><div>dec</div><div>2026</div>{BODY}", "2026-12-28"),
        (f"<div>28.12.2026.<br>{TITLE}</div>{BODY}", "2026-12-28"),
        (f"<meta name=date content=12/05/2026><h1>{TITLE}</h1><p>5.12.2026.{BODY}", "2026-12-05"),
        (f"<meta name=date content=12/05/2026><h1>{TITLE}</h1><p>12.5.2026.{BODY}", "2026-05-12"),
        (f"<h1>{TITLE}</h1><dl><dt>Učlanjen<dd>3.3.2015.</dl>{BODY}", None),
        (f"{STORY}<p>4. maj 2027. Sajam knjiga<p>5. maj 2027. Sajam vina", None),
        (f"{STORY}<div id=comments><p>29.12.2026.<p>Bravo.</div>", None),
    ],
)
def test_only_the_date_of_the_article_itself_is_taken(markup, published):
    assert read(markup).published == published


def test_a_file_is_an_article_with_its_own_date_and_authors():
    blocks = [Block("Zapisnik"), Block(LEAD)]
    own = Metadata(published="2026-12-28", authors=("Ana Lipić",))
    article = read_article(Document("pdf", "application/pdf", ".pdf", URL, blocks=blocks, metadata=own), URL)
    assert (article.is_article, article.title, text(article)) == (True, "Zapisnik", [LEAD])
    assert (article.published, article.authors) == ("2026-12-28", ("Ana Lipić",))


@pytest.mark.parametrize("name", ["Redakcija", "Super User", "Studio Piksel d.o.o."])
def test_a_byline_outranks_a_declared_author_who_is_no_person(name):
    assert read(f"<meta name=author content='{name}'>{STORY}<p>Piše: Ana Lipić").authors == ("Ana Lipić",)


def test_a_newsroom_is_the_author_where_no_person_is_named():
    assert read(f"<meta name=author content=Redakcija>{STORY}").authors == ("Redakcija",)


@pytest.mark.parametrize(
    ("line", "authors"), [("A. Lipić", ["A. Lipić"]), ("А. Л.", ["А. Л."]), ("Novi Sad", []), ("2. Deo", [])]
)
def test_a_signature_under_the_text_is_its_author(line, authors):
    assert list(read(f"{STORY}<p>{line}</p>").authors) == authors


def test_the_author_of_a_thread_is_the_member_who_began_it():
    posts = each("<div class=post><a href=/members/{0}/>mika{0}</a><div>{1}</div></div>", enumerate(TEXT))
    assert read(f"<h1>{TITLE}</h1><div>{posts}</div>").authors == ("mika0",)
