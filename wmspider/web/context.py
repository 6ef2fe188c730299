"""What every view works on."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from flask import abort, current_app

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.scheduler.overview import JobOverview, overview
from wmspider.store import Store, erasure
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs


@dataclass(frozen=True, slots=True)
class Centre:
    home: Home
    store: Store


def centre() -> Centre:
    found: Centre = current_app.extensions["wmspider"]
    return found


def job_file(name: str) -> Path:
    """The file of the job that a URL names. Only listed files are found, so no name leads elsewhere."""
    return centre().home.job_files().get(name) or abort(404)


def topic_file(name: str) -> Path:
    return centre().home.topic_files().get(name) or abort(404)


def overview_of(name: str) -> JobOverview:
    rows = overview(centre().home, centre().store)
    return next((row for row in rows if row.name == name), None) or abort(404)


def require_known(job: str | None) -> None:
    """A misspelt name must not look like a job that has found nothing."""
    if job and job not in centre().home.job_files() and job not in runs.job_states(centre().store):
        abort(404, f"There is no job {job!r}.")


def is_running(job: str) -> bool:
    """A run that is only starting counts too."""
    runs.reap(centre().store)
    return job in runs.active(centre().store) or bool(schedule.entry(centre().store, job).ticket)


def erase_job(job: str) -> None:
    """Remove all that is left of a deleted job. Raises WmspiderError while its last run goes on."""
    if is_running(job):
        raise WmspiderError(Message("the deleted job's last run is still ending; try again in a moment"))
    erasure.erase(centre().store, job)
    shutil.rmtree(centre().home.var / "runs" / job, ignore_errors=True)
