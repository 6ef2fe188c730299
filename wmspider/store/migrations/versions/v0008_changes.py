"""What became of clips' articles, and which pages are theirs."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("pages", sa.Column("clipped_article", _ID))
    op.create_table(
        "clip_changes",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("clip_id", _ID, sa.ForeignKey("clips.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text()),
        sa.Column("copy", sa.Text(), sa.ForeignKey("copies.digest"), index=True),
        sa.Column("sentences", sa.Text(), nullable=False),
        sa.Column("alert", sa.Text(), nullable=False, index=True),
        sqlite_autoincrement=True,
    )
