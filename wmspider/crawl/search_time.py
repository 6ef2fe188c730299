"""The processor time for the search of one page. Once a search was cut short, more time makes pages due."""

from __future__ import annotations

from wmspider.job import Job
from wmspider.store import Store, bookmarks, pages

_SHARE, _LEAST = 0.1, 40.0  # of max_time; seconds
_MARK = "search cut after"  # the least seconds that proved too few


def seconds(job: Job) -> float:
    return max(_SHARE * job.max_time, _LEAST)


def is_raised(store: Store, job: Job) -> bool:
    """Whether the job now allows more time than a search was once cut at."""
    cut = pages.bookmark(store, job.name, _MARK)
    return cut is not None and seconds(job) > float(cut)


def note_cut(store: Store, job: Job) -> None:
    if not is_raised(store, job):
        bookmarks.put(store, job.name, {_MARK: repr(seconds(job))})
