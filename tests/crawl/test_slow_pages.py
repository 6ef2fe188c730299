"""No query or page can hang a run, and what a limit leaves out is reported."""

import random
import signal

import pytest

from tests.crawl.support import faults, found, last_run, said
from tests.support.site import page
from tests.support.waiting import eventually

# Each of these words has hundreds of spellings with diacritics, and all of them are looked up.
_dice = random.Random(0)
RUNAWAY = " ".join("".join(_dice.choices("csz", k=14)) for _ in range(50_000))
SERBIAN = {"query": "<Tadić> + <predsednik>", "language": "sr"}
NO_TIME_ON_THE_REACTOR = """
from wmspider.run import search_time
from wmspider.pipelines import slow, stage
stage._BRIEF = -1
"""
# The long block takes for ever if there is no file "quick".
ENDLESS = """
import os, time
search_piece = slow.SlowSearch._search_piece
def endless(self, block, size):
    while len(block.text) > 100 and not os.path.exists("quick"):
        open("searching", "w").close()
        slow.check()
        time.sleep(0.01)
    search_piece(self, block, size)
slow.SlowSearch._search_piece = endless
"""
TWO_BLOCKS = ("Tako je. " * 20 + said("sačekao"), said("odmah"))


def serve(workspace, site, source, *blocks):
    """Publish one page, and give the job fields that lead to it."""
    site.pages = {"/": page(links=["/a.html"]), "/a.html": page(*blocks)}
    (workspace.path / "papers").mkdir(exist_ok=True)
    (workspace.path / "papers/a.html").write_text(page(*blocks), encoding="utf-8")
    return {"url": site.url, "revisit": "never"} if source == "site" else {"folder": "../papers"}


def test_a_page_searched_in_pieces_gives_the_same_mentions(workspace, site, patch_crawl):
    block = " ".join(f"Boris Tadić je pomenuo {'a' * size}." for size in range(1, 60))
    site.pages = {"/": page(block, "Boris Tadić, opet.")}
    for name in ("whole", "pieces"):
        workspace.job(name, url=site.url, query="(Boris + <E>) Tadić + pomenuo <WORD>")
    whole = workspace.crawl("whole")
    patch_crawl(NO_TIME_ON_THE_REACTOR + "slow.PIECE, slow._OVERLAP = 37, 80")
    pieces = workspace.crawl("pieces")
    assert len(whole.items[0]["mentions"]) == 2 * 59 + 1
    assert pieces.items[0]["mentions"] == whole.items[0]["mentions"]
    assert faults(workspace, "pieces") == {}


def test_a_runaway_block_costs_neither_the_rest_of_its_page_nor_the_others(workspace, site, patch_crawl):
    site.pages = {
        "/": page(links=["/a", "/b"]),
        "/a": page(f"{said('ispred')} {'Tako je. ' * 500}{RUNAWAY}", said("posle")),
        "/b": page(said("drugde")),
    }
    workspace.job(url=site.url, **SERBIAN)
    patch_crawl(NO_TIME_ON_THE_REACTOR + "search_time._SHARE, search_time._LEAST = 0, 5")
    assert found(workspace.crawl()) == ["drugde", "ispred", "posle"]
    assert faults(workspace) == {"a": "the search was cut short after 5s; a larger max_time allows more"}


@pytest.mark.parametrize("source", ["site", "folder"])
def test_a_larger_max_time_searches_a_cut_page_again(workspace, site, patch_crawl, source):
    where = serve(workspace, site, source, said("dočekao"))
    # Less than no time up to an hour of max_time, and plenty above.
    patch_crawl(NO_TIME_ON_THE_REACTOR + "search_time.seconds = lambda job: job.max_time - 3601")

    def run(max_time):
        workspace.job(max_time=max_time, **where)
        return found(workspace.crawl()), any("cut short" in fault for fault in faults(workspace).values())

    assert run("10m") == ([], True)
    assert run("10m") == ([], False)
    assert run("20m") == ([], True)
    assert run("20m") == ([], False)
    assert run("2h") == (["dočekao"], False)
    assert run("10m") == ([], False)


