"""The archive: articles, their versions and comments, which job read them, and pages' other text."""

from __future__ import annotations

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text

from wmspider.store.tables.base import AnyText, Id, Names, Packed, ShortText, metadata

articles = Table(
    "articles",
    metadata,
    Column("id", Id, primary_key=True),
    Column("owner", Text, nullable=False),  # the private job that read it; empty for one that all share
    Column("url", AnyText, nullable=False),
    Column("source", AnyText),  # the address that its text is taken from, if that is not `url`
    Column("outlet", ShortText, nullable=False),
    Column("title", ShortText, nullable=False),
    Column("published", Text),  # ISO 8601
    Column("authors", Names, nullable=False),
    Column("extent", Text, nullable=False),
    Column("first_seen", Double, nullable=False),
    Column("dated_at", Double, nullable=False),  # `published`, or else `first_seen`
    Index(None, "dated_at", "id"),
    sqlite_autoincrement=True,
)

# A row never changes. An article's current version is its last.
versions = Table(
    "versions",
    metadata,
    Column("id", Id, primary_key=True),
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), nullable=False),
    Column("created_at", Double, nullable=False),
    Column("is_migrated", Boolean, nullable=False),  # its text was stored before there was an archive
    Column("content", Packed, nullable=False),
    Index(None, "article_id", "id"),
    sqlite_autoincrement=True,
)

# Every comment that was seen, also one that the page has since lost.
comments = Table(
    "comments",
    metadata,
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), primary_key=True),
    Column("count", Integer, nullable=False),  # of all that were ever added
    Column("text", Packed, nullable=False),  # UTF-8, a block a line
)

# What leads to an article: a hash of its owner and of one of `matching.Clues`, such as a URL.
addresses = Table(
    "addresses",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("part", Integer, nullable=False),  # which of the article's pages is there
    sqlite_with_rowid=False,
)

# A row for each time that a job met an article, a new version of it, or new comments.
readings = Table(
    "readings",
    metadata,
    Column("id", Id, primary_key=True),
    Column("job", Text, nullable=False),
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), nullable=False),
    Column("version_id", ForeignKey("versions.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("comments", Integer, nullable=False),
    Column("read_at", Double, nullable=False),
    Column("is_new", Boolean, nullable=False),  # false for migrated text
    Index(None, "job", "id"),
    Index(None, "article_id", "job"),
    sqlite_autoincrement=True,
)

page_texts = Table(
    "page_texts",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("version_id", ForeignKey("versions.id")),
    Column("digest", LargeBinary),  # of the article's text here; null until migrated text is converted
    Column(
        "text", Packed, nullable=False
    ),  # UTF-8, a block a line; a tab and a number is the version's block
    Index(None, "version_id", "digest"),
)

# The body blocks of each host's latest articles, as hashes.
outlet_blocks = Table(
    "outlet_blocks",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("host", ShortText, primary_key=True),
    Column("hashes", Text, nullable=False),  # JSON
)

# Feed entries that wait to see whether their article can be read.
feed_entries = Table(
    "feed_entries",
    metadata,
    Column("job", Text, primary_key=True),
    Column("url_key", LargeBinary, primary_key=True),  # as in `pages`
    Column("url", AnyText, nullable=False),
    Column("published", Text),
    Column("authors", Names, nullable=False),
    Column("content", Packed, nullable=False),
)
