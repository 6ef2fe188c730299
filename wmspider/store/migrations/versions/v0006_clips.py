"""Clips, what topics have yet to search, and alerts that carry a clip."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create_clips()
    _create_topic_tables()
    with op.batch_alter_table("outbox") as outbox:
        outbox.alter_column("mention_id", existing_type=_ID, nullable=True)
        outbox.add_column(sa.Column("clip_id", _ID))
        outbox.create_foreign_key("fk_outbox_clip_id", "clips", ["clip_id"], ["id"], ondelete="CASCADE")
    op.create_index("ix_outbox_clip_id", "outbox", ["clip_id"])


def _create_clips() -> None:
    texts = ("topic", "state", "status", "alert", "url", "outlet", "title", "authors")
    op.create_table(
        "clips",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("article_id", _ID, sa.ForeignKey("articles.id"), nullable=False),
        sa.Column("version_id", _ID, sa.ForeignKey("versions.id"), nullable=False, index=True),
        *(sa.Column(name, _ID, nullable=False) for name in ("story_id", "run_id")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        *(sa.Column(name, sa.Text()) for name in ("source_job", "published", "copy_url")),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("found_at", "dated_at", "copied_at")),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("copy", sa.Text(), sa.ForeignKey("copies.digest"), nullable=False, index=True),
        sa.Column("mentions", sa.Text(), nullable=False),
        sa.UniqueConstraint("article_id", "topic", name="uq_clips_article_id_topic"),
        sa.Index("ix_clips_topic_state_dated_at_id", "topic", "state", "dated_at", "id"),
        sa.Index("ix_clips_state_dated_at_id", "state", "dated_at", "id"),
        sa.Index("ix_clips_story_id_topic", "story_id", "topic"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "clip_pages",
        sa.Column("clip_id", _ID, sa.ForeignKey("clips.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("copy", sa.Text(), sa.ForeignKey("copies.digest"), nullable=False, index=True),
        sa.Column("copy_url", sa.Text(), nullable=False),
        sa.Column("copied_at", sa.Double(), nullable=False),
    )


def _create_topic_tables() -> None:
    op.create_table(
        "unsearched",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("article_id", _ID, nullable=False, index=True),
        sa.Column("version_id", _ID, sa.ForeignKey("versions.id"), nullable=False, index=True),
        sa.Column("read_at", sa.Double(), nullable=False),
        sa.Column("is_silent", sa.Boolean(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("copy", sa.Text(), sa.ForeignKey("copies.digest"), index=True),
        sa.Column("copy_url", sa.Text()),
        sa.Index("ix_unsearched_job_topic_id", "job", "topic", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "topics",
        sa.Column("id", _ID, primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "source")),
        sa.Column("saved_at", sa.Double(), nullable=False),
        sa.Column("is_gone", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("name", name="uq_topics_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "topic_faults",
        sa.Column("topic", sa.Text(), primary_key=True),
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("runs", sa.Integer(), nullable=False),
        sa.Column("is_told", sa.Boolean(), nullable=False),
    )
