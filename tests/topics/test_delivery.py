import socket
import time
from datetime import datetime, timedelta

import pytest

from tests.support.news import WIRE
from tests.support.stored import article, read, record
from tests.support.waiting import eventually
from tests.topics.conftest import news, url
from wmspider import alerts
from wmspider.alerts.topics import TopicDispatcher, review
from wmspider.errors import WmspiderError
from wmspider.store.clips.reading import State
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox

OTHER = {"email": "other@example.org"}


def test_a_topic_and_a_job_of_one_name_share_no_alert(agency):
    agency.workspace.job(url="http://news.example/", alarm={"email": "desk@example.org"})
    agency.topic("news")
    job = agency.workspace.load()
    record(agency.store, read(url(2), "Tadić je tu."), routes=alerts.routes(job))
    agency.run(news(1))
    alerts.deliver(agency.store, agency.home, job, final=True)
    assert (agency.mailed("news"), agency.mailed("desk")) == ([1], [2])


def test_one_topics_refusal_or_silent_server_delays_no_other(agency):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        agency.topic("a", {"notify": f"json://127.0.0.1:{silent.getsockname()[1]}/"})
        agency.topic("b")
        agency.topic("c")
        agency.mail.refuse["b@example.org"] = "451 later"
        agency.run(news(1), deliver=False)
        dispatcher = TopicDispatcher(agency.store, agency.home, limits=alerts.timing.Limits(0.1))
        dispatcher.dispatch(ending_run=0)
        eventually(lambda: agency.mailed("a") == agency.mailed("c") == [1])
        eventually(lambda: outbox.backlog(agency.store)["topic/b"].error)
        eventually(lambda: "sending" in [each.state for each in outbox.listing(agency.store, "topic/a")])
    dispatcher.finish()
    agency.mail.refuse.clear()
    agency.deliver()
    assert [agency.mailed(name) for name in "abc"] == [[1]] * 3


def test_each_topic_has_its_own_digest(agency):
    later = f"daily {datetime.now().astimezone() + timedelta(hours=2):%H:%M}"
    agency.topic("daily", {"digest": later, "location": "saved"})
    agency.topic("run", {"digest": "run"})
    agency.workspace.job("second", url="http://news.example/", query=None)

    def another_run_ends():
        agency.run(news(2), job="second")

    agency.run(news(1), news(3), meanwhile=another_run_ends)
    assert ([len(agency.mails(name)) for name in ("daily", "run")], agency.mailed("run")) == (
        [0, 2],
        [1, 2, 3],
    )
    assert len(list((agency.home.path / "saved").glob("*.html"))) == 3
    agency.store.clock = lambda: time.time() + 3 * 3600
    agency.deliver()
    assert (len(agency.mails("daily")), agency.mailed("daily")) == (1, [1, 2, 3])


def test_a_run_digest_waits_for_the_run_that_made_its_clips(agency):
    agency.topic("a", {"digest": "run"})
    agency.run(news(1), deliver=False)
    run = runs.start(agency.store, "other")
    with agency.store.write() as connection:
        connection.exec_driver_sql(f"UPDATE outbox SET run_id = {run.id}")
    agency.deliver()
    assert agency.mailed("a") == []
    runs.finish(agency.store, run, "done", runs.Counts())
    agency.deliver()
    assert agency.mailed("a") == [1]


def test_waiting_alerts_follow_an_edit_of_the_recipient(on_each_database):
    agency = on_each_database
    agency.topic("a")
    agency.run(news(1), deliver=False)
    agency.topic("a", OTHER)
    agency.deliver()
    assert (agency.mailed("a"), agency.mailed("other")) == ([], [1])


@pytest.mark.parametrize("is_deletion_seen", [False, True])
def test_another_client_under_the_same_name_gets_none_of_them(agency, is_deletion_seen):
    query = {"query": None, "language": "sr"}
    path = agency.topic("a", **query, boolean="Tadić AND most")
    agency.run(news(1), deliver=False)
    if is_deletion_seen:
        path.unlink()
        agency.run()
    agency.topic("a", OTHER, **query, boolean="Nikolić AND most")
    agency.run(news(2, "Nikolić je otvorio most."))
    assert (agency.mailed("a"), agency.mailed("other"), outbox.backlog(agency.store)) == ([], [2], {})
    assert (agency.clipped("a"), agency.clipped("a/1")) == (([2], [1]) if is_deletion_seen else ([1, 2], []))


