import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.stored import read, record
from tests.support.waiting import free_port
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.store import Store, StoreError, processes
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import mentions


def edit(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


@pytest.fixture
def path(tmp_path):
    with Store.open(Home(tmp_path)) as store:
        record(store, *(read(f"http://a/{n}", f"Tadić {n}.") for n in range(200)))
    return tmp_path / "var/wmspider.db"


def assert_refused_untouched(path, cause):
    before = path.read_bytes()
    with pytest.raises(WmspiderError, match=cause) as refusal:
        Store(f"sqlite:///{path}")
    assert str(refusal.value).startswith(str(path))
    assert path.read_bytes() == before


def test_a_newer_database_is_refused(path):
    edit(path, "UPDATE alembic_version SET version_num = '9999'")
    assert_refused_untouched(path, "newer wmspider")


def test_a_truncated_database_is_refused(path):
    path.write_bytes(path.read_bytes()[:20_000])
    assert_refused_untouched(path, "damaged")


def test_an_overwritten_database_is_refused(path):
    path.write_bytes(b"not a database, " * 500)
    assert_refused_untouched(path, "damaged")


def test_a_database_that_lost_a_table_is_refused(path):
    edit(path, "DROP TABLE mention_keys")
    assert_refused_untouched(path, "no table mention_keys")


def test_another_programs_database_is_refused(tmp_path):
    edit(tmp_path / "other.db", "CREATE TABLE invoices (id)")
    assert_refused_untouched(tmp_path / "other.db", "not a wmspider database")


def test_an_old_sqlite_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(StoreError, match=r"SQLite 3\.31\.1, and wmspider needs 3\.35"):
        Store.open(Home(tmp_path))


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN2"])
def test_a_postgresql_database_that_is_not_utf8_is_refused_by_name(postgres_cluster, encoding):
    with pytest.raises(StoreError, match=f"encoding is {encoding}, not UTF8"):
        Store(postgres_cluster.new_database(encoding))


def test_a_huge_title_is_not_stored_with_every_mention(tmp_path):
    Store.open(Home(tmp_path)).close()
    empty = (tmp_path / "var/wmspider.db").stat().st_size
    with Store.open(Home(tmp_path)) as store:
        record(store, read("http://a/", *(f"Tadić {n}." for n in range(100)), title="Naslov " * 70_000))
        first = next(mentions.every(store, mentions.Filter()))
        assert len(first.title) == len(mentions.sightings_of(store, first.id)[0].title) == 500
    assert (tmp_path / "var/wmspider.db").stat().st_size - empty < 400_000


def test_a_restored_backup_lets_readers_and_a_writer_work_at_once_again(path):
    edit(path, f"VACUUM INTO '{path}.backup'")
    with Store(f"sqlite:///{path}.backup") as store, store.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_an_unreachable_server_is_named_without_its_password():
    with pytest.raises(WmspiderError) as refusal:
        Store(f"postgresql://me:tajna@127.0.0.1:{(port := free_port())}/news")
    assert f"127.0.0.1:{port}/news" in str(refusal.value)
    assert "tajna" not in str(refusal.value)


def test_many_writers_can_open_and_fill_a_new_database_at_once(database_url):
    def work(number):
        with Store(database_url) as store:
            return len(record(store, read("http://a/", "Tadić."), job=f"job{number}"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [1] * 8


def test_only_one_of_many_rivals_gets_the_run(store):
    def claim(_):
        try:
            return runs.start(store, "news")
        except runs.AlreadyRunning:
            return None

    with ThreadPoolExecutor(8) as pool:
        assert sum(run is not None for run in pool.map(claim, range(8))) == 1


def test_text_that_a_database_cannot_hold_costs_only_that_character(store):
    record(store, read("http://a/", "Tadić \x00 \ud800 '); DROP TABLE pages; --"))
    (stored,) = mentions.every(store, mentions.Filter())
    assert stored.sentence == "Tadić \ufffd \ufffd '); DROP TABLE pages; --"


def test_postgresql_ends_a_transaction_whose_machine_has_gone_silent(postgres_url, monkeypatch):
    with Store(postgres_url) as store:
        record(store)
        monkeypatch.setattr(processes, "HEARTBEAT_TIMEOUT", 0.2)
        with pytest.raises(StoreError), store.write() as connection:
            outbox.lock(connection, "news")
            time.sleep(1)
            outbox.lock(connection, "news")
