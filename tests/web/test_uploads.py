import io
import os
import time
import unicodedata

import pytest

from tests.support.waiting import dead_url
from tests.web.graphs import grf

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
