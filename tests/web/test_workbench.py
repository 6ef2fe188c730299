import io
import os
import re
import time
from itertools import combinations

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import stored
from tests.support.site import page
from tests.support.waiting import dead_url
from tests.web.conftest import REAL_CALL
from tests.web.graphs import grf
from wmspider.errors import WmspiderError
from wmspider.fst import Matcher
from wmspider.fst.notation.fst2 import write_fst2
from wmspider.job import Job, syntax
from wmspider.job.fields import settings
from wmspider.store.findings import mentions
from wmspider.web.workbench import drawing, trial


def tried(client, path="/workbench", **typed):
    reply = client.submit(path, **typed)
    assert reply.status_code == 200, client.errors(reply)
    return lxml.html.fromstring(reply.text)


def matches(page):
    return page.xpath("//ol//mark/text()")


def test_a_phrase_is_tried_on_pasted_text(client, db, home):
    result = tried(client, phrases="Boris Tadić", text="Sa Borisom Tadićem.\r\nО Борису Тадићу.")
    assert matches(result) == ["Borisom Tadićem", "Борису Тадићу"]
    assert (mentions.newest_id(db), home.job_files()) == (0, {})


def test_a_query_is_tried_on_a_page_without_the_job_s_secrets(client, site, workspace):
    workspace.job(url=site.url, headers={"X-Token": "SECRET"})
    site.pages["/"] = page("Rekao je Tadić.")
    assert matches(tried(client, "/workbench?job=news", target="address", address=site.url)) == ["Tadić"]
    assert "X-Token" not in site.hits[0].headers
    for address in (f"{site.url}/gone", "file:///dev/null"):
        assert "address" in client.errors(
            client.submit("/workbench?job=news", target="address", address=address)
        )


def test_a_page_is_shown_as_it_was_understood_even_without_a_query(client, site):
    site.pages["/vest"] = (
        "<h1>Most je &lt;b&gt;otvoren</h1><p>Piše: Ana Lipić</p><div><p>Prvi pasus.<p class=x>Anketa.</div>"
    )

    def roles(**typed):
        shown = tried(client, target="address", address=f"{site.url}/vest", **typed)
        card = shown.get_element_by_id("understood")
        assert [fact.text_content() for fact in card.iter("dd")][:3] == [
            "Most je <b>otvoren",
            "—",
            "Ana Lipić",
        ]
        return [block.get("class").split()[1] for block in card.find_class("block")]

    assert roles() == ["title", "furniture", "body", "body"]
    assert roles(**{"article.furniture": ".x"}) == ["title", "furniture", "body", "furniture"]


def test_a_new_query_is_tried_on_a_job_s_stored_pages(client, db, workspace):
    path = workspace.job(url=dead_url())
    before, sidebar = path.read_text(), "Tadić u Briselu."
    stored.record(
        db, stored.read("http://a.test/1", sidebar, "Tadić u Nišu."), stored.read("http://a.test/2", sidebar)
    )
    assert matches(tried(client, "/workbench?job=news", query="u <MOT>")) == ["u Briselu", "u Nišu"]
    assert path.read_text() == before


def test_a_tried_query_goes_to_the_job_form_unsaved(client, home):
    reply = client.send(
        "/new", action="review", kind="query", query="<<^Tadić>>", target="address", address="a.test"
    )
    form = lxml.html.fromstring(reply.text)
    assert [form.get_element_by_id(name).value.strip() for name in ("url", "query")] == [
        "a.test",
        "<<^Tadić>>",
    ]
    assert home.job_files() == {}


def test_the_workbench_is_bounded_in_size_and_time(client, workspace):
    many = tried(client, kind="query", query="a", text="a " * 600)
    assert (len(matches(many)), "stopped early" in many.text_content()) == (500, True)
    assert "200,000" in client.errors(client.submit("/workbench", phrases="a", text="a" * 200_001))["text"]
    path, hurried = workspace.job(url="http://news.test", query="a"), trial.Target("text", "a\na b", "", -1)
    assert trial.try_query(path.read_text(), path, workspace.home, (), hurried).cut_short


