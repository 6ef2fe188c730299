"""Delivery between runs: retries, digests, notices, and the saved pages of runs on other nodes."""

from __future__ import annotations

import threading
from collections.abc import Mapping

from wmspider import alerts
from wmspider.alerts.topics import TopicDispatcher, register
from wmspider.home import Home
from wmspider.job import Job
from wmspider.scheduler.faults import FaultLog
from wmspider.store import Store
from wmspider.store.crawling import runs
from wmspider.store.delivery import outbox


class Dispatcher:
    """Each job with something to send gets a thread, so a mail server that stalls holds up no other job."""

    def __init__(self, home: Home, store: Store) -> None:
        self._home, self._store = home, store
        self._faults = FaultLog()
        self._threads: dict[str, threading.Thread] = {}
        self._failures: dict[str, int] = {}
        self._topics, self._topic_names = TopicDispatcher(store, home), set[str]()

    def dispatch(self, jobs: Mapping[str, Job]) -> None:
        # Whoever ended a run, and however, the job's count of failures shows it.
        for name, state in runs.job_states(self._store).items():
            if name in jobs and self._failures.get(name) != state.failures:
                alerts.report_health(self._store, jobs[name])
                self._failures[name] = state.failures
        self._threads = {name: thread for name, thread in self._threads.items() if thread.is_alive()}
        backlog = outbox.backlog(self._store)
        for name, job in jobs.items():
            self._faults.report(
                f"{name}: alerts are undelivered", backlog[name].error if name in backlog else None
            )
            if name in backlog and name not in self._threads:
                self._threads[name] = threading.Thread(target=self._deliver, args=(job,), daemon=True)
                self._threads[name].start()

    def dispatch_topics(self) -> None:
        # A run notes edits. A renamed topic's alerts must not wait for one.
        if (names := set(self._home.topic_files())) != self._topic_names:
            register(self._store, self._home)
            self._topic_names = names
        if names:
            for error in self._topics.dispatch().errors:
                subject, _, cause = error.partition(": ")
                self._faults.report(f"{subject}: alerts are undelivered", cause)

    def _deliver(self, job: Job) -> None:
        with self._faults.catching(f"{job.name}: delivery"):
            alerts.deliver(self._store, self._home, job)
