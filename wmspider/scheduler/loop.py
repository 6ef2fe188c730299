"""The scheduler: one thread that starts what is due, and a few for periodic tasks."""

from __future__ import annotations

import logging
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from wmspider.alerts import recipients, redaction
from wmspider.home import Home
from wmspider.job import Job
from wmspider.scheduler import shipping
from wmspider.scheduler.catalog import JobFile, job_files
from wmspider.scheduler.delivery import Dispatcher
from wmspider.scheduler.faults import FaultLog
from wmspider.scheduler.launch import Context, Launch
from wmspider.scheduler.overview import overview
from wmspider.scheduler.rules import capacity, due, placement
from wmspider.scheduler.scrapyd.client import Node, cores
from wmspider.store import Store
from wmspider.store.archive import index
from wmspider.store.cluster import bundles, schedule
from wmspider.store.cluster.schedule import Entry
from wmspider.store.crawling import runs

_log = logging.getLogger(__name__)
_TICK = 0.5
_RELOAD = 1.0
_HEARTBEAT = 3.0
_PROBE = 2.0
_INSPECTION = 15.0
_INDEXING = 3.0
_CLOCK_STEP = 5.0
# A file that has only just broken may be half written.
_WRITING_SECONDS = 2.0


class Scheduler:
    """Runs sites' jobs on the `crawlers`, and jobs that read this machine's files on `local`.

    Of several schedulers on one store, one is in charge and the others stand by.
    """

    def __init__(
        self, home: Home, store: Store, local: Node, crawlers: Sequence[Node], parallel: int
    ) -> None:
        self._home, self._store, self._parallel = home, store, parallel
        self._local, self._crawlers = local, crawlers
        self._nodes = {node.name: node for node in (local, *crawlers)}
        self._context = Context(home, store, threading.Event(), threading.Event())
        self._dispatcher, self._faults = Dispatcher(home, store), FaultLog()
        self._thread = threading.Thread(target=self._work, name="scheduler", daemon=True)
        self._launches: dict[str, Launch] = {}
        self._files: dict[str, JobFile] = {}
        # Each job as it last was when valid: its alarm is how to say that it is broken now.
        self._jobs: dict[str, Job] = {}
        self._in_charge = False
        self._reloaded_at = self._beat_at = self._clock_offset = float("-inf")

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Begin to stop every run; `has_stopped` tells when they have ended."""
        self._context.stopping.set()
        self._context.wake.set()

    @property
    def has_stopped(self) -> bool:
        return not self._thread.is_alive()

    def _work(self) -> None:
        self._start_tasks()
        while not self._context.stopping.is_set():
            self._context.wake.clear()
            pause = _TICK
            with self._faults.catching("scheduler"):
                pause = self._tick()
            self._context.wake.wait(pause)
        for launch in self._launches.values():
            launch.join()
        with self._faults.catching("scheduler"):
            if self._in_charge:
                self._collect()
            schedule.resign(self._store)

    def _start_tasks(self) -> None:
        self._local.is_up = True
        remote = [node for node in self._crawlers if node is not self._local]
        # A first answer from every node, or the quickest would get all the sites.
        probes = [threading.Thread(target=self._probe, args=(node,), daemon=True) for node in remote]
        for probe in probes:
            probe.start()
        for probe in probes:
            probe.join()
        for node in remote:
            self._every(_PROBE, f"probing {node.name}", lambda node=node: self._probe(node))  # type: ignore[misc]
        self._every(1, "delivery", lambda: self._dispatcher.dispatch(self._jobs))
        self._every(1, "delivery of clips", self._dispatcher.dispatch_topics)
        self._every(_INSPECTION, "inspection", self._inspect)
        self._every(_INDEXING, "indexing", lambda: index.keep_up(self._store, _INDEXING / 4))
        if remote:
            self._every(1, "collecting logs", self._collect)

    def _every(self, seconds: float, subject: str, task: Callable[[], None]) -> None:
        def repeat() -> None:
            while not self._context.stopping.wait(seconds):
                if self._in_charge:
                    with self._faults.catching(subject):
                        task()

        threading.Thread(target=repeat, name=subject, daemon=True).start()

    def _tick(self) -> float:
        """Start what is due. Returns the seconds until the next tick."""
        if time.monotonic() >= self._beat_at + _HEARTBEAT:
            self._lead()
        self._follow_clock()
        if not self._in_charge:
            return _TICK
        if time.monotonic() >= self._reloaded_at + _RELOAD:
            self._reload()
            runs.reap(self._store)
        self._launches = {name: launch for name, launch in self._launches.items() if not launch.is_over}
        stored, now = schedule.entries(self._store), self._store.clock()
        free = []
        for name, job in self._jobs.items():
            entry = stored.get(name) or Entry(name)
            if name not in self._launches and entry.ticket:
                node = self._nodes.get(str(entry.node), self._local)
                self._launch(job, entry, node, adopted=True)
            elif name not in self._launches:
                free.append((job, entry))
        if ready := [(job, entry) for job, entry in free if due.is_due(job, entry, now)]:
            self._start_due(ready, now)
        waits = (due.interval_end(job, entry, now) - now for job, entry in free)
        return min([_TICK, *(wait for wait in waits if wait > 0)])

    def _follow_clock(self) -> None:
        offset = self._store.clock() - time.monotonic()
        if self._in_charge and (seconds := self._clock_offset - offset) > _CLOCK_STEP:
            schedule.set_back(self._store, seconds)
            self._lead()
            _log.warning("the clock was set back by %.0f s; jobs keep their intervals", seconds)
        self._clock_offset = offset

    def _lead(self) -> None:
        answering = {node.name: node.is_up for node in self._crawlers}
        was_in_charge, self._in_charge = self._in_charge, schedule.lead(self._store, answering)
        self._beat_at = time.monotonic()
        fault = "another scheduler is in charge of this store, so this one stands by"
        self._faults.report(
            "standby", None if self._in_charge else fault, cleared="over; this scheduler has taken charge"
        )
        if self._in_charge and not was_in_charge:
            self._reloaded_at = float("-inf")

    def _reload(self) -> None:
        files, jobs = job_files(self._home), {}
        for name, file in files.items():
            before = self._files.get(name)
            self._faults.report(f"{name} is broken", file.error)
            if job := file.job or self._jobs.get(name):
                jobs[name] = job
            if file.job and (before is None or before.job != file.job):
                redaction.install(file.job, self._home)
                recipients.refresh(self._store, self._home, file.job)
                _log.info("%s: %s%s", name, "changed" if before else "loaded", ", paused" * file.job.paused)
        known = runs.job_states(self._store) if self._reloaded_at == float("-inf") else self._files
        gone = {name: self._home.jobs / f"{name}.toml" for name in known.keys() - files.keys()}
        recipients.note_deleted(self._store, gone)
        for name in self._files.keys() - files.keys():
            _log.info("%s: removed", name)
        self._files, self._jobs, self._reloaded_at = files, jobs, time.monotonic()

    def _start_due(self, ready: list[tuple[Job, Entry]], now: float) -> None:
        """Those asked for come first, then those that have waited longest."""
        ready.sort(key=lambda pair: (pair[1].requested_at is None, due.interval_end(pair[0], pair[1], now)))
        active, last, placed = runs.active(self._store), runs.last_finished(self._store), self._placement()
        for job, entry in ready:
            file = self._files[job.name]
            node = self._local if placement.reads_local_files(job) else placed.get(job.name)
            if job.name in active or node is None:
                continue
            if file.error and 0 <= time.time() - file.changed_at < _WRITING_SECONDS:
                continue
            slow = due.was_slow(last.get(job.name))
            others = [launch.occupant() for launch in self._launches.values() if launch.node is node]
            if not capacity.has_room(others, self._parallel, cores(), slow=slow):
                for name in () if slow else capacity.to_preempt(others, self._parallel):
                    self._launches[name].preempt()
                continue
            counted_from = due.counted_from(job, entry, now)
            if claimed := schedule.claim(self._store, entry, uuid.uuid4().hex, node.name, counted_from):
                self._launch(job, claimed, node, slow=slow, refusal=file.error)

    def _placement(self) -> Mapping[str, Node]:
        usable = [node for node in self._crawlers if node.is_up]
        if len(usable) == 1:
            return dict.fromkeys(self._jobs, usable[0])
        busy = {name: launch.node.name for name, launch in self._launches.items()}
        jobs = [job for job in self._jobs.values() if not placement.reads_local_files(job)]
        placed = placement.place(jobs, [node.name for node in usable], busy)
        return {name: self._nodes[node] for name, node in placed.items()}

    def _launch(self, job: Job, entry: Entry, node: Node, **options: Any) -> None:
        launch = Launch(self._context, job, entry, node, **options)
        launch.start()
        self._launches[job.name] = launch

    def _probe(self, node: Node) -> None:
        node.probe()
        self._faults.report(f"node {node.name}", node.fault, cleared="it answers again")

    def _collect(self) -> None:
        shipping.collect(self._store, self._home, self._jobs)

    def _inspect(self) -> None:
        for row in overview(self._home, self._store):
            if not row.overdue:
                fault = None
            elif row.active:
                fault = f"run {row.active.id} is far past its max_time"
                runs.request_stop(self._store, row.name)
            elif not any(node.is_up for node in self._crawlers):
                fault = "no node answers"
            else:
                fault = f"it waits for one of the {self._parallel} places; raise --parallel"
            self._faults.report(f"{row.name} is overdue", fault)
        bundles.keep_only(self._store, self._files)
