"""The form saves what was meant, once, and for the right people."""

import io
import threading
import tomllib
from dataclasses import replace

import lxml.html
import pytest
from flask import g, request

from tests.support import stored
from tests.support.waiting import dead_url
from tests.web.conftest import client_of
from tests.web.graphs import grf
from wmspider.job import build_matcher, editing
from wmspider.job.topic import Topic, load_topic
from wmspider.search.article import ArticleText
from wmspider.search.query import Queries
from wmspider.store.accounts.roles import OWNER, Role, User
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.findings import mentions
from wmspider.web.editor import saving
from wmspider.web.editor.form import Form

URL = dead_url()
NAMESAKES = "Gol Dušana Tadića, uloga Љубе Тадића i govor Borisa Tadića."


def new(client, shown=None, **typed):
    return client.submit("/new", shown, **{"name": "news", "url": URL, "phrases": "Tadić"} | typed)


def found_by(job, home, text):
    return [text[: match.end].split()[-2:] for match in build_matcher(job, home)[0].find(text)]


@pytest.mark.parametrize(
    "alarm", [{"email": "prvi@example.org", "notify": ["json://127.0.0.1/a"], "location": "a"}, "a@b.org; a"]
)
def test_a_copy_starts_with_no_recipients(home, db, workspace, mail, alarm):
    client = client_of(replace(home, smtp_url=mail.url), db)
    before = workspace.job(url=URL, alarm=alarm).read_text("utf-8")
    client.submit("/jobs/news/copy", query="Dačić", **{"alarm.email": "drugi@example.org"})
    copy = workspace.load("news-2").alarm
    assert (copy.email, copy.notify, copy.location) == (("drugi@example.org",), (), None)
    assert workspace.load().path.read_text("utf-8") == before


def test_all_recipients_are_shown_together(client, workspace):
    workspace.job(url=URL, alarm={"email": "desk@example.org", "notify": ["json://127.0.0.1/SECRET"]})
    section = client.page("/jobs/news/edit").get_element_by_id("recipients")
    assert section.xpath(".//*/@name") == ["alarm.email", "alarm.notify", "alarm.location"]
    named = client.page("/jobs/news").get_element_by_id("recipients").text
    assert ("desk@example.org, json" in named, "SECRET" in named) == (True, False)


@pytest.mark.parametrize(
    "unless",
    ["Dušan Tadić\r\nLjuba Tadić", "<Dušan> <Tadić> +\r\n<Ljuba> <Tadić>", "(<Dušan>+<Ljuba>) <Tadić>"],
)
def test_except_takes_phrases_or_an_expression(client, workspace, home, unless):
    assert client.errors(new(client, unless=unless)) == {}
    assert found_by(workspace.load(), home, NAMESAKES) == [["Borisa", "Tadića"]]
    assert client.page("/jobs/news/edit").get_element_by_id("unless").value[1:] == unless.replace("\r", "")


@pytest.mark.parametrize(
    ("field", "text", "question"),
    [
        ("phrases", "Boris Tadić, Ivica Dačić", "one phrase or several"),
        ("phrases", '"Boris Tadić"; "Ivica Dačić"', "one phrase or several"),
        ("phrases", "Tadić OR Dačić", "one phrase or several"),
        ("unless", "Dušan Tadić,Ljuba Tadić", "one phrase or several"),
        ("unless", "Dušan Tadić\r\n<Ljuba> <Tadić>", "new line"),
        ("query", "Boris Tadić\r\nIvica Dačić", "new line"),
    ],
)
@pytest.mark.parametrize("page", ["/new", "/workbench"])
def test_a_list_that_would_be_read_as_one_phrase_is_asked_about(client, home, page, field, text, question):
    typed = {"url": URL, "phrases": "a", "kind": "query" if field == "query" else "phrases", field: text}
    assert question in client.errors(client.submit(page, **typed))[field]
    assert home.job_files() == {}


def test_a_phrase_may_hold_a_comma(client, workspace):
    new(client, phrases="„Ministarstvo prosvete, nauke“\r\nrast od 3,5")
    client.submit("/jobs/news/edit", phrases="Ministarstvo prosvete, nauke\r\nrast od 3,5\r\nVlada")
    assert workspace.load().phrases == ("Ministarstvo prosvete, nauke", "rast od 3,5", "Vlada")


def test_a_form_that_is_sent_twice_saves_one_job_and_says_so(client, home):
    shown = client.get("/new")
    other = client.application.test_client()
    other.set_cookie("wmspider8080", client.get_cookie("wmspider8080").value)
    first = threading.Thread(target=new, args=(other, shown), kwargs={"name": ""})
    first.start()
    replies = [new(client, shown, name=""), first.join(), new(client, shown, name="")]
    assert (replies[0].location, replies[2].location, list(home.job_files())) == ("/jobs/tadic",) * 2 + (
        ["tadic"],
    )
    assert client.get("/jobs/tadic").text.count("tadic is saved") == 1


@pytest.mark.parametrize("path", ["/jobs/news/edit", "/jobs/news/text", "/jobs/news/delete"])
def test_other_forms_that_are_sent_twice_succeed_twice(client, workspace, path):
    workspace.job(url=URL)
    shown, typed = client.get(path), {"interval": "3h", "text": f'url = "{URL}"\nquery = "b"\n'}
    assert [client.submit(path, shown, **typed).status_code for _ in range(2)] == [303, 303]


