"""A job for each outlet that was chosen."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from wmspider.job import Job, editing
from wmspider.net.addresses import site_of
from wmspider.scheduler.catalog import job_files
from wmspider.text.folding import fold
from wmspider.web.context import centre
from wmspider.web.editor import checks
from wmspider.web.editor.views import free_name
from wmspider.web.outlets.discovery import Source


def watching() -> dict[str, list[str]]:
    """The jobs that serve every topic, by the site of each of their seeds."""
    found: dict[str, list[str]] = {}
    for name, file in job_files(centre().home).items():
        if file.job and not file.job.is_private:
            for site in set(map(site_of, file.job.url)):
                found.setdefault(site, []).append(name)
    return found


def text_of(name: str, sources: Sequence[Source], shared: Mapping[str, object]) -> str:
    """Raises JobError. The job has no query and names no file, so there is nothing to rehearse."""
    urls = [source.url for source in sorted(sources, key=lambda source: source.kind != "page")]
    fields: dict[str, object] = {"url": urls, "outlet": name or None, **shared}
    seeds, led_to = set(map(site_of, urls)), {site for source in sources for site in source.sites}
    if not led_to <= seeds:  # such as a feed's entries on a subdomain
        fields |= {"scope": "any", "allow": [_pattern(seeds | led_to)]}
    path = centre().home.jobs / "outlet.toml"
    text = editing.edited("", path, fields)
    checks.allowed(text, "", {}, path, Job)
    return text


def _pattern(sites: Collection[str]) -> str:
    return rf"^https?://(www\.)?({'|'.join(map(re.escape, sorted(sites)))})/"


def create(name: str, text: str) -> Path:
    """The job is named after the outlet."""
    stem = re.sub(r"[^\w-]", "", "-".join(fold(name).split()))[:40].strip("-_")
    path = centre().home.jobs / f"{free_name(stem or 'outlet')}.toml"
    editing.write_text(path, text, editing.ABSENT)
    return path
