import io
import os
import time
import unicodedata

import lxml.html
import pytest

from tests.support.waiting import dead_url
from tests.web.graphs import grf
from wmspider.fst.dela.compress import compress
from wmspider.job import build_matcher

URL = dead_url()


def file(name, box="Boris"):
    return io.BytesIO(grf(box).encode()), name


def save(client, main, folder=(), name="news"):
    files = {"graph-files": main, "graph-folder": list(folder)}
    return client.errors(client.submit("/new", url=URL, kind="graph", name=name, **files))


def kept(home):
    uploads = home.jobs / "uploads"
    return sorted("/".join(each.relative_to(uploads).parts[1:]) for each in uploads.rglob("*.*"))


@pytest.mark.parametrize("call", [":..:zajedno:Ime", "::zajedno:Ime"])
def test_a_graph_keeps_its_place_in_an_uploaded_folder(client, workspace, home, call):
    folder = [
        file("Graphs/stari/a.grf", "drugi"),
        file("Graphs/vesti/a.grf", call),
        file("Graphs/zajedno/Ime.grf"),
        *(file(f"Graphs/{name}") for name in ("korpus.txt", "._Ime.grf", ".git/b.grf")),
    ]
    assert save(client, file("a.grf", call), folder) == {}
    assert workspace.load().graph.parts[-3:] == ("Graphs", "vesti", "a.grf")
    assert kept(home) == ["Graphs/stari/a.grf", "Graphs/vesti/a.grf", "Graphs/zajedno/Ime.grf"]


def test_a_graph_that_is_not_in_the_folder_goes_beside_it(client, home):
    assert save(client, file("a.grf", ":imena:Ime"), [file("imena/Ime.grf")]) == {}
    assert kept(home) == ["a.grf", "imena/Ime.grf"]


def test_a_folder_that_cannot_be_used_is_explained(client):
    assert "no graphs" in save(client, file("a.grf"), [file("g/a.txt")])["graph"]
    assert "more than once" in save(client, file("a.grf"), [file("g/a.grf"), file("g/h/a.grf")])["graph"]


def test_a_folder_s_paths_stay_inside_the_upload(client, home, tmp_path):
    folder = [file(name) for name in ("g/b.grf", "g/../../../c.grf", "..\\d.grf", f"{tmp_path}/e.grf")]
    assert save(client, file("a.grf"), folder) == {}
    (upload,) = (home.jobs / "uploads").iterdir()
    assert [each.is_relative_to(upload) for each in {*tmp_path.rglob("*.grf"), *upload.rglob("*.grf")}] == [
        True
    ] * 3


@pytest.mark.parametrize("name", [unicodedata.normalize("NFD", "Tadić.grf"), "l'état & #2.grf"])
def test_files_keep_the_names_that_people_give_them(client, workspace, name):
    assert save(client, file(name)) == {}
    assert workspace.load().graph.name == unicodedata.normalize("NFC", name)


def test_an_upload_goes_once_no_job_has_named_it_for_a_month(client, home):
    def a_month_passes():
        for folder in (home.jobs / "uploads").iterdir():
            os.utime(folder, (then := time.time() - 31 * 86400, then))

    save(client, file("used.grf"))
    client.submit("/workbench", kind="graph", **{"graph-files": file("tried.grf")})
    (home.jobs / "uploads" / "mine").mkdir()
    (home.jobs / "uploads" / "mine" / "own.grf").touch()
    a_month_passes()
    client.send("/jobs/news/delete")
    save(client, file("other.grf"), name="other")
    assert kept(home) == ["other.grf", "own.grf", "used.grf"]
    a_month_passes()
    client.submit("/jobs/other/edit", interval="2h")
    assert kept(home) == ["other.grf", "own.grf"]


def test_missing_subgraphs_can_be_added_one_by_one(client, home):
    reply = client.submit("/new", url=URL, kind="graph", **{"graph-files": file("Orlovi.grf", ":a+:b")})
    for name in "ab":
        assert f"subgraph {name} is missing" in client.errors(reply)["graph"]
        reply = client.submit("/new", reply, **{"graph-subgraphs": file(f"{name}.grf")})
    assert (reply.status_code, list(home.job_files())) == (303, ["orlovi"])


def test_only_an_upload_is_taken_for_the_main_graph(client, home, tmp_path):
    (tmp_path / "private.grf").write_text(grf("tajna"))
    typed = {"graph": str(tmp_path / "private.grf"), "graph-subgraphs": file("a.grf")}
    assert "together" in client.errors(client.submit("/workbench", kind="graph", **typed))["graph"]
    assert kept(home) == []


def listed(client, field, reply=None):
    """By each file's name, the key of its Replace and Remove."""
    page = lxml.html.fromstring(reply.text) if reply else client.page("/jobs/news/edit")
    boxes = page.xpath(f"//input[@name='{field}-remove']")
    return {box.xpath("string(../../code)"): box.get("value") for box in boxes}


