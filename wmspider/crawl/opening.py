"""From a spider's arguments to a run that holds its job."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import BaseSettings

from wmspider import alerts
from wmspider.alerts import redaction
from wmspider.crawl import logs
from wmspider.crawl.ledger import Ledger
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, load_job
from wmspider.mentions import RULE_VERSION
from wmspider.run import artifacts, search_time
from wmspider.run.preflight import prepare
from wmspider.store import Store
from wmspider.store.crawling import runs
from wmspider.store.findings import rekeying
from wmspider.store.findings.sightings import Alerting

if TYPE_CHECKING:
    from wmspider.fst import Matcher


def open_run(settings: BaseSettings, arguments: Mapping[str, str]) -> Ledger:
    """Raises WmspiderError if the job is bad or already running."""
    home = Home.find(settings)
    overrides = {name: value for name, value in arguments.items() if name != "job" and name[:1] != "_"}
    store = None
    if bundle := arguments.get("_bundle"):
        from wmspider.store.cluster import bundles

        store = Store.open(home)
        job = bundles.load(store, home, bundle, overrides)
    elif name := arguments.get("job"):
        job = load_job(home, name, overrides)
    else:
        jobs = ", ".join(list(home.job_files())[:20]) or "none"
        raise WmspiderError(f"name a job: scrapy crawl monitor -a job=NAME (in {home.jobs}: {jobs})")
    matcher, warnings = prepare(job, home)
    _check_feeds(settings)
    store = store or Store.open(home)
    state = runs.job_states(store).get(job.name) if job.baseline else None
    silent = job.baseline and not (state and state.baselined)
    alerting = Alerting(alerts.routes(job), job.once_per == "page", silent)
    rekeying.apply_ignore(store, job.name, job.ignore)
    current = revision(job, matcher, search_time.count_raises(store, job))
    run = runs.start(store, job.name, arguments.get("_job"))
    ledger = Ledger(home, job, store, run, matcher, current, alerting, is_remote=bool(bundle))
    try:
        log = artifacts.log_path(home, job.name, run.id)
        log.parent.mkdir(parents=True, exist_ok=True)
        logs.also_to(log, settings)
    except OSError as error:
        cause = ledger.abandon(WmspiderError(f"cannot write: {error.strerror}", path=error.filename))
        raise WmspiderError(str(cause)) from None
    redaction.install(job, home)
    for warning in warnings:
        logs.logger.warning("%s", warning)
    return ledger


def revision(job: Job, matcher: Matcher, raises: int) -> str:
    """Names all that decides which mentions a page gives. A page matched under another one is due."""
    searching = (raises,) if raises else ()  # a 0 here would make every stored page due
    parts = (matcher.revision, RULE_VERSION, *job.revision_parts(), *searching)
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def _check_feeds(settings: BaseSettings) -> None:
    """A mention is new only once, so a feed that cannot be written must be noticed first."""
    for place, options in settings.getdict("FEEDS").items():
        target = str(place)
        if ":" in target or "%(" in target:
            continue
        path = Path(target).absolute()
        nearest = next(place for place in (path, *path.parents) if os.path.exists(place))
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise WmspiderError("the feed cannot be written there", path=target)
        adds = not options.get("overwrite") and path.is_file() and path.stat().st_size
        if adds and options.get("format") in ("json", "xml"):
            raise WmspiderError("adding to it would damage it: use -O, or a .jsonl or .csv feed", path=target)
