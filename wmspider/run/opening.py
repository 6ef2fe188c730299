"""From a spider's arguments to a run that holds its job."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from wmspider import alerts
from wmspider.alerts import redaction
from wmspider.errors import WmspiderError
from wmspider.frontier import revisit
from wmspider.frontier.levels import Frontier
from wmspider.frontier.links import Links
from wmspider.frontier.scope import Scope
from wmspider.frontier.traversal import Past, Traversal, seeds_of
from wmspider.fst import Matcher
from wmspider.home import Home
from wmspider.job import Job, load_job
from wmspider.job.topic import TopicFiles
from wmspider.job.values import DAY
from wmspider.mentions import RULE_VERSION
from wmspider.net.addresses import site_of
from wmspider.net.pacing import Pacer
from wmspider.run import search_time
from wmspider.run.context import RunContext
from wmspider.run.control import StopControl
from wmspider.run.faults import FaultLog
from wmspider.run.preflight import prepare
from wmspider.run.topics.clipping import Clipping
from wmspider.run.writer import PageWriter
from wmspider.search.limits import Limits
from wmspider.search.searcher import Searcher
from wmspider.store import Store, visits
from wmspider.store.archive import migrated
from wmspider.store.archive.writing import Archiving
from wmspider.store.crawling import health, pages, runs
from wmspider.store.findings import rekeying
from wmspider.store.findings.sightings import Alerting

_NEWS = 2 * DAY  # what a feed or sitemap dates earlier waits behind the news


def job_of(home: Home, arguments: Mapping[str, str]) -> Job:
    """Any argument but `job` overrides a field of the job. Those that begin with `_` are scrapyd's."""
    overrides = {name: value for name, value in arguments.items() if name != "job" and name[:1] != "_"}
    if bundle := arguments.get("_bundle"):
        from wmspider.store.cluster import bundles

        with Store.open(home) as store:
            return bundles.load(store, home, bundle, overrides)
    if name := arguments.get("job"):
        return load_job(home, name, overrides)
    jobs = ", ".join(list(home.job_files())[:20]) or "none"
    raise WmspiderError(f"name a job: scrapy crawl monitor -a job=NAME (in {home.jobs}: {jobs})")


def open_run(
    home: Home,
    job: Job,
    ticket: str | None = None,
    *,
    is_remote: bool = False,
    clock: Callable[[], float] | None = None,
) -> tuple[RunContext, list[str]]:
    """The run, and the warnings about its job. Raises WmspiderError if the job is bad or already running."""
    matcher, warnings = prepare(job, home, for_run=True)
    pacer = Pacer(home, job.delay)
    store = Store.open(home, clock)
    state = runs.job_states(store).get(job.name) if job.baseline else None
    is_baseline = job.baseline and not (state and state.baselined)
    alerting = Alerting(alerts.routes(job), job.once_per == "page")
    rekeying.apply_ignore(store, job.name, job.ignore)
    archiving = Archiving.of(job)
    migrated.convert(store, job.name, archiving)
    queries = {job.name: matcher} if matcher else {}
    revision = _revision(job, matcher, search_time.bump_search_generation(store, job))
    traversal = _traversal(store, job, revision, is_baseline)
    counts, control = runs.Counts(), StopControl()
    shipped = _shipped_topics(store, home) if is_remote else None
    clipping = Clipping(store, home, job, control.must_leave, is_baseline=is_baseline, shipped=shipped)
    run = runs.start(store, job.name, ticket)
    clipping.start()
    redaction.install(job, home)
    faults = FaultLog(job, home, control)
    context = RunContext(
        home=home,
        job=job,
        store=store,
        run=run,
        revision=revision,
        is_baseline=is_baseline,
        is_remote=is_remote,
        counts=counts,
        control=control,
        faults=faults,
        searcher=Searcher(queries, Limits(search_time.seconds(job)), control.must_leave),
        clipping=clipping,
        writer=PageWriter(
            lambda some, marks: visits.commit(store, run, some, alerting, marks, archiving), counts, faults
        ),
        traversal=traversal,
        pacer=pacer,
    )
    return context, warnings + clipping.warnings()


def _shipped_topics(store: Store, home: Home) -> TopicFiles:
    from wmspider.store.cluster import bundles

    return bundles.load_topics(store, home)


def for_dry_run(home: Home, job: Job, scratch: str) -> tuple[Home, Job]:
    """A home and a job with which a run stores nothing that lasts, and tells nobody."""
    silent = job.model_copy(update={"alarm": type(job.alarm)()})
    return replace(home, path=Path(scratch), database_url=None), silent


def _traversal(store: Store, job: Job, revision: str, is_baseline: bool) -> Traversal:
    last, now = runs.history(store, job.name, 1), store.clock()
    frontier = Frontier(
        job.levels,
        Scope(job, list(seeds_of(job))),
        lambda urls: pages.states(store, job.name, urls),
        lambda url: Links.from_json(pages.links(store, job.name, url)),
        catching_up=any(run.state != "done" or run.counts.waiting for run in last),
        news_since=now - _NEWS,
    )
    unlinked = []
    if job.url:
        stored = pages.unsettled(
            store, job.name, read_since=now - revisit.MISREAD_FOR, watched_since=now - job.watch
        )
        unlinked = [page for page in stored if revisit.is_wanted_unlinked(page, job, revision, now)]
    new_seeds = frozenset(seeds_of(job)) if is_baseline else _added_seeds(store, job)
    return Traversal(job, frontier, revision, store.clock, Past(unlinked, new_seeds))


def _added_seeds(store: Store, job: Job) -> frozenset[str]:
    """The seeds of a `baseline` job that no finished run has read."""
    seeds = list(seeds_of(job)) if job.baseline else []
    if judged := seeds and health.of_job(store, job.name):
        done = {seed for seed, state in judged.items() if state.is_baselined}
        # A seed that takes another's place on its site is only a new address for it, and must hide no news.
        replaced = {site_of(seed) for seed in done.difference(seeds)}
        return frozenset(seed for seed in seeds if seed not in done and site_of(seed) not in replaced)
    # The job has not run since format 0001, which kept no record by seed.
    read = {url for url, page in pages.states(store, job.name, seeds).items() if page.revision}
    return frozenset(seeds) - read


def _revision(job: Job, matcher: Matcher | None, search_generation: int) -> str:
    """A hash of all that decides which mentions a page gives. A page searched under another one is due."""
    searching = (search_generation,) if search_generation else ()  # a 0 would make every stored page due
    parts = (matcher and matcher.revision, RULE_VERSION, *job.revision_parts(), *searching)
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()
