"""The graph editor's server side."""

import itertools
import json
import os
from pathlib import PurePosixPath
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fst.support import chain, found, save
from tests.support import stored
from tests.support.waiting import dead_url
from wmspider.fst import Matcher
from wmspider.fst.notation.grf_file import BLANK, GrfFile
from wmspider.store.archive.writing import Archiving
from wmspider.web import bounded
from wmspider.web.editor import uploads
from wmspider.web.graphs import layout, trial

MAIN = "jobs/graphs/main.grf"


@pytest.fixture(autouse=True)
def same_process_stays(monkeypatch):
    monkeypatch.setattr(bounded.Resident, "call", lambda _, *call: bounded.call(*call))


def ask(client, action, **data):
    return client.send(f"/graphs/{action}", data=json.dumps(data)).json


def row(*texts, path=MAIN):
    """A file as the editor sends it."""
    links = [[number] for number in range(2, len(texts) + 2)] + [[1]]
    start, *boxes = ({"text": text, "links": to} for text, to in zip(["<E>", *texts], links, strict=True))
    return {"path": path, "digest": "", "boxes": [start, {"text": "", "links": []}, *boxes]}


def test_real_graphs_are_opened_and_saved_with_no_byte_changed(client, home, shared):
    for source in sorted((shared / "unitex/resources").rglob("*.grf"))[::6]:
        (path := home.jobs / "real.grf").write_bytes(source.read_bytes())
        file = ask(client, "open", path="jobs/real.grf")
        assert ask(client, "save", files=[file])["files"][0]["versions"] == []
        assert path.read_bytes() == source.read_bytes()


def test_a_save_notices_another_s_edit_and_keeps_each_earlier_version(client, home):
    path = save(home.path, MAIN, chain("prvi"))
    mine = ask(client, "open", path=MAIN)
    mine["boxes"][2]["text"] = '"moj"'
    save(home.path, MAIN, chain("tuđi"))
    theirs = ask(client, "save", files=[mine])["conflict"]
    assert (theirs["boxes"][2]["text"], path.read_text("utf-8")) == ("tuđi", chain("tuđi"))

    (saved,) = ask(client, "save", files=[mine | {"digest": theirs["digest"]}])["files"]
    assert path.read_text("utf-8") == chain(r"\"moj\"")
    (version,) = saved["versions"]
    assert ask(client, "version", path=MAIN, version=version["id"]) == theirs["boxes"]


def test_the_users_of_a_subgraph_are_named_and_warned_of_a_save_that_breaks_them(client, home, workspace):
    save(home.path, MAIN, chain(":Sub"))
    sub = save(home.path, "jobs/graphs/sub.grf", chain("Tadić"))
    workspace.job(url=dead_url(), query=None, graph="graphs/main.grf")
    workspace.job("compiled", url=dead_url(), query=None, graph="graphs/sub.fst2")
    workspace.job("other", url=dead_url())
    save(home.topics, "t.toml", """language = "sr"\nboolean = 'a OR graph:"../graphs/main.grf"'""")
    file = ask(client, "open", path=MAIN, call="Sub")
    assert [user["label"] for user in file["users"]] == [
        "job compiled (only through the compiled .fst2)",
        "job news",
        "topic t",
    ]

    file["boxes"][2]["text"] = "<Tadić"
    assert (
        "job news: jobs/graphs/sub.grf:7: this < is never closed"
        in ask(client, "save", files=[file])["breaks"]
    )
    assert sub.read_text("utf-8") == chain("Tadić")
    assert "job news, topic t" in ask(client, "save", files=[file], despite_faults=True)["notice"]


@pytest.mark.parametrize(
    "path",
    [
        "../out.grf",
        "var/a.grf",
        "jobs/.hidden/a.grf",
        "jobs/news.toml",
        "jobs/a.fst2",
        "jobs/a:b.grf",
        "jobs/link/a.grf",
        "\0",
    ],
)
def test_the_rules_for_paths_hold(client, home, path):
    (home.jobs / "link").symlink_to(home.path.parent)
    before = sorted(home.path.parent.glob("*")), sorted(home.jobs.glob("*"))
    for action, data in [("open", {"path": path}), ("save", {"files": [row("a", path=path)]})]:
        assert set(ask(client, action, **data)) == {"error"}
    assert before == (sorted(home.path.parent.glob("*")), sorted(home.jobs.glob("*")))


@pytest.mark.parametrize("call", [":..:..:..:secret", r":..\/..\/..\/secret", ":..:..:var:a", "::..:secret"])
def test_a_call_cannot_lead_out_of_the_home(client, home, call):
    save(home.path.parent, "secret.grf", chain("tajna"))
    assert "leads out" in ask(client, "save", files=[row(call)])["error"]
    assert "lines" not in ask(client, "trial", files=[row(call)], text="tajna")
    assert not (home.path / MAIN).exists()


