"""Clips, topics, the versions that they have yet to search, and their faults."""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from wmspider.store.tables.base import AnyText, Id, Names, ShortText, metadata

# The article's facts are repeated here, so that lists and charts read one table.
clips = Table(
    "clips",
    metadata,
    Column("id", Id, primary_key=True),
    Column("topic", Text, nullable=False),  # with a slash, of a topic whose name another has taken
    Column("article_id", ForeignKey("articles.id"), nullable=False),
    Column("version_id", ForeignKey("versions.id"), nullable=False, index=True),  # that it was made from
    Column("story_id", Id, nullable=False),
    Column("state", Text, nullable=False),
    Column("status", Text, nullable=False),
    # "none", "owed" until approved, "queued", "reprint", or "former" if it was made for other recipients
    Column("alert", Text, nullable=False),
    Column("source_job", Text),  # null if it was backfilled. Not `job`: erasing one leaves the clip
    Column("run_id", Id, nullable=False),
    Column("found_at", Double, nullable=False),
    Column("url", AnyText, nullable=False),
    Column("outlet", ShortText, nullable=False),
    Column("title", ShortText, nullable=False),
    Column("published", Text),  # ISO 8601
    Column("authors", Names, nullable=False),
    Column("dated_at", Double, nullable=False),  # `published`, or else when the article was first seen
    Column("partial", Boolean, nullable=False),
    Column("copy", ForeignKey("copies.digest"), nullable=False, index=True),
    Column("copy_url", AnyText),  # where it was read; null if the copy is the archive's text
    Column("copied_at", Double, nullable=False),
    Column("mentions", Text, nullable=False),  # JSON
    Column("tone", Text),
    Column("tags", Names),
    UniqueConstraint("article_id", "topic"),
    Index(None, "topic", "state", "dated_at", "id"),
    Index(None, "state", "dated_at", "id"),
    Index(None, "story_id", "topic"),
    sqlite_autoincrement=True,
)

# For conditions beside a few ids or stories. SQLite would prefer these columns' indexes, and read a whole
# topic or state; no index serves an expression.
unindexed_topic, unindexed_state = clips.c.topic + "", clips.c.state + ""

# The further pages of a clip's article.
clip_pages = Table(
    "clip_pages",
    metadata,
    Column("clip_id", ForeignKey("clips.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("copy", ForeignKey("copies.digest"), nullable=False, index=True),
    Column("copy_url", AnyText, nullable=False),
    Column("copied_at", Double, nullable=False),
)

# A version that a job has read and a topic has not judged. It keeps the page's copy until then.
unsearched = Table(
    "unsearched",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("topic", Text, nullable=False),  # empty for all
    Column("article_id", Id, nullable=False),
    Column("version_id", ForeignKey("versions.id"), nullable=False, index=True),
    Column("read_at", Double, nullable=False),
    Column("is_silent", Boolean, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("copy", ForeignKey("copies.digest"), index=True),
    Column("copy_url", AnyText),
    Index(None, "job", "topic", "id"),
    Index(None, "article_id"),
    sqlite_autoincrement=True,
)

# The topics' files as they were last seen. An edit gives a row a new id.
topics = Table(
    "topics",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("source", Text, nullable=False),  # a hash of the file
    Column("saved_at", Double, nullable=False),
    Column("is_gone", Boolean, nullable=False),
    sqlite_autoincrement=True,
)

# Each job's runs say for themselves which topics they cannot use: a node may lack what another has.
topic_faults = Table(
    "topic_faults",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("job", Text, primary_key=True),
    Column("error", AnyText, nullable=False),
    Column("since", Double, nullable=False),
    Column("runs", Integer, nullable=False),
    Column("is_told", Boolean, nullable=False),
)
