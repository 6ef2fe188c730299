"""What analysts did to clips, and the counts behind the charts."""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from wmspider.store.tables.base import AnyText, Id, metadata

clip_actions = Table(
    "clip_actions",
    metadata,
    Column("id", Id, primary_key=True),
    Column("clip_id", ForeignKey("clips.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("step", Text, nullable=False, index=True),  # shared by all that one command did
    Column("actor", Text, nullable=False),  # a name, so that it outlives the account
    Column("at", Double, nullable=False),
    Column("field", Text, nullable=False),
    Column("old", AnyText, nullable=False),  # JSON, as `new` is
    Column("new", AnyText, nullable=False),
    Column("can_undo", Boolean, nullable=False),
    Index(None, "actor", "can_undo", "id"),
    sqlite_autoincrement=True,
)

# The time zones by whose days clips are counted.
count_zones = Table(
    "count_zones",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("counted_to", Id, nullable=False),  # clips with a higher id are not in its counts yet
    Column("used_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

clip_counts = Table(
    "clip_counts",
    metadata,
    Column("zone_id", ForeignKey("count_zones.id", ondelete="CASCADE"), primary_key=True),
    Column("topic", Text, primary_key=True),  # empty for all
    Column("state", Text, primary_key=True),
    Column("facet", Text, primary_key=True),
    Column("span", Integer, primary_key=True),  # in days
    Column("day", Integer, primary_key=True),  # the first, as `date.toordinal` gives it
    Column("value", Text, primary_key=True),
    Column("positive", Integer, nullable=False),
    Column("neutral", Integer, nullable=False),
    Column("negative", Integer, nullable=False),
    Column("unrated", Integer, nullable=False),
    sqlite_with_rowid=False,
)
