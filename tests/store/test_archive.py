import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from sqlalchemy import func, select

from tests.support.stored import article, record
from wmspider.extract import Document, Metadata
from wmspider.frontier.links import Links
from wmspider.items import Fault
from wmspider.store import Store, erasure, retention, tables
from wmspider.store.archive import articles, migrated, texts
from wmspider.store.archive.articles import Filter
from wmspider.store.archive.writing import Archiving
from wmspider.store.crawling import pages
from wmspider.store.visits import Read

A, B, FEED = "http://www.news.example/vesti/a", "http://www.news.example/vesti/b", "http://news.example/rss"
ONE, TWO, THREE, FOUR = (f"Ovo je {n} pasus vesti, i dovoljno je dug da bude proza." for n in "abcd")
DAY = 86400


def archived(store, jobs=None):
    found = sorted(articles.every(store, Filter(jobs)), key=lambda pair: pair[0].id)
    return [(each.url, version.content.texts()) for each, version in found]


def only(store):
    ((found, _),) = articles.every(store, Filter())
    return found


def history(store):
    with store.read() as connection:
        return [each.content.texts() for each in articles.versions_of(connection, only(store).id)]


def readings(store, job="news"):
    with store.read() as connection:
        return articles.readings_after(connection, job, 0)


def rows(store):
    with store.read() as connection:
        names = ("articles", "versions", "readings", "addresses", "comments", "page_texts", "feed_entries")
        return sum(
            connection.scalar(select(func.count()).select_from(getattr(tables.archive, n))) for n in names
        )


def test_an_article_is_kept_with_its_facts_roles_and_links(store):
    visit = article(
        A, ("furniture", "Meni"), ("title", "Vest"), ONE, published="2026-12-01", authors=("Ana", "Мила")
    )
    visit.article.blocks[2] = visit.article.blocks[2]._replace(
        links=(("../c", "pasus"), ("mailto:a@b", "vesti"))
    )
    record(store, visit.with_article(Document("html", "text/html", ".html", A), visit.article))
    ((found, version),) = articles.every(store, Filter(since=1796083200, until=1796083201))
    assert (found.outlet, found.title, found.published, found.authors) == (
        "news.example",
        "Vest",
        "2026-12-01",
        ("Ana", "Мила"),
    )
    assert version.content.blocks == [
        ("Vest", "title", (), 1),
        (ONE, "body", [["http://www.news.example/c", "pasus"]], 1),
    ]
    assert list(texts.of_job(store, "news")) == [(A, "Vest", ["Meni", "Vest", ONE])]


def test_a_listing_is_no_article_but_its_text_is_kept(sqlite):
    record(sqlite, article(A, ("teaser", ONE, B), "", TWO, is_article=False))
    assert (archived(sqlite), list(texts.of_job(sqlite, "news"))) == ([], [(A, "Vest", [ONE, TWO])])


def test_an_edit_is_a_new_version_and_the_old_one_stays(store):
    for blocks in ([ONE, TWO], [ONE, THREE], [ONE, TWO]):
        record(store, article(A, *blocks))
    assert history(store) == [[ONE, TWO], [ONE, THREE], [ONE, TWO]]
    assert len(readings(store)) == 3


def test_related_boxes_counters_and_ignored_text_are_no_new_version(sqlite):
    for n in range(3):
        blocks = [ONE, f"Pregleda: {n}1", f"{n}", f"Ocena {n},5 | {TWO}", ("teaser", f"Druga vest {n}", B)]
        record(sqlite, article(A, *blocks), archiving=Archiving(ignore=[r"Ocena \d,\d"]))
        assert next(texts.of_job(sqlite, "news"))[2] == [*blocks[:4], f"Druga vest {n}"]
    assert len(history(sqlite)) == len(readings(sqlite)) == 1


def test_comments_gather_beside_the_version_and_each_new_one_is_a_reading(store):
    for said in (["Prvi! | pre 1 minut"], ["Prvi! | pre 9 minuta"], ["Drugi."]):
        record(store, article(A, ONE, *(("comment", text) for text in said)))
    assert history(store) == [[ONE]]
    assert [each.comments for each in readings(store)] == [1, 2]
    with store.read() as connection:
        assert articles.comments_of(connection, only(store).id) == (2, ["Prvi! | pre 1 minut", "Drugi."])


