"""Stories: which articles are reprints of one text."""

from __future__ import annotations

from sqlalchemy import Column, Double, ForeignKey, Table

from wmspider.store.tables.base import Id, metadata

# A row outlives its articles, so that no id is given twice.
stories = Table(
    "stories",
    metadata,
    Column("id", Id, primary_key=True),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

story_articles = Table(
    "story_articles",
    metadata,
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), primary_key=True),
    Column("story_id", ForeignKey("stories.id"), nullable=False, index=True),
    Column("version", Id, nullable=False),  # the last one whose keys were filed
)

# Hashes of a few runs of words. Each leads to one article, so a look-up costs the same in any archive.
story_keys = Table(
    "story_keys",
    metadata,
    Column("key", Id, primary_key=True, autoincrement=False),
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), nullable=False, index=True),
)
