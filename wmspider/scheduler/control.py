"""Steering jobs from any process. Everything goes through the store and the job files."""

from __future__ import annotations

from wmspider.home import Home
from wmspider.job import JobError, load_job
from wmspider.store import Store
from wmspider.store.cluster import schedule
from wmspider.store.crawling import runs


def run_now(store: Store, name: str) -> bool:
    """Ask for one run, even of a paused job. Returns whether a scheduler is alive to start it."""
    schedule.request_run(store, name)
    return schedule.leader(store) is not None


def stop(store: Store, name: str) -> bool:
    """Stop the job's run, or withdraw the request for one. Returns whether there was either."""
    withdrawn = schedule.request_stop(store, name)
    return runs.request_stop(store, name) or withdrawn


def set_paused(home: Home, name: str, paused: bool) -> None:
    """Set `paused` in the job's file. A run under way is left to finish."""
    from wmspider.job.editing import update_fields

    try:
        job = load_job(home, name)
    except JobError as error:
        # A job with a faulty field can be paused too.
        update_fields(home.jobs / (error.path or name), {"paused": paused})
        return
    if job.paused != paused:
        update_fields(job.path, {"paused": paused})
