"""Deleting a job's or a topic's file, with all that must end with it."""

from __future__ import annotations

from pathlib import Path

from wmspider.alerts import delivery, recipients
from wmspider.alerts.topics import register
from wmspider.errors import Message, WmspiderError
from wmspider.scheduler import control
from wmspider.scheduler.overview import JobOverview
from wmspider.store.clips import topics
from wmspider.store.delivery.outbox import topic_key
from wmspider.web.context import centre, job_file
from wmspider.web.editor import uploads


def delete_job(row: JobOverview) -> None:
    """Its mentions stay. Its waiting alerts are cancelled."""
    home, store = centre().home, centre().store
    if row.job:
        recipients.refresh(store, home, row.job)  # A run under way may queue more for them.
    _unlink(job_file(row.name))
    delivery.cancel_all(store, row.name)
    control.stop(store, row.name)


def delete_topic(path: Path) -> None:
    """Its clips stay, for staff only. Its waiting alerts are cancelled."""
    home, store = centre().home, centre().store
    register(store, home)
    _unlink(path)
    register(store, home)  # at once, or the next new topic could pass for this one renamed
    delivery.cancel_all(store, topic_key(path.stem))
    topics.end_access(store, path.stem)


def _unlink(path: Path) -> None:
    uploads.sweep(centre().home)
    try:
        path.unlink()
    except OSError as error:
        raise WmspiderError(Message("cannot be deleted: {cause}", cause=error.strerror), path=path) from None
