"""When a known last-level page is due again. Times are seconds since the epoch."""

from __future__ import annotations

import hashlib
import math
import zlib
from collections.abc import Sequence

from wmspider.items import Fault
from wmspider.job import Job
from wmspider.job.values import DAY
from wmspider.store.crawling.pages import PageState

_PROSE = 120  # characters: longer than menus, headlines and counters


def text_hash(texts: Sequence[str]) -> bytes:
    """A hash of all the text, then a mark of its prose and length by which the store dates changes.

    A list of the most read headlines changes all day long, and would keep every page from backing off.
    It keeps its number of blocks, which a growing thread of short posts does not.
    """
    whole = hashlib.blake2b("\n".join(texts).encode(), digest_size=16).digest()
    prose = "\n".join([text for text in texts if len(text) >= _PROSE]).encode()
    return whole + (zlib.crc32(prose, len(texts)).to_bytes(4) if prose else whole[:4])


NO_TEXT_HASH = text_hash(())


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


def is_final(page: PageState | None, fault: Fault) -> bool:
    """Whether a file that gave no text is remembered like a page. A damaged one gets three runs first."""
    if fault is Fault.DAMAGED:
        return page is not None and (page.failures >= 2 or page.text_hash == NO_TEXT_HASH)
    return fault is Fault.NOT_TEXT
