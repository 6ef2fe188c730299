"""The reports that topics mail: when the next is due, and those that were made."""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from wmspider.store.tables.base import AnyText, Id, Packed, metadata

# A row for each topic that has a schedule, so that no other topic's file need be read.
report_plans = Table(
    "report_plans",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("schedule", Text, nullable=False),
    Column("set_at", Double, nullable=False),
    Column("began", Double, nullable=False),
    Column("check_at", Double, nullable=False),  # nothing is due before then
    Column("checked_at", Double, nullable=False),
)

reports = Table(
    "reports",
    metadata,
    Column("id", Id, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("since", Double, nullable=False),
    Column("until", Double, nullable=False),
    Column("made_at", Double, nullable=False),
    Column("period", Text, nullable=False),  # in the report's own words
    Column("name", AnyText, nullable=False),  # of its files, without an ending
    Column("clips", Integer, nullable=False),
    Index(None, "topic", "until"),
    sqlite_autoincrement=True,
)

report_files = Table(
    "report_files",
    metadata,
    Column("report_id", ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
    Column("ending", Text, primary_key=True),
    Column("is_attached", Boolean, nullable=False),
    Column("body", Packed, nullable=False),
)

reported_clips = Table(
    "reported_clips",
    metadata,
    Column("clip_id", ForeignKey("clips.id", ondelete="CASCADE"), primary_key=True),
    Column("report_id", ForeignKey("reports.id", ondelete="CASCADE"), nullable=False, index=True),
)
