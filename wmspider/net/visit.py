"""A few downloads from a site outside any run, as polite and as guarded as a crawl's."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass

from protego import Protego

from wmspider.errors import Message, WmspiderError
from wmspider.home import Home
from wmspider.job import parse_job
from wmspider.net.addresses import site_of
from wmspider.net.fetch import Download, FetchError, fetch
from wmspider.net.identity import PRODUCT
from wmspider.net.pacing import Pacer
from wmspider.net.robots import closes_host, read_rules


@dataclass(frozen=True, slots=True)
class Allowance:
    """For a whole visit, and then for each of its pages. robots.txt is not counted among the `pages`."""

    pages: int = 40
    seconds: float = 60
    page_seconds: float = 15
    page_bytes: int = 10_000_000
    delay: float = 0.5


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


class Visit:
    """Only the sites of `chosen`, which the user gave, may be private. `is_cut` if a limit was reached."""

    def __init__(self, home: Home, chosen: Iterable[str], allowance: Allowance) -> None:
        self._sites, self._pacer = set(map(site_of, chosen)), Pacer(home, allowance.delay)
        self._pages, self._end = allowance.pages, time.monotonic() + allowance.seconds
        limits = f"timeout = {allowance.page_seconds}\nmax_size = {allowance.page_bytes}"
        self._job = parse_job(f'folder = "-"\n{limits}', home.jobs / "visit.toml", home)
        self._rules: dict[str, Protego | FetchError] = {}
        self.is_cut = False

    def get(self, url: str) -> Download:
        """`url` is canonical. Raises FetchError."""
        self.rules(url)
        self._pages -= 1
        return fetch(url, self._job, trusted=site_of(url) in self._sites, before=self._ask)

    def rules(self, url: str) -> Protego:
        """The robots.txt of the URL's origin. Raises FetchError if the host is closed."""
        if (origin := origin_of(url)) not in self._rules:
            self._rules[origin] = self._read_rules(origin)
        if isinstance(rules := self._rules[origin], FetchError):
            raise rules
        return rules

    def _read_rules(self, origin: str) -> Protego | FetchError:
        trusted = site_of(origin) in self._sites
        try:
            body, content_type, _url = fetch(
                f"{origin}/robots.txt", self._job, trusted=trusted, before=self._wait
            )
        except FetchError as error:
            if error.status is None:
                return error
            if closes_host(error.status):
                return FetchError(
                    Message("robots.txt answered {cause}, which closes the host", cause=error.cause)
                )
            body, content_type = b"", None
        rules = read_rules(body, content_type)
        self._pacer.slow_down(site_of(origin), rules.crawl_delay(PRODUCT) or 0)
        return rules

    def _ask(self, url: str) -> None:
        if not self.rules(url).can_fetch(url, PRODUCT):
            raise WmspiderError(Message("robots.txt disallows it"))
        self._wait(url)

    def _wait(self, url: str) -> None:
        left = self._end - time.monotonic()
        try:
            if self._pages >= 0 and left > 0 and not self.is_cut:
                return asyncio.run(asyncio.wait_for(self._pacer.wait(site_of(url)), left))
        except TimeoutError:
            pass
        self.is_cut = True
        raise WmspiderError(Message("the limit of pages or time for one site was reached"))
