"""When jobs are due, and what nodes need to run them."""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, Table, Text

from wmspider.store.tables.base import Id, Packed, metadata

# The next due time is not stored: it follows from `counted_from` and the job's present interval.
schedule = Table(
    "schedule",
    metadata,
    Column("job", Text, primary_key=True),
    Column("counted_from", Double),  # null while the job is owed a run
    Column("requested_at", Double),  # somebody asked for a run now
    Column("ticket", Text),  # scrapyd's id for the process, from its launch to its end
    Column("node", Text),
    Column("launched_at", Double),
    Column("stop_requested", Boolean, nullable=False, default=False),
)

# One row: the scheduler that is in charge.
leader = Table(
    "leader",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("host", Text, nullable=False),
    Column("process", Text, nullable=False),
    Column("heartbeat_at", Double, nullable=False),
    Column("nodes", Text, nullable=False),  # JSON: whether each node answers
)

# A job file and the files it names, as other nodes get them.
bundles = Table(
    "bundles",
    metadata,
    Column("digest", Text, primary_key=True),  # SHA-256 of the manifest, in hex
    Column("job", Text, nullable=False),
    Column("manifest", Packed, nullable=False),  # JSON
)

bundle_parts = Table(
    "bundle_parts",
    metadata,
    Column("digest", Text, primary_key=True),  # SHA-256 of the whole file, in hex
    Column("position", Id, primary_key=True),
    Column("data", Packed, nullable=False),
)

bundle_files = Table(
    "bundle_files",
    metadata,
    Column("bundle", ForeignKey("bundles.digest", ondelete="CASCADE"), primary_key=True),
    Column("digest", Text, primary_key=True),
)

# Logs and feeds on their way from a node to the scheduler's machine.
run_files = Table(
    "run_files",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("run_id", Id, nullable=False),
    Column("suffix", Text, nullable=False),
    Column("position", Id, nullable=False),
    Column("data", Packed, nullable=False),
)
