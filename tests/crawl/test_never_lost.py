import signal
import threading

import psutil
import pytest

from tests.crawl.support import found, last_run, said
from tests.support.site import page
from tests.support.waiting import eventually
from wmspider.store.crawling import runs

# Each step fails for one page, which is named after it.
FAULTS = """
from wmspider import extract, mentions
from wmspider.crawl import reading
from wmspider.pipelines import alert, locate, lookup, normalize, tokenize
from wmspider.store.delivery import outbox
from wmspider.store.findings import sightings

def spoil(owner, name, hit):
    real = getattr(owner, name)
    def spoilt(*arguments, **options):
        if hit(*arguments, **options):
            raise RuntimeError("injected")
        return real(*arguments, **options)
    setattr(owner, name, spoilt)

spoil(reading, "extract", lambda body, url, **_: url.endswith("extract"))
for stage in (normalize.Normalize, tokenize.Tokenize, lookup.Lookup, locate.Locate):
    spoil(stage, "work", lambda self, page: page.url.endswith(type(self).__name__.lower()))
spoil(alert, "find_mentions", lambda url, *_, **__: url.endswith("mentions"))
spoil(sightings, "record", lambda connection, run, page, *_: page.url.endswith("record"))
spoil(sightings, "_remember", lambda connection, job, page, *_: page.url.endswith("keys"))
"""
STEPS = ["extract", "keys", "locate", "lookup", "mentions", "normalize", "record", "tokenize"]
IN_TRANSACTION = """
import os, sqlite3
from sqlalchemy.exc import OperationalError
from wmspider.store.delivery import outbox

real = outbox.enqueue
def enqueue(*arguments):
    real(*arguments)
    {}
outbox.enqueue = enqueue
"""
DISK_FULL = 'raise OperationalError("", (), sqlite3.OperationalError("database or disk is full"))'


@pytest.fixture
def alerted(workspace, site, mail):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, revisit="never", alarm={"email": "desk@example.org"})
    return lambda word: sum(said(word) in each.get_body(("plain",)).get_content() for each in mail.messages)


def start(workspace):
    return workspace.start("scrapy", "crawl", "monitor", "-a", "job=news")


def test_a_failure_at_any_step_costs_one_page_until_the_next_run(workspace, site, patch_crawl, alerted):
    site.pages = {f"/{word}": page(said(word)) for word in [*STEPS, "sound"]}
    site.pages["/"] = page(links=list(site.pages))
    patch_crawl(FAULTS)
    spoilt = workspace.crawl()
    assert spoilt.code == 1 and "a pipeline failed" in spoilt.err and "Traceback" not in spoilt.log
    assert "Traceback" in (workspace.path / "var/runs/news/1.log").read_text()
    assert spoilt.mentions() == [said("sound")]
    patch_crawl()
    assert found(workspace.crawl()) == STEPS
    assert [alerted(word) for word in [*STEPS, "sound"]] == [1] * 9


def test_a_full_disk_or_a_kill_within_the_commit_loses_nothing(workspace, site, patch_crawl, alerted):
    site.pages = {"/": page(links=["/a"]), "/a": page(said("sačuvano"))}
    patch_crawl(IN_TRANSACTION.format(DISK_FULL))
    full = workspace.crawl()
    assert full.code == 1 and "Traceback" not in full.log and not full.items
    assert "wmspider.db: database or disk is full" in full.err.splitlines()[-1]
    assert last_run(workspace).state == "failed"

    patch_crawl(IN_TRANSACTION.format("os.kill(os.getpid(), 9)"))
    assert workspace.crawl().code == -9
    patch_crawl()
    assert found(workspace.crawl()) == ["sačuvano"]
    assert alerted("sačuvano") == 1


def test_a_folders_documents_outlive_a_failing_pipeline(workspace, patch_crawl):
    folder = workspace.path / "documents"
    folder.mkdir()
    for word in ("locate", "sound"):
        (folder / word).write_text(said(word), encoding="utf-8")
    workspace.job(folder=str(folder))
    patch_crawl(FAULTS)
    assert workspace.crawl().mentions() == [said("sound")]
    patch_crawl()
    assert found(workspace.crawl()) == ["locate"]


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
    workspace.job(url=hanging.url, max_time="4s", timeout=200)
    assert found(workspace.crawl()) == ["rano"]
    assert (last_run(workspace).state, last_run(workspace).note) == ("done", "reached max_time (4s)")