@pytest.mark.parametrize(
    "data",
    [
        "",
        "[]",
        '{"files": [{"boxes": [{"text": 1}]}]}',
        json.dumps({"files": [{"path": MAIN, "boxes": [{"text": "a", "links": [7]}] * 2}]}),
    ],
)
def test_what_is_no_graph_is_refused(client, data):
    assert "is not valid" in client.send("/graphs/save", data=data).json["error"]


def test_a_trial_uses_unsaved_subgraphs_and_tells_the_ways_and_the_counts(client):
    sub = "jobs/graphs/who.grf"
    files = [row("<predsednik>", ":who"), row("<Tadić>+<Vučić>/IME", path=sub)]
    text = "Rekao je predsedniku Tadiću.\nPredsednik Vučić i predsednik vlade"
    answer = ask(client, "trial", files=files, reading="sr", text=text, why="predsednik Tadićč")
    assert [(line["match"], line["output"]) for line in answer["lines"]] == [
        ("predsedniku Tadiću", "IME"),
        ("Predsednik Vučić", "IME"),
    ]
    assert [sub, 2, 0, "Tadiću"] in answer["lines"][0]["way"]["visits"]
    assert ([sub, 2, 2] in answer["counts"], answer["faults"], answer["summary"]) == (True, [], "2 matches")
    assert "no dictionary has Tadićč" in answer["why"]


def test_a_trial_searches_the_archive_s_shared_articles_or_a_job_s(client, db):
    stored.record(db, stored.article("http://a.test/1", "Javno o Tadiću.", ("comment", "Tadić!")))
    stored.record(
        db,
        stored.article("http://a.test/2", "Tajno o Tadiću."),
        job="mail",
        archiving=Archiving(private=True),
    )
    opened, db.clock.now = db.clock.now, db.clock.now + 1
    stored.record(db, stored.article("http://a.test/3", "Kasnije o Tadiću."))
    for job, left in [("", "Javno o "), ("mail", "Tajno o ")]:
        answer = ask(
            client, "trial", files=[row("<Tadić>")], reading="sr", job=job, articles=200, opened=opened
        )
        assert ([line["left"] for line in answer["lines"]], answer["summary"]) == (
            [left],
            "1 match in 1 article",
        )


def test_a_trial_stops_at_its_limit_and_says_so(client):
    answer = ask(client, "trial", files=[row("a")], text="a b\n" * 1200)
    assert (len(answer["lines"]), answer["reached"][0]) == (1000, 999)
    assert "stopped at the limit" in answer["summary"]


def test_a_quick_trial_gives_what_it_has_and_asks_for_the_full_one(client, monkeypatch):
    ticks = (tick / 1000 for tick in itertools.count())
    monkeypatch.setattr(trial, "time", SimpleNamespace(monotonic=ticks.__next__))
    monkeypatch.setattr(bounded.Resident, "call", lambda _, seconds, function, *given: function(*given))
    asked = {"files": [row("a")], "text": "a b\n" * 600}
    quick, full = ask(client, "trial", quick=True, **asked), ask(client, "trial", **asked)
    assert (quick["goes_on"], quick["summary"][-1]) == (True, "…")
    assert 0 < max(count for *_, count in quick["counts"]) < 600
    assert (full["goes_on"], full["summary"]) == (False, "600 matches")
    assert max(count for *_, count in full["counts"]) == 600
    assert [line["key"] for line in quick["lines"]] == [line["key"] for line in full["lines"]]
    assert not ask(client, "trial", quick=True, files=[row("a")], text="a b")["goes_on"]


def test_each_fault_is_put_on_its_box(client, home):
    def faults(*texts):
        answer = ask(client, "trial", files=[row(*texts)], reading="sr", text="")
        return sorted(
            (each["path"][12:], each["box"], each["grave"], each["text"][:19]) for each in answer["faults"]
        )

    assert faults("<a", "b", ":nema", "<N:>") == [
        ("main.grf", 2, True, "this < is never clo"),
        ("main.grf", 4, True, "the subgraph nema i"),
        ("main.grf", 5, True, "<N:> lacks a lemma,"),
    ]
    assert faults("a", "$[", "b") == [("main.grf", 3, True, "this context is nev")]
    save(home.path, "jobs/graphs/sub.grf", chain("a", "<predsednika>"))
    assert faults("a | b", ":sub") == [
        ("main.grf", 2, False, "| is searched for a"),
        ("sub.grf", 3, False, "<predsednika> names"),
    ]


