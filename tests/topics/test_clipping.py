import hashlib
import time
from dataclasses import replace

from sqlalchemy import func, select

from tests.support.stored import article
from tests.topics.conftest import PROSE, news, url
from wmspider.job.topic import load_topic
from wmspider.run.topics.backfill import backfill
from wmspider.run.topics.overview import overview
from wmspider.run.topics.searching import QUICK, TopicSearcher
from wmspider.search.article import ArticleText
from wmspider.search.limits import Limits
from wmspider.search.topics import TopicSet
from wmspider.store import erasure, retention, tables
from wmspider.store.clips import reading, unsearched
from wmspider.store.findings import mentions

NO_TIME = Limits(seconds=-1)


def state(agency, name):
    (row,) = overview(agency.home, agency.store, [name])
    return row.state, *row.articles


def rows(agency, *names):
    with agency.store.read() as connection:
        return [connection.scalar(select(func.count()).select_from(tables.metadata.tables[n])) for n in names]


def test_a_topic_sees_its_jobs_and_its_parts_of_an_article(agency):
    agency.workspace.job("intranet", url="http://news.example/", query=None, private=True)
    agency.topic("all")
    agency.topic("named", jobs="intranet")
    agency.topic("readers", within="comments")
    agency.run(
        news(1), news(2, "Ništa.", ("comment", "Bravo, Tadić!")), news(3, "Ništa.", ("teaser", "Tadić"))
    )
    agency.run(news(4), job="intranet")
    assert [agency.mailed(name) for name in ("all", "named", "readers")] == [[1], [4], [2]]


def test_a_new_topic_has_no_past_until_a_backfill_which_alerts_nobody(on_each_database):
    agency = on_each_database
    agency.run(news(1), news(2, "Ništa."))
    time.sleep(0.02)
    agency.topic("a")
    agency.run(news(1), news(3))
    assert agency.clipped("a") == [3]
    result = backfill(agency.store, agency.home, load_topic(agency.home, "a"))
    agency.run(news(1, "Tadić je otvorio i put."))
    assert (result.found, result.made, agency.clipped("a"), agency.mailed("a")) == (2, 1, [1, 3], [3])


def test_a_topic_saved_during_a_run_gets_what_that_run_went_on_to_read(on_each_database):
    agency = on_each_database
    agency.run(news(1))
    agency.run(news(2), meanwhile=lambda: (time.sleep(0.02), agency.topic("a"), time.sleep(0.02)))
    agency.run()
    agency.run()
    assert agency.mailed("a") == [2]


def test_a_broken_topic_silences_no_other_and_catches_up_with_alerts_and_copies(on_each_database):
    agency, first = on_each_database, news(1)
    agency.topic("sound")
    agency.topic("typo", query="(Tadić", alarm={"after_failures": 2})
    agency.topic("torn").write_text("query = ")
    agency.run(first, news(2, "Ništa."))
    agency.run(news(1, "Ime je izbrisano."), news(3))
    agency.run()
    assert (agency.mailed("sound"), state(agency, "typo")) == ([1, 3], ("broken", 3, 0))
    agency.topic("typo")
    agency.topic("torn")
    agency.run()
    assert agency.mailed("typo") == agency.mailed("torn") == [1, 3]
    subjects = [each["Subject"] for each in agency.mails("typo") if "topic" in each["Subject"]]
    assert subjects == ["[typo] This topic is failing", "[typo] This topic works again"]
    assert mentions.copy(agency.store, agency.clips("typo")[0].copy).body == first.copy.body
    assert (state(agency, "typo"), rows(agency, "unsearched")) == (("ok", 0, 0), [0])
    assert mentions.copy(agency.store, hashlib.sha256(news(2, "Ništa.").copy.body).hexdigest()) is None


def test_a_mended_topic_never_gets_the_articles_of_a_private_job_that_it_does_not_name(agency):
    agency.workspace.job("intranet", url="http://news.example/", query=None, private=True)
    agency.topic("a", query="(")
    agency.topic("deleted", query="(")
    agency.run(news(1), job="intranet")
    agency.topic("a")
    (agency.home.topics / "deleted.toml").unlink()
    agency.run(job="intranet")
    assert (agency.clipped("a"), rows(agency, "unsearched", "copies", "topic_faults")) == ([], [0, 0, 0])


def test_a_search_that_is_cut_short_is_made_again_with_more_time(agency):
    agency.topic("a", query=None, language="sr", boolean="most AND NOT oglas")
    agency.run(news(1), news(2, "Most. Oglas."), limits=(NO_TIME, QUICK))
    assert agency.mailed("a") == [1]


