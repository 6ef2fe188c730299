"""The archive. Page text moves to a table of its own, and mentions get their articles' facts."""

from urllib.parse import urlsplit

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create_articles()
    _create_job_tables()
    op.execute("INSERT INTO page_texts (page_id, text) SELECT id, text FROM pages WHERE text IS NOT NULL")
    with op.batch_alter_table("pages") as pages:
        pages.drop_column("text")
    with op.batch_alter_table("mentions") as mentions:
        for name in ("role", "outlet", "published", "authors", "author_search", "article_copy"):
            mentions.add_column(sa.Column(name, sa.Text()))
        mentions.add_column(sa.Column("awaited_page", sa.LargeBinary()))
        mentions.create_foreign_key("fk_mentions_article_copy", "copies", ["article_copy"], ["digest"])
    _name_outlets()
    for columns in (["article_copy"], ["awaited_page"], ["outlet", "found_at", "id"]):
        op.create_index(f"ix_mentions_{'_'.join(columns)}", "mentions", columns)


def _child_of(table: str, name: str, **options: bool) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, _ID, key, nullable=False, **options)  # type: ignore[arg-type]


def _create_articles() -> None:
    op.create_table(
        "articles",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("source", sa.Text()),
        sa.Column("outlet", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("published", sa.Text()),
        sa.Column("authors", sa.Text(), nullable=False),
        sa.Column("extent", sa.Text(), nullable=False),
        sa.Column("first_seen", sa.Double(), nullable=False),
        sa.Column("dated_at", sa.Double(), nullable=False),
        sa.Index("ix_articles_dated_at_id", "dated_at", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "versions",
        sa.Column("id", _ID, primary_key=True),
        _child_of("articles", "article_id"),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("is_migrated", sa.Boolean(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Index("ix_versions_article_id_id", "article_id", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "comments",
        _child_of("articles", "article_id", primary_key=True),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "addresses",
        sa.Column("key", sa.LargeBinary(), primary_key=True),
        _child_of("articles", "article_id", index=True),
        sa.Column("part", sa.Integer(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "outlet_blocks",
        sa.Column("owner", sa.Text(), primary_key=True),
        sa.Column("host", sa.Text(), primary_key=True),
        sa.Column("hashes", sa.Text(), nullable=False),
    )


def _create_job_tables() -> None:
    op.create_table(
        "readings",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        _child_of("articles", "article_id"),
        _child_of("versions", "version_id", index=True),
        sa.Column("comments", sa.Integer(), nullable=False),
        sa.Column("read_at", sa.Double(), nullable=False),
        sa.Column("is_new", sa.Boolean(), nullable=False),
        sa.Index("ix_readings_job_id", "job", "id"),
        sa.Index("ix_readings_article_id_job", "article_id", "job"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "page_texts",
        _child_of("pages", "page_id", primary_key=True),
        sa.Column("version_id", _ID, sa.ForeignKey("versions.id")),
        sa.Column("digest", sa.LargeBinary()),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Index("ix_page_texts_version_id_digest", "version_id", "digest"),
    )
    op.create_table(
        "feed_entries",
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("url_key", sa.LargeBinary(), primary_key=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("published", sa.Text()),
        sa.Column("authors", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )


def _name_outlets() -> None:
    connection, last = op.get_bind(), 0
    some = sa.text("SELECT id, job, url FROM mentions WHERE id > :last ORDER BY id LIMIT 5000")
    while rows := connection.execute(some, {"last": last}).all():
        hosts = [urlsplit(row.url).hostname if row.url.startswith("http") else None for row in rows]
        named = [
            {"id": row.id, "outlet": host.removeprefix("www.") if host else row.job}
            for row, host in zip(rows, hosts, strict=True)
        ]
        connection.execute(sa.text("UPDATE mentions SET outlet = :outlet WHERE id = :id"), named)
        last = rows[-1].id
