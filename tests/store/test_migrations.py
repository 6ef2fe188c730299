import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from tests.support.site import page
from wmspider.errors import WmspiderError
from wmspider.store import Store, versions
from wmspider.store.accounts import users
from wmspider.store.accounts.roles import Role
from wmspider.store.archive import texts
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import mentions
from wmspider.store.tables import metadata, words

FORMATS = Path(__file__).parent / "formats"
# Each dump is a released format's store after one run with the mail server down. Never edit one.
released_formats = pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda dump: dump.stem)
# Columns, as (table, name), that a migration drops or rewrites on purpose. Another test follows their values.
MOVED = {("pages", "text")}


def constraints(connection):
    found = inspect(connection)
    return {
        name: (found.get_pk_constraint(name), {key["name"]: key for key in found.get_foreign_keys(name)})
        for name in metadata.tables
    }


def test_the_migrations_build_the_schema_that_a_new_store_gets(store):
    with store.write() as connection:
        expected = constraints(connection)
        metadata.drop_all(connection)
        connection.exec_driver_sql("DROP TABLE alembic_version")
        config = versions.alembic_config(connection)
        command.upgrade(config, "head")
        assert ScriptDirectory.from_config(config).get_current_head() == versions.HEAD
        options = {"include_name": lambda name, *_: not (name or "").startswith(words.NAME)}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        assert connection.execute(words.version_words.select()).all() == []
        assert versions.is_current(connection, "test")
        assert constraints(connection) == expected


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    """Makes these lines the migration after the last one."""
    script = tmp_path / "later/next.py"
    script.parent.mkdir()
    head, ours = versions.HEAD, versions.alembic_config

    def with_later(connection):
        config = ours(connection)
        config.set_main_option("path_separator", "newline")
        config.set_main_option("version_locations", f"wmspider.store.migrations:versions\n{script.parent}")
        return config

    def write(*lines):
        start = f"import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = '9000', '{head}'"
        script.write_text("\n    ".join([f"{start}\ndef upgrade():", *lines]))
        monkeypatch.setattr(versions, "alembic_config", with_later)
        monkeypatch.setattr(versions, "HEAD", "9000")

    return write


def restored(dump, path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
    return path


def contents(path):
    """Each table's options, and each of its columns' values."""
    found = {}
    with closing(sqlite3.connect(path)) as database:
        for table, sql in database.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"):
            found[table, "options"] = ["AUTOINCREMENT" in sql, "WITHOUT ROWID" in sql]
            rows = database.execute(f"SELECT * FROM {table} ORDER BY 1")
            names, values = [column[0] for column in rows.description], rows.fetchall()
            found |= {(table, name): [row[at] for row in values] for at, name in enumerate(names)}
    counters = zip(found.pop(("sqlite_sequence", "name")), found.pop(("sqlite_sequence", "seq")), strict=True)
    del found["alembic_version", "version_num"]
    return found | {(table, "counter"): last for table, last in counters if last}


def test_opening_an_older_store_migrates_it_wholly_or_not_at_all(store, next_migration):
    step = 'op.add_column("jobs", sa.Column("colour", sa.Text))'
    next_migration(step, "raise OSError('disk full')")
    with pytest.raises(OSError, match="disk full"):
        Store(store.url)
    next_migration(step)
    with Store(store.url) as migrated, migrated.read() as connection:
        assert connection.exec_driver_sql("SELECT colour FROM jobs").all() == []


def test_rebuilding_tables_keeps_their_rows_children_and_counters(tmp_path, next_migration):
    path = restored(FORMATS / "0001.sql", tmp_path / "store.db")
    with Store(f"sqlite:///{path}") as store, store.write() as connection:
        connection.exec_driver_sql("UPDATE sqlite_sequence SET seq = 70")
    before = contents(path)
    next_migration(
        "for table in ('mentions', 'pages', 'batches', 'copies', 'sightings', 'runs'):",
        "    with op.batch_alter_table(table, recreate='always'): pass",
    )
    with Store(f"sqlite:///{path}") as store, store.read() as connection:
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
    assert contents(path) == before


def test_a_migration_that_leaves_orphans_is_undone(tmp_path, next_migration):
    path = restored(FORMATS / "0001.sql", tmp_path / "store.db")
    before = contents(path)
    next_migration("op.execute('DELETE FROM batches')")
    with pytest.raises(WmspiderError, match="outbox refers to missing batches"):
        Store(f"sqlite:///{path}")
    assert contents(path) == before


@released_formats
def test_migrating_keeps_every_row_of_every_table(dump, tmp_path):
    path = restored(dump, tmp_path / "store.db")
    before = contents(path)
    Store(f"sqlite:///{path}").close()
    after = contents(path)
    assert {name for name in before if after.get(name) != before[name]} <= MOVED


@released_formats
def test_released_read_marks_are_the_owner_s_and_a_new_user_s(dump, tmp_path):
    path = restored(dump, tmp_path / "store.db")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE mentions SET is_read = (id = 1)")
    with Store(f"sqlite:///{path}") as store:
        for reader in (None, users.add(store, "ana", Role.ADMIN).id):
            assert [each.is_read for each in mentions.by_id(store, [1, 2], reader)] == [True, False]


@released_formats
def test_a_store_of_each_released_format_opens_whole(dump, workspace, mail):
    restored(dump, workspace.path / "var/wmspider.db")
    sentences = ["Boris Tadić je u Briselu.", "Писмо Тадићу је стигло."]
    with workspace.store() as store:
        stored = list(mentions.every(store, mentions.Filter(job="news"), oldest_first=True))
        assert [mention.sentence for mention in stored] == sentences
        assert mentions.copy(store, stored[0].copy).body == page(*sentences).encode()
        assert [blocks for _, _, blocks in texts.of_job(store, "news")] == [sentences]
        assert [run.state for run in runs.history(store, "news")] == ["done"]
        assert outbox.backlog(store)["news"].waiting == 2

    (workspace.path / "moved").mkdir()
    (workspace.path / "moved/vest.html").write_text(page(*sentences, "Tadić se vratio."), encoding="utf-8")
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(folder="../moved", language="sr", query="<Tadić>", alarm={"email": "desk@example.org"})
    assert workspace.crawl().mentions() == ["Tadić se vratio."]
    assert [mail.text().count(word) for word in ("Briselu", "Писмо", "vratio")] == [1, 1, 1]
