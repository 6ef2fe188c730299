from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.stored import record
from wmspider.crawl.middlewares.retry import retry_after
from wmspider.frontier import revisit
from wmspider.frontier.levels import Frontier, Status
from wmspider.frontier.links import Links
from wmspider.frontier.revisit import text_hash
from wmspider.frontier.scope import Scope, is_not_text
from wmspider.home import Home
from wmspider.job import parse_job
from wmspider.net.addresses import as_written, is_private, site_of
from wmspider.store import visits
from wmspider.store.crawling import pages
from wmspider.store.crawling.pages import PageState

SEED = "https://news.test/"
HOUR, DAY = 3600, 86400


def job(fields=""):
    return parse_job(f'url = "{SEED}"\nquery = "a"\n{fields}', Path("news.toml"), Home(Path()))


def crawl(levels, links_of, choose=lambda waiting: 0):
    """Fetch in the order that `choose` picks. Returns the frontier and the URLs fetched."""
    frontier = Frontier(levels, Scope(job(), [SEED]), lambda urls: {}, lambda url: Links([]))
    waiting, fetched = frontier.add_seeds([SEED]), []
    while waiting:
        node = waiting.pop(choose(waiting))
        fetched.append(node.url)
        links = links_of(node.url)
        if frontier.is_last(node):
            if frontier.open_hubs:
                node.lazy_links = lambda below=links.below: below
            links = Links(links.beside)
        waiting += frontier.settle(node, Status.READ, links)
    return frontier, fetched


@given(
    st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8), st.booleans()), max_size=30),
    st.integers(1, 5),
    st.randoms(use_true_random=False),
)
def test_any_order_of_answers_gives_shortest_path_levels_and_one_fetch_each(edges, levels, random):
    def url(n):
        return f"{SEED}{n or ''}"

    def links_of(page):
        own = [(url(to), free) for start, to, free in edges if url(start) == page]
        return Links([to for to, free in own if free], [to for to, free in own if not free])

    expected = {SEED: 1}
    for _ in range(10):
        for start, to, free in edges:
            level = expected.get(url(start), 99) + (not free)
            if level <= min(levels, expected.get(url(to), 99)):
                expected[url(to)] = level
    frontier, fetched = crawl(levels, links_of, lambda waiting: random.randrange(len(waiting)))
    assert {node.url: node.level for node in frontier.nodes.values()} == expected
    assert sorted(fetched) == sorted(expected)


def _number(url):
    return int(url.rpartition("=")[2]) if "=" in url else 0


@pytest.mark.parametrize(
    ("links_of", "count"),
    [
        (lambda url: Links([], [f"{SEED}kalendar?mesec={_number(url) + 1}"]), 14),
        (lambda url: Links([], [f"{url}a/b/"]), 4),
        (lambda url: Links([f"{SEED}frame?n={_number(url) + 1}"], []), 11),
        (lambda url: Links([], [f"{SEED}forum?page={_number(url) + 1}"]), 100),
    ],
    ids=["calendar", "repeating path", "endless frames", "plain paging is no trap"],
)
def test_traps_end_long_before_the_levels_do(links_of, count):
    assert len(crawl(100, links_of)[1]) == count


@pytest.mark.parametrize(
    ("fields", "url", "admitted"),
    [
        ("", "http://www.news.test/a", True),
        ("", "https://sport.news.test/a", False),
        ("", "https://news.test:8443/a", False),
        ("", "https://news.test.example.org/", False),
        ('scope = "any"', "https://other.test/", True),
        ('allow = "/društvo/"', f"{SEED}dru%C5%A1tvo/1", True),
        ('allow = "/društvo/"', f"{SEED}sport/1", False),
        ('allow = "/a/"\ndeny = "print"', f"{SEED}a/print", False),
        ("", f"{SEED}logout", True),
        ('cookies = {id = "1"}', f"{SEED}index.php?action=logout", False),
        ('cookies = {id = "1"}', f"{SEED}odjava-prebivalista", True),
        ("", SEED + "a" * 3000, False),
    ],
)
def test_scope(fields, url, admitted):
    assert Scope(job(fields), [SEED]).admits(url) is admitted


def test_an_extension_tells_a_picture_only_where_it_is_sure():
    assert is_not_text(f"{SEED}img/a.JPG")
    assert not any(map(is_not_text, [f"{SEED}wiki/File:a.jpg", f"{SEED}view?f=/a.jpg", "https://news.zip/"]))


def test_a_site_is_its_host_and_port():
    assert site_of("http://www.news.test:80/a") == site_of("https://news.test") == "news.test"
    assert site_of("http://news.test:443/") == "news.test:443"


def test_a_request_goes_to_the_origin_that_was_judged():
    assert (
        as_written("HTTPS://ana@News.test/a b;jsessionid=1#x", f"{SEED}a%20b") == f"{SEED}a%20b;jsessionid=1"
    )
    assert as_written("https://news.test?utm_id=1", SEED) == f"{SEED}?utm_id=1"
    assert as_written("https://news.test\\@other.test/", f"{SEED}@other.test/") == f"{SEED}@other.test/"


def test_private_addresses_are_known_in_every_wrapping():
    private = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 ::1 ::"
    private += " fe80::1%eth0 fd00::1 fec0::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"
    assert [address for address in private.split() if not is_private(address)] == []
    assert not any(map(is_private, ["93.1.2.3", "2a00:1::1", "::ffff:93.1.2.3", "64:ff9b::5d01:203"]))


@pytest.mark.parametrize(
    ("setting", "quiet", "since", "changes", "due"),
    [
        ("auto", 0, 0, {}, True),
        ("auto", 4 * HOUR, 3 * HOUR, {}, False),
        ("auto", 4 * HOUR, 4 * HOUR, {}, True),
        ("auto", 90 * DAY, 23 * HOUR, {}, False),
        ("auto", 90 * DAY, DAY - 5, {}, True),
        ("1h", 0, HOUR / 2, {}, False),
        ("1h", 0, HOUR - 5, {}, True),
        ("1h", 0, -DAY, {}, True),
        ("0s", DAY, 0, {}, True),
        ("never", 0, 900 * DAY, {}, False),
        ("never", 0, 0, {"failures": 1}, True),
        ("never", 0, 0, {"revision": "older"}, True),
    ],
)
def test_when_a_last_level_page_is_due(setting, quiet, since, changes, due):
    known = {"revision": "r", "failures": 0, "first_seen": 0, "changed_at": 0, "checked_at": quiet} | changes
    state = PageState(SEED, None, None, text_hash=b"", **known)
    assert revisit.is_due(state, job(f'revisit = "{setting}"'), "r", quiet + since) is due


def test_a_changing_sidebar_does_not_keep_a_page_from_backing_off(store):
    def changed_at(*blocks):
        store.clock.now += HOUR
        record(store, visits.Read(SEED, "", blocks, text_hash(blocks), "r"))
        return pages.states(store, "news")[SEED].changed_at

    article = "Dugačak pasus o budžetu. " * 6
    first = changed_at(article, "Najčitanije: prva vest")
    assert changed_at(article, "Najčitanije: druga vest") == first
    assert changed_at(article + "Dopuna.", "Najčitanije: druga vest") == store.clock.now


def test_retry_after_in_seconds_or_as_a_date():
    date = "Fri, 25 Dec 2026 10:00:00 GMT"
    assert retry_after(" 120", None) == 120
    assert retry_after("Fri, 25 Dec 2026 10:01:30 GMT", date) == 90
    assert [retry_after(value, date) for value in (None, "soon", "-1")] == [None] * 3
