"""Jobs' state, their runs and their pages."""

from __future__ import annotations

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from wmspider.store.tables.base import AnyText, Id, Packed, ShortText, metadata

# Only state: a job's definition is in its file.
jobs = Table(
    "jobs",
    metadata,
    Column("name", Text, primary_key=True),
    Column("active_run", Id),
    Column("failures", Integer, nullable=False, default=0),  # failed runs in a row
    Column("failure_reported", Boolean, nullable=False, default=False),
    Column("baselined", Boolean, nullable=False, default=False),  # a run has finished its work
    Column("mentions", Id, nullable=False, default=0),
    Column("unread", Id, nullable=False, default=0),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("ticket", Text),  # scrapyd's id for the process
    Column("host", Text, nullable=False),
    Column("process", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("heartbeat_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("stop_requested", Boolean, nullable=False, default=False),
    Column("pages", Integer, nullable=False, default=0),
    Column("unchanged", Integer, nullable=False, default=0),
    Column("skipped", Integer, nullable=False, default=0),
    Column("failed", Integer, nullable=False, default=0),
    Column("unreadable", Integer, nullable=False, default=0),
    Column("waiting", Integer, nullable=False, default=0),
    Column("mentions", Integer, nullable=False, default=0),
    Column("alerts", Integer, nullable=False, default=0),
    Column("note", AnyText),
    Index(None, "job", "id"),
    sqlite_autoincrement=True,
)

run_failures = Table(
    "run_failures",
    metadata,
    Column("id", Id, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("url", AnyText, nullable=False),
    Column("reason", ShortText, nullable=False),
)

pages = Table(
    "pages",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("url_key", LargeBinary, nullable=False),  # a URL can be too long for PostgreSQL's indexes
    Column("url", AnyText, nullable=False),
    Column("etag", AnyText),
    Column("last_modified", AnyText),
    Column("revision", Text),  # of the query and options that the text was matched with
    Column("text_hash", LargeBinary),
    Column("first_seen", Double, nullable=False),
    Column("checked_at", Double, nullable=False),
    Column("changed_at", Double, nullable=False),
    Column("failures", Integer, nullable=False, default=0),  # failed checks in a row
    Column("title", ShortText, nullable=False, default=""),
    Column("links", Packed),  # JSON
    Column("level", Integer),  # on which it was found; null for a seed or a file
    Column("fault", Text),  # of the last check; see `items.Fault`
    Column("cause", ShortText),
    Column("read_at", Double),  # when it last came whole; null if its validators are not to be believed
    Column("watched_since", Double),  # when it last gave something new
    Column("in_baseline", Boolean, nullable=False, server_default=false()),  # a baseline found its link
    Column("is_trusted", Boolean),  # whether its link may lead to a private address, if that is known
    Column("clipped_article", Id),  # the article with a clip that is read here
    UniqueConstraint("job", "url_key"),
    Index(None, "job", "checked_at"),
    Index(None, "job", "fault", "changed_at"),
    Index(None, "job", "watched_since"),
    sqlite_autoincrement=True,
)

# A row for each of a job's seeds and sites. `store.crawling.health.Health` says what the columns hold.
health = Table(
    "health",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False, index=True),
    Column("subject", AnyText, nullable=False),
    Column("first_seen", Double, nullable=False),
    Column("symptom", Text),
    Column("detail", ShortText, nullable=False),
    Column("since", Double),
    Column("runs", Integer, nullable=False),
    Column("is_told", Boolean, nullable=False),
    Column("is_baselined", Boolean, nullable=False),
    Column("usual_links", Double, nullable=False),
    Column("usual_size", Double, nullable=False),
    Column("arrivals", Integer, nullable=False),
    Column("last_new_at", Double, nullable=False),
    Column("longest_gap", Double, nullable=False),
    Column("usual_faults", Double, nullable=False),
    Column("recent", JSON, nullable=False),
)

# Where a source, such as an IMAP folder, has read to.
bookmarks = Table(
    "bookmarks",
    metadata,
    Column("job", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", AnyText, nullable=False),
)
