import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.article.pages import (
    BODY,
    LEAD,
    MENU,
    OTHERS,
    SITE,
    STORY,
    TEXT,
    TITLE,
    URL,
    each,
    read,
    text,
)
from wmspider.extract import Block, Document, Metadata, extract
from wmspider.extract.article import Obstacle, Role, read_article
from wmspider.extract.article.dates import read_date, timestamp

HEADLINES = each("<h2><a href={}>{}</a></h2>", OTHERS)


def linked(data):
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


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


@pytest.mark.parametrize(
    "declared",
    [
        linked(
            {"@type": "NewsArticle", "headline": TITLE, "datePublished": "2026-12-28", "author": "Ana Lipić"}
        ),
        linked(
            {
                "@graph": [
                    {"@type": "Person", "@id": "#a", "name": "Ana Lipić"},
                    {
                        "@type": ["BlogPosting"],
                        "headline": TITLE,
                        "datePublished": "2026-12-28",
                        "author": [{"@id": "#a"}],
                    },
                ]
            }
        ),
        f'<script type="application/ld+json">//<![CDATA[\n{{"@type": "Article", "headline": "{TITLE}\n",'
        '"datePublished": "2026-12-28", "author": {"name": "Ana Lipi&#263;"},};//]]></script>',
        f"<meta property=og:title content='{TITLE} | Glasnik'><meta name=author content='Ana Lipić'>"
        "<meta property=article:published_time content=2026-12-28>"
        "<meta property=article:author content=http://a/b>",
        f"<meta name=DC.title content='{TITLE}'><meta name=DC.creator content='Ana Lipić'>"
        "<meta name=DC.date content=2026-12-28>",
    ],
)
def test_what_a_page_declares_is_read(declared):
    article = read(f"<title>Glasnik</title>{declared}{BODY}")
    assert (article.title, article.published, article.authors) == (TITLE, "2026-12-28", ("Ana Lipić",))


VALUES = st.recursive(
    st.sampled_from([None, 1, True, "Article", "\ud800", "2026-13-45", ""]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "@id", "@value"]), inner)
    ),
    max_leaves=4,
)
KEYS = ["@graph", "headline", "author", "publisher", "datePublished", "articleBody", "isAccessibleForFree"]


@given(st.dictionaries(st.sampled_from(KEYS), VALUES))
def test_linked_data_of_any_shape_leaves_the_title(data):
    assert read(linked({"@type": "Article", **data}) + STORY).title == TITLE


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


def test_a_feed_fills_in_what_the_page_does_not_say():
    article = read(BODY, hint=Metadata(TITLE, "2026-12-28", ("Ana Lipić",)))
    assert (article.title, article.published, article.authors) == (TITLE, "2026-12-28", ("Ana Lipić",))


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


@pytest.mark.parametrize(
    "markup",
    [
        f"<title>{TITLE} - Politika - Glasnik</title>{BODY}",
        f"<title>Glasnik :: {TITLE}</title>{BODY}",
        f"<title>Glasnik</title><h1><a href=/>Glasnik</a></h1><ul>{MENU}</ul><h2>{TITLE}</h2>{BODY}",
        f"<title>{TITLE}</title><h1>Vesti iz kraja</h1><ul>{MENU}</ul><div class=x>{TITLE}</div>{BODY}",
        f"<title>{TITLE}</title><h2>Arhiva</h2><h2><a href={URL}>{TITLE.replace('za ', 'za&nbsp;')}</a></h2>"
        + BODY,
        f"<title>Opština Donji Lug</title><h1>Opština Donji Lug</h1><div><h2>{TITLE}</h2><p>1.2.2026.{BODY}",
        f"<title>Vlada</title><h1>Vesti</h1><div><p>Niš, 1.2.2026.</p><h2>{TITLE}</h2>{BODY}</div>",
        f"<title>{TITLE}</title><h1><span>UŽIVO</span> {TITLE}</h1>{BODY}",
    ],
)
def test_the_title_is_without_the_site_and_labels(markup):
    assert read(markup).title == TITLE


