"""Folders and mailboxes: the documents of a job that has no `url`."""

from __future__ import annotations

import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, blame
from wmspider.sources import folder, mailbox, maildir, mbox
from wmspider.sources.results import Failed, Fetched, Ignored, Postponed, Result, Unchanged
from wmspider.store import Store
from wmspider.store.crawling import runs

__all__ = ["Failed", "Fetched", "Ignored", "Postponed", "Result", "Unchanged", "check_source", "documents"]


def check_source(job: Job) -> None:
    """Raise JobError if the job's folder or mailbox is not there. No network is used."""
    try:
        if job.folder:
            folder.check(job.folder)
        elif isinstance(job.mailbox, Path):
            _open_mailbox(job).close()
        elif job.mailbox:
            from wmspider.sources.imap import Account

            Account.parse(job.mailbox)
    except WmspiderError as error:
        raise blame(job, "folder" if job.folder else "mailbox", str(error)) from None


def documents(
    job: Job, store: Store, revision: str, home: Home | None = None
) -> Generator[Result, None, None]:
    """What is new or changed, up to `max_pages`. Blocks; raises WmspiderError if the source cannot be read.

    A document last read under another `revision` is due again.
    """
    state = runs.job_states(store).get(job.name)
    if job.baseline and not (state and state.baselined):
        # What a baseline left unread would alert in later runs as if it were new.
        job = job.model_copy(update={"max_pages": sys.maxsize})
    if job.folder:
        yield from folder.documents(job, store, revision, home or Home(job.path.parent.parent))
    else:
        with closing(_open_mailbox(job)) as box:
            yield from mailbox.documents(box, job, store, revision)


def _open_mailbox(job: Job) -> mailbox.Mailbox:
    if isinstance(job.mailbox, Path):
        return (maildir.Maildir if job.mailbox.is_dir() else mbox.Mbox)(job.mailbox, job.max_size)
    from wmspider.sources.imap import Account, Imap

    assert job.mailbox and job.password
    return Imap(Account.parse(job.mailbox), job.password.reveal(), job.timeout, job.max_size)
