"""Searching the archive with a query over whole articles, newest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import select

from wmspider.search.article import ArticleText, quotes
from wmspider.search.query import ArticleQuery, Verdict
from wmspider.store.archive import articles, index
from wmspider.store.archive.articles import Cursor, Filter, StoredArticle
from wmspider.store.archive.content import Content
from wmspider.store.database import Store, chunks
from wmspider.store.tables.archive import versions

_FIRST_CANDIDATES, _MOST_CANDIDATES = 100, 250_000  # that are listed at once
_READ_AT_ONCE = 50


class Examined(NamedTuple):
    """A candidate's current text, and the query's verdict on it."""

    article: StoredArticle
    content: Content
    text: ArticleText
    verdict: Verdict

    def mentions(self) -> list[dict[str, Any]]:
        return quotes(self.text, self.verdict.matches)


@dataclass(frozen=True, slots=True)
class Page:
    """`following` is the cursor of the next page, or None after the last. `undecided` are of cut searches."""

    hits: list[Examined]
    undecided: list[StoredArticle]
    following: Cursor | None


class Count(NamedTuple):
    """The query holds for `found` articles, and may hold for up to `unread` more."""

    found: int
    unread: int


class ArchiveSearch:
    """One query on the articles that `wanted` lets through. With `scan`, the index is not asked.

    The answer is the same whether or not `index.catch_up` has run; only its speed differs.
    """

    def __init__(self, store: Store, query: ArticleQuery, wanted: Filter, *, scan: bool = False) -> None:
        self._store, self._query = store, query
        self._with_comments = "comments" in query.topic.within
        words = None if scan else query.spelt_words()
        self.scans = words is None  # every article is read, since the index knows no word of the query
        self._candidates = index.Candidates(store, words, wanted, with_comments=self._with_comments)

    def count_candidates(self) -> int:
        """How many articles a whole search reads. It holds for no more."""
        return self._candidates.count()

    def examine(self, after: Cursor | None = None) -> Iterator[Examined]:
        """Every candidate after the cursor, whether the query holds for it or not."""
        limit = _FIRST_CANDIDATES
        while True:
            cursors = self._candidates.first(limit, after)
            for part in chunks(cursors, _READ_AT_ONCE):
                for article, content, comments in self._read([number for _, number in part]):
                    text = ArticleText(content.title, content.blocks, comments)
                    yield Examined(article, content, text, self._query.search(text))
            if len(cursors) < limit:
                return
            after, limit = cursors[-1], min(16 * limit, _MOST_CANDIDATES)

    def page(self, size: int, after: Cursor | None = None, *, most_read: int | None = None) -> Page:
        """Up to `size` hits. After `most_read` candidates it ends early, and the next page goes on there."""
        hits, undecided = [], []
        for number, each in enumerate(self.examine(after), 1):
            if each.verdict.holds:
                hits.append(each)
            elif each.verdict.holds is None:
                undecided.append(each.article)
            if len(hits) == size or number == most_read:
                return Page(hits, undecided, each.article.cursor)
        return Page(hits, undecided, None)

    def count(self, *, most_read: int | None = None) -> Count:
        """Reads every candidate, or the newest `most_read`. A search that is cut short counts as unread."""
        verdicts, last = Counter[bool | None](), None
        for each in islice(self.examine(), most_read):
            verdicts[each.verdict.holds] += 1
            last = each.article.cursor
        rest = self._candidates.count(last) if verdicts.total() == most_read else 0
        return Count(verdicts[True], verdicts[None] + rest)

    def _read(self, ids: list[int]) -> list[tuple[StoredArticle, Content, list[str]]]:
        with self._store.read() as connection:
            found = articles.by_id(connection, ids)
            current = versions.c.id.in_([article.version_id for article in found.values()])
            rows = connection.execute(select(versions.c.article_id, versions.c.content).where(current))
            contents = {article_id: Content.from_bytes(content) for article_id, content in rows}
            return [
                (found[n], contents[n], articles.comments_of(connection, n)[1] if self._with_comments else [])
                for n in ids
                if n in contents  # it may have expired since it was listed
            ]