def test_a_title_keeps_its_own_dash_and_its_end():
    title = f"{TITLE} - kaže ministar"
    markup = (
        f"<title>{title} - Glasnik</title><meta property=og:title content='{title[:30]}'><h1>{title}</h1>"
    )
    assert read(markup + BODY).title == title


@pytest.mark.parametrize(
    ("read_at", "named", "expected"),
    [
        (f"{URL}?ref=x", URL, URL),
        (f"{SITE}/amp/1234", "/vesti/1234/most-na-moravi-otvoren", URL),
        (URL.replace("//", "//m."), URL, URL),
        (f"{URL}/amp", None, URL),
        (f"{URL}?print=1&utm_source=x", None, URL),
        (f"{SITE}/vest.php?id=7&fbclid=x", None, f"{SITE}/vest.php?id=7"),
        (f"{SITE}/vest.php?id=7", "/vest.php", f"{SITE}/vest.php?id=7"),
        (f"{SITE}/index.php?option=vest&broj=7", "/index.php", f"{SITE}/index.php?option=vest&broj=7"),
        (f"{SITE}/prikaz.aspx?broj=7", "/prikaz.aspx", f"{SITE}/prikaz.aspx?broj=7"),
        (f"{SITE}/vesti/17", "/vesti", f"{SITE}/vesti/17"),
        (f"{SITE}/stampa/pregled-dana", None, f"{SITE}/stampa/pregled-dana"),
        (f"{SITE}/most.html?m=1", "/most.html", f"{SITE}/most.html"),
        (f"{SITE}/most/?replytocom=412", "/most/", f"{SITE}/most/"),
        (f"{SITE}/vest.php?clanak=1", "/vest.php", f"{SITE}/vest.php?clanak=1"),
        (f"{SITE}/vest.php?id=1", "/vest.php", f"{SITE}/vest.php?id=1"),
        (f"{URL}?tmpl=component&print=1&layout=default&page=", None, URL),
        (URL, "/", URL),
        (URL, f"{SITE}/index.html", URL),
        (URL, "/vesti/", URL),
        (URL, "/politika", URL),
        (URL, "/category/mostovi/", URL),
        (URL, "http://drugi.example/vest/1", URL),
        (URL, "http://[", URL),
        ("saved.html", URL, URL),
        ("saved.html", None, "saved.html"),
    ],
)
def test_copies_have_one_address_and_a_mistaken_one_is_not_taken(read_at, named, expected):
    link = f"<link rel=canonical href='{named}'>" if named else ""
    assert read(link + STORY, read_at).url == expected


@pytest.mark.parametrize(
    ("url", "link", "expected"),
    [
        (URL, "<link rel=next href=?strana=2>", f"{URL}?strana=2"),
        (f"{URL}?strana=2", "<a rel=next href=?strana=3>»</a>", f"{URL}?strana=3"),
        (URL, f"<link rel=next href={URL}/2>", f"{URL}/2"),
        (f"{URL}/2", f"<link rel=next href={URL}/3>", f"{URL}/3"),
        (f"{SITE}/intervju/2", "<link rel=next href=3><link rel=prev href=/intervju>", f"{SITE}/intervju/3"),
        (f"{SITE}/v.php?id=7", "<a href=?id=7&page=2>Следећа страна</a>", f"{SITE}/v.php?id=7&page=2"),
        (URL, "<a href=?page=2>2</a>", f"{URL}?page=2"),
        (URL, "<link rel=next href=?deo=2>", f"{URL}?deo=2"),
        (URL, f"<link rel=next href={URL}/nastavak>", f"{URL}/nastavak"),
        (URL, "<link rel=next href=/vesti/1235/sledeca-vest-dana>", None),
        (f"{SITE}/vesti/16", "<link rel=next href=/vesti/17>", None),
        (f"{SITE}/v.php?id=7", "<link rel=next href=?id=8>", None),
        (f"{URL}?strana=3", "<a href=?strana=2>2</a>", None),
        (URL, f"<a rel=next href={URL}-2>Sledeća</a>", None),
        (f"{URL}-29", f"<link rel=next href={URL}-30>", None),
        (URL, f"<a href={URL}-2>2</a>", f"{URL}-2"),
        (f"{URL}-2", f"<a href={URL}-3>3</a>", f"{URL}-3"),
        (URL, "<a href=?start=1>Sledeća »</a>", f"{URL}?start=1"),
        (URL, f"<div id=comments><p>{LEAD}</div><a href=?page=2>2</a>", None),
        (URL, f"<div class=related>{HEADLINES}<p><a href=?page=2>2</a></div>", None),
        (URL, f"<footer><div>{HEADLINES}</div><p><a href=?page=2>2</a></footer>", f"{URL}?page=2"),
        (f"{URL}.html", f"<link rel=next href={URL}_2.html>", f"{URL}_2.html"),
        (f"{SITE}/index.php?page=12", "<a href=?page=13>Sledeća</a>", None),
        (URL, f"<div>{HEADLINES}</div><p><a href=?page=2>2</a>", f"{URL}?page=2"),
    ],
)
def test_only_the_same_article_goes_on_at_a_next_page(url, link, expected):
    assert read(STORY + link, url).next_page == expected


