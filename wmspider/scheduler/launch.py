"""One run's process, watched from its launch until its end is on record."""

from __future__ import annotations

import logging
import re
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from wmspider.alerts.redaction import redact
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.job.values import format_duration
from wmspider.scheduler import due, shipping
from wmspider.scheduler.faults import Faults
from wmspider.scheduler.nodes import LOCAL, Node, NodeError, Outcome, Unreachable
from wmspider.store import Store, processes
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
_ROUTINE_LINE = re.compile(r"\d{4}-\d\d-\d\d \S+ .*\b(DEBUG|INFO)\b|[\s{\[]|Traceback ")


@dataclass(frozen=True, slots=True)
class Context:
    """What every launch of one scheduler shares. `wake` tells it that there may be room for a run."""

    home: Home
    store: Store
    stopping: threading.Event
    wake: threading.Event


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
        self.job_name, self.node, self.is_over, self.gives_way = job.name, node, False, False
        self._context, self._store = context, context.store
        self._job, self._entry, self._ticket = job, entry, str(entry.ticket)
        self._submitted, self._cause = adopted, refusal
        self._run: Run | None = None
        self._launched_at = self._seen_at = self._file_seen_at = time.monotonic()
        self._hung_at = self._stop_by = self._killed_at = _NEVER
        self._expected_slow = slow
        self._withdrawn = False

    @property
    def is_starting(self) -> bool:
        """Whether the process is likely to be using a whole core to load its code."""
        return self._run is None and time.monotonic() < self._launched_at + _START_UP

    @property
    def age(self) -> float:
        """Seconds since the run began, its query loaded."""
        return self._store.clock() - run.started_at if (run := self._run) else 0.0

    @property
    def is_slow(self) -> bool:
        return self._expected_slow or self.age > due.SLOW_AFTER

    @property
    def can_give_way(self) -> bool:
        """Not if the job would have to wait for more than a place before it could carry on."""
        return not self.gives_way and due.is_due(self._job, Entry(self.job_name), self._store.clock())

    def give_way(self) -> None:
        """Stop the run. Its job is due again at once."""
        self.gives_way = True

    def run(self) -> None:
        faults = Faults()
        while not self.is_over:
            with faults.survived(self._job.name):
                self._step()
            if not self.is_over:
                self._rest()
        self._context.wake.set()

    def _rest(self) -> None:
        """Look often while a change is near, and seldom during a long crawl."""
        if self._run and self._run.state == "running" and not self._context.stopping.is_set():
            age = time.monotonic() - self._launched_at
            self._context.stopping.wait(min(1.0, _POLL + age / 10))
        else:
            time.sleep(_POLL)

    def _step(self) -> None:
        if not self._submitted:
            return self._submit()
        try:
            state = self.node.state(self._ticket)
        except NodeError:
            state = None
        now = time.monotonic()
        self._read_run(state, now)
        if state == "finished" or now > self._killed_at + _KILL_WAIT:
            return self._settle(lost=False)
        if state is not None:
            self._seen_at = now
        elif self._is_gone(now):
            return self._settle(lost=self._killed_at == _NEVER)
        self._pass_on_stop(now)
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
                self.node.fault = error.cause
        except NodeError as error:
            self._cause = f"node {self.node.name} refused the run: {error}"
        except WmspiderError as error:
            self._cause = str(error)
        if self._cause:
            return self._settle(lost=False)
        self._submitted, self._seen_at = True, time.monotonic()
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
        begun = run is not None and self._run is None
        self._run = run
        if begun:
            self._context.wake.set()
            self._hung_at = now + self._job.max_time + due.GRACE
        elif state == "running" and self._hung_at == _NEVER:
            self._hung_at = now + due.LOADING_LIMIT

    def _pass_on_stop(self, now: float) -> None:
        if self._job.path.exists():
            self._file_seen_at = now
        shutdown = self._context.stopping.is_set()
        asked = schedule.entry(self._store, self._job.name).stop_requested
        unwanted = asked or now > self._file_seen_at + _DELETED_AFTER
        if not (shutdown or unwanted or self.gives_way):
            return
        self.gives_way &= not unwanted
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

    def _settle(self, *, lost: bool) -> None:
        """Put the run's end on record if its process could not, and free the job."""
        name, shutdown = self._job.name, self._context.stopping.is_set()
        run = runs.with_ticket(self._store, name, self._ticket)
        cut_short = run is None or run.state in ("running", "died")
        if run is None:
            if not (lost or shutdown or self._withdrawn or self._was_beaten()):
                began = self._entry.launched_at or self._store.clock()
                runs.record_failure(self._store, name, self._ticket, self.node.name, began, self._explain())
                runs.trim(self._store, name, self._job.keep_runs)
        elif cut_short and (self._withdrawn or shutdown):
            runs.record_death(self._store, run, "the run was asked to stop, and had to be killed", "stopped")
        elif cut_short:
            cause = f"node {self.node.name} went away during the run" if lost else self._explain()
            runs.record_death(self._store, run, cause, "died")
        elif self.gives_way and run.state == "stopped":
            runs.annotate(self._store, run, "gave its place to a quicker job; the next run carries on")
        again = self._is_owed_again(run, cut_short=cut_short, lost=lost)
        if again and self.node.name != LOCAL:
            self.node.probe()
        schedule.release(self._store, self._entry, again=again)
        self.is_over = True
        _log_end(runs.with_ticket(self._store, name, self._ticket))

    def _is_owed_again(self, run: Run | None, *, cut_short: bool, lost: bool) -> bool:
        """Whether the run ended early through no fault of its job, and nobody wished it to."""
        state = run.state if run else None
        if self._context.stopping.is_set() or self.gives_way:
            return cut_short or state == "stopped"
        if self._withdrawn:
            return False
        node_shut_down = run and state == "stopped" and not run.stop_requested and self.node.name != LOCAL
        return bool(node_shut_down or (lost and cut_short) or (run and self._deserves_retry(run)))

    def _deserves_retry(self, run: Run) -> bool:
        """A crash, or a database that was away. Only the first in a row, since it may be the job's doing."""
        crashed = run.state in ("running", "died") and self._killed_at == _NEVER
        store_failed = run.state == "failed" and (run.note or "").startswith(self._store.name)
        return (crashed or store_failed) and runs.job_states(self._store)[run.job].failures == 1

    def _was_beaten(self) -> bool:
        """Whether somebody else's run took the job first, which is no failure."""
        since = self._entry.launched_at or 0
        rivals = runs.history(self._store, self._job.name, 1)
        return self._submitted and any(run.process and (run.finished_at or _NEVER) > since for run in rivals)

    def _explain(self) -> str:
        cause = self._cause or explain(self.node.outcome(self._ticket), self.node.name)
        return redact(cause, self._job, self._context.home)


def explain(outcome: Outcome, node: str) -> str:
    """Why a process ended without finishing its run, in a few lines."""
    if outcome.status is not None and outcome.status < 0:
        hint = ", perhaps for want of memory" if outcome.status == -9 else ""
        number = -outcome.status
        return f"the run's process was ended by signal {number} ({signal.strsignal(number)}){hint}"
    lines = [line for line in outcome.output.splitlines() if line and not _ROUTINE_LINE.match(line)]
    if lines:
        return "\n".join(lines[-1:] if "Traceback " in outcome.output else lines[-7:])
    if outcome.status is None:
        return f"the run's process ended without finishing; the output of scrapyd on node {node} may say why"
    return f"the run's process ended without finishing, with exit status {outcome.status}"


def _log_end(run: Run | None) -> None:
    if run is None:
        return
    if run.state in ("failed", "died"):
        _log.warning("%s: run %d %s: %s", run.job, run.id, run.state, run.note)
    else:
        counts = run.counts
        _log.info(
            "%s: run %d %s; pages: %d, new mentions: %d",
            run.job,
            run.id,
            run.state,
            counts.pages,
            counts.mentions,
        )
