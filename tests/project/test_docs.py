"""The manual's examples are run, and its links and lists are held to the product."""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import typer.main

from wmspider.cli import app
from wmspider.fst import Matcher
from wmspider.job import Job
from wmspider.job.alarm import Alarm
from wmspider.job.fields import declared

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def query_examples():
    text = (DOCS / "queries.md").read_text(encoding="utf-8")
    tables = re.findall(r"With (no options|`.*`):\n\n\| (Query|Phrase) \|(.*)\n.*\n((?:\|.*\n)+)", text)
    assert len(tables) == len(re.findall(r"(?m)^\| (?:Query|Phrase) \|", text))
    for settings, kind, headings, rows in tables:
        options = tomllib.loads("\n".join(re.findall(r"`(.*?)`", settings)))
        for row in rows.splitlines():
            query, marked, *rest = row.strip("| ").split(" | ")
            output = rest[0].strip("`") if "Output" in headings else None
            yield pytest.param(kind, query.strip("`"), options, marked, output, id=query)


@pytest.mark.parametrize(("kind", "query", "options", "marked", "output"), list(query_examples()))
def test_a_query_finds_what_the_manual_shows_in_bold(kind, query, options, marked, output, monkeypatch):
    monkeypatch.chdir(DOCS)
    matcher = (
        Matcher.from_phrases([query], **options)
        if kind == "Phrase"
        else Matcher.from_expression(query, **options)
    )
    text = marked.replace("**", "")
    matches = matcher.find(text)
    for match in reversed(matches):
        text = f"{text[: match.start]}**{text[match.start : match.end]}**{text[match.end :]}"
    assert (text, {match.output for match in matches}) == (marked, {output})


def shell_examples():
    for page in ("queries.md", "dictionaries.md", "languages.md", "commands.md"):
        for block in re.findall(r"(?s)```console\n(.*?)```", (DOCS / page).read_text(encoding="utf-8")):
            yield from re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block)


@pytest.mark.parametrize(("command", "shown"), list(shell_examples()))
def test_a_command_prints_what_the_manual_shows(command, shown, workspace):
    done = subprocess.run(
        command, shell=True, cwd=DOCS, env=workspace.env, capture_output=True, encoding="utf-8"
    )
    assert [line.rstrip() for line in done.stdout.splitlines()] == shown.splitlines(), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_job_field_is_documented():
    text = (DOCS / "jobs.md").read_text(encoding="utf-8")
    names = {*declared(Job), *(f"alarm.{name}" for name in Alarm.model_fields)} - {"alarm"}
    assert {name for name in names if f"`{name}`" not in text} == set()


def test_every_command_is_documented():
    text = (DOCS / "commands.md").read_text(encoding="utf-8")
    names = typer.main.get_command(app).commands
    assert [name for name in names if not re.search(rf"`(wmspider )?{name}\b", text)] == []
