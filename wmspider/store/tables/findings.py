"""Mentions, the keys that identify them, where they were seen, and the pages as they were then."""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text

from wmspider.store.tables.base import AnyText, Id, Names, Packed, ShortText, metadata

copies = Table(
    "copies",
    metadata,
    Column("digest", Text, primary_key=True),  # SHA-256 of the body, in hex
    Column("media_type", ShortText, nullable=False),
    Column("extension", ShortText, nullable=False),
    Column("encoding", ShortText),
    Column("body", Packed, nullable=False),
)

mentions = Table(
    "mentions",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("run_id", Id, nullable=False),
    Column("found_at", Double, nullable=False),
    Column("is_read", Boolean, nullable=False),
    Column("url", AnyText, nullable=False),  # where the alert points
    Column("title", ShortText, nullable=False),
    Column("page_url", AnyText, nullable=False),  # the page that `copy` is of
    Column("copy", ForeignKey("copies.digest"), index=True),
    Column("left", AnyText, nullable=False),
    Column("match", AnyText, nullable=False),
    Column("right", AnyText, nullable=False),
    Column("sentence", AnyText, nullable=False),
    Column("output", AnyText),
    Column("search", AnyText, nullable=False),  # folded, for the text filter
    Column("rule", Integer, nullable=False),  # with `block`, lets a later rule rebuild the keys
    Column("block", AnyText, nullable=False),
    Column("role", Text),  # null if it was found before there were roles
    Column("outlet", ShortText),
    Column("published", Text),  # ISO 8601
    Column("authors", Names),
    Column("author_search", ShortText),  # folded
    # For a headline or a feed entry: the copy of the page at `url`, and that page's key until it is read.
    Column("article_copy", ForeignKey("copies.digest"), index=True),
    Column("awaited_page", LargeBinary, index=True),
    Index(None, "outlet", "found_at", "id"),
    Index(None, "job", "found_at", "id"),
    Index(None, "found_at", "id"),
    Index(None, "is_read", "job", "found_at", "id"),
    Index(None, "is_read", "found_at", "id"),
    sqlite_autoincrement=True,
)

# Keys outlive their mentions, so that expiry can never make an old mention new.
mention_keys = Table(
    "mention_keys",
    metadata,
    Column("job", Text, primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    Column("span_start", Integer, primary_key=True),
    Column("span_end", Integer, primary_key=True),
    Column("mention_id", Id, primary_key=True),
    sqlite_with_rowid=False,
)

sightings = Table(
    "sightings",
    metadata,
    Column("mention_id", ForeignKey("mentions.id", ondelete="CASCADE"), primary_key=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("first_seen", Double, nullable=False),
    Column("gone_at", Double),  # null while the page's current text holds the mention
    sqlite_with_rowid=False,
)

# Counted as they are stored, so that a chart costs the same however many there are.
activity = Table(
    "activity",
    metadata,
    Column("job", Text, primary_key=True),
    Column("hour", Integer, primary_key=True),  # since the epoch
    Column("mentions", Integer, nullable=False),
)
