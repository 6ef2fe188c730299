"""Every check that can be made before a job's first request."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from wmspider.alerts import check_alarm
from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import Job, blame, build_matcher, require_secrets, syntax
from wmspider.job.topic import Topic, parse_topic
from wmspider.net.addresses import site_of
from wmspider.net.credentials import Credentials
from wmspider.search.boolean.mistakes import about_boolean_in
from wmspider.text.urls import canonical_url

if TYPE_CHECKING:
    from wmspider.fst import Matcher
    from wmspider.search.query import Queries

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def prepare(
    job: Job, home: Home, *, confine: Path | None = None, for_run: bool = False
) -> tuple[Matcher | None, list[str]]:
    """The job's matcher, if it has a query, and the warnings about the job. Raises JobError."""
    require_secrets(job)
    about_alarm = check_alarm(job, home, for_run=for_run)
    _check_selectors(job)
    if job.url:
        warnings = _check_web(job)
    else:
        from wmspider.sources import check_source

        check_source(job)
        warnings = []
    matcher = None
    about_query: list[str] = []
    if job.has_query:
        matcher, about_query = build_matcher(job, home, confine=confine)
        about_query += about_boolean_in(job.query, job.phrases, is_topic=False)
    elif not any((home.jobs / "topics").glob("*.toml")):
        about_query = [Message("it has no query and there is no topic, so it only fills the archive")]
    if not for_run and _is_hidden(job, home):
        warnings.append(Message("it is private, and no topic names it in jobs, so none sees its articles"))
    return matcher, [*about_alarm, *about_query, *warnings]


def _is_hidden(job: Job, home: Home) -> bool:
    """Whether the topics miss a job that is meant for them, or is private only by its credentials."""
    is_for_topics = not job.has_query or (job.url and job.private == "auto")
    paths = home.topic_files().values() if job.is_private and is_for_topics else ()
    for path in paths:
        with suppress(WmspiderError):
            if (
                job.name in (text := syntax.read_text(path))
                and job.name in parse_topic(text, path, home).jobs
            ):
                return False
    return bool(paths)


def check_topic(topic: Topic, home: Home, queries: Queries) -> list[str]:
    """The warnings about a topic. Raises JobError."""
    require_secrets(topic)
    warnings = [*check_alarm(topic, home), *queries.build(topic).analysis.warnings]
    known = home.job_files() if topic.jobs else {}
    unknown = [name for name in topic.jobs if name not in known]
    return warnings + [Message("jobs: there is no job {name}", name=name) for name in unknown]


def browser() -> str | None:
    """The program that renders pages."""
    named = os.environ.get("WMSPIDER_CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else _BROWSERS)), None)


def _check_selectors(job: Job) -> None:
    for field in ("select", "remove"):
        for selector in getattr(job, field):
            from wmspider.extract import check_selector

            try:
                check_selector(selector)
            except WmspiderError as error:
                raise blame(job, field, error.cause) from None


def _check_web(job: Job) -> list[str]:
    seeds = []
    for written in job.url:
        if (seed := canonical_url(written)) is None:
            raise blame(job, "url", f"{written!r} is not a usable address")
        seeds.append(seed)
    if job.proxy and not _is_proxy(job.proxy.reveal()):
        raise blame(job, "proxy", 'write it like "http://USER:PASSWORD@HOST:PORT"; SOCKS is not supported')
    if job.render and not find_spec("scrapy_playwright"):
        raise blame(job, "render", "needs wmspider's `render` extra: install wmspider[render]")
    if job.render and not browser():
        raise blame(job, "render", "needs Chromium: install it, or name its program in WMSPIDER_CHROMIUM")
    if Credentials(job, "").has_secrets and len(set(map(site_of, seeds))) > 1:
        return [f"headers, cookies and auth go to the first seed's site alone, {site_of(seeds[0])}"]
    return []


def _is_proxy(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme == "http" and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
