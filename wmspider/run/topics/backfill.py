"""Clips from the archive, with no request and no alert."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from wmspider.alerts.topics import policy, register
from wmspider.home import Home
from wmspider.job.topic import Topic
from wmspider.run.topics.clipping import PATIENT
from wmspider.run.topics.hits import hit
from wmspider.search.query import Queries
from wmspider.store import Store
from wmspider.store.archive import articles
from wmspider.store.archive.finding import ArchiveSearch, Examined
from wmspider.store.clips import catching_up

_AT_ONCE = 50  # clips in a transaction


@dataclass(slots=True)
class Backfilled:
    """The topic holds for `found` articles, of which `made` had no clip. `undecided` are of cut searches."""

    found: int = 0
    made: int = 0
    undecided: list[str] = field(default_factory=list)


def backfill(
    store: Store,
    home: Home,
    topic: Topic,
    since: float | None = None,
    until: float | None = None,
    examine: Callable[[ArchiveSearch], Iterable[Examined]] = ArchiveSearch.examine,
) -> Backfilled:
    """`examine` may show progress. Raises JobError if the topic is broken."""
    query, rules, result = Queries(home, PATIENT).build(topic), policy(topic), Backfilled()
    register(store, home)
    search = ArchiveSearch(store, query, articles.Filter(topic.jobs or None, since, until, topic.zone))
    found = []
    for each in examine(search):
        if each.verdict.holds:
            result.found += 1
            found.append((each.article, hit(rules, each.text, each.verdict)))
        elif each.verdict.holds is None:
            result.undecided.append(each.article.url)
        if len(found) == _AT_ONCE:
            result.made += catching_up.backfill(store, found)
            found.clear()
    result.made += catching_up.backfill(store, found)
    return result
