"""Users, their credentials, and the mentions that each has yet to read."""

from __future__ import annotations

from sqlalchemy import Column, Double, ForeignKey, Index, Table, Text

from wmspider.store.tables.base import AnyText, Id, ShortText, metadata

users = Table(
    "users",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("folded_name", AnyText, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("password", Text),  # Argon2's hash; null for a user who has only tokens
    sqlite_autoincrement=True,
)

user_topics = Table(
    "user_topics",
    metadata,
    Column("user_id", ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    Column("topic", AnyText, primary_key=True),
)

# Sessions, tokens and private feed addresses.
credentials = Table(
    "credentials",
    metadata,
    Column("id", Id, primary_key=True),
    Column("user_id", ForeignKey("users.id", ondelete="CASCADE"), index=True),  # null for the owner
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),  # SHA-256 of the secret
    Column("label", ShortText, nullable=False),
    Column("topic", AnyText),  # a feed has a topic or a job
    Column("job", AnyText),
    Column("created_at", Double, nullable=False),
    Column("used_at", Double),
    sqlite_autoincrement=True,
)

# The owner's marks are `mentions.is_read`.
unread_mentions = Table(
    "unread_mentions",
    metadata,
    Column("user_id", ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    Column("mention_id", ForeignKey("mentions.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("job", Text, nullable=False),
    Index(None, "user_id", "job"),
    sqlite_with_rowid=False,
)
