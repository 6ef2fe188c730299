import pytest

from tests.extract.article.pages import (
    LEAD,
    OTHERS,
    SITE,
    STORY,
    TEXT,
    TITLE,
    URL,
    each,
    read,
)

HEADLINES = each("<h2><a href={}>{}</a></h2>", OTHERS)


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


def test_a_thread_goes_on_at_the_pager_under_its_posts():
    posts = each("<div class=post><p class=username>Mika<div>{}</div></div>", TEXT)
    assert read(f"<h1>{TITLE}</h1><div>{posts}</div><a href=?page=2>2</a>").next_page == f"{URL}?page=2"
