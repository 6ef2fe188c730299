"""What became of clips' articles."""

from __future__ import annotations

from sqlalchemy import Column, Double, ForeignKey, Table, Text

from wmspider.store.tables.base import AnyText, Id, metadata

clip_changes = Table(
    "clip_changes",
    metadata,
    Column("id", Id, primary_key=True),
    Column("clip_id", ForeignKey("clips.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("url", AnyText, nullable=False),  # that was asked for
    Column("cause", AnyText),  # of a deletion: the answer's status, or where it redirects
    Column("copy", ForeignKey("copies.digest"), index=True),
    Column("sentences", Text, nullable=False),  # JSON: all that then differed from the clip
    Column("alert", Text, nullable=False, index=True),  # "none" if it is no news, "owed", or "settled"
    sqlite_autoincrement=True,
)
