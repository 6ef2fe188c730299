"""The archive's word index. It proposes candidates, among them every article that a query holds for.

A crawl does not pay for it: versions are indexed later, in order, and until then each is a candidate.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isqrt
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Select, exists, func, select, text, tuple_, union_all

from wmspider.store.archive.articles import CURRENT, Cursor, Filter
from wmspider.store.archive.content import Content
from wmspider.store.archive.writing import lock
from wmspider.store.database import Store
from wmspider.store.tables.archive import articles, comments, versions
from wmspider.store.tables.words import NAME, version_words

if TYPE_CHECKING:
    from wmspider.search.query import Words

_AT_ONCE = 500  # versions in one transaction
_BYTES_AT_ONCE = 5_000_000
_LONGEST_ROW = 500_000  # bytes; PostgreSQL's limit is twice that
_ANY_WORD = "0"  # the one key of a text with too many to list
_DEEPEST = 12  # levels of a query that are written out; SQLite's parser overflows at about 30
_LAST = select(version_words.c.rowid).order_by(version_words.c.rowid.desc()).limit(1)


def _last_indexed(connection: Connection) -> int:
    return connection.scalar(_LAST) or 0


def backlog(store: Store) -> int:
    """How many versions are not indexed yet."""
    with store.read() as connection:
        later = select(func.count()).where(versions.c.id > _last_indexed(connection))
        return connection.execute(later).scalar_one()


def catch_up(store: Store) -> Iterator[int]:
    """Index the versions that wait, and yield how many each short transaction took. Stop at any time."""
    while True:
        with store.read() as connection:
            last = _last_indexed(connection)
            rows = list(_rows_after(connection, last))
        if not rows:
            return
        with store.write() as connection:
            lock(connection)
            # Another process may have come first, and a version may have expired meanwhile.
            if _last_indexed(connection) != last:
                continue
            ids = select(versions.c.id).where(versions.c.id.between(rows[0][0], rows[-1][0]))
            present = set(connection.scalars(ids))
            values = "(?, ?)" if store.is_sqlite else "(%s, array_to_tsvector(string_to_array(%s, ' ')))"
            if kept := [row for row in rows if row[0] in present]:
                connection.exec_driver_sql(f"INSERT INTO {NAME} (rowid, words) VALUES {values}", kept)
        yield len(rows)


def keep_up(store: Store, seconds: float) -> None:
    """Index for about so long, or until nothing waits."""
    end = time.monotonic() + seconds
    for _ in catch_up(store):
        if time.monotonic() >= end:
            return


def _rows_after(connection: Connection, last: int) -> Iterator[tuple[int, str]]:
    query = select(versions.c.id, versions.c.content).where(versions.c.id > last).order_by(versions.c.id)
    size = 0
    with connection.execute(query.limit(_AT_ONCE)) as result:
        for version_id, stored in result:
            yield version_id, _keys(stored)
            if (size := size + len(stored)) > _BYTES_AT_ONCE:
                return


def _keys(stored: bytes) -> str:
    from wmspider.search.article import ArticleText

    content = Content.from_bytes(stored)
    keys = " ".join(ArticleText(content.title, content.blocks).keys().whole.keys)
    return keys if len(keys.encode()) <= _LONGEST_ROW else _ANY_WORD


@contextmanager
def removing(connection: Connection, article_ids: Sequence[int]) -> Iterator[None]:
    """Take out of the index those versions of the articles that are deleted within.

    PostgreSQL does that by itself. SQLite's index keeps no text, and must be told the words again.
    """
    if connection.dialect.name != "sqlite":
        yield
        return
    indexed = (versions.c.article_id.in_(article_ids), versions.c.id <= _last_indexed(connection))
    before = connection.execute(select(versions.c.id, versions.c.content).where(*indexed)).all()
    yield
    left = set(connection.scalars(select(versions.c.id).where(*indexed)))
    if gone := sorted((number, _keys(stored)) for number, stored in before if number not in left):
        connection.exec_driver_sql(f"INSERT INTO {NAME} ({NAME}, rowid, words) VALUES ('delete', ?, ?)", gone)


class Candidates:
    """The articles that `wanted` lets through and that may have `words`. With None, any may.

    Comments are not indexed, so `with_comments` adds every article that has any.
    """

    def __init__(self, store: Store, words: Words | None, wanted: Filter, *, with_comments: bool) -> None:
        self._store, self._words, self._with_comments = store, words, with_comments
        self._all = select(articles.c.dated_at, articles.c.id).where(*wanted.conditions())

    def first(self, limit: int, after: Cursor | None = None) -> list[Cursor]:
        """Those that come after the cursor, newest first."""
        with self._read() as connection:
            last = _last_indexed(connection)
            # Of n candidates, going down the dates looks at limit * last / n articles, and sorting at n.
            are_common = self._are_common(connection, isqrt(limit * last))
            query = self._by_date(last) if are_common else self._by_words(last)
            if after:
                query = query.where(tuple_(articles.c.dated_at, articles.c.id) < after)
            query = query.order_by(articles.c.dated_at.desc(), articles.c.id.desc()).limit(limit)
            return [(dated_at, number) for dated_at, number in connection.execute(query)]

    def count(self, after: Cursor | None = None) -> int:
        with self._read() as connection:
            query = self._by_words(_last_indexed(connection))
            if after:
                query = query.where(tuple_(articles.c.dated_at, articles.c.id) < after)
            return connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()

    @contextmanager
    def _read(self) -> Iterator[Connection]:
        with self._store.read() as connection:
            if not self._store.is_sqlite:
                # The planner takes a rare word's many forms for a common word, and would read every row.
                connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
            yield connection

    def _are_common(self, connection: Connection, fewest: int) -> bool:
        if self._words is None:
            return True
        return connection.execute(self._indexed(self._words).offset(fewest).limit(1)).first() is not None

    def _by_words(self, last: int) -> Select[*tuple[Any, ...]]:
        if self._words is None:
            return self._all
        proposed = union_all(
            select(versions.c.article_id).where(versions.c.id.in_(self._indexed(self._words))),
            select(versions.c.article_id).where(versions.c.id > last),
            *[select(comments.c.article_id)] * self._with_comments,
        )
        return self._all.where(articles.c.id.in_(proposed))

    def _by_date(self, last: int) -> Select[*tuple[Any, ...]]:
        if self._words is None:
            return self._all
        current, indexed = CURRENT.scalar_subquery(), self._indexed(self._words)
        # SQLite is quick to list all that have the words, and PostgreSQL to test a single version.
        is_sqlite = self._store.is_sqlite
        has = current.in_(indexed) if is_sqlite else indexed.where(version_words.c.rowid == current).exists()
        may_have = has | (current > last)
        if self._with_comments:
            may_have |= exists().where(comments.c.article_id == articles.c.id)
        return self._all.where(may_have)

    def _indexed(self, words: Words) -> Select[*tuple[Any, ...]]:
        """The versions that have the words."""
        is_sqlite = self._store.is_sqlite
        quote, prefix, both, either = ('"', " *", " AND ", " OR ") if is_sqlite else ("'", ":*", " & ", " | ")

        def written(part: Words | str) -> str:
            if isinstance(part, str):  # a key has only letters
                return quote + part.rstrip("*") + quote + prefix * part.endswith("*")
            return f"({(both if part.are_all_needed else either).join(map(written, part.parts))})"

        test = f"{NAME} MATCH :words" if is_sqlite else "words @@ CAST(:words AS tsquery)"
        query = written(words.flattened(_DEEPEST)) + either + written(_ANY_WORD)
        return select(version_words.c.rowid).where(text(test).bindparams(words=query))
