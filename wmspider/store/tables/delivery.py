"""The outbox: what is still to be told to whom, and what became of each message.

A topic's rows have its `topic_key` for a job.
"""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text, false

from wmspider.store.tables.base import AnyText, Id, metadata

# The recipients that each job's file last named, for processes that cannot read it and for when it is gone.
audiences = Table(
    "audiences",
    metadata,
    Column("job", Text, primary_key=True),
    Column("content", Text, nullable=False),  # JSON
    Column("deleted", Boolean, nullable=False),
)

# A batch is one message to one recipient. Its content is fixed before it is first tried.
batches = Table(
    "batches",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("recipient", AnyText, nullable=False),
    Column("token", Text, nullable=False),  # unique beyond this store: the Message-ID comes from it
    Column("kind", Text, nullable=False),
    Column("note", AnyText),  # a notice's text
    Column("size", Integer, nullable=False),  # in alerts
    Column("part", Integer, nullable=False, default=1),
    Column("parts", Integer, nullable=False, default=1),
    Column("first_run", Id, nullable=False),
    Column("last_run", Id, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("error", AnyText),
    Column("created_at", Double, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("settled_at", Double),
    Column("host", Text),  # with `process` and `heartbeat_at`, the lease of a batch that is being sent
    Column("process", Text),
    Column("heartbeat_at", Double),
    Column("title", AnyText),  # a notice's subject
    Column("progress", Text),  # names of the requests that were accepted, where it takes several
    Column("partly_sent", Boolean, nullable=False, server_default=false()),  # some targets have all of it
    Column("report_id", Id),  # of the report that a notice carries
    Column("html", AnyText),  # a notice's text for a mail, if it has a layout
    Index(None, "state", "job"),
    Index(None, "job", "created_at"),
    sqlite_autoincrement=True,
)

# A row is one alert: a mention or a clip for one recipient. Until it joins a batch it is unbatched.
outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("recipient", AnyText, nullable=False),
    Column("mention_id", ForeignKey("mentions.id", ondelete="CASCADE"), index=True),
    Column("run_id", Id, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("batch_id", ForeignKey("batches.id", ondelete="CASCADE")),
    Column("clip_id", ForeignKey("clips.id", ondelete="CASCADE"), index=True),
    Index(None, "batch_id", "job"),
    sqlite_autoincrement=True,
)
