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


@pytest.mark.parametrize("forks", [True, False])
@pytest.mark.parametrize(("kill", "states"), [(os.kill, ["done"]), (os.killpg, ["died", "done"])])
def test_a_scheduler_killed_outright_carries_on_when_restarted(
    workspace, home_store, site, mail, gate, forks, kill, states
):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, timeout=200, alarm=DESK)
    prelude = f"from wmspider.scheduler import launcher; launcher.FORKS = {forks}"
    server = start(workspace, "serve", prelude=prelude)
    half_done(home_store, mail)
    kill(server.pid, signal.SIGKILL)
    server.wait()
    start(workspace, "serve", prelude=prelude)
    gate.set()
    assert_each_came_once(home_store, mail)
    eventually(lambda: schedule.entry(home_store, "news").ticket is None)
    assert [run.state for run in ended(home_store, "news")] == states


def test_the_run_of_a_machine_that_falls_silent_moves(machine, postgres_url, site, mail, gate):
    centre, east, west = (machine(name, WMSPIDER_DATABASE_URL=postgres_url) for name in ("c", "e", "w"))
    nodes = {node.url: node for node in (start(east, "node"), start(west, "node"))}
    centre.job(url=site.url, timeout=200, alarm=DESK)
    centre.env["WMSPIDER_NODES"] = ",".join(nodes)
    elsewhere = "import wmspider.store.processes as p; p.HEARTBEAT_TIMEOUT = 12; p.this_host = lambda: 'c'"
    start(centre, "serve", prelude=elsewhere)
    with centre.store() as store:
        silent = half_done(store, mail)
        frozen = nodes[schedule.entry(store, "news").node]
        with store.write() as connection:
            runs.hold(connection, silent)
            os.killpg(frozen.pid, signal.SIGSTOP)
        gate.set()
        first, second = ended(store, "news", 2)
        assert (first.state, second.state) == ("died", "done")
        assert second.started_at >= first.heartbeat_at + 12
        assert frozen.url in runs.get(store, first.id).note

        os.killpg(frozen.pid, signal.SIGCONT)
        eventually(lambda: not psutil.pid_exists(int(silent.process.split("/")[1])))
        assert_each_came_once(store, mail)
        assert [run.state for run in ended(store, "news")] == ["died", "done"]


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
            cluster._run("pg_ctl", "stop", "-m", "fast")
            try:
                eventually(lambda: not cut.is_running() and "WARNING scheduler" in server.log())
            finally:
                cluster._run("pg_ctl", "restart", "-w", "-l", cluster._folder / "log")
            gate.set()
            assert_each_came_once(store, mail)
        assert call(f"{server.url}/health")["ok"]
        assert "working again" in server.log() and "Traceback" not in server.log()


def test_one_unanswered_request_does_not_put_the_embedded_scrapyd_out_of_use(workspace, home_store, site):
    site.pages["/"] = page(SENTENCES[0])
    workspace.job(url=site.url, interval="1s")
    prelude = """
from wmspider.scheduler.nodes import Node, Unreachable
schedule = Node.schedule
def unanswered(*arguments):
    Node.schedule = schedule
    schedule(*arguments)
    raise Unreachable("timed out")
Node.schedule = unanswered
"""
    start(workspace, "serve", prelude=prelude)
    assert ended(home_store, "news", 2)[1].state == "done"


def test_machines_with_one_name_do_not_take_each_others_runs_for_dead(monkeypatch, tmp_path):
    monkeypatch.setattr(processes, "_BOOT", tmp_path / "boot_id")
    (tmp_path / "boot_id").write_text("one\n")
    twin = f"{processes.this_process().split('/')[0]}/{2**22 + 1}/1.0"
    assert processes.is_dead(processes.this_host(), twin, silent_for=0)
    (tmp_path / "boot_id").write_text("two\n")
    assert not processes.is_dead(processes.this_host(), twin, silent_for=0)
    assert processes.is_dead(processes.this_host(), twin, silent_for=61)
