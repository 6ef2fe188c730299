"""Getting a job's files to another node, and its runs' logs and feeds back."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from wmspider.alerts import templating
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


def publish(store: Store, home: Home, job: Job) -> str:
    """Put all that a node needs for the job into the store, and return the bundle's digest."""
    paths = list(_query_files(home, job))
    if job.alarm.templates:
        paths += [job.alarm.templates, *templating.files(job.alarm.templates).values()]
    return bundles.publish(store, home, job, paths)


def _query_files(home: Home, job: Job) -> Iterable[Path]:
    known = _known.get(job.path)
    if known is None or known != _versions(known):
        named = _versions(path for path in (job.path, job.unitex_folder, job.repository) if path)
        known = _known[job.path] = _versions(_ask_matcher(home, job)) | named
    return (path for path, version in known.items() if version is not None)


def _versions(paths: Iterable[Path]) -> _Versions:
    return {path: path.stat().st_ctime_ns if path.exists() else None for path in paths}


def _ask_matcher(home: Home, job: Job) -> list[Path]:
    """Only the matcher knows the subgraphs. It is built in a process of its own, being slow and large."""
    command = [sys.executable, "-m", __name__, job.name]
    try:
        done = subprocess.run(
            command, env=run_environment(home), capture_output=True, timeout=due.LOADING_LIMIT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WmspiderError(f"cannot list the job's files: {error}", path=job.path) from None
    if done.returncode:
        raise WmspiderError(done.stderr.decode(errors="replace").strip()[-2000:] or "cannot load the query")
    return [Path(path) for path in json.loads(done.stdout)]


def _print_files(name: str) -> None:
    home = Home.find()
    try:
        job = load_job(home, name)
        files = build_matcher(job, home)[0].files if job.has_query else ()
    except WmspiderError as error:
        sys.exit(str(error))
    print(json.dumps([os.path.abspath(path) for path in files]))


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
    _print_files(sys.argv[1])