def test_jobs_that_read_at_once_store_each_article_once(store):
    visits = [article(f"{A}{n}", f"{ONE} {n}", title=f"Vest {n}") for n in range(12)]

    def work(number):
        record(store, *visits[:: 1 if number % 2 else -1], job=f"job{number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(archived(store)) == 12
    assert len({frozenset(each.version_id for each in readings(store, f"job{n}")) for n in range(4)}) == 1


def test_a_job_that_reads_an_old_version_later_finds_it_after_its_last_reading(sqlite):
    record(sqlite, article(A, ONE), job="first")
    record(sqlite, article(B, TWO, title="Druga"))
    record(sqlite, article(A, ONE))
    assert [each.version_id for each in readings(sqlite)] == [2, 1]


def test_jobs_with_different_selectors_do_not_undo_each_others_versions(sqlite):
    for n in range(3):
        record(sqlite, article(A, ONE, ("furniture", str(n))), job="narrow")
        record(sqlite, article(A, ONE, TWO, ("furniture", str(n))), job="wide")
    assert history(sqlite) == [[ONE], [ONE, TWO]]


def test_a_job_that_reads_a_part_of_a_page_takes_away_only_what_it_saw_go(store):
    narrow = {"job": "narrow", "archiving": Archiving(narrows=True)}
    record(store, article(A, ONE, TWO, THREE))
    record(store, article(A, TWO), **narrow)
    record(store, article(A, FOUR), **narrow)
    assert history(store) == [[ONE, TWO, THREE], [ONE, THREE, FOUR]]


def test_a_job_with_no_selectors_leaves_anothers_correction(sqlite):
    misread = article(A, ONE, ("furniture", TWO), published="2026-12-01")
    record(sqlite, misread, job="plain")
    record(sqlite, article(A, ONE, TWO, published="2026-12-02"), archiving=Archiving(corrects=True))
    for job in ("plain", "another"):
        record(sqlite, misread, job=job)
    assert (history(sqlite), only(sqlite).published) == ([[ONE], [ONE, TWO]], "2026-12-02")


def test_a_shared_article_gives_up_a_title_that_only_its_sidebar_still_has(sqlite):
    for job in ("news", "another"):
        record(sqlite, article(A, ("title", "Stari"), ONE, title="Stari"), job=job)
    record(sqlite, article(A, ("title", "Novi"), ONE, ("furniture", "Stari"), title="Novi"))
    assert (only(sqlite).title, history(sqlite)[-1]) == ("Novi", ["Novi", ONE])


def test_what_a_private_job_reads_is_never_shared(store):
    record(store, article(A, ONE, partial=True))
    record(store, article(A, ONE, TWO, authors=("Ana",)), job="paid", archiving=Archiving(private=True))
    record(store, article(A, ONE, THREE), job="other", archiving=Archiving(private=True))
    assert archived(store) == archived(store, ["news"]) == [(A, [ONE])]
    assert archived(store, ["paid"]) == [(A, [ONE, TWO])]
    assert (only(store).partial, only(store).authors) == (True, ())


def test_the_outlet_that_a_job_names_outlasts_the_host(sqlite):
    for job, outlet in (("a", None), ("b", "Glasnik"), ("c", None)):
        record(sqlite, article(A, ONE), job=job, archiving=Archiving(outlet))
    assert only(sqlite).outlet == "Glasnik"


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_amp_print_and_parameter_copies_are_one_article(sqlite, order):
    copies = [
        article(A, ONE, TWO),
        article(f"{A}/amp", f"{ONE} {TWO}", canonical=A),
        article(f"{A}?ref=rss", ONE, TWO, canonical=A),
    ]
    record(sqlite, *(copies[at] for at in order))
    record(sqlite, article("http://m.news.example/print.php?id=7", ONE, TWO, "Štampaj"), *copies)
    assert archived(sqlite) == [(A, [ONE, TWO])]


def test_a_copy_in_the_other_script_is_the_same_article(sqlite):
    record(
        sqlite,
        article(A, "Ovo je jedini pasus vesti."),
        article(B, "Ово је једини пасус вести.", title="Вест", canonical=A),
    )
    assert history(sqlite) == [["Ovo je jedini pasus vesti."]]


def test_a_copy_adds_what_the_article_lacks_and_takes_nothing_away(sqlite):
    record(sqlite, article(A, ONE, TWO), article(f"{A}?ref=rss", ONE, THREE, canonical=A))
    assert archived(sqlite) == [(A, [ONE, TWO, THREE])]


def test_one_canonical_address_or_title_on_different_articles_joins_none(sqlite):
    section, c, d = (f"{A}/{name}" for name in "scd")
    visits = [
        article(A, ONE, canonical=section),
        article(B, TWO, title="Druga", canonical=section),
        article(c, THREE),
    ]
    daily = [article(f"{d}{n}", FOUR, title="Vreme", published=f"2026-12-0{n}") for n in (1, 2)]
    for _ in range(2):
        record(sqlite, *visits, *daily)
    assert [text for _, text in archived(sqlite)] == [[ONE], [TWO], [THREE], [FOUR], [FOUR]]


def test_an_address_that_shows_the_latest_article_overwrites_none(sqlite):
    for url, text in ((A, ONE), (B, TWO)):
        record(sqlite, article("http://news.example/latest", text, title=url, canonical=url))
    assert archived(sqlite) == [(A, [ONE]), (B, [TWO])]


def test_a_partial_article_becomes_whole_and_stays_so(sqlite):
    teaser = article(A, ONE[:30] + "…", partial=True)
    record(sqlite, teaser)
    assert only(sqlite).partial
    record(sqlite, article(A, ONE, TWO))
    record(sqlite, teaser)
    assert not only(sqlite).partial
    assert history(sqlite) == [[ONE[:30] + "…"], [ONE, TWO]]


@pytest.mark.parametrize(("text", "title"), [(ONE, "Tadić: vest"), ("Pretplatite se.", "Vest")])
def test_a_new_title_is_kept_from_behind_a_paywall(sqlite, text, title):
    record(sqlite, article(A, ("title", "Vest"), ONE, TWO))
    record(sqlite, article(A, text, title="Tadić: vest", partial=True))
    assert (only(sqlite).title, history(sqlite)[-1]) == (title, ["Tadić: vest", "Vest", ONE, TWO])


@pytest.mark.parametrize("canonical", [None, A])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_further_pages_are_joined_in_whatever_order_they_are_read(sqlite, order, canonical):
    urls = [A, f"{A}?page=2", f"{A}?page=3", None]
    visits = [
        article(urls[n], ("title", "Vest"), text, next_page=urls[n + 1], canonical=canonical)
        for n, text in enumerate((ONE, TWO, THREE))
    ]
    record(sqlite, *(visits[at] for at in order))
    assert archived(sqlite) == [(A, ["Vest", ONE, TWO, THREE])]
    record(sqlite, article(urls[1], FOUR, next_page=urls[2], is_article=False), visits[0])
    ((_, version),) = articles.every(sqlite, Filter())
    assert (version.content.texts(), version.content.has_more) == (["Vest", ONE, FOUR, THREE], False)
    assert {url: blocks for url, _, blocks in texts.of_job(sqlite, "news")}[urls[2]] == ["Vest", THREE]


def test_pages_that_lead_in_a_circle_are_one_article(sqlite):
    for _ in range(2):
        record(sqlite, article(A, ONE, next_page=B), article(B, TWO, next_page=A))
    assert archived(sqlite) == [(A, [ONE, TWO])]


def test_text_in_most_articles_of_an_outlet_is_furniture_but_a_days_background_is_not(sqlite):
    appeal, background = "Tadić: pretplatite se!", "Tadić je osnovao firmu."

    def visit(n):
        return article(f"{A}{n}", f"{ONE} {n}", *[background] * (n > 24), appeal, title=f"Vest {n}")

    for n in range(0, 40, 10):
        new = record(sqlite, *map(visit, range(n, n + 10)), once_per_page=True)
    assert {each.sentence: each.role for each in new} == {appeal: "furniture", background: "body"}
    assert next(articles.every(sqlite, Filter()))[1].content.texts("body") == [f"{ONE} 39", background]
    record(sqlite, visit(0), job="second")
    assert readings(sqlite, "second")[0].version_id == 1


def feed(*links, title="Vest"):
    said = {link: Metadata("Vest", "2026-12-01", ("Ana",)) for link in links}
    blocks = [("teaser", f"{ONE[:30]} {link}…", link) for link in links]
    return article(FEED, *blocks, title=title, kind="feed", is_article=False, entries=said)


def test_a_feed_entry_is_a_partial_article_only_while_its_page_cannot_be_read(store):
    moved, target = f"{B}/stara", f"{B}/nova"
    redirect = Read(moved, "", (), b"hash", "r1", links=Links([target], []).as_json())
    record(store, feed(A, B, moved), article(A, TWO), pages.Failed(B), redirect, article(target, THREE))
    found = {each.url: (each.partial, each.published) for each, _ in articles.every(store, Filter())}
    assert found == {A: (False, None), B: (True, "2026-12-01"), target: (False, None)}
    record(store, feed(A, B), article(B, FOUR, title="Drugi naslov", canonical=f"{B}/prava"))
    assert archived(store)[2:] == [(f"{B}/prava", [FOUR])]


def test_an_entry_takes_a_new_title_and_feeds_that_disagree_do_not_take_turns(sqlite):
    for title in ("Prva", "Druga") * 2:
        record(sqlite, feed(A, title=title))
    assert (only(sqlite).title, len(history(sqlite))) == ("Druga", 2)


def test_an_entry_with_a_tracked_link_becomes_the_article_at_the_clean_one(sqlite):
    record(sqlite, feed(f"{A}?ref=rss"))
    assert only(sqlite).url == A
    record(sqlite, article(A, TWO, title="Drugi naslov"))
    assert archived(sqlite) == [(A, [TWO])]


@pytest.mark.parametrize(
    ("page", "is_kept"),
    [({}, False), ({"title": "Pretplata"}, True), ({"is_article": False}, True)],
)
def test_an_entry_whose_link_redirects_to_something_else_is_kept(sqlite, page, is_kept):
    redirect = Read(A, "", (), b"hash", "r1", links=Links([B], []).as_json(), fault=Fault.DOUBTFUL)
    record(sqlite, feed(A), redirect, article(B, TWO, **page))
    assert (A in dict(archived(sqlite))) == is_kept


def test_expiry_keeps_what_is_still_read_and_what_another_job_has_read(store):
    shared = article(f"{B}2", FOUR, title="Treća")
    record(store, article(A, ONE), article(B, TWO, ("comment", "Prvi!"), title="Druga"), shared)
    record(store, article(A, THREE))
    record(store, shared, job="other")
    store.clock.now += 40 * DAY
    record(store, pages.Unchanged(A))
    retention.expire(store, "news", 30 * DAY)
    assert archived(store) == [(A, [THREE]), (shared.url, [FOUR])]
    erasure.erase(store, "other")
    assert history(store) == [[THREE]]
    assert list(texts.of_job(store, "news")) == [(A, "Vest", [THREE])]
    erasure.erase(store, "news")
    assert rows(store) == 0


def test_a_new_job_of_an_erased_ones_name_finds_nothing_of_it(sqlite):
    record(sqlite, article(A, ONE), archiving=Archiving(private=True))
    erasure.erase(sqlite, "news")
    assert (rows(sqlite), archived(sqlite, ["news"])) == (0, [])


def as_released(store, job, *visits):
    """Pages as the schema's migration leaves them."""
    record(store, *(replace(visit, found=None) for visit in visits), job=job)
    with store.write() as connection:
        connection.execute(tables.archive.page_texts.update().values(digest=None))


def test_migrated_text_is_archived_once_and_is_new_only_when_it_changes(store):
    long = [f"{text} {text}" for text in (ONE, TWO, THREE)]
    front = article("http://news.example/vesti", "Meni", *long[:2])
    visits = [
        front,
        article(A, "Meni", long[0], long[2]),
        article(B, "Meni", long[1], FOUR * 2, title="Druga"),
    ]
    for job in ("news", "other", "paid"):
        as_released(store, job, *visits)
    before = list(texts.of_job(store, "news"))
    for job in ("news", "other", "paid"):
        assert [migrated.convert(store, job, Archiving(private=job == "paid")) for _ in range(2)] == [3, 0]
    assert list(texts.of_job(store, "news")) == before
    assert [url for url, _ in archived(store)] == [url for url, _ in archived(store, ["paid"])] == [A, B]
    assert len(archived(store, ["news", "paid"])) == 4
    for job in ("news", "other"):
        same, edited = (
            article(A, ("furniture", "Meni"), long[0], long[2]),
            article(B, long[1], THREE, title="Druga"),
        )
        record(store, same, edited, job=job)
        assert [each.is_new for each in readings(store, job)] == [False, False, False, True]


def test_the_released_stores_text_becomes_searchable_in_the_archive(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript((Path(__file__).parent / "formats/0001.sql").read_text(encoding="utf-8"))
        database.executescript("UPDATE pages SET url = url || 'vest'")
    with Store(f"sqlite:///{tmp_path}/old.db") as store:
        migrated.convert(store, "news", Archiving())
        assert history(store) == [["Boris Tadić je u Briselu.", "Писмо Тадићу је стигло."]]
