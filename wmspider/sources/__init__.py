"""Folders and mailboxes: the documents of a job that has no `url`."""

from __future__ import annotations

from collections.abc import Generator

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, blame
from wmspider.sources.results import Faulty, Fetched, Passed, Result
from wmspider.store import Store

__all__ = ["Faulty", "Fetched", "Passed", "Result", "check_source", "documents"]


def check_source(job: Job) -> None:
    """Raise JobError if the job's folder or mailbox is not there. No network is used."""
    if job.folder and not job.folder.is_dir():
        raise blame(job, "folder", f"{job.folder} is not a folder")


def documents(
    job: Job, store: Store, revision: str, home: Home | None = None
) -> Generator[Result, None, None]:
    """What is new or changed, up to `max_pages`. Blocks; raises WmspiderError if nothing can be read."""
    raise WmspiderError("folders and mailboxes cannot be read yet")
