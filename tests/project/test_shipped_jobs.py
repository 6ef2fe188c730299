import shutil
from pathlib import Path

import pytest

from tests.support.site import page
from wmspider.fst import Matcher
from wmspider.fst.notation.fst2 import write_fst2

JOBS = Path(__file__).resolve().parents[2] / "jobs"
NATIONAL_TEAM = [
    "reprezentaciju Srbije",
    "našoj reprezentaciji",
    "reprezentativcima Srbije",
    "fudbalere Srbije",
    "timom „orlova“",
    "našeg nacionalnog tima",
    "timu Radomira Antića",
    "srpskih fudbalera",
    "српском екипом",
    "srpske reprezentacije",
]
PRESIDENT = [
    "predsednika Tadića",
    "predsedniku Srbije",
    "predsednik B. Tadić",
    "predsednikom Srbije, Borisom Tadićem",
    "Борису Тадићу",
]


@pytest.mark.parametrize(("name", "phrases"), [("tadic", PRESIDENT), ("orlovi", NATIONAL_TEAM)])
def test_a_graph_finds_the_papers_phrases_and_its_fst2_is_current(name, phrases):
    matcher = Matcher.from_file(JOBS / f"graphs/{name}.fst2", language="sr")
    text = "; ".join([*phrases, "predsednik vlade", "tim Hrvatske", "Boris Beker"])
    assert [text[match.start : match.end] for match in matcher.find(text)] == phrases
    compiled = write_fst2(Matcher.from_file(JOBS / f"graphs/{name}.grf").grammar)
    assert compiled == (JOBS / f"graphs/{name}.fst2").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["blic", "danas", "politika", "krstarica"])
def test_a_job_works_as_shipped(name, workspace, site):
    shutil.copytree(JOBS, workspace.path / "jobs", dirs_exist_ok=True)
    site.pages["/"] = page("Gol Dušana Tadića.", "Sastanak sa Borisom Tadićem.")
    run = workspace.crawl(name, "-a", f"url={site.url}/")
    assert (run.code, run.mentions("match")) == (0, ["Borisom Tadićem"]), run.log
    saved = [file.read_bytes() for file in (workspace.path / "saved" / name).rglob("*.html")]
    assert site.pages["/"].encode() in saved
    assert workspace.load(name).paused
