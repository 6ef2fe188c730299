import signal
import threading

import psutil
import pytest

from tests.crawl.support import faults, found, last_run, redirect, said
from tests.support.site import Reply, page
from tests.support.waiting import eventually
from wmspider.store.crawling import runs

# Before the five pipelines, and between any two of them.
PLACES = [50, 150, 250, 350, 450]


@pytest.fixture
def alerted(workspace, site, mail):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, revisit="never", alarm={"email": "desk@example.org"})
    return lambda word: sum(said(word) in each.get_body(("plain",)).get_content() for each in mail.messages)


def start(workspace, *options):
    return workspace.start("scrapy", "crawl", "monitor", "-a", "job=news", *options)


@pytest.mark.parametrize("place", PLACES)
def test_a_failure_at_any_step_costs_one_page_until_the_next_run(
    workspace, site, own_components, alerted, place
):
    site.pages = {f"/{word}": page(said(word)) for word in ("crash", "drop", "sound")}
    site.pages["/"] = page(links=list(site.pages))
    spoilt = workspace.crawl("news", *own_components(ITEM_PIPELINES={"components.Picky": place}))
    assert spoilt.code == 1 and "a pipeline failed" in spoilt.err and "Traceback" not in spoilt.log
    assert "Traceback" in (workspace.path / "var/runs/news/1.log").read_text()
    assert spoilt.mentions() == [said("sound")] and "a pipeline dropped it" in faults(workspace)["drop"]
    assert found(workspace.crawl()) == ["crash", "drop"]
    assert [alerted(word) for word in ("crash", "drop", "sound")] == [1] * 3


def test_a_page_that_keeps_failing_does_not_prolong_a_baseline(workspace, site, own_components):
    site.pages = {"/": page(said("staro"), links=["/crash"]), "/crash": page("Vest.")}
    workspace.job(url=site.url, baseline=True, alarm={"location": "saved"})
    options = own_components(ITEM_PIPELINES={"components.Picky": 450})
    assert workspace.crawl("news", *options).code == 1
    site.pages["/"] += said("novo")
    assert workspace.crawl("news", *options).code == 1 and last_run(workspace).counts.alerts == 1


@pytest.mark.parametrize("seed", [page(links=["/a", "/b"]), page(links=["/rubrika"]), redirect("/rubrika")])
def test_a_listings_links_are_stored_before_the_first_is_followed(workspace, site, alerted, seed):
    site.pages = {
        "/": seed,
        "/rubrika": page(links=["/a", "/b"]),
        "/a": lambda _: process.kill(),
        "/b": lambda _: process.kill(),
    }
    process = start(workspace, "-a", "levels=3")
    process.wait(200)
    site.pages = {"/": page("Nema vesti."), "/a": page(said("prvo")), "/b": page(said("drugo"))}
    assert found(workspace.crawl("news", "-a", "levels=3")) == ["drugo", "prvo"]


def test_a_kill_before_the_commit_loses_nothing(workspace, site, own_components, alerted):
    site.pages = {"/": page(links=["/kill"]), "/kill": Reply(page(said("sačuvano")), wait=1)}
    assert workspace.crawl("news", *own_components(ITEM_PIPELINES={"components.Picky": 450})).code == -9
    site.pages["/"] = page("Vest je otišla.")
    assert found(workspace.crawl()) == ["sačuvano"]
    assert alerted("sačuvano") == 1


def test_a_folders_documents_outlive_a_failing_pipeline(workspace, own_components):
    (workspace.path / "documents").mkdir()
    for word in ("crash", "sound"):
        (workspace.path / "documents" / word).write_text(said(word), encoding="utf-8")
    workspace.job(folder="../documents")
    options = own_components(ITEM_PIPELINES={"components.Picky": 350})
    assert workspace.crawl("news", *options).mentions() == [said("sound")]
    assert found(workspace.crawl()) == ["crash"]


@pytest.mark.parametrize("source", ["site", "folder"])
def test_sigterm_leaves_a_slow_page_to_the_next_run(workspace, site, source):
    """From each word, this query goes on to the end of the block."""
    (workspace.path / "papers").mkdir()
    slow = page(said("odmah"), " ".join(f"reč{n}" for n in range(600_000)))
    site.pages["/"] = slow
    (workspace.path / "papers/a.html").write_text(slow, encoding="utf-8")
    where = {"url": site.url} if source == "site" else {"folder": "../papers"}
    workspace.job(query="<<^Tadić>> + <TOKEN>* kraj/x", outputs="merge", **where)
    process = start(workspace)
    eventually(lambda: sum(psutil.Process(process.pid).cpu_times()[:2]) > 2)
    process.send_signal(signal.SIGTERM)
    assert process.wait(100) == 0
    assert last_run(workspace).state == "stopped"
    assert list(faults(workspace).values()) == ["the run ended while this page was searched"]


@pytest.fixture
def hanging(site):
    """A site with a mention on its front page, and a page that answers only when the test has ended."""
    release = threading.Event()
    site.pages = {"/": page(said("rano"), links=["/hang"]), "/hang": lambda _: release.wait(250) and page()}
    yield site
    release.set()


def test_alerts_leave_during_a_run_that_has_no_rival_and_stops_on_request(workspace, hanging, alerted):
    process = start(workspace)
    eventually(lambda: alerted("rano") and last_run(workspace).counts.mentions)
    assert not [each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"]
    rival = workspace.crawl()
    assert rival.code == 1 and len(rival.log.splitlines()) == 1 and "already running" in rival.err

    with workspace.store() as store:
        runs.request_stop(store, "news")
    assert process.wait(45) == 0
    run = last_run(workspace)
    assert (run.state, run.counts.waiting, run.counts.failed) == ("stopped", 1, 0)


def test_sigterm_waits_for_no_download(workspace, hanging, alerted):
    process = start(workspace)
    eventually(lambda: "/hang" in hanging.fetched())
    process.send_signal(signal.SIGTERM)
    assert process.wait(45) == 0
    assert last_run(workspace).state == "stopped" and last_run(workspace).counts.mentions == 1


def test_max_time_waits_for_no_download(workspace, hanging):
    workspace.job(url=hanging.url, max_time="2s", timeout=200)
    assert found(workspace.crawl()) == ["rano"]
    assert (last_run(workspace).state, last_run(workspace).note) == ("done", "reached max_time (2s)")
