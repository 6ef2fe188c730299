"""What a cut search or a failing store means for a page."""

import pytest

from tests.crawl.support import faults, said
from tests.extract.samples import read
from tests.search.support import SlowMatcher
from tests.support.site import page
from wmspider.run import search_time
from wmspider.run.control import StopControl
from wmspider.run.page import PageItem
from wmspider.search.limits import Limits
from wmspider.search.searcher import Searcher
from wmspider.store.crawling import pages

SITE = "https://news.test/"
SLOW = ("sporo " * 20 + said("sačekao"), said("odmah"))


def item(name, *blocks, **fields):
    return PageItem(SITE + name, b"", read(page(*blocks)), **fields)


def stored(workspace):
    with workspace.store() as store:
        return {url.removeprefix(SITE): state for url, state in pages.states(store, "news").items()}


def slow_searcher(must_stop=lambda: False):
    matcher = SlowMatcher()
    return Searcher({"news": matcher}, Limits(5, piece=100), must_stop, matcher.clock)


def test_a_page_cut_by_time_is_reported_and_searched_again_once_max_time_is_larger(workspace, run):
    workspace.job(url=SITE)
    cut = run(item("a", *SLOW), searcher=slow_searcher())
    assert faults(workspace) == {"a": "the search was cut short after 5s; a larger max_time allows more"}
    assert (cut.counts.mentions, stored(workspace)["a"].revision) == (1, cut.revision)

    def revision(max_time):
        workspace.job(url=SITE, max_time=max_time)
        return run().revision

    assert revision("10m") == revision("20m") == cut.revision != revision("2h") == revision("10m")
    assert search_time.seconds(workspace.load()) == 60


def test_a_stop_leaves_a_slow_page_due_and_holds_the_bookmark(workspace, run):
    workspace.job(url=SITE)
    searcher = slow_searcher(must_stop=lambda: True)
    context = run(item("a", *SLOW, marks={"read to": "a"}), searcher=searcher)
    assert faults(workspace) == {"a": "the run ended while this page was searched"}
    assert (context.counts.failed, stored(workspace)["a"].revision) == (1, None)
    assert pages.bookmark(context.store, "news", "read to") is None
    assert run(item("a", *SLOW)).counts.mentions == 2


def test_slow_pages_get_overtime_after_a_limit_and_none_after_a_stop():
    now = [0]
    limited, stopped = StopControl(lambda: now[0]), StopControl(lambda: now[0])
    for control in (limited, stopped):
        control.halt("reached max_time")
    stopped.stop("stopped on request")
    assert (limited.must_leave(), stopped.must_leave(), stopped.note) == (False, True, "stopped on request")
    now[0] = 45
    assert limited.must_leave()


@pytest.mark.parametrize("table", ["mentions", "mention_keys", "outbox"])
def test_a_store_that_fails_within_the_commit_keeps_nothing_of_the_page(workspace, run, table):
    def execute(statement):
        with workspace.store() as store, store.write() as connection:
            connection.exec_driver_sql(statement)

    workspace.job(url=SITE, alarm={"location": "saved"})
    execute(f"CREATE TRIGGER full AFTER INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    assert "wmspider.db: disk is full" in run(item("a", said("sačuvano"))).control.failure
    assert stored(workspace) == {}
    execute("DROP TRIGGER full")
    assert run(item("a", said("sačuvano"))).counts.mentions == 1


def test_an_unexpected_error_in_one_pages_commit_costs_that_page_alone(workspace, run):
    workspace.job(url=SITE)
    context = run(
        item("a", said("prvo")), item("b", said("drugo"), links={object()}), item("c", said("treće"))
    )
    assert "a pipeline failed on https://news.test/b" in context.control.failure
    assert (context.counts.mentions, set(stored(workspace))) == (2, {"a", "c"})