def test_a_search_that_stays_open_is_reported_and_made_again_after_an_edit(on_each_database):
    agency, query = on_each_database, {"query": None, "language": "sr", "boolean": "most AND NOT oglas"}
    agency.topic("a", **query)
    agency.run(news(1), news(2, "Most. Oglas."), limits=(NO_TIME, NO_TIME))
    agency.run()
    assert ([each for each, _ in agency.faults], agency.clipped("a")) == ([url(1), url(2)], [])
    assert [each["Subject"] for each in agency.mails("a")] == ["[a] This topic may be missing clips"]
    assert (state(agency, "a"), unsearched.undecided(agency.store, "a")) == (
        ("behind", 0, 2),
        [url(2), url(1)],
    )
    agency.topic("a", **query, max_age="8d")
    agency.run()
    assert (agency.mailed("a"), state(agency, "a")) == ([1], ("ok", 0, 0))


def test_a_topic_that_is_slow_on_many_articles_stops_delaying_the_others(agency):
    agency.topic("quick")
    agency.topic("slow")
    times = iter([0, 0, 0, 4, 4, 4])
    searcher = TopicSearcher(TopicSet(agency.home), lambda: next(times))
    verdicts = [searcher.judge(ArticleText("Tadić", []), ["quick", "slow"]) for _ in range(2)]
    assert [([hit.policy.topic for hit in each.hits], each.open) for each in verdicts] == [
        (["quick", "slow"], set()),
        (["quick"], {"slow"}),
    ]


def test_an_article_of_several_pages_is_judged_whole_and_saved_whole(agency):
    agency.topic("a", {"location": "saved"}, query=None, language="sr", boolean="most AND put")
    agency.topic("b", query=None, language="sr", boolean="most AND NOT put")
    pages = news(1, next_page=url(1) + "2"), article(url(1) + "2", f"Zatim i put. {PROSE}", title="Vest 1")
    agency.run(*pages)
    assert (agency.mailed("a"), agency.clipped("b")) == ([1], [])
    saved = {path.read_bytes() for path in (agency.home.path / "saved").glob("*.html")}
    assert saved == {page.copy.body for page in pages}


def test_text_that_stands_in_most_articles_of_an_outlet_stops_making_clips(agency):
    agency.topic("a")
    footer = "Portal je osnovao Tadić."
    agency.run(*(news(n, "Ništa.", footer) for n in range(20)), news(20, "Tadić je tu.", footer))
    assert [n for n in agency.clipped("a") if n > 12] == [20]


def test_a_feed_entry_whose_page_cannot_be_read_is_a_partial_clip(agency):
    agency.topic("a")
    feed = article(
        "http://news.example/rss", ("teaser", "Tadić je otvorio most.", url(1)), kind="feed", is_article=False
    )
    agency.run(feed)
    assert ([clip.partial for clip in agency.clips("a")], agency.mailed("a")) == ([True], [1])
    agency.run(news(1))
    assert ([clip.partial for clip in agency.clips("a")], agency.mailed("a")) == ([False], [1])


def test_a_baseline_alerts_nobody_even_when_a_topic_catches_up_on_it(agency):
    agency.topic("a", query="(")
    agency.run(replace(news(1), is_silent=True), is_baseline=True)
    agency.topic("a")
    agency.run(news(2))
    assert (agency.clipped("a"), agency.mailed("a")) == ([1, 2], [2])


def test_clips_outlast_retention_and_their_job_and_go_with_their_topic(on_each_database):
    agency = on_each_database
    for name in ("a", "b"):
        agency.topic(name)
    agency.topic("broken", query="(")
    agency.run(news(1), news(2, "Ništa."))
    retention.expire(agency.store, "news", -1)
    erasure.erase(agency.store, "news")
    erasure.erase_topic(agency.store, "a")
    (clip,) = reading.every(agency.store, reading.ALL)
    assert (clip.topic, rows(agency, "articles", "copies", "unsearched")) == ("b", [1, 1, 0])
    erasure.erase_topic(agency.store, "b")
    assert rows(agency, "articles", "versions", "copies", "outbox", "batches") == [0] * 5


def test_a_paused_topic_makes_no_clips_and_a_backfill_fills_the_gap(agency):
    agency.topic("other")
    for number, paused in enumerate((False, True, False), 1):
        agency.topic("tadic", paused=paused)
        agency.run(news(number))
        assert state(agency, "tadic") == ("paused" if paused else "ok", 0, 0)
    backfill(agency.store, agency.home, load_topic(agency.home, "tadic"), None, None)
    assert (agency.clipped("tadic"), agency.mailed("tadic")) == ([1, 2, 3], [1, 3])
