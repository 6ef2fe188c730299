"""The archive's text, for the commands that count or search words in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wmspider.cli.inputs import Source
from wmspider.errors import WmspiderError
from wmspider.home import Home

if TYPE_CHECKING:
    from wmspider.job import Job


def archived(job: Job | None) -> Iterator[Source]:
    """The articles that `job` has read, or all that are not private, newest first."""
    from wmspider.store import Store
    from wmspider.store.archive import articles

    home = Home.find()
    if not home.jobs.is_dir():  # a folder that is no home gets no store
        return
    with Store.open(home) as store:
        for article, version in articles.every(store, articles.Filter([job.name] if job else None)):
            yield Source(article.url, version.content.texts())


def stored_pages(job: Job) -> Iterator[Source]:
    """The whole text of each page that `job` has stored, newest first."""
    from wmspider.store import Store
    from wmspider.store.archive import texts
    from wmspider.store.crawling import runs

    with Store.open(Home.find()) as store:
        if job.name not in runs.job_states(store):
            raise WmspiderError(f"{job.name} has stored no page yet; `wmspider run {job.name}` crawls it")
        yield from (Source(url, blocks) for url, _, blocks in texts.of_job(store, job.name))
