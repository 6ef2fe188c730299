"""The word index: the keys of each version's words. Each database has its own kind, which SQLAlchemy lacks.

It is made from the versions, so it is no part of `metadata`, and a store that is moved makes it anew.
"""

from __future__ import annotations

from sqlalchemy import Connection, column, event, table

from wmspider.store.tables.base import metadata

NAME = "version_words"
# `rowid` is the version's id.
version_words = table(NAME, column("rowid"), column("words"))
_CREATE = {
    "sqlite": [f"CREATE VIRTUAL TABLE {NAME} USING fts5(words, content='', detail=none, tokenize=ascii)"],
    "postgresql": [
        f"CREATE TABLE {NAME} "
        "(rowid bigint PRIMARY KEY REFERENCES versions ON DELETE CASCADE, words tsvector NOT NULL)",
        f"CREATE INDEX ix_{NAME}_words ON {NAME} USING gin (words)",
    ],
}


@event.listens_for(metadata, "after_create")
def _create(_: object, connection: Connection, **__: object) -> None:
    for statement in _CREATE[connection.dialect.name]:
        connection.exec_driver_sql(statement)


@event.listens_for(metadata, "before_drop")
def _drop(_: object, connection: Connection, **__: object) -> None:
    connection.exec_driver_sql(f"DROP TABLE IF EXISTS {NAME}")
