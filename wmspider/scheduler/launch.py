"""One run's process, watched from its launch until its end is on record."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.job.values import format_duration
from wmspider.scheduler import shipping
from wmspider.scheduler.faults import FaultLog
from wmspider.scheduler.rules import due, endings
from wmspider.scheduler.rules.capacity import Occupant
from wmspider.scheduler.scrapyd.client import LOCAL, Node, NodeError, Unreachable
from wmspider.store import Store, StoreError, processes
from wmspider.store.cluster import schedule
from wmspider.store.cluster.schedule import Entry
from wmspider.store.crawling import runs
from wmspider.store.crawling.runs import Run

SHUTDOWN_GRACE = 10.0
_log = logging.getLogger(__name__)
_POLL = 0.25
_START_UP = 3.0
# How long a process may yet show itself in the store when its node has lost sight of it.
_LOST_AFTER = 10.0
_KILL_WAIT = 5.0
# Some editors save a file by removing it first.
_DELETED_AFTER = 2.0
_NEVER = float("inf")


@dataclass(frozen=True, slots=True)
class Context:
    """What every launch of one scheduler shares. `wake` tells it that there may be room for a run.

    `timer` counts seconds, and unlike the store's clock is never set.
    """

    home: Home
    store: Store
    stopping: threading.Event
    wake: threading.Event
    timer: Callable[[], float] = time.monotonic


class Launch(threading.Thread):
    """A thread for each, so that no slow node, file or run can hold up another job.

    With `adopted`, an earlier scheduler has started the process. With a `refusal`, none is started.
    With `slow`, the run is expected to be.
    """

    def __init__(
        self,
        context: Context,
        job: Job,
        entry: Entry,
        node: Node,
        *,
        adopted: bool = False,
        slow: bool = False,
        refusal: str | None = None,
    ) -> None:
        super().__init__(name=f"launch {job.name}", daemon=True)
        self.node, self.is_over = node, False
        self._context, self._store, self._timer = context, context.store, context.timer
        self._job, self._entry, self._ticket = job, entry, str(entry.ticket)
        self._submitted, self._cause = adopted, refusal
        self._run: Run | None = None
        self._launched_at = self._seen_at = self._file_seen_at = self._timer()
        self._began_at = self._hung_at = self._stop_by = self._killed_at = _NEVER
        self._expected_slow = slow
        self._withdrawn = self._preempted = self._store_was_away = False

    def occupant(self) -> Occupant:
        age = max(0.0, self._timer() - self._began_at)
        long = age > due.SLOW_AFTER and not self._preempted
        return Occupant(
            self._job.name,
            age,
            starting=self._run is None and self._timer() < self._launched_at + _START_UP,
            slow=long or (self._expected_slow and not self._preempted),
            # Not if the job would have to wait for more than a place before it could carry on.
            preemptible=long and due.is_due(self._job, Entry(self._job.name), self._store.clock()),
        )

    def preempt(self) -> None:
        """Stop the run. Its job is due again at once, and counts as slow from then on."""
        self._preempted = True

    def run(self) -> None:
        faults = FaultLog()
        while not self.is_over:
            with faults.catching(self._job.name):
                self.step()
            if not self.is_over:
                self._wait()
        self._context.wake.set()

    def _wait(self) -> None:
        """Look often while a change is near, and seldom during a long crawl."""
        if self._run and self._run.state == "running" and not self._context.stopping.is_set():
            age = self._timer() - self._launched_at
            self._context.stopping.wait(min(1.0, _POLL + age / 10))
        else:
            time.sleep(_POLL)

    def step(self) -> None:
        """Look at the process once, and act on what has changed."""
        try:
            self._step()
        except StoreError:
            self._store_was_away = True
            raise

    def _step(self) -> None:
        if not self._submitted:
            return self._submit()
        try:
            state = self.node.state(self._ticket)
        except NodeError:
            state = None
        now = self._timer()
        self._read_run(state, now)
        if state == "finished" or now > self._killed_at + _KILL_WAIT:
            return self._finish(lost=False)
        if state is not None:
            self._seen_at = now
        elif self._is_gone(now):
            return self._finish(lost=self._killed_at == _NEVER)
        self._forward_stop(now)
        if self._run and self._run.state == "died" and state == "running":
            self._hung_at = min(self._hung_at, now + _KILL_WAIT)
        if now > min(self._hung_at, self._stop_by):
            self._kill(now)
        return None

    def _is_gone(self, now: float) -> bool:
        """Only the store can tell, once the node has lost sight of the process or is itself away."""
        if self._run:
            return self._run.state != "running"
        return self._withdrawn or now > self._seen_at + _LOST_AFTER

    def _submit(self) -> None:
        try:
            if self._cause is None:
                self.node.schedule(self._ticket, *self._arguments())
        except Unreachable as error:
            if self.node.name != LOCAL:  # only other nodes are probed, and so ever come back into use
                self.node.is_up, self.node.fault = False, error.cause
        except NodeError as error:
            self._cause = f"node {self.node.name} refused the run: {error}"
        except WmspiderError as error:
            self._cause = str(error)
        if self._cause:
            return self._finish(lost=False)
        self._submitted, self._seen_at = True, self._timer()
        return None

    def _arguments(self) -> tuple[dict[str, str], dict[str, str]]:
        """The spider's arguments and settings. They show in process lists, so they hold no secret."""
        if self.node.name == LOCAL:
            return {"job": self._job.name}, {}
        home = self._context.home
        bundle = shipping.publish(self._store, home, self._job)
        settings = {"WMSPIDER_CHANNELS": "email,notify", "WMSPIDER_MAIL_FROM": home.mail_from}
        return {"job": self._job.name, "_bundle": bundle}, settings

    def _read_run(self, state: str | None, now: float) -> None:
        run = runs.with_ticket(self._store, self._job.name, self._ticket)
        earlier, self._run = self._run, run
        if run and not earlier:
            self._began_at = now - max(0.0, self._store.clock() - run.started_at)
            self._context.wake.set()
            self._hung_at = now + self._job.max_time + due.GRACE
        elif state == "running" and self._hung_at == _NEVER:
            self._hung_at = now + due.LOADING_LIMIT

    def _forward_stop(self, now: float) -> None:
        if self._job.path.exists():
            self._file_seen_at = now
        shutdown = self._context.stopping.is_set()
        asked = schedule.entry(self._store, self._job.name).stop_requested
        unwanted = asked or now > self._file_seen_at + _DELETED_AFTER
        if not (shutdown or unwanted or self._preempted):
            return
        self._preempted &= not unwanted
        self._withdrawn = True
        # Not by a signal: the run may have had one already, and a second makes Scrapy abort.
        if self._run and self._run.state == "running" and not self._run.stop_requested:
            runs.request_stop(self._store, self._job.name)
        grace = 0 if self._run is None else SHUTDOWN_GRACE if shutdown else due.GRACE
        self._stop_by = min(self._stop_by, now + grace - 0.001)

    def _kill(self, now: float) -> None:
        self._killed_at = min(self._killed_at, now)
        if not self._withdrawn:
            self._cause = self._cause or self._how_it_hung()
        with suppress(NodeError):
            self.node.kill(self._ticket)
        if self._run:
            # A process that outlived its scrapyd has nobody else to end it.
            processes.kill(self._run.host, self._run.process)

    def _how_it_hung(self) -> str:
        if self._run is None:
            return f"the run had not begun after {format_duration(due.LOADING_LIMIT)}, and was killed"
        if self._run.state == "died":
            return "the run fell silent, and was killed"
        limit = format_duration(self._job.max_time)
        return f"the run hung, and was killed {due.GRACE:.0f} s after its max_time of {limit}"

    def _finish(self, *, lost: bool) -> None:
        """Put the run's end on record if its process could not, and free the job."""
        name, shutdown = self._job.name, self._context.stopping.is_set()
        run = runs.with_ticket(self._store, name, self._ticket)
        cut_short = run is None or run.state in ("running", "died")
        if run is None:
            if not (lost or shutdown or self._withdrawn or self._another_run_came_first()):
                began = self._entry.launched_at or self._store.clock()
                runs.record_failure(self._store, name, self._ticket, self.node.name, began, self._explain())
                runs.trim(self._store, name, self._job.keep_runs)
        elif cut_short and (self._withdrawn or shutdown):
            runs.record_death(self._store, run, "the run was asked to stop, and had to be killed", "stopped")
        elif cut_short:
            cause = f"node {self.node.name} went away during the run" if lost else self._explain()
            runs.record_death(self._store, run, cause, "died")
        elif self._preempted and run.state == "stopped":
            runs.annotate(self._store, run, "gave its place to a quicker job; the next run carries on")
        again = self._is_due_again(run, cut_short=cut_short, lost=lost)
        if again and self.node.name != LOCAL:
            self.node.probe()
        schedule.release(self._store, self._entry, again=again)
        self.is_over = True
        _log_end(runs.with_ticket(self._store, name, self._ticket))

    def _is_due_again(self, run: Run | None, *, cut_short: bool, lost: bool) -> bool:
        """Whether the run ended early through no fault of its job, and nobody wished it to."""
        state = run.state if run else None
        if self._context.stopping.is_set() or self._preempted:
            return cut_short or state == "stopped"
        if self._withdrawn:
            return False
        node_shut_down = run and state == "stopped" and not run.stop_requested and self.node.name != LOCAL
        return bool(node_shut_down or (lost and cut_short) or (run and self._deserves_retry(run)))

    def _deserves_retry(self, run: Run) -> bool:
        """A crash, or a database that was away. Only the first in a row, since it may be the job's doing."""
        crashed = run.state in ("running", "died") and self._killed_at == _NEVER
        store_failed = run.state == "failed" and self._store_was_away
        return (crashed or store_failed) and runs.job_states(self._store)[run.job].failures == 1

    def _another_run_came_first(self) -> bool:
        """Such as one started from a shell, which makes this one's refusal no failure."""
        since = self._entry.launched_at or 0
        others = runs.history(self._store, self._job.name, 1)
        return self._submitted and any(run.process and (run.finished_at or _NEVER) > since for run in others)

    def _explain(self) -> str:
        cause = self._cause or endings.explain(*self.node.outcome(self._ticket), self.node.name)
        return redact(cause, self._job, self._context.home)


def _log_end(run: Run | None) -> None:
    if run is None:
        return
    if run.state in ("failed", "died"):
        _log.warning("%s: run %d %s: %s", run.job, run.id, run.state, run.note)
    else:
        counts = f"pages: {run.counts.pages}, new mentions: {run.counts.mentions}"
        _log.info("%s: run %d %s; %s", run.job, run.id, run.state, counts)
