"""A clip is made once, and told once, to its own topic's recipients."""

import pytest

from tests.support.news import WIRE
from tests.support.stored import article
from tests.topics.conftest import news, url
from wmspider.alerts.topics import register
from wmspider.job.topic import load_topic
from wmspider.run.preflight import prepare
from wmspider.run.topics.backfill import backfill
from wmspider.run.topics.overview import overview

OURS = "Tadić je otvorio most."
SITE = {"url": "http://news.example/", "query": None}


def subjects(agency, name):
    return [each["Subject"] for each in agency.mails(name)]


def test_a_word_for_word_reprint_on_another_port_is_a_clip_of_its_own(agency):
    agency.topic("a")
    agency.run(*(article(f"http://127.0.0.1:{port}/vest", OURS, *WIRE) for port in (8001, 8002)))
    first, second = agency.clips("a")
    assert first.story_id == second.story_id


@pytest.mark.parametrize("path", ["/vesti/48213/{}", "/2026/12/{}-48213.html", "/vesti/48213-{}/"])
def test_a_new_title_that_makes_a_new_address_makes_no_second_clip(agency, path):
    old, new = ("http://news.example" + path.format(slug) for slug in ("most-je-gotov", "nikolic-o-mostu"))
    agency.topic("a")
    agency.topic("b", query="Nikolić")
    agency.run(article(old, OURS, *WIRE, title="Most je gotov"))
    agency.run(article(new, OURS, *WIRE, title="Nikolić o mostu"))
    agency.run(article(old, OURS, *WIRE, "Dodatak.", title="Most je gotov"))
    assert [[clip.url for clip in agency.clips(name)] for name in "ab"] == [[old], [new]]
    assert agency.clips("a")[0].article_id == agency.clips("b")[0].article_id


@pytest.mark.parametrize(
    "path", ["/2026/12/vest-za-grad{}", "/20261229/vest-za-grad{}", "/4821{}/vest-za-grad"]
)
def test_like_articles_with_no_number_in_common_stay_apart(agency, path):
    agency.topic("a")
    agency.run(
        *(article("http://news.example" + path.format(n), OURS, *WIRE, title=f"Grad {n}") for n in "12")
    )
    assert len(agency.clips("a")) == 2


def test_a_second_page_that_is_read_before_the_first_makes_no_second_clip(agency):
    first, second = "http://news.example/vest", "http://news.example/vest?page=2"
    agency.topic("a")
    agency.run(article(second, OURS, *WIRE))
    agency.run(article(first, "Tadić je stigao na obalu.", next_page=second))
    assert len(agency.clips("a")) == 1


def test_a_clip_does_not_keep_an_address_that_turns_out_to_be_another_articles(on_each_database):
    agency, real, clone = on_each_database, "http://news.example/prva", "http://news.example/druga"
    agency.topic("a")
    agency.run(article(clone, OURS, title="Druga", canonical=real))
    agency.run(article(real, "Tadić je stigao na obalu."))
    assert [clip.url for clip in agency.clips("a")] == [clone, real]


def test_a_job_that_turns_private_clips_nothing_again_and_completes_its_teasers(on_each_database):
    agency = on_each_database
    agency.topic("a", jobs=["news"])
    agency.run(news(1), news(2, partial=True))
    agency.workspace.job(**SITE, private=True)
    agency.run(news(1), news(2, OURS, "Tadić je zatim otišao."), news(3))
    assert (agency.mailed("a"), agency.clipped("a")) == ([1, 2, 3], [1, 2, 3])
    assert (agency.clips("a")[1].partial, len(agency.clips("a")[1].mentions)) == (False, 2)


def test_what_a_job_read_while_private_stays_so_for_a_topic_that_catches_up(agency):
    agency.workspace.job(**SITE, private=True)
    for fields in ({"query": "("}, {}):
        agency.topic("all", **fields)
        agency.topic("own", jobs=["news"], **fields)
        agency.run(news(1 if fields else 2))
        agency.workspace.job(**SITE)
    assert (agency.mailed("all"), agency.mailed("own")) == ([2], [1, 2])