def test_bounded_work_runs_apart_and_is_stopped_at_its_limit(tmp_path):
    assert REAL_CALL(100, os.getpid) != os.getpid()
    with pytest.raises(WmspiderError, match=r"absent\.toml: No such file"):
        REAL_CALL(100, syntax.read_text, tmp_path / "absent.toml")
    with pytest.raises(WmspiderError, match=r"limit of 0\.3 seconds"):
        REAL_CALL(0.3, time.sleep, 1000)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_graph_is_drawn_with_its_subgraphs(client, tmp_path, compiled):
    files = {"main.grf": grf("predsednik+:Ime"), "Ime.grf": grf("<<^Tadić>>/<b>")}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    if compiled:
        files = {"main.fst2": write_fst2(Matcher.from_file(tmp_path / "main.grf").grammar)}
    main, *called = [(io.BytesIO(text.encode()), name) for name, text in files.items()]
    result = tried(client, kind="graph", **{"graph-files": main, "graph-subgraphs": called})
    texts = [sorted(figure.xpath(".//text/text()")) for figure in result.find_class("graph")]
    assert texts == [["Ime", "predsednik"], ["<<^Tadić>>", "<b>"]]
    assert result.xpath("//svg//a/@href") == ["#graph-1"]


def test_an_expression_is_drawn_as_its_boxes_and_loops():
    (graph,), _ = drawing.draw(Matcher.from_expression("(a + b) (c + d)* e").grammar)
    boxes = sorted((node.column, [line.text for line in node.lines]) for node in graph.nodes if node.lines)
    assert (boxes, len(graph.paths)) == ([(1, ["a", "b"]), (2, ["c", "d"]), (3, ["e"])], 6)


def test_a_huge_graph_is_drawn_in_part():
    words = [f"{a}{b}{c}" for a in "abcdefghij" for b in "abcdefghij" for c in "abcde"]
    (graph,), _ = drawing.draw(Matcher.from_expression(" + ".join(f"{w} ({w} + x)" for w in words)).grammar)
    assert (graph.whole, len(graph.nodes)) == (False, drawing.MOST_BOXES + 2)
    assert [node.column for node in graph.nodes].count(2) == drawing.MOST_BOXES / 2


def boxes_in(page):
    return [box.xpath("./text/text()") for box in page.find_class("box")]


def test_words_in_a_row_share_a_line_of_a_box(client):
    result = tried(client, kind="query", query='(Novi Sad + "Novog" Sada + Niš) (je + nije)')
    assert boxes_in(result) == [["Novi Sad", '"Novog" Sada', "Niš"], ["je", "nije"]]


def test_of_a_long_list_the_first_phrases_are_drawn_whole_and_plainly(client):
    result = tried(client, phrases="\n".join(["Boris Tadić", *(f"ulica {n}" for n in range(100))]))
    assert [box[0] for box in boxes_in(result)[:3]] == ["Boris", "Tadić", "ulica"]
    assert (len(boxes_in(result)), "first paths" in result.text_content()) == (24, True)
    assert "<TOKEN>" not in result.text_content()


def test_a_query_that_can_never_match_is_refused_and_drawn(client):
    reply = client.submit("/workbench", kind="query", query="<predsednik>", language="")
    assert "needs a dictionary" in client.errors(reply)["query"]
    assert boxes_in(lxml.html.fromstring(reply.text)) == [["<predsednik>"]]


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "bb", "dugačka", "<MOT>"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["({} + {})", "{} {}", "({})* {}", "{} ({})*"]), inner, inner
    ),
    max_leaves=12,
)


@given(EXPRESSIONS)
def test_boxes_never_overlap_and_all_lies_within_the_picture(expression):
    (graph,), _ = drawing.draw(Matcher.from_expression(expression).grammar)
    for one, other in combinations(graph.nodes, 2):
        apart = one.x + one.width <= other.x or other.x + other.width <= one.x
        assert apart or abs(one.y - other.y) >= (one.height + other.height) / 2
    assert all(node.height / 2 <= node.y <= graph.height - node.room for node in graph.nodes)
    assert not re.search("-|nan", "".join(graph.paths))


def test_a_context_that_breaks_off_is_marked_as_cut(client):
    words = "rekao je " * 20
    result = tried(client, kind="query", query="Tadić", text=f"Juče {words}Tadić {words}nešto.\nStiže Tadić")
    classes = [line.get("class").split() for line in result.find_class("kwic")]
    assert classes == [["kwic", "cut-left", "cut-right"], ["kwic"]]


