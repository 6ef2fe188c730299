"""When a known last-level page is due again. Times are seconds since the epoch."""

from __future__ import annotations

import math

from wmspider.job import Job
from wmspider.job.values import DAY
from wmspider.store.crawling.pages import PageState


def due_at(page: PageState, job: Job, revision: str) -> float:
    """Under "auto", a page waits as long again as it has been seen unchanged."""
    if page.failures or page.revision != revision:
        return page.checked_at
    if job.revisit == "never":
        return math.inf
    wait = min(page.checked_at - page.changed_at, DAY) if job.revisit == "auto" else job.revisit
    # A page that is due seconds after a run has passed it would otherwise wait a whole interval more.
    return page.checked_at + wait - min(job.interval / 2, wait / 10)


def is_due(page: PageState, job: Job, revision: str, now: float, updated: float = 0) -> bool:
    """`updated` is when the site says that the page changed. A time still to come is not believed yet."""
    if job.revisit == "auto" and page.checked_at < updated <= now:
        return True
    return now < page.checked_at or due_at(page, job, revision) <= now  # the clock may have been set back
