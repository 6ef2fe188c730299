"""Stories, their articles, and the keys by which a reprint finds them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "stories",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "story_articles",
        sa.Column("article_id", _ID, sa.ForeignKey("articles.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("story_id", _ID, sa.ForeignKey("stories.id"), nullable=False, index=True),
        sa.Column("version", _ID, nullable=False),
    )
    op.create_table(
        "story_keys",
        sa.Column("key", _ID, primary_key=True, autoincrement=False),
        sa.Column("article_id", _ID, sa.ForeignKey("articles.id", ondelete="CASCADE"), nullable=False),
        sa.Index("ix_story_keys_article_id", "article_id"),
    )