def press(client, reply, label, **changes):
    """Send the page's form by one of its buttons."""
    (button,) = lxml.html.fromstring(reply.text).xpath(f"//main//button[.='{label}']")
    own = {button.get("name"): button.get("value")} if button.get("name") else {}
    return client.submit(button.get("formaction"), reply, to=button.get("formaction"), **own | changes)


def test_the_unsaved_form_s_selectors_apply(client, site, workspace):
    site.pages["/"] = (
        "<meta charset=utf-8><p class=vest>Tadić kaže.<p>Tadića nema.<p class='vest oglas'>Tadiću!"
    )
    workspace.job(url=site.url)
    for path in ("/new", "/jobs/news/edit"):
        typed = {
            "url": site.url,
            "kind": "phrases",
            "phrases": "Tadić",
            "select": ".vest",
            "remove": ".oglas",
        }
        reply = press(client, client.get(path), "Try in the workbench", **typed)
        assert matches(lxml.html.fromstring(reply.text)) == ["Tadić"]
    assert "saved selectors" in client.submit("/workbench", reply, target="pages").text


def test_by_default_every_kind_of_query_finds_both_scripts(client):
    example = settings(Job)["query"].example
    text = "Са председником Србије.\r\nSa predsednikom Tadićem."
    assert matches(tried(client, kind="query", query=example, text=text)) == [
        "председником Србије",
        "predsednikom Tadićem",
    ]
    graph = {"graph-files": (io.BytesIO(grf("Srbije").encode()), "a.grf")}
    assert matches(tried(client, kind="graph", text=text, **graph)) == ["Србије"]
    assert (
        "other script" in tried(client, kind="query", query="Srbije", language="", text=text).text_content()
    )


@pytest.mark.parametrize(
    ("path", "way_back", "name"),
    [
        ("/new", "Make a job of it", "drugi"),
        ("/jobs/news/copy", "Make a job of it", "drugi"),
        ("/jobs/news/edit", "Use it in news", "news"),
    ],
)
def test_the_way_through_the_workbench_loses_nothing_of_the_form(client, workspace, path, way_back, name):
    url = dead_url()
    before = workspace.job(url=url, levels=5, alarm={"location": "prvi"}).read_text("utf-8")
    typed = {"name": "drugi", "url": url, "interval": "soon", "deny": "a\r\nb", "cookies": "id: SECRET"}
    typed |= {"kind": "query", "query": "a", "alarm.location": "drugi", "verify_tls": None, "target": "text"}
    bench = press(client, client.get(path), "Try in the workbench", **typed)
    assert (bench.status_code, "SECRET" in bench.text) == (200, False)
    form = press(client, client.submit("/workbench", bench, query="b"), way_back)
    assert (workspace.load().path.read_text("utf-8"), "soon" in form.text) == (before, True)
    assert client.submit(form.request.path, form, interval="3h").location == f"/jobs/{name}"
    job = workspace.load(name)
    assert (job.query, job.deny, job.cookies["id"].source, job.verify_tls) == (
        "b",
        ("a", "b"),
        "SECRET",
        False,
    )
    assert (job.alarm.location.name, job.levels) == ("drugi", 2 if path == "/new" else 5)


def test_a_trial_has_an_address_that_outlives_a_change_of_language(client):
    reply = client.submit("/workbench", phrases="Tadić", text="Sa Tadićem.")
    here = lxml.html.fromstring(reply.text).xpath("//footer//input[@name='next']/@value")[0]
    again = lxml.html.fromstring(client.send("/preferences", language="sr", next=here).text)
    assert (again.findtext(".//h1"), matches(again)) == ("Radionica", ["Tadićem"])
    client.set_cookie("language", "en")
    assert "no longer kept" in client.get("/workbench?draft=0").text


def test_an_address_without_a_scheme_is_tried_over_http_too(client, site):
    site.pages["/"] = page("Rekao je Tadić.")
    result = tried(client, phrases="Tadić", target="address", address=f"127.0.0.1:{site.port}")
    assert (matches(result), result.get_element_by_id("address").value) == (["Tadić"], site.url)
    reply = client.submit(
        "/workbench", phrases="a", target="address", address=f"https://127.0.0.1:{site.port}"
    )
    assert client.errors(reply)["address"].endswith("write its address with http://")
