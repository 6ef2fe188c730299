"""At a run's end: which clipped articles are deleted, have moved or are back."""

from __future__ import annotations

import re
from collections.abc import Mapping

from wmspider.extract.article.addresses import is_front_page
from wmspider.frontier.traversal import seeds_of
from wmspider.items import Fault
from wmspider.job import Job
from wmspider.net.addresses import site_of
from wmspider.store import Store, watching
from wmspider.store.archive.writing import Archiving, Writer
from wmspider.store.clips import reading
from wmspider.store.crawling import bookmarks, pages, runs
from wmspider.store.crawling.pages import PageState
from wmspider.store.database import chunks

_MARK = "evidence"  # the last clip whose pages are watched, and the time up to which checks are judged
_QUERY_WITHOUT_ID = re.compile(r"\?(?:\D|404|410)*\Z")


def settle(store: Store, run: runs.Run, job: Job) -> None:
    """Judge the checks since this was last done, also those of a run that was killed."""
    if not (job.url and reading.last_id(store)):
        return
    now = store.clock()
    last_clip, since = map(float, (pages.bookmark(store, job.name, _MARK) or "0 0").split())
    checked = watching.checked_since(store, job.name, since if since <= now else 0)
    seeds = list(seeds_of(job))
    known = pages.states(store, job.name, [*seeds, *filter(None, (page.redirects_to for page in checked))])
    listings = [known[url] for url in seeds if url in known and not known[url].clipped_article]
    for part in chunks(checked, 100):
        with store.write() as connection:
            runs.hold(connection, run)
            writer = Writer(connection, job.name, Archiving.of(job), now)
            for page in part:
                cause = _deletion(page, listings, known)
                if page.holds_it:
                    watching.note_presence(connection, page)
                elif (cause and page.redirects_to) or (not watching.follow(writer, page) and cause):
                    watching.note_presence(connection, page, cause)
    after, seen = -1, int(last_clip)
    while seen > after:
        with store.write() as connection:
            runs.hold(connection, run)
            after, seen = seen, watching.watch_new(Writer(connection, job.name, Archiving.of(job), now), seen)
            bookmarks.write(connection, job.name, {_MARK: f"{seen} {now}"})


def _deletion(page: watching.Checked, seeds: list[PageState], known: Mapping[str, PageState]) -> str | None:
    """What shows that the article is deleted, if anything does: its answer, or where it redirects."""
    own_seeds = [seed for seed in seeds if site_of(seed.url) == site_of(page.url)]
    if own_seeds and all(seed.failures for seed in own_seeds):
        return None  # a site that is down may answer 404 to everything
    if not (target := page.redirects_to):
        return page.cause if page.gone >= 2 else None
    is_front = is_front_page(_QUERY_WITHOUT_ID.sub("", target)) or any(seed.url == target for seed in seeds)
    front = known.get(target)
    is_notice = front and front.fault in (Fault.DOUBTFUL, Fault.NO_TEXT) and not front.has_links
    return target if is_front and not is_notice else None
