"""A query on the archive, for a limited time, in a process apart from the server. Nothing is stored."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wmspider.home import Home
from wmspider.job import JobError, Problem
from wmspider.job.topic import parse_topic
from wmspider.store import Store
from wmspider.store.archive.articles import Cursor, Filter, StoredArticle
from wmspider.store.clips.reading import ClipMention
from wmspider.web import bounded
from wmspider.web.editor.checks import language_advice, require_confined

if TYPE_CHECKING:
    from wmspider.search.query import ArticleQuery
    from wmspider.store.archive.finding import ArchiveSearch, Examined

PROCESS = bounded.Resident()  # it stays, so that a query can be tried as it is typed
LONGEST_CALL = 120  # seconds; a large dictionary is compiled on first use
_SENTENCES = 3


class Scope(NamedTuple):
    """`size` hits are listed, from the cursor on. Listing and counting may each read for `seconds`."""

    size: int
    seconds: float
    after: Cursor | None = None
    outlet: str = ""


class Hit(NamedTuple):
    article: StoredArticle
    mentions: list[ClipMention]  # the first of each of a few sentences
    matches: int


@dataclass(slots=True)
class Findings:
    """The counts are of the `read` newest candidates, and `unread` older ones are in none of them.

    `undecided` are of searches that were cut short. `following` is the next page's cursor.
    """

    hits: list[Hit] = field(default_factory=list)
    following: Cursor | None = None
    outlets: Counter[str] = field(default_factory=Counter)
    forms: Counter[str] = field(default_factory=Counter)
    read: int = 0
    unread: int = 0
    undecided: int = 0
    warnings: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def found(self) -> int:
        return self.outlets.total()


def of_boolean(home: Home, boolean: str, language: str, wanted: Filter, scope: Scope) -> Findings:
    """Its graphs count from the topics' folder, so that it can become a topic as it is."""
    from wmspider.search.query import Queries

    query = Queries(home, confine=home.path.resolve()).typed(boolean, language, home.topics)
    return _findings(home, query, wanted, scope)


def of_topic(home: Home, text: str, path: Path, fresh: Collection[str], scope: Scope) -> Findings:
    """`text` is of a topic that is not saved, and `fresh` its fields that may name new files."""
    from wmspider.search.query import Queries

    try:
        topic = parse_topic(text, path, home)
        require_confined(topic, home, fresh)
        findings = _findings(home, Queries(home).build(topic), Filter(topic.jobs or None), scope)
    except JobError as error:
        return Findings(problems=error.problems)
    findings.warnings += language_advice(topic)
    return findings


def _findings(home: Home, query: ArticleQuery, wanted: Filter, scope: Scope) -> Findings:
    from wmspider.store.archive.finding import ArchiveSearch

    findings = Findings(warnings=list(query.analysis.warnings))
    with Store.open(home) as store:
        search = ArchiveSearch(store, query, wanted)
        _list(search, scope, findings)
        _count(search, scope, findings)
    return findings


def _timed(search: ArchiveSearch, scope: Scope, after: Cursor | None) -> Iterator[tuple[Examined, bool]]:
    """Each candidate, and whether the time is up."""
    end = time.monotonic() + scope.seconds
    for each in search.examine(after):
        yield each, time.monotonic() >= end


def _is_hit(each: Examined, scope: Scope) -> bool:
    return bool(each.verdict.holds) and scope.outlet in ("", each.article.outlet)


def _list(search: ArchiveSearch, scope: Scope, findings: Findings) -> None:
    for each, is_late in _timed(search, scope, scope.after):
        if _is_hit(each, scope):
            if len(findings.hits) == scope.size:
                findings.following = findings.hits[-1].article.cursor
                return
            mentions, first = each.mentions(), dict[str, ClipMention]()
            for mention in mentions:
                first.setdefault(mention["sentence"], ClipMention(**mention))
            findings.hits.append(Hit(each.article, list(first.values())[:_SENTENCES], len(mentions)))
        if is_late:
            findings.following = each.article.cursor
            return


def _count(search: ArchiveSearch, scope: Scope, findings: Findings) -> None:
    listed = findings.hits[-1].article.cursor if findings.hits and not scope.after else None
    for each, is_late in _timed(search, scope, None):
        findings.read += 1
        findings.undecided += each.verdict.holds is None
        if _is_hit(each, scope):
            findings.outlets[each.article.outlet] += 1
            for at, matches in each.verdict.matches.items():
                findings.forms.update(each.text.texts[at][match.start : match.end] for match in matches)
        # The count is never below what the first page shows.
        if is_late and not (listed and each.article.cursor > listed):
            findings.unread = max(search.count_candidates() - findings.read, 0)
            return
