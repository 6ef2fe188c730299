"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "activity",
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("hour", sa.Integer(), primary_key=True),
        sa.Column("mentions", sa.Integer(), nullable=False),
    )
    op.create_table(
        "batches",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("parts", sa.Integer(), nullable=False),
        sa.Column("first_run", _ID, nullable=False),
        sa.Column("last_run", _ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("settled_at", sa.Double()),
        sa.Column("host", sa.Text()),
        sa.Column("process", sa.Text()),
        sa.Column("heartbeat_at", sa.Double()),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_batches_job_created_at", "batches", ["job", "created_at"])
    op.create_index("ix_batches_state_job", "batches", ["state", "job"])
    op.create_table(
        "bookmarks",
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), nullable=False),
    )
    op.create_table(
        "bundle_parts",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("position", _ID, primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "bundles",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("manifest", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "copies",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("extension", sa.Text(), nullable=False),
        sa.Column("encoding", sa.Text()),
        sa.Column("body", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("active_run", _ID),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("failure_reported", sa.Boolean(), nullable=False),
        sa.Column("baselined", sa.Boolean(), nullable=False),
        sa.Column("mentions", _ID, nullable=False),
        sa.Column("unread", _ID, nullable=False),
    )
    op.create_table(
        "leader",
        sa.Column("id", sa.Integer(), autoincrement=False, primary_key=True),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("heartbeat_at", sa.Double(), nullable=False),
        sa.Column("nodes", sa.Text(), nullable=False),
    )
    op.create_table(
        "mention_keys",
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("key", sa.LargeBinary(), primary_key=True),
        sa.Column("span_start", sa.Integer(), primary_key=True),
        sa.Column("span_end", sa.Integer(), primary_key=True),
        sa.Column("mention_id", _ID, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pages",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("url_key", sa.LargeBinary(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("etag", sa.Text()),
        sa.Column("last_modified", sa.Text()),
        sa.Column("revision", sa.Text()),
        sa.Column("text_hash", sa.LargeBinary()),
        sa.Column("first_seen", sa.Double(), nullable=False),
        sa.Column("checked_at", sa.Double(), nullable=False),
        sa.Column("changed_at", sa.Double(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("links", sa.LargeBinary()),
        sa.Column("text", sa.LargeBinary()),
        sa.UniqueConstraint("job", "url_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_pages_job_checked_at", "pages", ["job", "checked_at"])
    op.create_table(
        "run_files",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("run_id", _ID, nullable=False),
        sa.Column("suffix", sa.Text(), nullable=False),
        sa.Column("position", _ID, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "runs",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("ticket", sa.Text()),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("heartbeat_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.Column("stop_requested", sa.Boolean(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("unchanged", sa.Integer(), nullable=False),
        sa.Column("skipped", sa.Integer(), nullable=False),
        sa.Column("failed", sa.Integer(), nullable=False),
        sa.Column("unreadable", sa.Integer(), nullable=False),
        sa.Column("waiting", sa.Integer(), nullable=False),
        sa.Column("mentions", sa.Integer(), nullable=False),
        sa.Column("alerts", sa.Integer(), nullable=False),
        sa.Column("note", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_runs_job_id", "runs", ["job", "id"])
    op.create_table(
        "schedule",
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("counted_from", sa.Double()),
        sa.Column("requested_at", sa.Double()),
        sa.Column("ticket", sa.Text()),
        sa.Column("node", sa.Text()),
        sa.Column("launched_at", sa.Double()),
        sa.Column("stop_requested", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "bundle_files",
        sa.Column("bundle", sa.Text(), sa.ForeignKey("bundles.digest", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
    )
    op.create_table(
        "mentions",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("run_id", _ID, nullable=False),
        sa.Column("found_at", sa.Double(), nullable=False),
        sa.Column("is_read", sa.Boolean(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("page_url", sa.Text(), nullable=False),
        sa.Column("copy", sa.Text(), sa.ForeignKey("copies.digest"), index=True),
        sa.Column("left", sa.Text(), nullable=False),
        sa.Column("match", sa.Text(), nullable=False),
        sa.Column("right", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Text(), nullable=False),
        sa.Column("output", sa.Text()),
        sa.Column("search", sa.Text(), nullable=False),
        sa.Column("rule", sa.Integer(), nullable=False),
        sa.Column("block", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_mentions_found_at_id", "mentions", ["found_at", "id"])
    op.create_index("ix_mentions_is_read_found_at_id", "mentions", ["is_read", "found_at", "id"])
    op.create_index("ix_mentions_is_read_job_found_at_id", "mentions", ["is_read", "job", "found_at", "id"])
    op.create_index("ix_mentions_job_found_at_id", "mentions", ["job", "found_at", "id"])
    op.create_table(
        "run_failures",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("run_id", _ID, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
    )
    op.create_table(
        "outbox",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column(
            "mention_id", _ID, sa.ForeignKey("mentions.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("run_id", _ID, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("batch_id", _ID, sa.ForeignKey("batches.id", ondelete="CASCADE")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_batch_id_job", "outbox", ["batch_id", "job"])
    op.create_table(
        "sightings",
        sa.Column("mention_id", _ID, sa.ForeignKey("mentions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "page_id", _ID, sa.ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True, index=True
        ),
        sa.Column("first_seen", sa.Double(), nullable=False),
        sa.Column("gone_at", sa.Double()),
        sqlite_with_rowid=False,
    )
