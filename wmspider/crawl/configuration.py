"""Scrapy's settings for one run: those that follow from the job, and what a user's own ones do."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from wmspider import settings as ours
from wmspider.errors import WmspiderError

if TYPE_CHECKING:
    from wmspider.home import Home
    from wmspider.job import Job

_TABLES = (
    "ITEM_PIPELINES",
    "SPIDER_MIDDLEWARES",
    "DOWNLOADER_MIDDLEWARES",
    "EXTENSIONS",
    "DOWNLOAD_HANDLERS",
)
_SWITCHES = {
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
}
# Settings of the stock components that are off, by the start of their names, and what serves instead.
_REPLACED = {
    "COOKIES_": "cookies last for one run",
    "DEFAULT_REQUEST_HEADERS": "set the job's headers",
    "DEPTH_": "set the job's levels",
    "DOWNLOAD_TIMEOUT": "set the job's timeout",
    "DUPEFILTER_": "each URL is fetched once in a run",
    "HTTPERROR_": "an error status is a failed page",
    "HTTPPROXY_": "set the job's proxy",
    "JOBDIR": "the store lets the next run go on",
    "METAREFRESH_": "a refresh is always followed",
    "REDIRECT_": "redirects are always followed",
    "REFERER_": "no Referer is sent",
    "RETRY_": "set the job's retries",
    "ROBOTSTXT_": "robots.txt is always obeyed",
    "URLLENGTH_LIMIT": "URLs of up to 2,048 characters are followed",
}


def keep_components(settings: BaseSettings) -> None:
    """Add our components to a user's table, which Scrapy lets replace the whole of ours."""
    for name in _TABLES:
        table = settings.getdict(name)
        for component, place in getattr(ours, name).items():
            if table.setdefault(component, place) is None and place is not None:
                raise WmspiderError(f"{name}: a run cannot do without {component}")
        settings.set(name, table, settings.getpriority(name) or 0)
    _leave_unloaded(settings)


def _leave_unloaded(settings: BaseSettings) -> None:
    """Take the stock components that are off out of the tables, or Scrapy would import them all the same."""
    off = {component for switch, component in _SWITCHES.items() if not settings.getbool(switch)}
    for name in ("DOWNLOADER_MIDDLEWARES", "EXTENSIONS"):
        table, stock = settings.getdict(name), settings.getdict(f"{name}_BASE")
        unused = {key for key in stock if key in off or table.get(key, 0) is None}
        for each, entries in ((name, table), (f"{name}_BASE", stock)):
            kept = {key: place for key, place in entries.items() if key not in unused}
            settings.set(each, kept, settings.getpriority(each) or 0)


def without_job(settings: BaseSettings, spider: str | None) -> None:
    """Leave Scrapy's stock components and the user's own, for a command that runs no job."""
    if spider == "monitor":
        raise UsageError("this command runs no job; try: scrapy parse URL -a job=NAME", print_help=False)
    for name in _TABLES:
        table = {
            key: place for key, place in settings.getdict(name).items() if key not in getattr(ours, name)
        }
        settings.set(name, table, "cmdline")
    settings.set("SCHEDULER", default_settings.SCHEDULER, "cmdline")
    settings.setdict({"ROBOTSTXT_OBEY": True, "ROBOTSTXT_USER_AGENT": ours.BOT_NAME}, "project")
    settings.set("COOKIES_ENABLED", False, "project")  # the first cookie would download a list of suffixes


def apply_job(settings: BaseSettings, job: Job, home: Home) -> list[str]:
    """Set what follows from the job. Returns a warning for each setting that will not do what it seems to."""
    warnings = [
        f"{name} has no effect: {remedy}"
        for name in settings
        if (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["command"]
        and settings[name] != getattr(default_settings, name, None)
        for start, remedy in _REPLACED.items()
        if name.startswith(start)
    ]
    settings.setdict(
        {"DOWNLOAD_MAXSIZE": job.max_size, "DOWNLOAD_VERIFY_CERTIFICATES": job.verify_tls}, "spider"
    )
    if settings.getbool("HTTPCACHE_ENABLED"):
        # Apart for each job, since what one may read with its login is not for the others.
        settings.set("HTTPCACHE_DIR", str(home.var / "httpcache" / job.name), "command")
        settings.set("HTTPCACHE_IGNORE_HTTP_CODES", [302, 303, 304, 307, *range(400, 600)], "command")
        warnings.append("HTTPCACHE_ENABLED is set: a page that comes from the cache shows no new mention")
    return warnings


def check_feeds(settings: BaseSettings) -> None:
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
