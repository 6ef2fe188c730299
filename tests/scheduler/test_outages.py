import os
import signal
import threading
from contextlib import closing

import psutil
import pytest

from tests.conftest import missing
from tests.scheduler.conftest import call, ended, start
from tests.support import postgres
from tests.support.site import Reply, page
from tests.support.waiting import eventually
from wmspider.store import Store, StoreError, processes
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox

DESK = {"email": "desk@example.org"}
SENTENCES = ["Tadić je stigao.", "Tadić kasni."]


@pytest.fixture
def gate(site):
    """The site gives its first mention at once, and its second when this is set."""
    gate = threading.Event()
    site.pages["/"] = page(SENTENCES[0], links=["/late"])
    site.pages["/late"] = lambda _: gate.wait(200) and Reply(page(SENTENCES[1]))
    yield gate
    gate.set()


def half_done(store, mail):
    eventually(lambda: SENTENCES[0] in mail.text() and not outbox.backlog(store))
    return runs.active(store)["news"]


def assert_each_came_once(store, mail):
    eventually(lambda: SENTENCES[1] in mail.text() and not outbox.backlog(store))
    assert [mail.text().count(sentence) for sentence in SENTENCES] == [1, 1]


@pytest.mark.parametrize(
    ("forks", "kill", "states"),
    [(True, os.kill, ["done"]), (False, os.kill, ["done"]), (True, os.killpg, ["died", "done"])],
)
def test_a_scheduler_killed_outright_carries_on_when_restarted(
    workspace, home_store, site, mail, gate, forks, kill, states
):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, timeout=200, alarm=DESK)
    prelude = f"from wmspider.scheduler.scrapyd import launcher; launcher.FORKS = {forks}"
    server = start(workspace, "serve", prelude=prelude)
    half_done(home_store, mail)
    kill(server.pid, signal.SIGKILL)
    server.wait()
    start(workspace, "serve", prelude=prelude)
    gate.set()
    assert_each_came_once(home_store, mail)
    eventually(lambda: schedule.entry(home_store, "news").ticket is None)
    assert [run.state for run in ended(home_store, "news")] == states


def test_a_run_that_wakes_after_it_was_given_up_repeats_nothing(workspace, home_store, site, mail, gate):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, timeout=200, alarm=DESK)
    frozen = workspace.start("scrapy", "crawl", "monitor", "-a", "job=news")
    silent = half_done(home_store, mail)
    with home_store.write():  # so that it does not freeze holding the database's lock
        frozen.send_signal(signal.SIGSTOP)
    runs.record_death(home_store, silent, "its node went away", "died")
    gate.set()
    assert workspace.crawl().code == 0
    frozen.send_signal(signal.SIGCONT)
    assert frozen.wait(60) == 1
    assert_each_came_once(home_store, mail)
    assert [run.state for run in ended(home_store, "news")] == ["died", "done"]


def test_a_machine_that_vanishes_inside_a_transaction_lets_go_of_its_job(postgres_url, monkeypatch):
    monkeypatch.setattr(processes, "HEARTBEAT_TIMEOUT", 1.0)
    with Store(postgres_url) as store:
        run = runs.start(store, "news")
        with pytest.raises(StoreError, match="idle-in-transaction"), store.write() as vanished:
            runs.hold(vanished, run)
            rival = threading.Thread(target=runs.request_stop, args=(store, "news"), daemon=True)
            rival.start()
            rival.join(20)
            assert not rival.is_alive()
        assert runs.beat(store, run, runs.Counts()), "the rival's request to stop was stored"


def test_the_scheduler_carries_on_when_the_database_is_back(workspace, site, mail, gate):
    if not postgres.programs():
        missing("PostgreSQL's server programs")
    with closing(postgres.Cluster()) as cluster:
        workspace.env |= {"WMSPIDER_SMTP_URL": mail.url, "WMSPIDER_DATABASE_URL": cluster.new_database()}
        workspace.job(url=site.url, timeout=200, alarm=DESK)
        server = start(workspace, "serve")
        with workspace.store() as store:
            cut = psutil.Process(int(half_done(store, mail).process.split("/")[1]))
            with cluster.stopped():
                eventually(lambda: not cut.is_running() and "WARNING scheduler" in server.log())
            gate.set()
            assert_each_came_once(store, mail)
        assert call(f"{server.url}/health")["ok"]
        assert "working again" in server.log() and "Traceback" not in server.log()


def test_machines_with_one_name_do_not_take_each_others_runs_for_dead():
    here, gone = processes.this_process().split("/")[0], f"{2**22 + 1}/1.0"
    assert processes.is_dead(processes.this_host(), f"{here}/{gone}", silent_for=0)
    assert not processes.is_dead(processes.this_host(), f"twin/{gone}", silent_for=0)
    assert processes.is_dead(processes.this_host(), f"twin/{gone}", silent_for=61)