@pytest.mark.parametrize(("source", "max_time"), [("site", "10h"), ("folder", "10h"), ("folder", "5s")])
def test_a_stop_leaves_a_slow_page_to_the_next_run(workspace, site, patch_crawl, source, max_time):
    workspace.job(max_time=max_time, **serve(workspace, site, source, *TWO_BLOCKS))
    patch_crawl(
        NO_TIME_ON_THE_REACTOR
        + ENDLESS
        + """
from wmspider.crawl import ledger
ledger._OVERTIME = 3600
halt = ledger.Ledger.halt
def noted(self, *arguments, **options):
    halt(self, *arguments, **options)
    open("halted", "w").close()
ledger.Ledger.halt = noted
"""
    )
    process = workspace.start("scrapy", "crawl", "monitor", "-a", "job=news")
    eventually((workspace.path / "searching").exists)
    if max_time == "5s":
        eventually((workspace.path / "halted").exists)
    process.send_signal(signal.SIGTERM)
    assert process.wait(100) == 0
    assert (last_run(workspace).state, last_run(workspace).counts.mentions) == ("stopped", 1)
    assert faults(workspace) == {"a.html": "the run ended while this page was searched"}
    (workspace.path / "quick").touch()
    assert found(workspace.crawl()) == ["sačekao"]


def test_a_page_that_outlasts_its_run_reports_its_finished_blocks(workspace, site, patch_crawl):
    workspace.job(max_time="5s", **serve(workspace, site, "site", *TWO_BLOCKS))
    patch_crawl(NO_TIME_ON_THE_REACTOR + ENDLESS + "from wmspider.crawl import ledger; ledger._OVERTIME = 0")
    assert found(workspace.crawl()) == ["odmah"]
    assert faults(workspace) == {"a.html": "the run ended while this page was searched"}
    (workspace.path / "quick").touch()
    assert found(workspace.crawl()) == ["sačekao"]


def test_a_stop_just_after_the_time_ran_out_leaves_the_page_due(workspace, site, patch_crawl):
    workspace.job(**serve(workspace, site, "folder", said("sačekao")))
    patch_crawl(
        NO_TIME_ON_THE_REACTOR
        + """
import os
search = slow.SlowSearch._search
def stopped(self, block, size, end):
    if os.path.exists("quick"):
        return search(self, block, size, end)
    if size != slow.PIECE:
        self._ledger.must_leave = lambda: True
    return False
slow.SlowSearch._search = stopped
"""
    )
    assert found(workspace.crawl()) == []
    (workspace.path / "quick").touch()
    assert found(workspace.crawl()) == ["sačekao"]


def test_a_runaway_block_takes_the_time_of_only_its_first_page(workspace, site, patch_crawl):
    longer = "Tako je. " * 30 + said("drugde")
    site.pages = {"/": page("Nikad. " * 30, links=["/b"]), "/b": page("Nikad. " * 30, longer)}
    workspace.job(url=site.url, delay=1)
    patch_crawl(
        NO_TIME_ON_THE_REACTOR
        + """
search = slow.SlowSearch._search
slow.SlowSearch._search = lambda self, block, *rest: "Nikad" not in block.text and search(self, block, *rest)
"""
    )
    assert found(workspace.crawl()) == ["drugde"]
    assert ["cut short" in faults(workspace)[name] for name in ("", "b")] == [True, True]


def test_a_block_cut_on_one_page_is_searched_anew_on_another(workspace, site, patch_crawl):
    shared = said("zajednički")
    site.pages = {"/": page(said("a"), said("bb"), shared, links=["/b"]), "/b": page(shared)}
    workspace.job(url=site.url, delay=1)
    patch_crawl(NO_TIME_ON_THE_REACTOR + "from wmspider.pipelines import room; room.MAX_MATCHES = 2")
    assert found(workspace.crawl()) == ["a", "bb", "zajednički"]
    assert list(faults(workspace)) == [""]


def test_a_page_keeps_only_so_many_matches(workspace, site, patch_crawl):
    site.pages = {"/": page(*map(said, ["a", "bb", "ccc", "dddd"]))}
    limits = ["room.MAX_MATCHES = 2", "room.MAX_CHARACTERS = 12"]
    for number, limit in enumerate(limits + [f"stage._BRIEF = -1; {limit}" for limit in limits]):
        workspace.job(f"job{number}", url=site.url)
        patch_crawl(f"from wmspider.pipelines import room, stage; {limit}")
        assert found(workspace.crawl(f"job{number}")) == ["a", "bb"]
        assert "matches too much" in faults(workspace, f"job{number}")[""]
