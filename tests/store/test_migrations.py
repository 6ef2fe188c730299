import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.support.site import page
from wmspider.store import Store, versions
from wmspider.store.crawling import pages, runs
from wmspider.store.delivery import outbox
from wmspider.store.findings import mentions
from wmspider.store.tables import metadata

FORMATS = Path(__file__).parent / "formats"


def test_the_migrations_build_the_schema_that_a_new_store_gets(store):
    with store.write() as connection:
        metadata.drop_all(connection)
        connection.exec_driver_sql("DROP TABLE alembic_version")
        config = versions.alembic_config(connection)
        command.upgrade(config, "head")
        assert ScriptDirectory.from_config(config).get_current_head() == versions.HEAD
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert versions.is_current(connection, "test")


def test_opening_an_older_store_migrates_it_wholly_or_not_at_all(store, tmp_path, monkeypatch):
    script = tmp_path / "later/next.py"
    script.parent.mkdir()
    steps = f"""
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", "{versions.HEAD}"
def upgrade():
    op.add_column("jobs", sa.Column("colour", sa.Text))
"""
    ours = versions.alembic_config

    def with_later(connection):
        config = ours(connection)
        config.set_main_option("path_separator", "newline")
        config.set_main_option("version_locations", f"wmspider.store.migrations:versions\n{script.parent}")
        return config

    monkeypatch.setattr(versions, "alembic_config", with_later)
    monkeypatch.setattr(versions, "HEAD", "9000")
    script.write_text(f"{steps}    raise OSError('disk full')\n")
    with pytest.raises(OSError, match="disk full"):
        Store(store.url)
    script.write_text(steps)
    with Store(store.url) as migrated, migrated.read() as connection:
        assert connection.exec_driver_sql("SELECT colour FROM jobs").all() == []


@pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda dump: dump.stem)
def test_a_store_of_each_released_format_opens_whole(dump, workspace, mail):
    """Each dump is a store after one run with the mail server down. Never edit one."""
    (workspace.path / "var").mkdir()
    with closing(sqlite3.connect(workspace.path / "var/wmspider.db")) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
    sentences = ["Boris Tadić je u Briselu.", "Писмо Тадићу је стигло."]
    with workspace.store() as store:
        stored = list(mentions.every(store, mentions.Filter(job="news"), oldest_first=True))
        assert [mention.sentence for mention in stored] == sentences
        assert mentions.copy(store, stored[0].copy).body == page(*sentences).encode()
        assert [blocks for _, _, blocks in pages.texts(store, "news")] == [sentences]
        assert [run.state for run in runs.history(store, "news")] == ["done"]
        assert outbox.backlog(store)["news"].waiting == 2

    (workspace.path / "moved").mkdir()
    (workspace.path / "moved/vest.html").write_text(page(*sentences, "Tadić se vratio."), encoding="utf-8")
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(folder="../moved", language="sr", query="<Tadić>", alarm={"email": "desk@example.org"})
    assert workspace.crawl().mentions() == ["Tadić se vratio."]
    assert [mail.text().count(word) for word in ("Briselu", "Писмо", "vratio")] == [1, 1, 1]


def test_the_current_format_has_a_dump():
    assert (FORMATS / f"{versions.HEAD}.sql").is_file()
