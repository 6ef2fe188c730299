import pytest
from sqlalchemy import select

from tests.support import stored
from wmspider.store import Store, StoreError, transfer
from wmspider.store.crawling import runs
from wmspider.store.delivery.outbox import Route
from wmspider.store.tables import metadata

ROUTES = [Route("email", "desk@example.org")]
PAGES = [stored.read(f"http://a.test/{n}", f"Tadić je rekao {n}.") for n in range(250)]


def contents(store):
    with store.read() as connection:
        return {
            name: set(map(tuple, connection.execute(select(table))))
            for name, table in metadata.tables.items()
        }


def test_a_moved_store_holds_the_same_and_carries_on(workspace, home_store, postgres_url):
    stored.record(home_store, *PAGES, routes=ROUTES)
    stored.record(home_store, job="gone")
    runs.trim(home_store, "gone", 0)
    result = workspace.run("wmspider", "move-store", postgres_url)
    assert "250 of them mentions" in result.out, result.log
    with Store(postgres_url) as moved:
        assert contents(moved) == contents(home_store)
        new = stored.record(
            moved, PAGES[0], stored.read("http://a.test/new", "Tadić je otišao."), routes=ROUTES
        )
        assert len(new) == 1
        assert runs.history(moved, "news")[0].id == 3


def test_a_target_with_anything_in_it_is_left_untouched(home_store, postgres_url):
    stored.record(home_store, PAGES[0])
    with Store(postgres_url) as target:
        stored.record(target, job="other")
        before = contents(target)
        with pytest.raises(StoreError, match="not empty"):
            transfer.copy(home_store, target)
        assert contents(target) == before


def test_a_copy_that_differs_is_not_kept(home_store, postgres_url):
    stored.record(home_store, PAGES[0])
    with Store(postgres_url) as target:
        with target.write() as connection:
            connection.exec_driver_sql("ALTER TABLE runs ALTER started_at TYPE real")
        with pytest.raises(StoreError, match="table runs differs"):
            transfer.copy(home_store, target)
        assert not any(contents(target).values())


def test_a_store_in_use_is_refused(home_store, postgres_url):
    runs.start(home_store, "news")
    with Store(postgres_url) as target, pytest.raises(StoreError, match="in use"):
        transfer.copy(home_store, target)
