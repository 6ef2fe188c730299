"""The "Why not?" page."""

import lxml.html
import pytest

from tests.fst.support import chain, save
from tests.support import stored
from tests.support.site import page
from tests.support.waiting import dead_url
from wmspider.job import build_matcher


def answer(reply):
    assert reply.status_code == 200, reply.text
    return " ".join(lxml.html.fromstring(reply.text).get_element_by_id("answer").text_content().split())


@pytest.mark.parametrize(
    ("kind", "query"),
    [
        ("phrases", "Boris Tadić"),
        ("query", "<Boris> <Tadić>"),
        ("graph", "jobs/g.grf"),
        ("boolean", '"Boris Tadić" OR x'),
    ],
)
def test_every_notation_is_explained(client, home, kind, query):
    save(home.jobs, "g.grf", chain("<Boris>", "<Tadić>"))
    said = answer(
        client.submit("/why", kind=kind, text="O Borisu Tadićč <b>x1", **{kind: query.replace("x", "y")})
    )
    for part in (
        "Fails",
        "Borisu Tadićč",
        "no dictionary has Tadićč",
        "Tadićč,Tadić.N",
        "Boris.N+NProp:ms3",
        "<b>x1",
    ):
        assert part in said


def test_phrases_and_exceptions_are_read_as_in_a_job_s_form(client):
    asked = {"kind": "phrases", "phrases": "Tadić", "text": "O Ljubi Tadiću."}
    said = answer(client.submit("/why", unless="Dušan Tadić\r\nLjuba Tadić", **asked))
    assert "unless drops it for “Ljubi Tadiću”" in said
    assert "one phrase or several" in client.submit("/why", **asked | {"phrases": "Tadić, Dačić"}).text


def test_the_remedy_adds_the_form_and_keeps_the_built_in_grammar(client, home, workspace):
    path = workspace.job(url=dead_url(), query="<A> <Tadić>", language="sr")
    path.write_text(path.read_text("utf-8") + "# moj komentar\n", "utf-8")
    shown = client.submit("/why?job=news", text="bivšeg Tadićč")
    said = answer(client.submit("/why", shown, add="1-1-1"))
    assert "Added to jobs/dictionaries/job-news-words.dic" in said and "Holds" in said
    assert (home.jobs / "dictionaries/job-news-words.dic").read_text("utf-8") == "Tadićč,Tadić.N+NProp\n"
    assert len(build_matcher(workspace.load(), home)[0].find("bivšeg Tadićč")) == 1
    assert "# moj komentar" in path.read_text("utf-8")

    assert "expected form,lemma" in client.submit("/why", shown, add="1-1-1", **{"entry-1-1-1": "reč"}).text
    client.submit("/why", shown, add="1-1-1", **{"entry-1-1-1": "Tadićx,Tadić.N"})
    assert len(workspace.load().dictionaries) == 1
    assert len(build_matcher(workspace.load(), home)[0].find("bivšeg Tadićč, novog Tadićx")) == 2


def test_an_archived_article_shows_its_roles_and_who_cannot_see_it(client, home, db):
    stored.record(db, stored.article("http://a.test/1", "Vlada je zasedala.", ("comment", "Gde je Tadić?")))
    save(home.topics, "t.toml", 'language = "sr"\nphrases = ["Tadić"]\njobs = ["other"]')
    said = answer(client.submit("/why?topic=t&url=a.test/1".replace("=a.", "=http://a.")))
    for part in (
        "t does not see it, as it was read only by: news",
        "its role is comment",
        "Comment · not searched",
    ):
        assert part in said


def test_a_page_that_the_archive_lacks_is_downloaded(client, site):
    site.pages["/vest"] = page("O Dušanu Tadiću.", title="Sport")
    site.pages["/app"] = '<html><body><div id="root"></div><script src="app.js"></script></body></html>'
    asked = {"kind": "query", "query": "<Tadić>", "unless": "<Dušan> <Tadić>", "target": "url"}
    said = answer(client.submit("/why", url=site.url + "/vest", **asked))
    assert "downloaded now" in said and "“Tadiću” matches, but unless drops it for “Dušanu Tadiću”" in said
    assert "set render = true" in answer(client.submit("/why", url=site.url + "/app", **asked))


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"kind": "query", "query": "(a"}, "never closed"),
        ({"kind": "boolean", "boolean": "a and b"}, "write AND"),
        ({"kind": "boolean", "boolean": 'graph:"../../../x.grf"'}, "must stay inside the home"),
        ({"kind": "graph", "graph": "../x.grf"}, "must stay inside the home"),
        ({"kind": "phrases"}, "Give a query"),
        ({"kind": "query", "query": "a", "text": ""}, "Paste a sentence"),
        ({"kind": "query", "query": "a", "text": "a " * 100_002}, "200,000"),
    ],
)
def test_a_mistake_is_named(client, fields, error):
    reply = client.submit("/why", **{"text": "a"} | fields)
    assert (reply.status_code, error in reply.text) == (422, True)


def test_it_speaks_serbian(client):
    client.set_cookie("language", "sr")
    said = answer(client.submit("/why", kind="query", query="Tadić + a | b", text="Tadića"))
    assert "Tadića je drugi oblik" in said and "| se traži kao znak" in said


def test_the_workbench_says_why_nothing_matched(client):
    reply = client.submit("/workbench", kind="phrases", phrases="Boris Tadić", text="O Borisu Tadićč")
    assert "No matches" in reply.text and "no dictionary has Tadićč" in reply.text
