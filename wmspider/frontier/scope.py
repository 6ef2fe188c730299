"""Which URLs a job may fetch, and the traps that it keeps out of."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

from wmspider.job import Job
from wmspider.job.values import compile_pattern
from wmspider.net.addresses import site_of

if TYPE_CHECKING:
    import regex

_LONGEST_URL = 2048
_MOST_REPEATS = 3
_PATTERN_SECONDS = 0.1
_NOT_TEXT = re.compile(
    r"//[^?]*/[^/:?]*\.(?:jpe?g|png|gif|webp|avif|bmp|ico|tiff?|svg|mp[34]|m4[av]|ogg|wav|flac|avi|mov|mkv|webm"
    r"|zip|rar|7z|tar|tgz|iso|exe|msi|dmg|apk|woff2?|ttf|css)$",
    re.IGNORECASE,
)
_LOG_OUT = re.compile(
    r"[/=?&_.-](?:(?:log|sign)[_-]?(?:out|off)|odjava|odjavi-se)(?:[/.?&=]|$)", re.IGNORECASE
)
_DATED = re.compile(
    r"(?:19|20|21)\d\d[-/_.]\d\d?(?!\d)|[?&](?:year|month|week|day|date|godina|mesec|dan|datum)=|[ck]alendar",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")


class Scope:
    def __init__(self, job: Job, seeds: Sequence[str]) -> None:
        self._sites = None if job.scope == "any" else set(map(site_of, seeds))
        self._allow = [compile_pattern(pattern) for pattern in job.allow]
        self._deny = [compile_pattern(pattern) for pattern in job.deny]
        self._logged_in = bool(job.login or job.cookies)

    def adopt(self, url: str) -> None:
        """A seed has moved to this URL's site."""
        if self._sites is not None:
            self._sites.add(site_of(url))

    def covers(self, url: str) -> bool:
        return self._sites is None or site_of(url) in self._sites

    def admits(self, url: str, *, is_link: bool = True) -> bool:
        """`allow` picks among links. Redirects, frames and an index's sitemaps need not match it."""
        if not self.covers(url) or _is_endless(url) or (self._logged_in and _LOG_OUT.search(url)):
            return False
        if _any_match(self._deny, url):
            return False
        return not (is_link and self._allow) or _any_match(self._allow, url)


def _any_match(patterns: Sequence[regex.Pattern[str]], url: str) -> bool:
    if not patterns:
        return False
    spellings = {url, unquote(url)}  # people write /društvo/, and the wire has /dru%C5%A1tvo/
    try:
        return any(
            pattern.search(text, timeout=_PATTERN_SECONDS) for pattern in patterns for text in spellings
        )
    except TimeoutError:
        return False


def _is_endless(url: str) -> bool:
    """Relative links that resolve ever deeper repeat a path segment or a parameter."""
    if len(url) > _LONGEST_URL:
        return True
    path, _, query = url.partition("?")
    parts = [*filter(None, path.split("/")[3:]), *filter(None, query.split("&"))]
    return len(parts) - len(set(parts)) >= _MOST_REPEATS and max(Counter(parts).values()) > _MOST_REPEATS


def is_not_text(url: str) -> bool:
    """By its extension. A name with a colon, such as a wiki's File:Map.png, is a page."""
    return _NOT_TEXT.search(url) is not None


def is_calendar_step(url: str, parent: str) -> bool:
    """Whether two dated URLs differ in their numbers alone."""
    return _DATED.search(url) is not None and _NUMBER.sub("0", url) == _NUMBER.sub("0", parent)
