"""Topics and the archive in the control centre."""

import json
import threading

import lxml.html
import pytest

from tests.support import stored
from tests.support.clips import clipped
from tests.support.waiting import dead_url, eventually
from wmspider.job.topic import load_topic
from wmspider.store.archive.articles import Filter
from wmspider.store.clips import names, reading
from wmspider.store.delivery import outbox
from wmspider.web import bounded
from wmspider.web.archive import searching
from wmspider.web.topics import backfills

BANK = '"Banka Morava" AND NOT title:oglas'
pytestmark = pytest.mark.usefixtures("resident_in_process")


@pytest.fixture
def archive(workspace, db):
    for name in ("glasnik", "kurir"):
        workspace.job(name, url=dead_url(), query=None)
    stored.record(
        db,
        stored.article(
            "http://glasnik.test/1", "Banka Morava raste. U Banci Morava su zadovoljni.", title="Rast"
        ),
        stored.article("http://glasnik.test/2", "Banka Morava zapošljava.", title="Oglas"),
        stored.article("http://glasnik.test/3", "Reka Morava raste.", title="Vodostaj"),
        job="glasnik",
    )
    old = stored.article("http://kurir.test/1", "У Банци Морава <b>ништа</b>.", published="2020-01-05")
    stored.record(db, old, job="kurir")


def texts(page, path):
    page = page if hasattr(page, "xpath") else lxml.html.fromstring(page.text)
    return [" ".join(each.text_content().split()) for each in page.xpath(path)]


def found(page):
    return texts(page, "//*[@id='found']")[0]


def ended(home, name):
    return eventually(lambda: not (progress := backfills.latest(home, name)).is_active and progress, 120)


def test_a_query_is_tried_on_the_archive_before_it_is_saved(client, archive, home, db):
    reply = client.submit("/topic/new", to="/topic/preview", boolean=BANK, **{"alarm.email": "half@"})
    assert found(reply) == "2 articles"
    assert sorted(texts(reply, "//*[@id='forms']/li")) == [
        "Banci Morava 1",
        "Banka Morava 1",
        "Банци Морава 1",
    ]
    assert texts(reply, "//ol/li/p")[-1] == "У Банци Морава <b>ништа</b>."
    assert found(client.submit("/topic/new", action="try", boolean=BANK, job="kurir")) == "1 article"
    assert (
        found(client.submit("/topic/new", action="try", boolean=BANK, unless="Banka Morava")) == "0 articles"
    )
    assert (home.topic_files(), reading.counts(db)) == ({}, {})


@pytest.mark.parametrize(
    ("query", "told"),
    [("a ili b", "write OR"), ('graph:"../../var/wmspider.db"', "own files"), ("", "Type a query")],
)
def test_the_trial_tells_what_is_wrong(client, query, told):
    assert told in client.submit("/topic/new", to="/topic/preview", boolean=query).text


def test_a_search_becomes_a_topic_that_is_backfilled(as_user, archive, home, db):
    analyst = as_user("analyst")
    assert analyst.page("/topic/new?q=a&language=hr").xpath("//*[@id='language']/*[@selected]/@value") == [
        "hr"
    ]
    reply = analyst.submit(f"/topic/new?q={BANK}&job=glasnik", name="banka", review="on")
    assert reply.location == "/topics/banka"
    topic = load_topic(home, "banka")
    assert (topic.boolean, topic.jobs, topic.language) == (BANK, ("glasnik",), "sr")
    assert ended(home, "banka").made == 1
    assert texts(analyst.page("/topics/banka"), "//*[@id='held']") == ["1"]

    analyst.submit("/topics/banka/edit", job="", backfill="30")
    assert (load_topic(home, "banka").jobs, ended(home, "banka").found) == ((), 1)
    analyst.send("/topics/banka/backfill", backfill="all")
    ended(home, "banka")
    assert "Articles found: 2. New clips: 1." in analyst.get("/topics/banka").text
    assert outbox.backlog(db) == {}


