"""A home's topics, ready to search articles."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import syntax
from wmspider.job.topic import Topic, TopicFiles, sees, source_hash
from wmspider.search.article import ArticleText
from wmspider.search.limits import Cut, Limits
from wmspider.search.query import LIMITS, ArticleQuery, Queries, Verdict
from wmspider.search.topics.index import TopicIndex
from wmspider.search.topics.summaries import Summary, SummaryCache, decode, stamp, summarize

MAX_OVERRUNS = 3  # articles on which a topic may run out of time before it is set aside


class TopicSet:
    """The topics as their files were when it was made. Use it from one thread at a time.

    With `job`, it has those that see that job's articles and are not paused, and with `names` only those.
    `summaries` has the usable topics. `broken` has the error of each other one, whichever jobs it may
    see. A topic moves there during a search too, if it fails or keeps running out of time: it then has no
    verdict on that article or any later one. `sources` has the hash of each file that was read. `files`
    are by default the home's.
    """

    def __init__(
        self,
        home: Home,
        *,
        job: str | None = None,
        private: bool = False,
        names: Collection[str] | None = None,
        files: TopicFiles | None = None,
        limits: Limits = LIMITS,
        must_stop: Callable[[], bool] = lambda: False,
        clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self.summaries: dict[str, Summary] = {}
        self.broken: dict[str, str] = {}
        self._home, self._queries = home, Queries(home, limits, must_stop, clock)
        self._folder, self._files, self._parse = files or TopicFiles.of(home)
        self.sources: dict[str, str] = {}
        self._data: dict[str, bytes] = {}
        self._topics: dict[str, Topic] = {}
        self._built: dict[str, ArticleQuery] = {}
        self._overruns: Counter[str] = Counter()
        self._indexes: dict[str, TopicIndex] = {}
        self._examples: dict[str, str] = {}  # a topic for each of the rules
        for name, summary in self._summarize(names).items():
            if job is None or (not summary.paused and sees(summary.jobs, job, private=private)):
                self.summaries[name] = summary
                if summary.rules not in self._indexes:
                    self._indexes[summary.rules], self._examples[summary.rules] = TopicIndex(), name
                self._indexes[summary.rules].add(name, summary.required)

    def _summarize(self, names: Collection[str] | None) -> dict[str, Summary]:
        if not self._files:
            return {}
        stored, folder = SummaryCache(self._home), self._folder
        before = stored.read()
        known = {name: summary for name, summary in before.items() if name in self._files}
        stamp_of = cache(lambda relative: stamp(os.path.normpath(folder / relative)))
        found = {}
        for name in self._files if names is None else filter(self._files.__contains__, names):
            with self._isolated(name):
                self._data[name] = data = syntax.read_bytes(self._files[name])
                self.sources[name] = source = source_hash(data)
                summary = known.pop(name, None)
                is_current = summary and all(stamp_of(path) == was for path, was in summary.files.items())
                if not (summary and is_current and summary.source == source):
                    summary = summarize(self._queries.build(self.topic(name)), source)
                found[name] = known[name] = summary
        if known != before:
            stored.write(known)
        return found

    def topic(self, name: str) -> Topic:
        """One of `summaries`, with its recipients and all other fields."""
        if name not in self._topics:
            path: Path = self._files[name]
            self._topics[name] = self._parse(syntax.text_of(self._data[name], path), path)
        return self._topics[name]

    def search(self, article: ArticleText, only: Collection[str] | None = None) -> dict[str, Verdict]:
        """The verdicts, by name, of the topics that hold or that a search cut short leaves open."""
        names = (name for name in self.candidates(article) if only is None or name in only)
        verdicts = {name: self.verdict(name, article) for name in names}
        return {
            name: each
            for name, each in verdicts.items()
            if each.holds is not False and name in self.summaries
        }

    @property
    def has_dictionaries(self) -> bool:
        """Whether finding the candidates may load a dictionary."""
        return any(self._indexes.keys())

    def candidates(self, article: ArticleText) -> list[str]:
        """The topics that may hold. No other does."""
        return sorted(name for name in self._candidates(article) if name in self.summaries)

    def verdict(self, name: str, article: ArticleText) -> Verdict:
        """It is left open if the topic is broken, or breaks now."""
        with self._isolated(name):
            if name in self.summaries:
                verdict = self._query(name).search(article)
                self._count_overrun(name, verdict)
                return verdict
        return Verdict(None)

    def _candidates(self, article: ArticleText) -> Iterator[str]:
        for rules, index in self._indexes.items():
            try:
                keys = article.keys(self._query(self._examples[rules]).terms.keys if rules else None)
            except Exception:  # as when a dictionary has gone: each topic then meets the fault by itself
                yield from [name for name, summary in self.summaries.items() if summary.rules == rules]
            else:
                yield from index.candidates(keys)

    def _query(self, name: str) -> ArticleQuery:
        if name not in self._built:
            required = list(map(decode, self.summaries[name].terms.split("\n")))
            self._built[name] = self._queries.build(self.topic(name), required)
        return self._built[name]

    def _count_overrun(self, name: str, verdict: Verdict) -> None:
        if verdict.cut is Cut.TIME:
            self._overruns[name] += 1
            if self._overruns[name] > MAX_OVERRUNS:
                cause = f"its search ran out of time on {self._overruns[name]} articles; simplify the query"
                raise WmspiderError(cause, path=self._files[name])

    @contextmanager
    def _isolated(self, name: str) -> Iterator[None]:
        """No fault of one topic, expected or not, may silence the others."""
        try:
            yield
        except Exception as error:
            is_expected = isinstance(error, WmspiderError)
            self.broken[name] = str(error) if is_expected else f"{self._files[name]}: {error!r}"
            self.summaries.pop(name, None)
