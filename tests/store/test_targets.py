from datetime import date

import pytest

from tests.support.stored import article, record
from wmspider.extract import Metadata
from wmspider.items import Fault
from wmspider.store import erasure
from wmspider.store.archive.writing import Archiving
from wmspider.store.crawling import pages
from wmspider.store.delivery import batches, outbox
from wmspider.store.findings import mentions
from wmspider.store.findings.mentions import Filter
from wmspider.store.visits import Read

FRONT, A = "http://www.news.example/", "http://www.news.example/a"
LEAD = "Boris Tadić je juče govorio o budžetu i platama."
SAVING = outbox.Route("location", "/saved")
FACTS = {"published": "2026-12-01T23:30:00+01:00", "authors": ("Ана Липић",)}


def front(target=A):
    return article(FRONT, ("teaser", LEAD, target), is_article=False)


def stored(store, **wanted):
    return list(mentions.every(store, Filter(**wanted), oldest_first=True))


def test_a_mention_tells_its_role_and_its_articles_facts(store):
    visit = article(A, ("lead", LEAD), ("comment", "Bravo, Tadiću!"), **FACTS)
    new = record(store, visit, archiving=Archiving("Glasnik"))
    for found in (new, stored(store)):
        facts = [(each.role, each.outlet, each.published, each.authors) for each in found]
        assert facts == [(role, "Glasnik", *FACTS.values()) for role in ("lead", "comment")]


def test_mentions_can_be_filtered_by_them(store):
    record(store, article(A, LEAD, **FACTS), article("http://drugi.example/b", ("comment", "Tadić?")))
    day = date(2026, 12, 1)
    filters = [{"roles": ["body", "title"]}, {"outlet": "news.example"}, {"author": "LIPIC ana"}]
    for wanted in (*filters, {"published_from": day, "published_to": day}):
        assert [each.url for each in stored(store, **wanted)] == [A]
    assert stored(store, published_from=date(2026, 12, 2)) == []
    assert mentions.outlets(store) == ["drugi.example", "news.example"]


def test_a_feed_entry_tells_its_own_date(store):
    said = {A: Metadata("Vest", **FACTS)}
    (new,) = record(store, article(FRONT, ("teaser", LEAD, A), kind="feed", is_article=False, entries=said))
    assert (new.url, new.role, new.published, new.authors) == (A, "teaser", *FACTS.values())


@pytest.mark.parametrize(
    ("link", "text", "role"), [(A, LEAD, "lead"), (A, "Drugi tekst.", "teaser"), (f"{A}/moved", LEAD, "lead")]
)
def test_a_teasers_mention_gets_its_article_when_that_is_read(store, link, text, role):
    record(store, front(link))
    page = article(A, ("lead", text), **FACTS)
    assert record(store, page) == []
    (only,) = stored(store)
    assert (only.url, only.page_url, only.role, only.authors) == (link, FRONT, role, FACTS["authors"])
    assert mentions.copy(store, only.article_copy) == page.copy
    erasure.erase(store, "news")
    assert mentions.copy(store, only.article_copy) is None


@pytest.mark.parametrize(
    ("has_left", "silent", "waiting"), [(False, False, 1), (True, False, 2), (False, True, 0)]
)
def test_an_article_is_queued_for_saving_if_its_teasers_alert_has_left(store, has_left, silent, waiting):
    record(store, front(), routes=[SAVING], silent=silent)
    if has_left:
        batches.create(store, "news", SAVING, batches.Cutoff(), lambda sizes: [sum(sizes)])
    for _ in range(2):
        record(store, article(A, LEAD), routes=[SAVING])
    assert outbox.backlog(store).get("news", outbox.Backlog()).waiting == waiting


def test_an_article_that_was_read_before_its_headline_is_read_again_to_be_saved(store):
    record(store, article(A, "Drugi tekst.", **FACTS))
    (new,) = record(store, front())
    assert new.published == FACTS["published"]
    assert pages.states(store, "news")[A].revision != "r1"


def test_a_headline_in_its_sidebar_does_not_count_as_saving_an_article(store):
    sidebar = ("teaser", "Tadić putuje.", f"{FRONT}b")
    record(store, article(FRONT, sidebar, is_article=False), article(A, "Drugi tekst.", sidebar))
    page = article(A, LEAD, sidebar)
    record(store, front(), page)
    assert mentions.copy(store, stored(store)[-1].article_copy) == page.copy


@pytest.mark.parametrize(("fault", "is_saved"), [(None, True), (Fault.DOUBTFUL, False)])
def test_an_article_is_saved_behind_a_lasting_redirect_though_it_lacks_the_sentence(store, fault, is_saved):
    redirect = Read(f"{FRONT}go/1", "", (), b"hash", "r1", links={"beside": [A], "below": []}, fault=fault)
    record(store, front(redirect.url), redirect, article(A, "Drugi tekst."))
    assert bool(stored(store)[0].article_copy) == is_saved
