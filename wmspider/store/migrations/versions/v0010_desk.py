"""Clips' tones and tags, who did what to them, and their counts."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("clips", sa.Column("tone", sa.Text()))
    op.add_column("clips", sa.Column("tags", sa.Text()))
    op.create_table(
        "clip_actions",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("clip_id", _ID, sa.ForeignKey("clips.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("step", sa.Text(), nullable=False, index=True),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("field", "old", "new")),
        sa.Column("can_undo", sa.Boolean(), nullable=False),
        sa.Index(None, "actor", "can_undo", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "count_zones",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("name", sa.Text(), nullable=False, unique=True),
        sa.Column("counted_to", _ID, nullable=False),
        sa.Column("used_at", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )
    tones = ("positive", "neutral", "negative", "unrated")
    op.create_table(
        "clip_counts",
        sa.Column("zone_id", _ID, sa.ForeignKey("count_zones.id", ondelete="CASCADE"), primary_key=True),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("topic", "state", "facet")),
        *(sa.Column(name, sa.Integer(), primary_key=True) for name in ("span", "day")),
        sa.Column("value", sa.Text(), primary_key=True),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in tones),
        sqlite_with_rowid=False,
    )
