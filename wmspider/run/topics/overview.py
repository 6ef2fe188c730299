"""How each topic is doing. No query is built: a fault in one shows once a run has met it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job.topic import Topic, read_topic
from wmspider.store import Store
from wmspider.store.clips import faults, reading, unsearched
from wmspider.store.clips.reading import Filter, State
from wmspider.store.delivery import outbox


@dataclass(frozen=True, slots=True)
class TopicOverview:
    """`topic` is None if its file is not valid. `articles` are those that it has yet to judge."""

    name: str
    topic: Topic | None
    error: str | None
    approved: int
    held: int
    alerts: outbox.Backlog
    articles: unsearched.Backlog

    @property
    def state(self) -> str:
        if self.error:
            return "broken"
        return "paused" if self.topic and self.topic.paused else "behind" if any(self.articles) else "ok"


def overview(home: Home, store: Store, names: Collection[str] | None = None) -> list[TopicOverview]:
    """Of all topics, or of those of `names` that exist."""
    files = {name: path for name, path in home.topic_files().items() if names is None or name in names}
    if not files:
        return []
    counts = reading.counts(store, Filter(names, (State.APPROVED, State.HELD)))
    errors, alerts, articles = faults.errors(store), outbox.backlog(store), unsearched.backlog(store)
    rows, jobs = [], home.job_files()
    for name, path in files.items():
        try:
            topic, error = read_topic(path, home), errors.get(name)
            if topic.jobs and jobs.keys().isdisjoint(topic.jobs):
                error = error or Message("jobs: there is no job {name}", name=topic.jobs[0])
        except WmspiderError as fault:
            topic, error = None, str(fault)
        approved, held = (counts.get(name, {}).get(state, 0) for state in (State.APPROVED, State.HELD))
        waiting = (
            alerts.get(outbox.topic_key(name), outbox.Backlog()),
            articles.get(name, unsearched.Backlog()),
        )
        rows.append(TopicOverview(name, topic, error, approved, held, *waiting))
    return rows
