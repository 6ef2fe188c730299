import json
import os
import pty
import subprocess
from contextlib import suppress

import pytest

from tests.support.stored import article, record
from wmspider.store.archive import index
from wmspider.store.archive.writing import Archiving

A, B = "http://news.example/a", "http://news.example/b"


@pytest.fixture
def find(workspace):
    workspace.job(url=A)
    workspace.job("mail", folder=".")
    with workspace.store() as store:
        first = article(A, "Kredit Banke Morava za 5 dana.", published="2026-12-24", authors=("Ana",))
        record(store, first, article(B, "Штрајк у Банци Морава.", title="Оглас", published="2026-12-25"))
        record(store, article("file:///a", "Tajna."), job="mail", archiving=Archiving(private=True))
    return lambda *arguments: workspace.run("wmspider", "find", *arguments)


def topic(workspace, name, text):
    (workspace.path / "jobs/topics").mkdir(exist_ok=True)
    (workspace.path / f"jobs/topics/{name}.toml").write_text(f"language = 'sr'\n{text}", encoding="utf-8")


def test_it_lists_articles_newest_first_and_fills_the_index(find, workspace):
    newer, older = map(json.loads, find('"Banka Morava"', "--jsonl").out.splitlines())
    assert (newer["url"], newer["mentions"][0]["match"]) == (B, "Банци Морава")
    assert [older[name] for name in ("outlet", "published", "authors")] == [
        "news.example",
        "2026-12-24",
        ["Ana"],
    ]
    assert older["mentions"][0]["sentence"] == "Kredit Banke Morava za 5 dana."
    assert newer["story"] != older["story"]
    shown = find("Banka Morava", "NOT", "title:oglas").out
    assert shown.startswith(f"2026-12-24 | news.example | Vest\n{A}\n") and B not in shown
    assert find("banka", "--count", "--since", "25.12.2026.").out == "1\n"
    assert find("Morav*", "--count", "--until", "2026-12-25").out == "2\n"
    with workspace.store() as store:
        assert index.backlog(store) == 0


def test_it_says_that_a_private_job_must_be_named(find):
    assert "only with --job: mail" in find("tajna").err
    assert find("tajna", "--job", "mail", "--count").out == "1\n"
    assert "did you mean 'mail'" in find("tajna", "--job", "mial").err


def test_a_query_with_no_word_scans_with_a_progress_bar(find, workspace):
    ours, theirs = pty.openpty()
    command, env = ["wmspider", "find", "`<NB>`", "--count"], workspace.env | {"TERM": "xterm"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while part := terminal.read(1000):
                shown += part
        assert process.stdout.read() == b"1\n"
    assert b"2 articles are read" in shown and b"100%" in shown


def test_a_mistake_gets_a_caret_and_a_remedy(find):
    result = find("banka and kredit")
    assert result.code and result.err.endswith("write AND\n  banka and kredit\n        ^\n")


def test_check_validates_topics_and_warns_of_boolean_in_other_fields(workspace):
    workspace.job(url=A, language="sr", query="banka AND kredit")
    topic(workspace, "fraze", "phrases = ['banka OR štedionica']\njobs = ['vesti']")
    topic(workspace, "dobra", "boolean = 'banka'")
    result = workspace.run("wmspider", "check")
    assert result.code == 0 and "topic dobra: ok\ntopic fraze: ok\n" in result.out
    for warning in ("query: AND is read as a word", "phrases: OR is read as a word", "there is no job vesti"):
        assert warning in result.out
    topic(workspace, "losa", "boolean = '(banka'")
    result = workspace.run("wmspider", "check", "losa")
    assert (result.code, result.out) == (1, "topic losa: broken\n")
    assert result.err.endswith("losa.toml:2: boolean: this ( is never closed; add a )\n  (banka\n  ^\n")