def test_a_backfill_in_many_steps_misses_nothing(workspace, archive, home):
    workspace.topic("morava", query="<<^(Morav|Морав)>>")
    backfills.start(home, "morava", None, step_seconds=0)
    progress = ended(home, "morava")
    assert (progress.state, progress.read, progress.made) == ("done", 4, 4)


def test_a_backfill_holds_no_request_and_one_that_is_cut_off_says_so(
    client, workspace, archive, home, monkeypatch
):
    workspace.topic("morava", query="Morava")
    go, call = threading.Event(), bounded.call
    monkeypatch.setattr(bounded, "call", lambda *arguments: go.wait(120) and call(*arguments))
    client.send("/topics/morava/backfill", backfill="all")
    assert client.page("/topics/morava").xpath("//progress")
    workspace.topic("morava", query="Reka")
    go.set()
    assert (ended(home, "morava").state, ended(home, "morava").made) == ("failed", 0)
    assert "the topic was changed meanwhile" in client.get("/topics/morava").text

    (home.var / "backfills/morava.json").write_text(json.dumps({"since": None, "state": "running"}))
    assert "The backfill did not finish" in client.get("/topics").text


def test_a_copy_has_no_recipients_and_is_saved_once_by_a_double_click(client, workspace, home):
    alarm = {"email": "pr@example.org", "notify": "json://127.0.0.1/a", "report_title": "Banka Morava"}
    workspace.topic("banka", paused=True, alarm=alarm)
    shown = client.get("/topics/banka/copy")
    replies = [client.submit("/topics/banka/copy", shown, backfill="") for _ in range(2)]
    assert [each.location for each in replies] == ["/topics/banka-2"] * 2
    copy = load_topic(home, "banka-2")
    assert (copy.query, copy.alarm.email, copy.alarm.notify, copy.paused) == ("<<^Tadić>>", (), (), False)
    assert copy.report_title == "banka-2"


@pytest.mark.parametrize("name", ["", "Banka", "../banka", "a\0"])
def test_a_topic_needs_a_free_name(client, workspace, home, name):
    workspace.topic("banka")
    assert list(client.errors(client.submit("/topic/new", name=name, boolean="a"))) == ["name"]
    assert list(home.topic_files()) == ["banka"]


def test_an_edit_made_elsewhere_is_not_lost(client, workspace, archive, home):
    workspace.topic("banka")
    shown = client.get("/topics/banka/edit")
    workspace.topic("banka", jobs=["kurir"])
    reply = client.submit("/topics/banka/edit", shown, review="on")
    assert reply.status_code == 409
    client.submit("/topics/banka/edit", reply)
    assert (load_topic(home, "banka").jobs, load_topic(home, "banka").review) == (("kurir",), True)


def test_a_broken_topic_is_listed_and_mended_under_the_guards(as_user, workspace, home):
    analyst = as_user("analyst")
    workspace.topic("banka", colour="red")
    assert "no such field" in texts(analyst.page("/topics"), "//*[@class='trouble']")[0]
    assert analyst.get("/topics/banka/edit").location == "/topics/banka/text"
    refused = analyst.submit("/topics/banka/text", text='query = "a"\nalarm.location = "saved"')
    assert "Only an admin" in refused.text
    analyst.submit("/topics/banka/text", text='query = "a"')
    for action, state in (("pause", "Paused"), ("resume", "Watching")):
        analyst.send(f"/topics/banka/{action}")
        assert texts(analyst.page("/topics"), "//*[@class='status']") == [state]


def test_alerts_are_listed_tested_and_retried(client, workspace, site, db):
    site.fallback = "ok"
    workspace.topic("banka", alarm={"notify": f"json://127.0.0.1:{site.port}/hook"})
    client.send("/topics/banka/test-alert")
    assert "A test alert went to" in client.get("/topics/banka").text
    assert [hit.path for hit in site.hits] == ["/hook"]

    with db.write() as connection:
        route = outbox.Route("email", "pr@example.org")
        outbox.new_batch(
            connection, "topic/banka", route, db.clock(), kind="clips", size=2, first_run=1, last_run=1
        )
    assert texts(client.page("/topics"), "//td[@data-label='Waiting alerts']") == ["2"]
    client.send("/topics/banka/retry")
    page = client.get("/topics/banka").text
    assert "2 clips" in page and "will be tried again now" in page


