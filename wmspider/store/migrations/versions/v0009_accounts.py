"""Users, credentials and each user's read marks. The marks that there are stay, as the owner's."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _of(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "users",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False, unique=True),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "user_topics",
        sa.Column("user_id", _ID, _of("users"), primary_key=True),
        sa.Column("topic", sa.Text(), primary_key=True),
    )
    op.create_table(
        "credentials",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("user_id", _ID, _of("users"), index=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text()),
        sa.Column("job", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("used_at", sa.Double()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "unread_mentions",
        sa.Column("user_id", _ID, _of("users"), primary_key=True),
        sa.Column("mention_id", _ID, _of("mentions"), primary_key=True, index=True),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Index(None, "user_id", "job"),
        sqlite_with_rowid=False,
    )