def test_a_deleted_topics_alerts_wait_for_its_return(agency):
    path = agency.topic("a")
    agency.topic("b")
    agency.run(news(1), deliver=False)
    path.unlink()
    agency.run()
    assert (agency.mailed("a"), agency.mailed("b")) == ([], [1])
    agency.topic("a")
    agency.run()
    assert (agency.mailed("a"), agency.clipped("a")) == ([1], [1])


def test_a_renamed_topic_keeps_its_clips_and_alerts_and_repeats_none(on_each_database):
    agency = on_each_database
    path = agency.topic("a")
    agency.run(news(1))
    agency.run(news(2), deliver=False)
    path.rename(path.with_name("b.toml"))
    agency.run(news(1, "Tadić je otvorio i put."))
    assert (agency.clipped("a"), agency.clipped("b"), agency.mailed("a")) == ([], [1, 2], [1, 2])


def test_only_approved_clips_are_sent(agency):
    path = agency.topic("a", review=True)
    agency.run(news(1), news(2), news(3))
    good, bad, _ = (clip.id for clip in agency.clips("a"))
    with pytest.raises(WmspiderError, match="no clip has the id 99"):
        review(agency.store, agency.home, [good, 99], State.APPROVED)
    text = path.read_text()
    path.write_text("query =")
    with pytest.raises(WmspiderError, match=r"a\.toml:1"):
        review(agency.store, agency.home, [good], State.APPROVED)
    path.write_text(text)
    review(agency.store, agency.home, [good, bad], State.APPROVED)
    review(agency.store, agency.home, [bad], State.REJECTED)
    agency.run(news(2, "Tadić je otvorio i put."))
    assert (agency.mailed("a"), [c.state for c in agency.clips("a")]) == (
        [1],
        ["approved", "rejected", "held"],
    )


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", ["2 new clips in 1 story", "a.example · 27 December 2026 10:15 · Ana", "Also published by"]),
        ("sr", ["2 nove objave u 1 priči", "a.example · 27. decembar 2026. 10:15 · Ana", "Objavili su i"]),
        ("sr-Cyrl", ["2 нове објаве у 1 причи", "27. децембар 2026. 10:15", "Послао wmspider за тему „a“"]),
    ],
)
def test_a_story_is_one_entry_in_the_recipients_language(agency, language, words):
    agency.topic("a", {"language": language}, query="Morava", max_age="9999d", timezone="Europe/Belgrade")
    reprint = article("http://b.example/2", *WIRE, title="Krediti", published="2026-12-28")
    first = article(
        "http://a.example/1",
        *WIRE,
        title="<b>Morava</b> & co",
        published="2026-12-27T09:15:00Z",
        authors=("Ana",),
    )
    agency.run(reprint, first)
    (mail,) = agency.mails("a")
    plain, html = (mail.get_body((kind,)).get_content() for kind in ("plain", "html"))
    assert [word for word in words if word not in plain] == []
    assert (plain.count(WIRE[0]), plain.index(first.url) < plain.index(reprint.url)) == (1, True)
    assert "&lt;b&gt;<b style" in html and html.count("Morava</b>") == 2


def test_a_job_mails_in_its_language(agency):
    agency.workspace.job(
        url="http://news.example/", alarm={"email": "desk@example.org", "language": "sr-Cyrl"}
    )
    job = agency.workspace.load()
    record(agency.store, read(url(1), "Tadić je tu."), routes=alerts.routes(job))
    alerts.deliver(agency.store, agency.home, job, final=True)
    assert agency.mails("desk")[0]["Subject"] == "[news] 1 ново помињање: Tadić"


def test_a_topic_may_have_its_own_templates(agency):
    agency.topic("a", {"templates": "own"})
    (agency.home.topics / "own").mkdir()
    text = "{{ topic }} {% for s in stories %}{{ s[0].url }}{% endfor %} {{ mentions[0].match }}"
    (agency.home.topics / "own/mail.txt").write_text(text)
    agency.run(news(1))
    assert agency.mails("a")[0].get_content().strip() == f"a {url(1)} Tadić"
