"""The processor time for the search of one page. Once a search was cut short, more time makes pages due."""

from __future__ import annotations

from wmspider.job import Job
from wmspider.store import Store
from wmspider.store.crawling import bookmarks, pages

_SHARE, _LEAST = 0.1, 40.0  # of max_time; seconds
_CUT = "search cut after"  # the least seconds that proved too few since the last raise
_RAISES = "search time raises"


def seconds(job: Job) -> float:
    return max(_SHARE * job.max_time, _LEAST)


def count_raises(store: Store, job: Job) -> int:
    """How often a run has had more time than a search was cut at, the run that now begins included."""
    raises = int(pages.bookmark(store, job.name, _RAISES) or 0)
    if seconds(job) > float(pages.bookmark(store, job.name, _CUT) or "inf"):
        raises += 1
        bookmarks.put(store, job.name, {_RAISES: str(raises), _CUT: "inf"})
    return raises


def note_cut(store: Store, job: Job) -> None:
    bookmarks.put(store, job.name, {_CUT: repr(seconds(job))})
