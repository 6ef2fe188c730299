"""Backfills that go on after their request, one at a time and in short steps.

Each topic's latest is noted in a file, so that one which a restart has cut off is not taken for done.
"""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import editing
from wmspider.job.topic import load_topic
from wmspider.store import Store
from wmspider.store.archive.articles import Cursor
from wmspider.web import bounded

if TYPE_CHECKING:
    from wmspider.store.archive.finding import ArchiveSearch, Examined

_LONGEST_STEP = 300  # seconds
_TURN, _CHANGING = threading.Lock(), threading.RLock()


@dataclass(frozen=True, slots=True)
class Progress:
    """Of `total` candidates, those down to the cursor `after` are `read`."""

    since: float | None
    state: Literal["queued", "running", "done", "stopped", "failed", "died"] = "queued"
    total: int = 0
    read: int = 0
    found: int = 0
    made: int = 0
    undecided: int = 0
    after: Cursor | None = None
    error: str = ""

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running")


def _file(home: Home, name: str) -> Path:
    return home.var / "backfills" / f"{name}.json"


class _Backfill(threading.Thread):
    def __init__(self, home: Home, name: str, since: float | None, step_seconds: float) -> None:
        super().__init__(daemon=True)
        self._home, self._topic, self._seconds = home, name, step_seconds
        self._digest = editing.digest(home.topic_files()[name])
        self.must_stop = threading.Event()
        self._note(Progress(since))

    def _note(self, progress: Progress) -> None:
        self._progress = progress
        editing.write_text(_file(self._home, self._topic), json.dumps(asdict(progress)))

    def run(self) -> None:
        try:
            while self._progress.is_active and not self.must_stop.is_set():
                if _TURN.acquire(timeout=0.2):
                    try:
                        self._take_steps()
                    finally:
                        _TURN.release()
        except WmspiderError as error:
            self._note(replace(self._progress, state="failed", error=str(error)))
        if self._progress.is_active:
            self._note(replace(self._progress, state="stopped"))

    def _take_steps(self) -> None:
        with closing(bounded.Resident()) as process:
            while self._progress.is_active and not self.must_stop.is_set():
                asked = self._home, self._topic, self._digest, self._progress, self._seconds
                self._note(process.call(_LONGEST_STEP, _step, *asked))


_STARTED: dict[Path, _Backfill] = {}


def start(home: Home, name: str, since: float | None, step_seconds: float = 2) -> None:
    """It takes the place of the topic's earlier one."""
    with _CHANGING:
        stop(home, name)
        _STARTED[_file(home, name)] = thread = _Backfill(home, name, since, step_seconds)
        thread.start()


def stop(home: Home, name: str) -> None:
    """Returns once it can make no more clips."""
    if thread := _STARTED.get(_file(home, name)):
        thread.must_stop.set()
        thread.join()


def forget(home: Home, name: str) -> None:
    with _CHANGING:
        stop(home, name)
        _file(home, name).unlink(missing_ok=True)


def latest(home: Home, name: str) -> Progress | None:
    with _CHANGING, suppress(OSError, ValueError, TypeError):
        is_alive = (thread := _STARTED.get(_file(home, name))) and thread.is_alive()
        progress = Progress(**json.loads(_file(home, name).read_bytes()))
        return replace(progress, state="died") if progress.is_active and not is_alive else progress
    return None


def _step(home: Home, name: str, digest: str, before: Progress, seconds: float) -> Progress:
    from wmspider.run.topics.backfill import backfill

    path = home.topic_files().get(name)
    if not path or editing.digest(path) != digest:
        raise WmspiderError(Message("the topic was changed meanwhile"))
    total, read, after = before.total, before.read, None

    def examine(search: ArchiveSearch) -> Iterator[Examined]:
        nonlocal total, read, after
        total, end = total or search.count_candidates(), time.monotonic() + seconds
        for each in search.examine(before.after):
            read += 1
            yield each
            if time.monotonic() >= end:
                after = each.article.cursor
                return

    with Store.open(home) as store:
        done = backfill(store, home, load_topic(home, name), before.since, examine=examine)
    found, made, undecided = before.found + done.found, before.made + done.made, len(done.undecided)
    state: Literal["running", "done"] = "running" if after else "done"
    return Progress(
        before.since, state, max(total, read), read, found, made, before.undecided + undecided, after
    )
