import http.client
import os
import signal
import sys
import threading
from itertools import pairwise
from urllib.error import HTTPError

import psutil
import pytest

from tests.scheduler.conftest import call, ended, start
from tests.support.site import Reply, page
from tests.support.stored import article, record
from tests.support.waiting import eventually, free_port
from wmspider.scheduler import control
from wmspider.store.archive import index
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox

DESK = {"email": "desk@example.org"}


@pytest.fixture(autouse=True)
def newsroom(workspace, site, mail):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    site.pages["/"] = page("Tadić je stigao.")


@pytest.fixture
def stalled(site):
    """The address of a page that does not answer until the event is set."""
    gate = threading.Event()
    site.pages["/stalled"] = lambda _: gate.wait(200) and Reply(page("Tadić kasni."))
    yield f"{site.url}/stalled", gate
    gate.set()


def pid(run):
    return int(run.process.split("/")[1])


def running(store, name):
    return eventually(lambda: runs.active(store).get(name))


def test_jobs_repeat_without_overlap_and_follow_their_files(workspace, home_store, site, mail):
    workspace.job("paused", url=site.url, paused=True)
    workspace.job("broken", url=site.url, levels="many")
    server = start(workspace, "serve")
    workspace.job(url=site.url, interval="1s", alarm=DESK)
    eventually(lambda: "Tadić je stigao." in mail.text())
    site.pages["/"] = page("Tadić je stigao.", "Nikolić je otišao.")
    workspace.job(url=site.url, interval="1s", alarm=DESK, query="Nikolić")
    eventually(lambda: "Nikolić je otišao." in mail.text())

    report = call(f"{server.url}/health")
    assert (report["ok"], report["broken"]) == (True, ["broken"])
    assert server.log().count("broken.toml:4: levels") == 1
    assert runs.history(home_store, "paused") == []
    assert all(one.finished_at <= two.started_at for one, two in pairwise(ended(home_store, "news", 2)))

    (workspace.path / "jobs/news.toml").unlink()
    eventually(lambda: "news: removed" in server.log())
    assert "scheduler will run" in workspace.run("wmspider", "run", "paused").out
    assert ended(home_store, "paused")[0].state == "done"


def test_run_crawls_in_the_shell_when_no_scheduler_is_alive(workspace, site, mail):
    workspace.job(url=site.url, alarm=DESK)
    del workspace.env["SCRAPY_SETTINGS_MODULE"]
    assert workspace.run("wmspider", "run", "news").code == 0
    assert "Tadić je stigao." in mail.text()