def test_a_backfill_does_not_swallow_the_alerts_that_a_mended_topic_is_owed(on_each_database):
    agency, owed = on_each_database, news(2)
    agency.run(news(1))
    agency.topic("a", query="(")
    agency.run(owed)
    agency.topic("a")
    assert backfill(agency.store, agency.home, load_topic(agency.home, "a")).made == 2
    agency.run()
    agency.run(news(1, "Tadić je otvorio i put."), news(2, "Tadić je otvorio i put."))
    assert (agency.mailed("a"), agency.clipped("a")) == ([2], [1, 2])
    assert [clip.copy_url for clip in agency.clips("a") if clip.url == url(2)] == [url(2)]


def test_a_topic_whose_file_stops_parsing_tells_its_last_recipients(on_each_database):
    agency, alarm = on_each_database, {"after_failures": 2, "language": "sr-Cyrl", "changes": True}
    path = agency.topic("a", alarm)
    agency.run(news(1), deliver=False)
    path.write_text("query = ")
    agency.run(news(2))
    assert (agency.mailed("a"), len(agency.mails("a"))) == ([1], 1)
    agency.run()
    agency.run()
    (notice,) = subjects(agency, "a")[1:]
    assert "тема" in notice.lower()
    agency.topic("a", alarm)
    agency.run()
    assert (agency.mailed("a"), len(agency.mails("a"))) == ([1, 2], 4)


def test_the_digest_of_a_topic_that_does_not_parse_keeps_its_time(agency):
    path = agency.topic("a", {"digest": "daily 03:17"})
    agency.run(news(1))
    path.write_text("query = ")
    assert (agency.deliver(), agency.mails("a")) == ([], [])


@pytest.mark.parametrize("is_waiting", [False, True])
def test_a_client_who_takes_over_a_file_hears_of_no_change_to_the_earlier_clips(agency, is_waiting):
    def edited(name):
        return article(url(1), f"{name} je otvorio most preko Save.", *WIRE)

    agency.topic("a", {"changes": True})
    agency.topic("b", {"changes": True})
    agency.run(edited("Tadić"), deliver=not is_waiting)
    agency.topic("a", {"changes": True, "email": "other@example.org"}, query="Nikolić")
    agency.deliver()
    agency.run(edited("Neko"))
    assert (agency.mails("other"), subjects(agency, "b")[-1]) == ([], "[b] Article changed: Vest")
    html = agency.mails("b")[-1].get_body(("html",)).get_content()
    assert "Tadić</del>" in html and "Neko</ins>" in html and f'href="{url(1)}"' in html
    agency.topic("a", {"changes": True, "email": "other@example.org"}, query="Nikolić + Neko")
    backfill(agency.store, agency.home, load_topic(agency.home, "a"))
    agency.deliver()
    assert subjects(agency, "other") == ["[a] Article changed: Vest"]


def test_a_topic_of_other_jobs_inherits_no_clip_and_no_alert(agency):
    agency.workspace.job("intranet", **SITE, private=True)
    path = agency.topic("a", {"email": ["a@example.org", "desk@example.org"]}, jobs=["intranet"])
    agency.topic("c", jobs=["intranet"])
    agency.run(news(1), job="intranet", deliver=False)
    path.unlink()
    agency.topic("b", {"email": ["b@example.org", "desk@example.org"]})
    agency.topic("c", {"email": "other@example.org"})
    register(agency.store, agency.home)
    agency.deliver()
    assert (agency.clipped("b"), agency.mail.messages) == ([], [])


def test_a_topic_and_a_job_that_cannot_meet_are_reported(agency):
    def is_warned():
        return any(
            "no topic names it" in each for each in prepare(agency.workspace.load("news"), agency.home)[1]
        )

    agency.topic("a", jobs=["nwes"])
    (row,) = overview(agency.home, agency.store)
    assert (row.state, row.error, is_warned()) == ("broken", "jobs: there is no job nwes", False)
    agency.workspace.job(**SITE, cookies={"consent": "yes"})
    assert is_warned()
    agency.topic("b", jobs=["news"])
    assert not is_warned()
