import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmspider.text.urls import canonical_url

BASE = "https://site.example/a/b?q=1"
TOKEN = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("c", "/a/c"),
        ("", "/a/b?q=1"),
        ("#top", "/a/b?q=1"),
        ("?p=2", "/a/b?p=2"),
        ("../../c/./d/..", "/c/"),
        ("c//d/", "/a/c//d/"),
        ("\\c\\d", "/c/d"),
        (" /c\n/d e ", "/c/d%20e"),
        ("/Ć?ć=a b+c", "/%C4%86?%C4%87=a%20b+c"),
        ("/%c4%87%2f100%", "/%C4%87%2F100%"),
        ("/c?b=2&a=1&a&x[]=", "/c?b=2&a=1&a&x[]="),
        ("/c?utm_source=x&id=5&fbclid=y#z", "/c?id=5"),
        ("/c?UTM_medium=x", "/c"),
        (f"/c;jsessionid={TOKEN}?PHPSESSID=1&sid={TOKEN}&t=7", "/c?t=7"),
        ("/c?sid=12&s=tadic&session_id=3&ref=x", "/c?sid=12&s=tadic&session_id=3&ref=x"),
        ("//SITE.example:443", "/"),
        ("HTTPS://user:p@ss@site.example/c", "/c"),
    ],
)
def test_links_on_the_site_get_one_spelling(href, expected):
    assert canonical_url(href, BASE) == "https://site.example" + expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://Пример.СРБ/", "http://xn--e1afmkfd.xn--90a3ac/"),
        ("http://site.example:443?a", "http://site.example:443/?a"),
        ("http://[0:0::1]:8080/", "http://[::1]:8080/"),
        ("http://my_host:/", "http://my_host/"),
    ],
)
def test_hosts_get_one_spelling(url, expected):
    assert canonical_url(url) == expected


@pytest.mark.parametrize(
    "href",
    [
        *(
            "mailto:a@example.org",
            "javascript:void(0)",
            "file:///etc/passwd",
            "ftp://a/",
            "data:,x",
            "http:c",
        ),
        *(
            "http://[bad",
            "http://",
            "http://a b/",
            "http://a:99999/",
            "http://a:x/",
            "http://a..b/",
            "/\ud800",
        ),
        pytest.param("/" + "a" * 9000, id="long"),
    ],
    ids=ascii,
)
def test_what_cannot_be_fetched_is_none(href):
    assert canonical_url(href, BASE) is None


def test_a_relative_link_needs_a_base_on_the_web():
    assert (
        canonical_url("/a") is canonical_url("a", "file:///b/") is canonical_url("//a/", "imap://b") is None
    )
    assert canonical_url("http://a/", "file:///b/") == "http://a/"


def test_the_query_is_in_the_encoding_of_the_page():
    assert canonical_url("/ć?ć", BASE, "windows-1250") == "https://site.example/%C4%87?%E6"
    assert canonical_url("/?ć", BASE, "utf-16") == "https://site.example/?%C4%87"


PIECES = [
    "http://",
    "/",
    ".",
    "..",
    "%",
    "%2e",
    "?",
    "&",
    "#",
    "@",
    ":",
    "[",
    "\\",
    " ",
    "ć",
    "a",
    ";jsessionid=1",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_a_canonical_url_is_ascii_and_stays_as_it_is(href):
    url = canonical_url(href, BASE)
    assert url is None or (url.isascii() and canonical_url(url) == url)