@pytest.mark.parametrize("body", ["\n".join(TEXT), BODY, BODY.replace("<", "&lt;")])
def test_the_text_of_a_shell_is_taken_from_linked_data(body):
    declared = linked({"@type": "NewsArticle", "headline": TITLE, "articleBody": body})
    article = read(f"<ul>{MENU}</ul><div id=app>Učitavanje…</div><script src=a.js></script>{declared}")
    assert (article.is_article, article.obstacle, article.texts(Role.TITLE)) == (True, None, [TITLE])
    assert text(article) == TEXT


def test_linked_data_adds_nothing_to_a_page_that_shows_its_text():
    assert (
        read(linked({"@type": "Article", "articleBody": " ".join(TEXT)}) + STORY).blocks == read(STORY).blocks
    )


def test_the_text_of_a_shell_is_taken_from_its_script_unless_that_holds_many():
    def shell(*bodies):
        state = json.dumps(bodies).replace("<", "\\u003c")
        return read(f"<div id=app></div><script>state = {state}</script>")

    assert text(shell(BODY, BODY)) == TEXT
    assert shell(BODY, f"{BODY}<p>{LEAD}</p>").obstacle is Obstacle.SHELL


@pytest.mark.parametrize(
    ("markup", "partial"),
    [
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><div class=paywall><a href=/p>Kupi</a></div>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Наставак текста доступан је само претплатницима.</p>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><div>Subscribe now to continue reading</div>", True),
        (
            f"<h1>{TITLE}</h1><p>{LEAD}</p>" + linked({"@type": "Article", "isAccessibleForFree": "False"}),
            True,
        ),
        (
            f"<h1>{TITLE}</h1><div class=paywall>{BODY * 4}</div>"
            + linked({"@type": "Article", "isAccessibleForFree": False}),
            False,
        ),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><footer><p>Pretplatite se na Glasnik</footer>", False),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Kompletan sadržaj dostupan je samo korisnicima.</p>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Samo za pretplatnike</p>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>🔒 Intervju je dostupan samo pretplatnicima.</p>", True),
        (f"{STORY}<p>Pretplatite se na štampano izdanje.</p>", False),
        (f"{STORY}<p>Komentarisanje je omogućeno samo pretplatnicima.</p>", False),
        (f"{STORY}<p>Paket je namenjen samo pretplatnicima te mreže.</p>", False),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Operater ima više pretplatnika nego lane.</p>", False),
    ],
)
def test_a_teaser_before_a_paywall_is_a_partial_article(markup, partial):
    article = read(markup)
    assert (article.is_article, article.partial) == (True, partial)