@pytest.mark.parametrize(("send", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_a_signal_leaves_no_process_and_only_the_cut_run_is_owed(
    workspace, home_store, site, stalled, send, number
):
    workspace.job("quick", url=site.url)
    workspace.job("slow", url=stalled[0])
    server = start(workspace, "serve")
    ended(home_store, "quick")
    eventually(lambda: site.fetched()["/stalled"])
    children = psutil.Process(server.pid).children(recursive=True)
    send(server.pid, number)
    assert server.wait(60) == 0
    assert children and not any(child.is_running() for child in children)
    assert "Traceback" not in server.log()
    assert [run.state for run in runs.history(home_store, "slow")] == ["stopped"]
    assert schedule.leader(home_store) is None

    stalled[1].set()
    start(workspace, "serve")
    assert ended(home_store, "slow", 2)[1].state == "done"
    assert len(runs.history(home_store, "quick")) == 1


def test_runs_beyond_the_limit_wait_and_stop_frees_a_place(workspace, home_store, site, stalled):
    workspace.job("a", url=stalled[0])
    workspace.job("b", url=site.url)
    start(workspace, "serve", "--parallel", 1)
    eventually(lambda: site.fetched()["/stalled"])
    assert control.stop(home_store, "a")
    (second,), (first,) = ended(home_store, "b"), ended(home_store, "a")
    assert (first.state, second.state) == ("stopped", "done")
    assert first.finished_at <= second.started_at


def test_runs_that_cannot_start_are_recorded_and_reported_once(workspace, home_store, site, mail):
    alarm = DESK | {"after_failures": 2}
    workspace.job(url=site.url, query=None, graph="absent.fst2", interval="1s", alarm=alarm)
    start(workspace, "serve")
    eventually(lambda: "absent.fst2" in mail.text())
    first = ended(home_store, "news", 2)[0]
    assert first.state == "failed" and "absent.fst2" in first.note

    workspace.job(url=site.url, levels="many", interval="1s", alarm=alarm)
    eventually(lambda: "levels" in runs.last_finished(home_store)["news"].note)
    assert len(mail.messages) == 1
    workspace.job(url=site.url, query="nobody", interval="1s", alarm=alarm)
    eventually(lambda: len(mail.messages) == 2)
    assert runs.job_states(home_store)["news"].failures == 0


def test_waiting_alerts_go_out_between_runs(workspace, home_store, site, mail):
    workspace.job(url=site.url, alarm=DESK, paused=True)
    mail.refuse["*"] = "451 try later"
    workspace.crawl()
    mail.refuse.clear()
    assert outbox.retry(home_store, "news") == 1
    start(workspace, "serve")
    eventually(lambda: "Tadić je stigao." in mail.text())
    assert len(runs.history(home_store, "news")) == 1


def test_a_second_scheduler_stands_by_then_adopts_the_run_of_a_killed_one(
    workspace, home_store, site, stalled
):
    workspace.job(url=stalled[0], timeout=200)
    first = start(workspace, "serve")
    running(home_store, "news")
    second = start(workspace, "serve")
    eventually(lambda: "stands by" in second.log())
    first.kill()
    eventually(lambda: "taken charge" in second.log())
    stalled[1].set()
    eventually(lambda: schedule.entry(home_store, "news").ticket is None)
    assert [run.state for run in runs.history(home_store, "news")] == ["done"]


def test_a_run_outlives_the_process_that_forked_it_and_others_still_start(
    workspace, home_store, site, stalled
):
    workspace.job("slow", url=stalled[0], timeout=200)
    server = start(workspace, "serve")
    forker = psutil.Process(pid(running(home_store, "slow"))).parent()
    assert forker.ppid() == server.pid
    forker.kill()
    eventually(lambda: not forker.is_running())
    workspace.job("quick", url=site.url)
    assert ended(home_store, "quick")[0].state == "done"
    stalled[1].set()
    eventually(lambda: schedule.entry(home_store, "slow").ticket is None)
    assert [run.state for run in runs.history(home_store, "slow")] == ["done"]


def test_the_forker_hides_no_import_error(workspace):
    code = "from wmspider.scheduler.scrapyd.forker import preload; preload(['wmspider.renamed'])"
    assert "No module named 'wmspider.renamed'" in workspace.run("python", "-c", code).err


def test_what_the_forker_loads_is_safe_to_fork(workspace):
    code = """
import os, sys
from wmspider.scheduler.scrapyd.forker import preload
files = len(os.listdir("/dev/fd"))
preload()
print(len(os.listdir("/proc/self/task")), len(os.listdir("/dev/fd")) - files, end=" ")
print("twisted.internet.reactor" in sys.modules, "wmspider.pipelines.alert" in sys.modules, end=" ")
print("playwright" in sys.modules)
"""
    result = workspace.run(sys.executable, "-c", code)
    assert result.out == "1 0 False True False\n", result.err


@pytest.mark.parametrize("forks", [True, False])
def test_a_killed_run_is_recorded_and_tried_again_once(workspace, home_store, stalled, forks):
    workspace.job(url=stalled[0])
    start(
        workspace,
        "serve",
        prelude=f"from wmspider.scheduler.scrapyd import launcher; launcher.FORKS = {forks}",
    )
    for count in (1, 2):
        os.kill(pid(running(home_store, "news")), signal.SIGKILL)
        eventually(lambda count=count: "signal 9" in ended(home_store, "news", count)[count - 1].note)
    eventually(lambda: schedule.entry(home_store, "news").ticket is None)
    assert schedule.entry(home_store, "news").counted_from is not None
    assert runs.job_states(home_store)["news"].failures == 2


def status_of(url, credentials=None):
    with pytest.raises(HTTPError) as refusal:
        call(url, credentials=credentials)
    refusal.value.close()
    return refusal.value.code


def test_the_embedded_scrapyd_is_on_loopback_behind_credentials(workspace):
    workspace.env["SCRAPYD_BIND_ADDRESS"] = "0.0.0.0"
    server = start(workspace, "serve")
    listening = {c.laddr for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"}
    assert {address.ip for address in listening} == {"127.0.0.1"}
    (port,) = {address.port for address in listening} - {int(server.url.rpartition(":")[2])}
    for path in ("", "jobs", "daemonstatus.json", "schedule.json", "outcome.json", "logs/x"):
        assert status_of(f"http://127.0.0.1:{port}/{path}") == 401
    assert status_of(f"http://127.0.0.1:{port}/", "wmspider:") == 401

    clash = workspace.run("wmspider", "serve", "--port", port)
    assert clash.code == 1 and "--port" in clash.err and "Traceback" not in clash.err


def test_scrapyds_own_variables_open_its_api_but_never_to_eggs(workspace):
    port = free_port()
    workspace.env |= {"SCRAPYD_HTTP_PORT": str(port), "SCRAPYD_USERNAME": "ana", "SCRAPYD_PASSWORD": "p@ss:/"}
    server = start(workspace, "serve")
    api = f"http://127.0.0.1:{port}"
    assert call(f"{api}/listspiders.json?project=wmspider", credentials="ana:p@ss:/")["spiders"] == [
        "monitor"
    ]
    assert status_of(f"{api}/addversion.json", "ana:p@ss:/") == 404

    for address, header in [
        (server.url, "Content-Length"),
        (api, "Content-Length"),
        (api, "Transfer-Encoding"),
    ]:
        connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
        connection.putrequest("POST", "/")
        connection.putheader(header, 10**10 if header == "Content-Length" else "chunked")
        connection.endheaders(None if header == "Content-Length" else b"fffffff\r\n" + bytes(100_001))
        assert connection.getresponse().status == 413
        connection.close()


def test_runs_get_the_home_given_and_not_the_environments(workspace, home_store, site, mail, tmp_path):
    workspace.job(url=site.url, alarm=DESK)
    workspace.env |= {"WMSPIDER_HOME": str(tmp_path), "WMSPIDER_DATABASE_URL": "sqlite:///wrong.db"}
    del workspace.env["WMSPIDER_SMTP_URL"]
    given = f"Home(Path({str(workspace.path)!r}), smtp_url={mail.url!r})"
    start(
        workspace,
        "serve",
        prelude=f"from pathlib import Path; from wmspider.home import Home; Home.find = lambda: {given}",
    )
    assert ended(home_store, "news")[0].state == "done"
    eventually(lambda: "Tadić je stigao." in mail.text())


def test_it_indexes_the_archive(workspace):
    with workspace.store() as store:
        record(store, article("http://news.example/a", "Kredit"))
        assert index.backlog(store) == 1
        start(workspace, "serve")
        eventually(lambda: index.backlog(store) == 0)