def edit(client, **typed):
    return client.errors(client.submit("/jobs/news/edit", **typed))


def finds(workspace, text="Boris Ivica Ana predsednik"):
    matcher = build_matcher(workspace.load(), workspace.home)[0]
    return [text[match.start : match.end] for match in matcher.find(text)]


@pytest.fixture(params=["uploaded", "by hand"])
def grammar(request, client, workspace, home):
    graphs = {"G/vesti/a.grf": ":imena:Ime", "G/vesti/imena/Ime.grf": "Boris"}
    if request.param == "uploaded":
        save(client, file("a.grf", ":imena:Ime"), [file(name, box) for name, box in graphs.items()])
        return
    (home.jobs / "G/vesti/imena").mkdir(parents=True)
    for name, box in graphs.items():
        (home.jobs / name).write_text(grf(box))
    workspace.job(url=URL, query=None, graph="G/vesti/a.grf")


@pytest.mark.parametrize("way", ["graph-files", "replace"])
def test_a_corrected_main_graph_keeps_its_subgraphs(client, workspace, grammar, way):
    name = f"graph-replace:{listed(client, 'graph')['a.grf']}" if way == "replace" else way
    assert edit(client, **{name: file("a (1).grf" if way == "replace" else "a.grf", ":imena:Ime+Ana")}) == {}
    assert finds(workspace) == ["Boris", "Ana"]


@pytest.mark.parametrize("way", ["graph-files", "graph-subgraphs", "replace"])
def test_a_corrected_subgraph_takes_its_place_however_it_is_sent(client, workspace, grammar, way):
    name = f"graph-replace:{listed(client, 'graph')['imena/Ime.grf']}" if way == "replace" else way
    assert edit(client, **{name: file("novo.grf" if way == "replace" else "Ime.grf", "Ivica")}) == {}
    assert (finds(workspace), list(listed(client, "graph"))) == (["Ivica"], ["a.grf", "imena/Ime.grf"])


def test_a_corrected_folder_replaces_the_main_graph_too(client, workspace, grammar):
    folder = [file("H/a.grf", ":Ime+Ana"), file("H/Ime.grf", "Ivica")]
    assert (edit(client, **{"graph-folder": folder}), finds(workspace)) == ({}, ["Ivica", "Ana"])


def test_a_graph_with_no_clear_place_is_refused(client, workspace, grammar):
    for way in ("graph-files", "graph-subgraphs"):
        assert "does not call Ime2.grf" in edit(client, **{way: file("Ime2.grf", "Ivica")})["graph"]
    over_main = {f"graph-replace:{listed(client, 'graph')['a.grf']}": file("Ime.grf", "Ivica")}
    assert ("cannot replace" in edit(client, **over_main)["graph"], finds(workspace)) == (True, ["Boris"])


def test_a_removed_subgraph_is_missed_until_it_is_sent_again(client, workspace, grammar):
    reply = client.submit("/jobs/news/edit", **{"graph-remove": listed(client, "graph")["imena/Ime.grf"]})
    assert "is missing" in client.errors(reply)["graph"]
    client.submit("/jobs/news/edit", reply, **{"graph-subgraphs": file("Ime.grf", "Ana")})
    assert finds(workspace) == ["Ana"]


def words(name, *people):
    return io.BytesIO("".join(f"{each},.N+Hum\n" for each in people).encode()), name


def test_a_dictionary_of_the_same_name_replaces_the_old_one(client, workspace):
    workspace.job(url=URL, query="<N+Hum>")
    edit(client, **{"dictionaries-files": [words("a.dic", "Boris"), words("b.dic", "Ana")]})
    edit(client, **{"dictionaries-files": words("a.dic", "Ivica")})
    assert (finds(workspace), list(listed(client, "dictionaries"))) == (["Ivica", "Ana"], ["a.dic", "b.dic"])
    edit(client, **{"dictionaries-remove": listed(client, "dictionaries")["b.dic"]})
    assert finds(workspace) == ["Ivica"]


def test_a_bin_and_its_inf_may_come_one_after_the_other(client, workspace, tmp_path):
    workspace.job(url=URL, query="<N+Hum>")
    for person in ("Boris", "Ana"):
        automaton, codes = compress([f"{person},.N+Hum"], tmp_path)
        binary, inf = (
            (io.BytesIO(automaton), "a.bin"),
            (io.BytesIO("\n".join([str(len(codes)), *codes]).encode()), "a.inf"),
        )
        reply = client.submit("/jobs/news/edit", **{"dictionaries-files": binary})
        assert "needs a.inf" in client.errors(reply)["dictionaries"]
        client.submit("/jobs/news/edit", reply, **{"dictionaries-files": inf})
        assert (finds(workspace), list(listed(client, "dictionaries"))) == ([person], ["a.bin", "a.inf"])
    assert "b.bin first" in edit(client, **{"dictionaries-files": words("b.inf")})["dictionaries"]
