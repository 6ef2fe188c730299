"""The processor time for the search of one page. Once a search was cut short, more time makes pages due."""

from __future__ import annotations

from wmspider.job import Job
from wmspider.store import Store
from wmspider.store.crawling import bookmarks, pages

_SHARE, _LEAST = 0.1, 40.0  # of max_time; seconds
_CUT = "search cut after"  # the least seconds that proved too few since the last raise
_GENERATION = "search time raises"


def seconds(job: Job) -> float:
    return max(_SHARE * job.max_time, _LEAST)


def bump_search_generation(store: Store, job: Job) -> int:
    """Store a new generation if the time limit grew since a search timed out. Returns the current one."""
    generation = int(pages.bookmark(store, job.name, _GENERATION) or 0)
    if seconds(job) > float(pages.bookmark(store, job.name, _CUT) or "inf"):
        generation += 1
        bookmarks.put(store, job.name, {_GENERATION: str(generation), _CUT: "inf"})
    return generation


def note_cut(store: Store, job: Job) -> None:
    bookmarks.put(store, job.name, {_CUT: repr(seconds(job))})
