import json
import os
import pty
import re
import subprocess
import urllib.request

import pytest

from tests.support.site import page
from tests.support.stored import read, record
from tests.support.waiting import dead_url, eventually, free_port


@pytest.fixture
def wm(workspace):
    return lambda *arguments, **options: workspace.run("wmspider", *arguments, **options)


def write(workspace, name, content):
    (workspace.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def test_text_prints_a_page_block_by_block_whatever_the_locale(wm, workspace, site):
    workspace.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    site.pages["/"] = "<p><b>T</b>adić&nbsp;je\n tu</p><script>x</script><li>Тадић"
    assert wm("text", site.url).out == "Tadić je tu\nТадић\n"


def test_a_query_is_read_as_typed_whatever_the_locale(wm, workspace):
    workspace.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "[Tadić]" in wm("locate", "-q", "Tadić", stdin="Boris Tadić").out


def test_dict_lookup_shows_the_spellings_that_a_bare_word_may_stand_for(wm):
    lines = wm("dict", "lookup", "Tadica", "-l", "sr").out.splitlines()
    assert any("Tadića,Tadić.N+NProp:ms2:ms4" in line for line in lines)


def test_locate_aligns_matches_and_shows_no_control_character(wm):
    found = wm("locate", "-q", "Tadić", "--context", "10", stdin="漢字 Tadić \x1b[2J\ni još jedan Tadić")
    assert found.out.splitlines() == ["     漢字 [Tadić] \ufffd[2J i jo", "još jedan [Tadić]"]


def test_locate_marks_matches_in_colour_on_a_terminal(workspace):
    ours, theirs = pty.openpty()
    command = ["wmspider", "locate", "-q", "Tadić"]
    workspace.env.pop("NO_COLOR", None)
    subprocess.run(command, env=workspace.env, input="Tadić".encode(), stdout=theirs, check=True)
    assert "\x1b[1;31m[Tadić]" in os.read(ours, 1000).decode()
    os.close(ours), os.close(theirs)


def test_locate_goes_on_past_an_input_that_it_cannot_read(wm, workspace, site):
    site.pages["/"] = page("Boris", "Tadić", "Boris Tadić")
    name = write(workspace, "a.txt", "Boris\r\nTadić".encode("utf-16"))
    found = wm("locate", "-q", "Boris Tadić", "--jsonl", "absent.txt", site.url, name)
    assert [json.loads(line)["source"] for line in found.out.splitlines()] == [site.url, name]
    assert (found.code, found.err) == (1, "wmspider: absent.txt: No such file or directory\n")


def test_locate_writes_unitexs_result_files(wm, workspace):
    wm("locate", "-q", "the/X cat", "--outputs", "merge", "--concord", "out", stdin="I see the cat")
    index, counts = ((workspace.path / "out" / name).read_bytes() for name in ("concord.ind", "concord.n"))
    assert index == "\ufeff#M\r\n4.0.0 6.2.0 Xthe cat\r\n".encode("utf-16-le")
    assert counts.decode("utf-16").splitlines()[:2] == ["1 match", "3 recognized units"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-q", "<N>"], "dictionary"),
        (["-q", "(a + b"], "^"),
        (["-g", "absent.grf"], "absent.grf: no such file"),
        (["-q", "a", "-p", "a"], "give one of"),
        (["-j", "absent"], "no job 'absent'"),
    ],
)
def test_locate_refuses_a_query_that_cannot_work(wm, arguments, cause):
    refused = wm("locate", *arguments, stdin="a")
    assert (refused.code, refused.out) == (1, "")
    assert cause in refused.err
    assert "Traceback" not in refused.err


def test_search_reads_stored_pages_and_shows_a_repeated_block_once(wm, workspace):
    workspace.job(url=dead_url())
    with workspace.store() as store:
        record(store, *(read(f"http://a/{n}", "Tadić u Briselu.", f"Tadić u Nišu {n}.") for n in range(3)))
    counts = [
        wm("search", "news", "-q", "u <FIRST>", "-c", *flag).out.split() for flag in ([], ["--repeats"])
    ]
    assert counts[0] == ["3", "u", "Nišu", "1", "u", "Briselu", "4", "in", "all"]
    assert counts[1][-3] == "6"


def test_a_compiled_expression_matches_like_the_expression(wm):
    assert wm("compile", "-q", "(Boris + <E>) Tadić/P", "-o", "q.fst2").code == 0
    found = wm("locate", "-g", "q.fst2", "--outputs", "merge", "-c", stdin="Boris Tadić")
    assert found.out.splitlines()[0].strip() == "1  Boris PTadić"
    assert "overwrite" in wm("compile", "q.fst2").err


def test_check_reports_every_job_and_fails_if_one_is_broken(wm, workspace):
    workspace.job("good", url=dead_url())
    workspace.job("masks", url=dead_url(), query="<N>")
    workspace.job("mail", url=dead_url(), alarm={"email": "desk@example.org"})
    checked = wm("check")
    assert (checked.code, checked.out) == (1, "good: ok\nmail: broken\nmasks: broken\n")
    assert re.search(
        r"(?s)mail\.toml:\d+: .*WMSPIDER_SMTP_URL.*masks\.toml:1: query: .*dictionary", checked.err
    )


def test_init_and_demo_overwrite_nothing(wm, workspace):
    mine = workspace.job("example", url=dead_url()).read_text(encoding="utf-8")
    assert wm("init").code == 0
    assert "is not empty" in wm("demo", ".").err
    assert (workspace.path / "jobs/example.toml").read_text(encoding="utf-8") == mine


def test_the_served_demo_shows_mentions_and_keeps_off_the_users_store(workspace):
    port = free_port()
    workspace.env["WMSPIDER_DATABASE_URL"] = "sqlite:///mine.db"
    process = workspace.start("wmspider", "demo", "--serve", "--port", port)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def mentions():
        try:
            return json.load(opener.open(f"http://127.0.0.1:{port}/api/mentions?job=demo"))["items"]
        except OSError:
            return []

    eventually(lambda: "Борису Тадићу" in [item["match"] for item in mentions()], 120)
    process.terminate()
    assert process.wait(60) == 0
    assert list(workspace.path.rglob("mine.db")) == []


def test_an_imported_dictionary_answers_masks_and_lookups(wm, workspace):
    rows = ["1\tVlade\tvlada\tNOUN\tNcfsg\tCase=Gen|Gender=Fem|Number=Sing\t0\troot\t_\t_"]
    assert wm("dict", "import", write(workspace, "a.conllu", "\n".join(rows)), "-o", "a.dic").code == 0
    assert "[vlade]" in wm("locate", "-q", "<N:2>", "-d", "a.dic", stdin="odluka vlade").out
    known = wm("dict", "lookup", "владе", "-l", "sr", "-d", "a.dic").out
    assert "a.dic: vlade,vlada.N:fs2" in known
    assert "<vlada>" in known
