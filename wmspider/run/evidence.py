"""At a run's end: which clipped articles are deleted, have moved or are back."""

from __future__ import annotations

import re
from collections.abc import Mapping

from wmspider.extract.article.addresses import is_front_page
from wmspider.frontier.links import Links
from wmspider.frontier.traversal import seeds_of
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
    states = pages.states(store, job.name, list(seeds_of(job))) if checked else {}
    seeds = {url: seed for url, seed in states.items() if not seed.clipped_article}
    notices = {url for url, seed in seeds.items() if _is_notice(store, job, seed)}
    for part in chunks(checked, 100):
        with store.write() as connection:
            runs.hold(connection, run)
            writer = Writer(connection, job.name, Archiving.of(job), now)
            for page in part:
                cause = None if page.redirects_to in notices else _deletion(page, seeds)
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


def _is_notice(store: Store, job: Job, seed: PageState) -> bool:
    """Whether a page that should list articles links to nothing on its site."""
    links = Links.from_json(pages.links(store, job.name, seed.url))
    own = (url for url in [*links.beside, *(links.below or ())] if url != seed.url)
    return site_of(seed.url) not in map(site_of, own)


def _deletion(page: watching.Checked, seeds: Mapping[str, PageState]) -> str | None:
    """What shows that the article is deleted, if anything does: its answer, or where it redirects."""
    failures = [seed.failures for url, seed in seeds.items() if site_of(url) == site_of(page.url)]
    if failures and all(failures):
        return None  # a site that is down may give one answer to everything
    if not (target := page.redirects_to):
        return page.cause if page.gone >= 2 else None
    return target if target in seeds or is_front_page(_QUERY_WITHOUT_ID.sub("", target)) else None