@pytest.fixture
def deleted(client, workspace, db):
    workspace.job(url=URL)
    stored.record(db, stored.read("http://a.test/", "Tadić je stigao."))
    client.submit("/jobs/news/delete")


def test_a_refused_erase_stays_chosen(client, workspace, db):
    workspace.job(url=URL)
    runs.start(db, "news")
    page = lxml.html.fromstring(client.submit("/jobs/news/delete", mentions="erase").text)
    assert page.xpath("//input[@checked]/@value") == ["erase"]
    stop = page.get_element_by_id("stop")
    after = client.post(stop.get("action"), data=dict(stop.form_values())).location
    assert client.page(after).xpath("//input[@checked]/@value") == ["erase"]


@pytest.mark.parametrize("start", ["/", "/mentions?job=news"])
def test_kept_mentions_can_be_erased_later(client, deleted, db, start):
    (link,) = client.page(start).xpath("//a[.='Erase its mentions']/@href")
    client.submit(link)
    assert (mentions.newest_id(db), runs.job_states(db), client.get(link).status_code) == (0, {}, 404)


@pytest.mark.parametrize(("answer", "left"), [("erase", 0), ("keep", 1)])
def test_a_deleted_job_s_name_is_asked_about_and_the_new_job_starts(client, deleted, db, answer, left):
    asked = new(client)
    assert "A deleted job had this name" in client.errors(asked)["name"]
    refused = new(client, asked, leftovers=answer, interval="x")
    assert mentions.newest_id(db) == 1
    assert new(client, refused, interval="").location == "/jobs/news"
    assert len(client.page("/mentions?job=news").find_class("line")) == left
    assert schedule.entry(db, "news").requested_at == db.clock()


def test_a_missing_folder_is_made_on_request_and_only_in_the_home(client, home):
    refused = new(client, source="folder", folder="klijenti/banka")
    assert "folder" in client.errors(refused)
    assert (
        "inside the home"
        in client.errors(new(client, refused, folder="../x", **{"make-folder": "on"}))["folder"]
    )
    assert new(client, refused, **{"make-folder": "on"}).status_code == 303
    assert ((home.path / "klijenti/banka").is_dir(), (home.path / "../x").exists()) == (True, False)


@pytest.mark.parametrize("page", ["/new", "/workbench"])
def test_an_error_in_a_hidden_tab_is_told_at_the_top(client, page):
    reply = client.submit(page, url=URL, phrases="a", **{"graph-files": (io.BytesIO(b"x"), "a.doc")})
    (notice,) = lxml.html.fromstring(reply.text).xpath("//*[@role='alert']")
    assert "Graph: The file's name must end in" in notice.text_content()


def topic_form(client, home, viewer=OWNER, **typed):
    path = home.topics / "banka.toml"
    with client.application.test_request_context(method="POST", data=typed):
        g.viewer = viewer
        form = Form(path.read_text("utf-8") if path.exists() else "", Topic)
        form.receive()
        saving.saved(form, path, editing.digest(path))
        request.close()
    return form


def test_an_analyst_s_form_keeps_what_only_an_admin_may_set(client, home):
    analyst = User(1, "ana", Role.ANALYST)
    assert topic_form(client, home, boolean="banka", **{"alarm.location": "saved"}).errors == {}
    assert topic_form(client, home, analyst, boolean="kredit", **{"alarm.location": "saved"}).errors == {}
    assert list(topic_form(client, home, analyst, **{"alarm.location": "other"}).errors) == ["alarm.location"]


def test_the_form_serves_a_topic_too(client, home):
    words = io.BytesIO(b"Morave,Morava.N\n"), "reke.dic"
    typed = {"boolean": "banka AND Morava", "within": ["", "article", "comments"], "unless": "Velika Morava"}
    assert topic_form(client, home, **typed, **{"dictionaries-files": words}).errors == {}
    topic = load_topic(home, "banka")
    assert (topic.within, topic.language, topic.dictionaries[0].is_file()) == (
        ("article", "comments"),
        "sr",
        True,
    )
    assert tomllib.loads(topic.path.read_text("utf-8"))["dictionaries"][0].startswith("../uploads/")
    assert topic.unless == ("Velika Morava",)
    assert list(topic_form(client, home, boolean="banka AND").errors) == ["boolean"]


def test_a_topic_s_terms_cannot_leave_the_home(client, home, tmp_path):
    (tmp_path / "private.grf").write_text(grf("tajna"))
    form = topic_form(client, home, boolean=f'banka OR graph:"{tmp_path}/private.grf"')
    assert any(each in form.errors["boolean"][0] for each in ("inside the home", "outside the folder"))


def test_a_topic_s_except_takes_phrases(client, home):
    topic_form(client, home, boolean="Tadić", unless="Dušan Tadić\r\nLjuba Tadić")
    verdict = (
        Queries(home).build(load_topic(home, "banka")).search(ArticleText("", [(NAMESAKES, "body")], ()))
    )
    assert [match.end for each in verdict.matches.values() for match in each] == [len(NAMESAKES) - 1]
