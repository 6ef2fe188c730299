"""The outbox: what is still to be told to whom."""

from __future__ import annotations

from sqlalchemy import Column, Double, ForeignKey, Table, Text

from wmspider.store.tables.base import AnyText, Id, metadata

outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("recipient", AnyText, nullable=False),
    Column("mention_id", ForeignKey("mentions.id", ondelete="CASCADE"), index=True),
    Column("run_id", Id),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)
