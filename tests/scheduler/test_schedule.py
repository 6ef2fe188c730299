import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.waiting import dead_url
from wmspider.errors import WmspiderError
from wmspider.scheduler import control
from wmspider.scheduler.overview import health, overview
from wmspider.scheduler.rules.endings import explain
from wmspider.scheduler.scrapyd.client import Node, Outcome
from wmspider.store import processes
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs

URL = dead_url()


def test_of_many_schedulers_one_gets_each_run(store):
    seen = schedule.entry(store, "news")
    with ThreadPoolExecutor(6) as pool:
        claims = list(pool.map(lambda n: schedule.claim(store, seen, f"t{n}", "local", 1.0), range(6)))
    (won,) = filter(None, claims)
    schedule.release(store, won)
    assert schedule.claim(store, seen, "late", "local", 1.0) is None
    assert schedule.claim(store, schedule.entry(store, "news"), "next", "local", 2.0)


def test_another_machines_scheduler_takes_charge_only_after_silence(store, monkeypatch):
    assert schedule.lead(store, {})
    monkeypatch.setattr(processes, "this_host", lambda: "other")
    store.clock.now += 59
    assert not schedule.lead(store, {})
    store.clock.now += 2
    assert schedule.leader(store) is None
    assert schedule.lead(store, {"local": True})
    assert schedule.leader(store).nodes == {"local": True}


def test_stop_withdraws_a_request(store):
    assert control.run_now(store, "news") is False
    assert control.stop(store, "news")
    assert not control.stop(store, "news")
    assert schedule.entry(store, "news") == schedule.Entry("news")


def test_a_failure_before_the_start_leaves_anothers_run_alone(store):
    run = runs.start(store, "news")
    runs.record_failure(store, "news", "ticket", "local", store.clock(), "no graph")
    assert runs.active(store)["news"].id == run.id
    assert runs.last_finished(store)["news"].note == "no graph"
    assert runs.job_states(store)["news"].failures == 1


def test_the_overview_names_each_jobs_state(store, workspace):
    store.clock.now = time.time()
    for name in ("running", "queued", "failing", "idle"):
        workspace.job(name, url=URL)
    workspace.job("paused", url=URL, paused=True)
    workspace.job("broken", url=URL, levels="many")
    hour = (time.gmtime().tm_hour + 3) % 24
    workspace.job("resting", url=URL, timezone="UTC", active_hours=f"{hour}:00-{hour}:30")
    for name in ("failing", "idle"):
        schedule.release(store, schedule.claim(store, schedule.Entry(name), "t", "local", store.clock()))
    runs.record_failure(store, "failing", "t", "local", store.clock(), "no graph")
    runs.start(store, "running")
    schedule.lead(store, {})
    rows = {row.name: row for row in overview(workspace.home, store)}
    assert [row.state for row in rows.values()] == list(rows)
    assert "broken.toml:4: levels" in rows["broken"].error
    assert rows["idle"].next_due == store.clock() + 1800
    assert health(workspace.home, store)["ok"]

    store.clock.now += 200
    schedule.lead(store, {})
    report = health(workspace.home, store)
    assert (report["ok"], report["overdue"], report["broken"]) == (False, ["queued"], ["broken"])


def test_without_a_scheduler_a_job_is_overdue_by_its_last_run(store, workspace):
    store.clock.now = time.time()
    workspace.job(url=URL)
    runs.finish(store, runs.start(store, "news"), "done", runs.Counts())
    assert not overview(workspace.home, store)[0].overdue
    store.clock.now += 2000
    assert overview(workspace.home, store)[0].overdue
    assert health(workspace.home, store)["scheduler"] is False


def test_pause_and_resume_keep_the_files_comments(workspace):
    path = workspace.job(url=URL, alarm={"location": "saved"})
    path.write_text("# Jutarnji pregled\n" + path.read_text(encoding="utf-8"), encoding="utf-8")
    assert workspace.run("wmspider", "pause", "news").code == 0
    assert workspace.load().paused
    control.set_paused(workspace.home, "news", False)
    assert not workspace.load().paused
    assert path.read_text(encoding="utf-8").startswith("# Jutarnji pregled\n")
    with pytest.raises(WmspiderError, match="did you mean 'news'"):
        control.set_paused(workspace.home, "new", True)


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        (Outcome(-9, "anything"), "signal 9"),
        (
            Outcome(1, "2027-01-10 10:00:00 [scrapy] INFO: started\njob.toml:2: graph: no file\n"),
            "job.toml:2",
        ),
        (Outcome(1, "noise\nTraceback (most recent call last):\n  File x\nMemoryError\n"), "MemoryError"),
        (Outcome(3, ""), "exit status 3"),
        (Outcome(None, ""), "node east"),
    ],
)
def test_a_death_is_explained_in_one_line(outcome, expected):
    assert expected in explain(*outcome, "east")
    assert "\n" not in explain(*outcome, "east")


def test_a_nodes_name_and_errors_hold_no_password():
    assert Node("http://ana:s3cret@node.test:6800/").name == "http://node.test:6800"
    for url in ("ana:s3cret@node.test", "http://ana:s3cret@node.test:port", "ftp://ana:s3cret@node.test"):
        with pytest.raises(WmspiderError) as refusal:
            Node(url)
        assert "s3cret" not in str(refusal.value)
