"""The queries that a page can name: a job's or a topic's, by a key such as `job:danas`, or a typed one."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from flask import url_for

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import load_job, matcher_options
from wmspider.job.query import Query
from wmspider.job.topic import load_topic
from wmspider.web.auth.access import may
from wmspider.web.context import centre
from wmspider.web.i18n import _, cause
from wmspider.web.jobs.views import without_home

LONGEST_TEXT = 200_000


def is_saved(key: str) -> bool:
    return key.startswith(("job:", "topic:"))


def may_change(key: str) -> bool:
    """Whether it names a topic, or a job and the viewer may edit jobs."""
    return key.startswith("topic:") or (is_saved(key) and may("editing.edit", "POST"))


def load(home: Home, key: str) -> Query:
    kind, _colon, name = key.partition(":")
    return load_topic(home, name) if kind == "topic" else load_job(home, name)


def saved_queries(home: Home) -> dict[str, Query]:
    """Those that can be read, by their keys."""
    found = {}
    for key in [
        *(f"job:{name}" for name in home.job_files()),
        *(f"topic:{name}" for name in home.topic_files()),
    ]:
        with suppress(WmspiderError):
            if (query := load(home, key)).has_query:
                found[key] = query
    return found


def typed_options(language: str) -> dict[str, Any]:
    """A matcher's options for a query typed in the browser, which may read nothing outside the home."""
    home = centre().home
    return {"language": language or None, "confine": home.path.resolve(), "cache_dir": home.var / "cache"}


def options_of(reading: str) -> dict[str, Any]:
    """`reading` is a key, or else a language's code. With a language alone, outputs are shown."""
    if is_saved(reading):
        return matcher_options(load(centre().home, reading), centre().home)
    return typed_options(reading) | {"outputs": "replace"}


def label(key: str) -> str:
    kind, _colon, name = key.partition(":")
    return _("topic {name}", name=name) if kind == "topic" else _("job {name}", name=name)


def address(key: str) -> str | None:
    kind, _colon, name = key.partition(":")
    return url_for("report.report", name=name) if kind == "job" else None


def readable(error: str) -> str:
    """Translated, and with its paths counted from the home."""
    return without_home(cause(error)).replace(f"{centre().home.path.resolve()}/", "")
