"""When a known page is due again, and when its validators are believed. Times are seconds since the epoch."""

from __future__ import annotations

import hashlib
import math
import zlib
from collections.abc import Sequence
from email.utils import mktime_tz, parsedate_tz

from wmspider.items import Fault
from wmspider.job import Job
from wmspider.job.values import DAY
from wmspider.store.crawling.pages import PageState

_HOUR = 3600
_IN_DOUBT = 2 * DAY  # for so long, a page that may have been a notice is checked with no link to it
MISREAD_FOR = 30 * DAY  # and for so long, one that gave no text is read again once the job has changed
_TRIES = 24  # on every run; after that once a day, unless the page is gone
_TRIES_WHEN_GONE = 3  # for a page that has been read
_MISREAD = (Fault.SHELL, Fault.UNSELECTED, Fault.NO_TEXT, Fault.OUT_OF_SCOPE)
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
        needs_second_look = page.fault == Fault.DOUBTFUL and page.checked_at < page.first_seen + _HOUR
        return page.first_seen + _HOUR if needs_second_look else math.inf
    wait = min(page.checked_at - page.changed_at, DAY) if job.revisit == "auto" else job.revisit
    # A page that is due seconds after a run has passed it would otherwise wait a whole interval more.
    return page.checked_at + wait - min(job.interval / 2, wait / 10)


def is_due(page: PageState, job: Job, revision: str, now: float, updated: float = 0) -> bool:
    """`updated` is when the site says that the page changed. A time still to come is not believed yet."""
    if job.revisit == "auto" and page.checked_at < updated <= now:
        return True
    return now < page.checked_at or due_at(page, job, revision) <= now  # the clock may have been set back


def is_wanted_unlinked(page: PageState, job: Job, revision: str, now: float) -> bool:
    """Whether a stored page is due although nothing may link to it any more."""
    if page.fault == Fault.NOT_REACHED:
        return True
    age, is_unread = now - page.first_seen, page.revision is None
    is_watched = page.watched_since is not None and now - page.watched_since < job.watch
    is_misread = page.fault in _MISREAD and page.revision != revision and age < MISREAD_FOR
    if not (is_unread or is_watched or is_misread or (page.fault and age < _IN_DOUBT)):
        return False
    if page.fault == Fault.GONE and page.failures >= (_TRIES if is_unread else _TRIES_WHEN_GONE):
        if not (is_watched and page.clipped_article) or job.revisit == "never":
            return False
        # A clip's article may come back.
        return not 0 <= now - page.checked_at < (DAY if job.revisit == "auto" else job.revisit)
    if page.failures >= _TRIES:
        return not 0 <= now - page.checked_at < DAY
    return is_due(page, job, revision, now)


def is_sitemap_due(page: PageState, revision: str, now: float, updated: float) -> bool:
    """For a sitemap that its index dates at `updated`. The date may be a bare day, in any time zone."""
    if page.failures or page.revision != revision or page.checked_at < updated + 2 * DAY:
        return True
    return not 0 <= now - page.checked_at < min(max(DAY, (now - updated) / 10), 30 * DAY)


def validators(page: PageState, now: float, *, level: int, is_last: bool) -> dict[str, str]:
    """The headers of a conditional request. There are none now and then, since a validator may be wrong."""
    longest = _HOUR if level == 1 else 7 * DAY if is_last else DAY
    if page.read_at is None or not 0 <= now - page.read_at < longest:
        return {}
    headers = {"If-None-Match": page.etag, "If-Modified-Since": page.last_modified}
    stamp = http_time(page.last_modified)
    if stamp is None or stamp > page.read_at + 60:  # the server would find no later change until then
        del headers["If-Modified-Since"]
    return {name: value for name, value in headers.items() if value}


def http_time(value: str | None) -> float | None:
    try:
        parts = parsedate_tz(value)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def is_final(page: PageState | None, fault: Fault) -> bool:
    """Whether a file that gave no text is remembered like a page. A damaged one gets three runs first."""
    if fault is Fault.DAMAGED:
        return page is not None and (page.failures >= 2 or page.text_hash == NO_TEXT_HASH)
    return fault is Fault.NOT_TEXT
