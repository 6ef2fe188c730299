"""The scheduler's rules for hung, slow and lost runs, on a pretended node and with time passed in."""

import threading

import pytest

from tests.scheduler.conftest import PretendedNode, begin, scheduling
from tests.support.stored import Clock
from tests.support.waiting import dead_url, eventually
from wmspider.scheduler import control
from wmspider.scheduler.launch import Context, Launch
from wmspider.scheduler.rules.capacity import Occupant, has_room, to_preempt
from wmspider.scheduler.scrapyd.client import Unreachable
from wmspider.store import Store, StoreError
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs


@pytest.fixture
def store(workspace):
    with Store.open(workspace.home, Clock()) as store:
        yield store


@pytest.fixture
def launch(workspace, store):
    def make(node=None, *, adopted=False, **fields):
        workspace.job(url=dead_url(), **fields)
        node = node or PretendedNode()
        entry = schedule.claim(
            store, schedule.entry(store, "news"), f"t{store.clock()}", node.name, store.clock()
        )
        context = Context(workspace.home, store, threading.Event(), threading.Event(), store.clock)
        made = Launch(context, workspace.load(), entry, node, adopted=adopted)
        made.step()
        return made

    return make


def after(seconds, launch, store):
    """Whether the launch is over once it has had two looks, this much later."""
    store.clock.now += seconds
    for _ in range(2):
        if not launch.is_over:
            launch.step()
    return launch.is_over


def last(store):
    return runs.last_finished(store)["news"]


def is_due_again(store):
    return schedule.entry(store, "news").counted_from is None


def test_a_hung_run_is_killed_a_minute_after_its_max_time(launch, store):
    watched = launch(max_time="5s")
    begin(store)
    assert not after(0, watched, store) and not after(64, watched, store)
    assert after(2, watched, store)
    assert "max_time of 5s" in last(store).note
    assert runs.job_states(store)["news"].failures == 1 and not is_due_again(store)


def test_a_run_that_never_begins_is_killed(launch, store):
    watched = launch()
    assert not after(0, watched, store) and not after(599, watched, store)
    assert after(2, watched, store)
    assert last(store).state == "failed" and "had not begun after 10m" in last(store).note


def test_a_run_that_ignores_a_stop_is_killed_and_is_no_failure(launch, store):
    watched = launch()
    begin(store)
    control.stop(store, "news")
    assert not after(0, watched, store) and after(61, watched, store)
    assert (last(store).state, runs.job_states(store)["news"].failures) == ("stopped", 0)


def test_the_run_of_a_machine_that_falls_silent_is_due_again_elsewhere(launch, store):
    east = PretendedNode("east")
    watched = launch(east, adopted=True)
    begin(store)
    east.error = Unreachable("timed out")
    assert not after(59, watched, store) and not runs.reap(store)
    assert not after(2, watched, store) and runs.reap(store)
    assert after(0, watched, store)
    assert (last(store).state, last(store).note) == ("died", "node east went away during the run")
    assert is_due_again(store) and not east.is_up


def test_one_unanswered_request_does_not_put_the_embedded_scrapyd_out_of_use(launch, store):
    local = PretendedNode(error=Unreachable("timed out"))
    watched = launch(local)
    local.error = None
    runs.finish(store, begin(store), "done", runs.Counts())
    local.states = dict.fromkeys(local.states, "finished")
    assert after(0, watched, store) and local.is_up and last(store).state == "done"


@pytest.mark.parametrize("store_was_away", [True, False])
def test_a_failed_run_is_repeated_at_once_only_if_the_database_was_away(launch, store, store_was_away):
    watched = launch()
    run = begin(store)
    if store_was_away:
        watched.node.error = StoreError("connection refused")
        with pytest.raises(StoreError):
            watched.step()
        watched.node.error = None
    runs.finish(store, run, "failed", runs.Counts(), "any words")
    watched.node.kill(run.ticket)
    assert after(0, watched, store) and is_due_again(store) == store_was_away


def test_a_quarter_of_the_places_is_kept_from_slow_jobs():
    slow = [Occupant(name, age, slow=True, preemptible=True) for age, name in enumerate("abcd", 40)]
    assert has_room(slow[:2], 4, 2, slow=True) and has_room(slow[:3], 4, 2, slow=False)
    assert not has_room(slow[:3], 4, 2, slow=True) and not has_room(slow, 4, 2, slow=False)
    assert to_preempt(slow, 4) == ["a"]
    assert to_preempt([slow[0]._replace(preemptible=False), *slow[1:]], 4) == ["b"]
    assert to_preempt([Occupant("quick"), *slow[1:]], 4) == []


def test_only_a_few_runs_start_at_once():
    starting = [Occupant(name, starting=True) for name in "ab"]
    assert has_room(starting, 12, 4, slow=False) and not has_room(starting, 12, 1, slow=False)


def test_slow_jobs_in_every_place_make_room_for_a_quick_one(workspace, store):
    node = PretendedNode()
    for name in "abcd":
        workspace.job(name, url=dead_url())
    with scheduling(workspace, store, node, parallel=4):
        for name in "abcd":
            begin(store, name, ago=40)
        workspace.job("quick", url=dead_url())
        (stopped,) = eventually(lambda: [run for run in runs.active(store).values() if run.stop_requested])
        runs.finish(store, stopped, "stopped", runs.Counts())
        node.kill(stopped.ticket)
        eventually(lambda: schedule.entry(store, "quick").ticket)
        assert "gave its place" in runs.get(store, stopped.id).note
        assert schedule.entry(store, stopped.job).counted_from is None
        assert sum(run.stop_requested for run in runs.history(store, None)) == 1
