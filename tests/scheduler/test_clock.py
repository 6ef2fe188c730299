"""A clock that is set back, or that differs between machines, holds nothing up."""

import time

import pytest

from tests.scheduler.conftest import PretendedNode, begin, scheduling
from tests.support.waiting import dead_url, eventually
from wmspider.store import Store, processes
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs


def test_a_job_keeps_its_interval_when_the_clock_is_set_back(workspace):
    error = 0.0
    workspace.job(url=dead_url(), interval="30m")
    with Store.open(workspace.home, lambda: time.time() + error) as store:
        began = store.clock() - 1200
        schedule.release(store, schedule.claim(store, schedule.Entry("news"), "t", "local", began))
        with scheduling(workspace, store, PretendedNode()):
            eventually(lambda: schedule.leader(store))
            time.sleep(0.1)
            error = -600.0
            eventually(lambda: schedule.entry(store, "news").counted_from != began)
            assert schedule.entry(store, "news").counted_from == pytest.approx(began - 600, abs=2)
            assert eventually(lambda: schedule.leader(store), 5)


def test_a_heartbeat_in_the_future_keeps_no_dead_run_alive(store):
    schedule.claim(store, schedule.Entry("news"), "t", "east", store.clock())
    dead = begin(store)
    store.clock.now -= 30
    assert not runs.reap(store)
    store.clock.now -= 570
    assert runs.start(store, "news").id > dead.id


def test_a_heartbeat_in_the_future_keeps_no_dead_scheduler_in_charge(store, monkeypatch):
    assert schedule.lead(store, {})
    monkeypatch.setattr(processes, "this_host", lambda: "other")
    store.clock.now -= 600
    assert schedule.lead(store, {})


def test_a_machine_whose_clock_is_wrong_goes_by_the_database_servers(postgres_url, monkeypatch):
    right = time.time
    monkeypatch.setattr(time, "time", lambda: right() - 600)
    with Store(postgres_url) as store:
        assert runs.start(store, "news").heartbeat_at == pytest.approx(right(), abs=30)