def test_deleting_keeps_the_clips_until_an_admin_erases_them(as_user, workspace, home, db):
    analyst, admin = as_user("analyst"), as_user("admin")
    workspace.topic("tadic")
    stored.record(db, clipped("http://a.test/1", "Tadić je stigao."))
    assert analyst.submit("/topics/tadic/delete", clips="erase").status_code == 403
    analyst.submit("/topics/tadic/delete")
    assert (home.topic_files(), reading.counts(db)) == ({}, {"tadic": {"approved": 1}})

    asked = analyst.submit("/topic/new", name="tadic", boolean="drugo", backfill="")
    assert "A deleted topic had this name" in analyst.errors(asked)["name"]
    analyst.submit("/topic/new", asked, reuse="on")
    (aside,) = names.every(db)
    assert texts(admin.page("/topics"), "//*[@id='deleted']//a") == [aside, "Erase its clips"]
    admin.submit(f"/topics/{aside}/delete")
    assert (list(home.topic_files()), names.every(db)) == (["tadic"], [])


def test_the_counts_of_a_search_follow_its_filters(client, archive):
    page = client.page("/archive?q=Morava")
    assert (found(page), texts(page, "//*[@id='outlets']/li")) == (
        "4 articles",
        ["glasnik.test 3", "kurir.test 1"],
    )
    assert found(client.page(page.xpath("//*[@id='outlets']//@href")[1])) == "1 article"
    assert found(client.page("/archive?q=Morava&job=glasnik")) == "3 articles"
    assert found(client.page("/archive?q=Morava&since=2020-01-05&until=2020-01-05")) == "1 article"


@pytest.mark.parametrize(
    ("asked", "status", "told"),
    [
        ("q=(a", 422, "^"),
        ("q=a&since=2021-01-01&until=2020-01-01", 422, "From is later than To"),
        ("q=a&job=glasnk", 404, "no job"),
        ("q=a&language=xx", 422, "xx"),
        ('q=graph:"../glasnik.toml"', 422, "own files"),
    ],
)
def test_a_faulty_search_is_not_taken_for_an_empty_one(client, archive, asked, status, told):
    reply = client.get(f"/archive?{asked}")
    assert (reply.status_code, told in texts(reply, "//main")[0]) == (status, True)


def test_pages_neither_repeat_nor_skip_when_articles_arrive(client, db):
    def add(numbers):
        stored.record(
            db, *(stored.article(f"http://a.test/{n}", f"Kamata {n}.", title=f"T{n}") for n in numbers)
        )

    add(range(50))
    first = client.page("/archive?q=kamata")
    add([50])
    second = client.page(first.xpath("//a[@rel='next']/@href")[0])
    assert texts(first, "//ol//h3") + texts(second, "//ol//h3") == [f"T{n}" for n in range(49, -1, -1)]
    assert (found(second), second.xpath("//a[@rel='next']")) == ("51 articles", [])
    assert texts(client.page(second.xpath("//a[@rel='prev']/@href")[0]), "//ol//h3")[0] == "T50"


def test_a_count_that_runs_out_of_time_says_so(client, archive, home, monkeypatch):
    hurried = searching.of_boolean(home, "Morava", "sr", Filter(), searching.Scope(25, seconds=0))
    assert (hurried.found, hurried.unread, hurried.following) == (1, 3, hurried.hits[0].article.cursor)
    monkeypatch.setattr(bounded, "call", lambda *_: hurried)
    page = client.page("/archive?q=Morava")
    assert found(page) == "At least 1 article"
    assert "of 4 articles that may match, the newest 1 were read" in page.text_content()
