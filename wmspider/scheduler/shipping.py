"""Getting a job's files and the topics to another node, and its runs' logs and feeds back."""

from __future__ import annotations

import json
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from wmspider.alerts import templating
from wmspider.alerts.topics import register
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, build_matcher, load_job
from wmspider.run import artifacts
from wmspider.scheduler.environment import run_environment
from wmspider.scheduler.rules import due
from wmspider.store import Store
from wmspider.store.cluster import bundles, run_files

_Versions = dict[Path, int | None]
# By job file: the files that its query was last built from.
_known: dict[Path, _Versions] = {}
_LOOK_AGAIN = 30.0  # seconds, for the files that a broken topic lacks


class _Published(NamedTuple):
    topics: _Versions
    named: _Versions
    until: float


_published: WeakKeyDictionary[Store, _Published] = WeakKeyDictionary()
_topics_lock = threading.Lock()


def publish(store: Store, home: Home, job: Job) -> str:
    """Put all that a node needs for the job into the store, and return the bundle's digest."""
    _publish_topics(store, home)
    paths = list(_query_files(home, job))
    if job.alarm.templates:
        paths += [job.alarm.templates, *templating.files(job.alarm.templates).values()]
    return bundles.publish(store, home, job, paths)


def _publish_topics(store: Store, home: Home) -> None:
    """It takes a process, and so is done only when a file has changed, or may have come to mend a topic."""
    with _topics_lock:
        files, last = list(home.topic_files().values()), _published.get(store)
        versions = _versions(files)
        if (
            last
            and last.topics == versions
            and last.named == _versions(last.named)
            and time.monotonic() < last.until
        ):
            return
        register(store, home)
        named, is_whole = json.loads(_ask(home, home.topics)) if files else ([], True)
        paths = _versions(map(Path, named))
        bundles.publish_topics(store, home, files, paths)
        _published[store] = _Published(
            versions, paths, math.inf if is_whole else time.monotonic() + _LOOK_AGAIN
        )


def _query_files(home: Home, job: Job) -> Iterable[Path]:
    known = _known.get(job.path)
    if known is None or known != _versions(known):
        named = _versions(path for path in (job.path, job.unitex_folder, job.repository) if path)
        known = _known[job.path] = _versions(map(Path, json.loads(_ask(home, job.path, job.name)))) | named
    return (path for path, version in known.items() if version is not None)


def _versions(paths: Iterable[Path]) -> _Versions:
    return {path: path.stat().st_ctime_ns if path.exists() else None for path in paths}


def _ask(home: Home, file: Path, *job: str) -> bytes:
    """Only the matcher knows the subgraphs. It is built in a process of its own, being slow and large."""
    command = [sys.executable, "-m", __name__, *job]
    try:
        done = subprocess.run(
            command, env=run_environment(home), capture_output=True, timeout=due.LOADING_LIMIT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WmspiderError(f"cannot list the job's files: {error}", path=file) from None
    if done.returncode:
        raise WmspiderError(done.stderr.decode(errors="replace").strip()[-2000:] or "cannot load the query")
    return done.stdout


def _print_files(name: str) -> None:
    home = Home.find()
    try:
        job = load_job(home, name)
        files = build_matcher(job, home)[0].files if job.has_query else ()
    except WmspiderError as error:
        sys.exit(str(error))
    print(json.dumps([os.path.abspath(path) for path in files]))


def _print_topics_files() -> None:
    from wmspider.search.topics import TopicSet

    home = Home.find()
    topics = TopicSet(home)
    named = {
        os.path.normpath(home.topics / path) for each in topics.summaries.values() for path in each.files
    }
    print(json.dumps([sorted(named), not topics.broken]))


def collect(store: Store, home: Home, jobs: Mapping[str, Job]) -> None:
    """Write what nodes have sent of their runs' files where a run on this machine would have."""

    def keep(piece: run_files.Piece) -> None:
        if piece.job not in jobs:
            return
        where = artifacts.log_path if piece.suffix == ".log" else artifacts.feed_path
        path = where(home, piece.job, piece.run_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Never truncated, and written by position: a piece may come twice, or the node may share this home.
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            file.seek(piece.position)
            file.write(piece.data)
        if piece.position == 0:
            artifacts.trim(home, piece.job, jobs[piece.job].keep_runs)

    run_files.receive(store, keep)


if __name__ == "__main__":
    if sys.argv[1:]:
        _print_files(sys.argv[1])
    else:
        _print_topics_files()