@pytest.mark.parametrize(
    ("markup", "obstacle"),
    [
        ("<p>Sajt je u održavanju.", Obstacle.MAINTENANCE),
        (f"<ul>{MENU}</ul><h1>Радови на сајту</h1><p>Покушајте поново касније.", Obstacle.MAINTENANCE),
        ("<h1>503 Service Unavailable</h1>", Obstacle.MAINTENANCE),
        ("<p>Da biste nastavili, prihvatite kolačiće.", Obstacle.CONSENT),
        (
            f"<h1>Before you continue</h1><form><p>We use cookies to show ads.</p>{BODY}"
            "<button>Accept all</button></form>",
            Obstacle.CONSENT,
        ),
        ("<p>Uključite JavaScript i učitajte stranu ponovo.<script>go()</script>", Obstacle.SCRIPT_CHECK),
        ("<title>Just a moment...</title><script>go()</script>", Obstacle.SCRIPT_CHECK),
        (f"<ul>{MENU}</ul><div id=app></div><script src=a.js></script>", Obstacle.SHELL),
        (
            "<div id=app></div><noscript><iframe src=/t></iframe></noscript><script src=a.js></script>",
            Obstacle.SHELL,
        ),
        ("<iframe src=/vest></iframe><script src=a.js></script>", None),
        ("<h1>Vest dana</h1><p>Tadić je stigao.<script src=a.js></script>", None),
        (
            f"{STORY}<div class=cookies>Ovaj sajt koristi kolačiće.</div>"
            "<noscript>Uključite JavaScript.</noscript>",
            None,
        ),
        ("<h1>Pad sistema</h1><p>Piše: Ana Lipić<p>Sajt Banke Morava je od jutros nedostupan.", None),
        (
            "<h1>Banka Morava radi na sajtu do ponedeljka</h1>"
            "<p>Sistem Banke Morava biće nedostupan zbog održavanja.",
            None,
        ),
        (
            each("<h2><a href={}>{}</a></h2>", OTHERS) + "<p>Ovaj sajt koristi kolačiće.<script></script>",
            None,
        ),
    ],
)
def test_a_notice_in_the_place_of_a_page_is_told_from_an_article(markup, obstacle):
    article = read(markup)
    assert article.obstacle is obstacle
    assert not (obstacle and article.is_article)


def test_a_file_is_an_article_with_its_own_date_and_authors():
    blocks = [Block("Zapisnik"), Block(LEAD)]
    own = Metadata(published="2026-12-28", authors=("Ana Lipić",))
    article = read_article(Document("pdf", "application/pdf", ".pdf", URL, blocks=blocks, metadata=own), URL)
    assert (article.is_article, article.title, text(article)) == (True, "Zapisnik", [LEAD])
    assert (article.published, article.authors) == ("2026-12-28", ("Ana Lipić",))


def test_a_feed_is_teasers_for_its_entries():
    feed = (
        f"<rss><channel><item><title>{TITLE}</title><link>/v</link><description>{LEAD}"
        "</description></item></channel></rss>"
    )
    article = read_article(extract(feed.encode(), url=URL), URL)
    assert (article.is_article, article.texts(Role.TEASER)) == (False, [TITLE, LEAD])
    assert set(article.targets.values()) == {f"{SITE}/v"}


def test_a_thread_goes_on_at_the_pager_under_its_posts():
    posts = each("<div class=post><p class=username>Mika<div>{}</div></div>", TEXT)
    assert read(f"<h1>{TITLE}</h1><div>{posts}</div><a href=?page=2>2</a>").next_page == f"{URL}?page=2"


def test_a_short_title_is_not_replaced_by_its_subtitle():
    assert read(f"<h1>Kraj jedne ere</h1><div><h2>{TITLE}</h2>{BODY}</div>").title == "Kraj jedne ere"
    dated = f"<article><h1>Kraj jedne ere</h1><div><h2>{TITLE}</h2><p>1.2.2026.</div>{BODY}</article>"
    assert read(dated).title == "Kraj jedne ere"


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
