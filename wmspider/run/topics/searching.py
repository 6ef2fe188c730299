"""The topics' search of the pages that a run reads."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from wmspider.alerts.topics import policy
from wmspider.run.topics.hits import hit
from wmspider.search.article import ArticleText
from wmspider.search.limits import Cut, Limits
from wmspider.search.topics import TopicSet
from wmspider.store.archive import texts
from wmspider.store.clips.catching_up import Judged
from wmspider.store.clips.recording import Searched, searched_text

if TYPE_CHECKING:
    from wmspider.extract.article import Article

QUICK = Limits(seconds=2.0)  # for one topic on one article, while others wait for it
_ALLOWANCE, _PER_ARTICLE = 3.0, 0.02  # seconds that a topic may take before it waits for the run's end
_LONG = 100_000  # characters


@dataclass(slots=True)
class ArticleSearch:
    """One page's article on its way through the pipelines. One that `is_slow` must stay off the reactor."""

    text: ArticleText
    searched: Searched
    is_slow: bool
    candidates: Sequence[str] = ()


class TopicSearcher:
    """Call `normalize`, `tokenize`, `lookup` and `locate` in turn, from one thread at a time.

    A topic that is broken or slow is left open, so that it neither loses the article nor delays the others.
    """

    def __init__(self, topics: TopicSet, clock: Callable[[], float] = time.thread_time) -> None:
        self.topics, self._clock = topics, clock
        self._repeated: set[str] = set()
        self._spent: Counter[str] = Counter()
        self._articles = 0

    def unsearched(self) -> Searched:
        """For a page that may yet turn out to be a part of an article."""
        return Searched(repeated=self._repeated)

    def normalize(self, url: str, article: Article, blocks: Sequence[str]) -> ArticleSearch:
        """`blocks` has the normalized text of each of the page's blocks."""
        found = texts.found_on(url, article, blocks, None)
        own = [block for block in found.content.blocks if block.text not in self._repeated]
        text = ArticleText(found.content.title, own, found.comments)
        searched = Searched(searched_text(replace(found.content, blocks=own)), repeated=self._repeated)
        return ArticleSearch(
            text, searched, self.topics.has_dictionaries or sum(map(len, text.texts)) > _LONG
        )

    def tokenize(self, search: ArticleSearch) -> None:
        search.text.keys()

    def lookup(self, search: ArticleSearch) -> None:
        search.candidates = self.topics.candidates(search.text)

    def locate(self, search: ArticleSearch) -> None:
        hits, left_open, _ = self.judge(search.text, search.candidates)
        search.searched = replace(search.searched, hits=hits, open=left_open)

    def judge(self, text: ArticleText, candidates: Collection[str]) -> Judged:
        self._articles += 1
        hits, left_open = [], set()
        for name in candidates:
            if self._spent[name] > _ALLOWANCE + _PER_ARTICLE * self._articles:
                left_open.add(name)
                continue
            began, verdict = self._clock(), self.topics.verdict(name, text)
            self._spent[name] += self._clock() - began  # type: ignore[assignment]
            if verdict.holds is None or verdict.cut in (Cut.TIME, Cut.STOPPED):
                left_open.add(name)
            elif verdict.holds:
                hits.append(hit(policy(self.topics.topic(name)), text, verdict))
        return Judged(
            hits, left_open.union(self.topics.broken).difference(each.policy.topic for each in hits)
        )