TEXT = (
    'Borisu Tadiću, „Banci“ Morava i MUP-u Srbije: 2012 + a/b "NIS" nis, predsednika vlade Srbije Srbije #1'
)


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "phrases", "phrases": "Boris Tadić\r\n\r\nBanka Morava\r\nMUP Srbije\r\n2012", "gaps": "on"},
        {
            "kind": "query",
            "query": '<predsednik> (<vlada>+<E>) <Srbija> <Srbija>* + 2012 "+" '
            'a\\/b + \\" "NIS" \\" + \\# # 1',
        },
        {"kind": "query", "query": '<FIRST><<^B>> (<<ić>> + <TOKEN> Morava) + nis/a\\"b'},
    ],
)
def test_a_graph_made_of_a_query_matches_as_that_does(client, home, fields):
    assert client.send("/graphs", name="novi", language="sr", **fields).status_code == 303
    options = {"language": "sr", "outputs": "merge"}
    if "query" in fields:
        asked = Matcher.from_expression(fields["query"], **options)
    else:
        asked = Matcher.from_phrases(filter(None, fields["phrases"].splitlines()), **options)
    assert len(asked.find(TEXT)) >= 3
    assert Matcher.from_file(home.jobs / "graphs/novi.grf", **options).find(TEXT) == asked.find(TEXT)


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "c/X", "<E>", "1", '"a"']),
    lambda part: st.builds(str.format, st.sampled_from(["{} {}", "({} + {})", "({})* {}"]), part, part),
    max_leaves=7,
)


@given(EXPRESSIONS, st.lists(st.sampled_from("aAbc1"), max_size=12).map(" ".join))
def test_any_expression_s_graph_has_its_matches(tmp_path_factory, expression, text):
    path, options = tmp_path_factory.getbasetemp() / "made.grf", {"outputs": "merge", "policy": "all"}
    expression = f"a {expression}"
    boxes = layout.graph_of("query", expression, {}, path.parent)
    path.write_bytes(GrfFile(BLANK.encode(), path).with_boxes(boxes))
    text += " a a b c 1 1 a c b a"
    assert Matcher.from_file(path, **options).find(text) == Matcher.from_expression(
        expression, **options
    ).find(text)


def test_an_expression_becomes_the_boxes_that_one_would_draw(client, home):
    client.send(
        "/graphs",
        name="novi",
        kind="query",
        query="bivši <predsednik> (Srbije + vlade + <E>) Boris Tadić",
        language="sr",
    )
    boxes = ask(client, "open", path="jobs/graphs/novi.grf")["boxes"][2:]
    assert [box["text"] for box in boxes] == ["bivši <predsednik>", "Srbije+vlade+<E>", "Boris Tadić"]
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"] and len({box["y"] for box in boxes}) == 1

    client.send("/graphs", name="fraze", kind="phrases", phrases="MUP Srbije\nBoris Tadić")
    assert found(Matcher.from_file(home.jobs / "graphs/fraze.grf", language="sr"), TEXT) == ["Borisu Tadiću"]
    assert "exists already" in client.send("/graphs", name="novi", kind="blank").text
    assert "never closed" in client.send("/graphs", name="treći", kind="query", query="(a").text


def test_an_edited_upload_is_neither_swept_nor_taken_for_a_new_upload_of_the_original(client, home, tmp_path):
    original = {PurePosixPath("g.grf"): save(tmp_path, "g.grf", chain("a"))}
    with client.application.test_request_context():
        first = uploads.keep(home, "graph", original)
        file = ask(client, "open", path=f"{first}/g.grf")
        file["boxes"][2]["text"] = "b"
        ask(client, "save", files=[file])
        os.utime(home.path / first, (0, 0))
        second = uploads.keep(home, "graph", original)
    assert [(home.path / each / "g.grf").read_text("utf-8") for each in (first, second)] == [
        chain("b"),
        chain("a"),
    ]


def test_an_analyst_draws_for_topics_but_cannot_change_a_job(as_user, home, workspace):
    analyst = as_user("analyst")
    (file,) = ask(analyst, "save", files=[row("a")])["files"]
    workspace.job(url=dead_url(), query=None, graph="graphs/main.grf")
    file["boxes"][2]["text"] = "b"
    assert "Only an administrator" in ask(analyst, "save", files=[file])["error"]
    assert (
        analyst.send("/graphs/entry", data=json.dumps({"reading": "job:news", "typed": "a,b.N"})).status_code
        == 403
    )
    assert as_user("client").get("/graphs").status_code == 403
