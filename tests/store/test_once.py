from dataclasses import replace

import pytest

from tests.support.stored import mention, read, record
from wmspider.store import retention
from wmspider.store.archive import texts
from wmspider.store.crawling import pages, runs
from wmspider.store.delivery.outbox import Route
from wmspider.store.findings import mentions
from wmspider.store.findings.sightings import Alerting
from wmspider.store.visits import commit

A, B = "http://news/a", "http://news/b"
SENTENCE = "Boris Tadić je sreo Nikolića."
DAY = 86400


def stored(store):
    return list(mentions.every(store, mentions.Filter()))


def test_a_mention_is_new_once_and_remembers_its_pages(store):
    assert len(record(store, read(A, SENTENCE), read(B, SENTENCE))) == 1
    assert record(store, read(A, SENTENCE)) == []
    (only,) = stored(store)
    assert [sighting.url for sighting in mentions.sightings_of(store, only.id)] == [A, B]


@pytest.mark.parametrize(
    ("revision", "is_partial", "failures"), [("r1", False, 0), ("r1", True, 0), (None, True, 2)]
)
def test_only_a_page_matched_in_full_loses_a_mention(store, revision, is_partial, failures):
    record(store, read(A, SENTENCE))
    later = replace(read(A, "Tadić je otputovao."), revision=revision, is_partial=is_partial)
    assert [len(record(store, later)) for _ in range(2)] == [1, 0]
    (first,) = (each for each in stored(store) if each.sentence == SENTENCE)
    assert (mentions.sightings_of(store, first.id)[0].gone_at is None) == is_partial
    assert pages.states(store, "news")[A].failures == failures


def test_jobs_do_not_hide_mentions_from_each_other(store):
    assert [len(record(store, read(A, SENTENCE), job=job)) for job in ("blic", "danas")] == [1, 1]


def test_a_footer_on_countless_pages_costs_a_page_no_more_than_a_few_rows(store):
    def both(url):
        return read(url, mention(url, SENTENCE), mention(url, SENTENCE, "Nikolića"))

    assert len(record(store, *(both(f"{A}{n}") for n in range(300)), once_per_page=True)) == 600
    assert record(store, both(B)) == []
    seen_again = [count for count in mentions.page_counts(store, range(601)).values() if count > 1]
    assert 2 <= len(seen_again) < 50


def test_a_run_that_lost_its_job_stores_nothing(store):
    run = runs.start(store, "news")
    runs.finish(store, run, "died", runs.Counts())
    with pytest.raises(runs.RunLost):
        commit(store, run, [read(A, SENTENCE)], Alerting())
    assert (pages.states(store, "news"), stored(store)) == ({}, [])


def test_a_failed_check_keeps_what_was_known_of_the_page(store):
    record(store, read(A, SENTENCE))
    record(store, pages.Failed(A))
    assert pages.states(store, "news", [A, B])[A].failures == 1
    assert list(texts.of_job(store, "news")) == [(A, "Vesti", [SENTENCE])]


def test_expiry_goes_by_the_last_sighting(store):
    record(store, read(A, SENTENCE), read(B, "Tadić je otišao."))
    digest = stored(store)[0].copy
    store.clock.now += 40 * DAY
    record(store, pages.Unchanged(A))
    assert retention.expire(store, "news", 30 * DAY) == 1
    assert [each.sentence for each in stored(store)] == [SENTENCE]
    assert list(pages.states(store, "news")) == [A]
    assert mentions.copy(store, digest) is None
    assert runs.job_states(store)["news"].unread == 1


def test_an_expired_mention_never_alerts_again(store):
    record(store, read(A, SENTENCE))
    store.clock.now += 40 * DAY
    assert retention.expire(store, "news", 30 * DAY) == 1
    assert record(store, read(A, SENTENCE), read(B, SENTENCE)) == []


def test_an_undelivered_mention_does_not_expire(store):
    record(store, read(A, SENTENCE), routes=[Route("email", "desk@example.org")])
    store.clock.now += 40 * DAY
    assert retention.expire(store, "news", 30 * DAY) == 0
