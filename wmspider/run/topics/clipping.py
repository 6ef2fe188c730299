"""What a run does for its topics before its first page and after its last."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Literal

from wmspider import alerts
from wmspider.alerts.audience import Audience
from wmspider.alerts.recipients import remembered
from wmspider.alerts.topics import policy, register
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.job.topic import TopicFiles
from wmspider.reports.language import translations
from wmspider.run.log import logger
from wmspider.run.topics.hits import hit
from wmspider.run.topics.searching import QUICK, TopicSearcher
from wmspider.search.article import ArticleText
from wmspider.search.limits import Cut, Limits
from wmspider.search.topics import TopicSet
from wmspider.store import Store
from wmspider.store.archive import entries
from wmspider.store.archive.articles import StoredArticle
from wmspider.store.archive.writing import Archiving
from wmspider.store.clips import catching_up, faults, reading, recording, topics, unsearched
from wmspider.store.clips.catching_up import Judged
from wmspider.store.clips.unsearched import ALL_TOPICS
from wmspider.store.clips.writing import Origin
from wmspider.store.crawling import runs
from wmspider.store.delivery.notices import Notice
from wmspider.store.delivery.outbox import Route

PATIENT = Limits(seconds=20.0)  # for one topic on one article, when no other waits
CATCHING_UP = 60.0  # seconds at a run's end; the next run goes on
_SHOWN = 10  # broken topics, in the log
_FAILING = (
    "This topic is failing",
    "No articles are searched for this topic. They are kept, and their clips will follow once it is mended.",
)
_MENDED = ("This topic works again", "The articles that were read in the meantime are being searched now.")
_UNDECIDED = (
    "This topic may be missing clips",
    "The search of an article was cut short, as the query takes too long. "
    "It is searched again once the topic is edited.",
)


class Clipping:
    """`searcher` is None if no topic can see the job's articles. `shipped` are a node's topics.

    `is_finished` is set when the run will make no more clips.
    """

    def __init__(
        self,
        store: Store,
        home: Home,
        job: Job,
        must_stop: Callable[[], bool],
        *,
        is_baseline: bool = False,
        shipped: TopicFiles | None = None,
        limits: tuple[Limits, Limits] = (QUICK, PATIENT),
    ) -> None:
        self._store, self._job, self._must_stop, self._is_baseline = store, job, must_stop, is_baseline
        self._load = partial(TopicSet, home, job=job.name, private=job.is_private, files=shipped)
        self._topics, self._patient = self._load(limits=limits[0], must_stop=must_stop), limits[1]
        self._unusable = dict(self._topics.broken)
        self.searcher = TopicSearcher(self._topics) if self._topics.summaries or self._unusable else None
        if shipped is None:
            register(store, home, self._topics.sources)
        self.has_topics = bool(self._topics.sources)
        self.last_clip = reading.last_id(store)  # before this run's
        self.is_finished = asyncio.Event()

    def start(self) -> None:
        """Once the run holds its job, and before its first page."""
        unsearched.add_missed(self._store, self._job.name, self._topics.sources, is_silent=self._is_baseline)

    def warnings(self) -> list[str]:
        found = [
            f"The topic {name} is skipped until it is mended: {why}" for name, why in self._unusable.items()
        ]
        return found[:_SHOWN] + [f"{len(found):,} topics are broken: see `wmspider check`"] * (
            len(found) > _SHOWN
        )

    def finish(self, run: runs.Run, report: Callable[[str, str], None]) -> None:
        """Once the run's pages are committed, clip what is left. `report` gets an address and its fault."""
        store, job, searcher = self._store, self._job, self.searcher
        origin = Origin(job.name, run.id, store.clock(), self._is_baseline)
        note = partial(recording.record, searched=searcher.unsearched(), origin=origin) if searcher else None
        entries.settle(store, run, Archiving.of(job), note)
        if searcher:

            def judge(_article: StoredArticle, text: ArticleText, _names: Collection[str]) -> Judged:
                return searcher.judge(text, self._topics.candidates(text))

            self._judge_all(run, [ALL_TOPICS], judge, self._must_stop)
        waiting = unsearched.topics_of(store, job.name)
        self._forget_others(waiting)
        names = [name for name, is_due in waiting.items() if is_due and name in self._topics.sources]
        broken = self._unusable | self._catch_up(run, set(names) - self._unusable.keys(), report)
        if not self._must_stop():
            self._record_faults(broken)
        if waiting:
            unsearched.drop_old_copies(store, job.name)

    def _judge_all(
        self,
        run: runs.Run,
        names: Collection[str],
        judge: Callable[[StoredArticle, ArticleText, Collection[str]], Judged],
        must_stop: Callable[[], bool],
    ) -> None:
        def allowed(article: StoredArticle, text: ArticleText, only: Collection[str]) -> Judged:
            # The job may have been private when it read the article.
            judged, owner = judge(article, text, only), article.owner
            return judged._replace(hits=[h for h in judged.hits if not owner or owner in h.policy.jobs])

        for article_id in unsearched.articles_of(self._store, run.job, names):
            if must_stop() or not names:
                break
            catching_up.judge_article(self._store, run, article_id, names, allowed)

    def _forget_others(self, waiting: Collection[str]) -> None:
        """Give up what waits for a topic that is deleted, or that turns out not to see this job."""
        own = self._topics
        if others := [name for name in waiting if name not in own.summaries and name not in own.broken]:
            known = topics.sources(self._store)
            for name in others:
                # A topic that was saved since this run began is left to the next one.
                if known.get(name) == own.sources.get(name) and (name != ALL_TOPICS or not self.searcher):
                    unsearched.forget(self._store, job=self._job.name, topic=name)

    def _catch_up(self, run: runs.Run, names: set[str], report: Callable[[str, str], None]) -> dict[str, str]:
        """Search what the topics left open or missed. Returns the errors of those that fail."""
        if not names or self._must_stop():
            return {}
        end = time.monotonic() + CATCHING_UP
        patient = self._load(names=names, limits=self._patient, must_stop=self._must_stop)
        usable, undecided = set(patient.summaries), set[str]()

        def judge(article: StoredArticle, text: ArticleText, only: Collection[str]) -> Judged:
            verdicts = patient.search(text, only)
            stopped = {name for name, verdict in verdicts.items() if verdict.cut is Cut.STOPPED}
            left_open = stopped | (patient.broken.keys() & only)
            verdicts = {name: each for name, each in verdicts.items() if name not in left_open}
            cut = [name for name, verdict in verdicts.items() if not verdict.holds]
            for name in cut:
                report(
                    article.url, f"the search for the topic {name} was cut short, so it may be a missed clip"
                )
            undecided.update(cut)
            usable.difference_update(patient.broken)
            return Judged(
                [hit(policy(patient.topic(n)), text, v) for n, v in verdicts.items() if v.holds],
                left_open,
                cut,
            )

        before = unsearched.backlog(self._store)
        self._judge_all(run, usable, judge, lambda: self._must_stop() or time.monotonic() > end)
        for name in (name for name in undecided if not before.get(name, unsearched.Backlog()).undecided):
            faults.warn(self._store, name, self._notices(name, "failing", *_UNDECIDED)[1])
        for name, error in patient.broken.items():
            logger.warning("The topic %s is skipped until it is mended: %s", name, error)
        return patient.broken

    def _record_faults(self, broken: dict[str, str]) -> None:
        store, job = self._store, self._job.name
        for name in faults.errors(store, job).keys() - broken.keys():
            faults.clear(store, name, job, self._notices(name, "recovered", *_MENDED)[1])
        for name, error in broken.items():
            faults.report(store, name, job, error, *self._notices(name, "failing", *_FAILING))

    def _notices(
        self, name: str, kind: Literal["failing", "recovered"], title: str, text: str
    ) -> tuple[int, dict[Route, Notice]]:
        """The topic's `after_failures`, and the notice for each of its people, as they were last known."""
        try:
            audience: Audience | None = Audience.of(self._topics.topic(name))
        except (WmspiderError, KeyError):
            audience = remembered(self._store, name) if kind == "failing" else None
        if not (audience and audience.alarm.after_failures):
            return 0, {}
        _ = translations(audience.alarm.language).gettext
        notice = Notice(kind, _(title), _(text))
        return audience.alarm.after_failures, dict.fromkeys(alerts.notice_routes(audience), notice)
