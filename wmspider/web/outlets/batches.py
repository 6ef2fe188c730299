"""Looking at a list of outlets after the request that gave it. Lists take turns, in a process apart."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.net.addresses import site_of
from wmspider.web import bounded
from wmspider.web.outlets.discovery import Outlet, survey
from wmspider.web.outlets.lists import Entry

if TYPE_CHECKING:
    from wmspider.net.visit import Allowance

_AT_ONCE = 8  # sites
_TURN = threading.Lock()


class Batch(threading.Thread):
    """`outlets` are by site, and whole once the thread has ended. `added` has those that got a job."""

    def __init__(self, home: Home, text: str, entries: Sequence[Entry], allowance: Allowance) -> None:
        super().__init__(daemon=True)
        self._home, self._allowance = home, allowance
        by_site: dict[str, list[Entry]] = {}
        for entry in entries:
            by_site.setdefault(site_of(entry.url), []).append(entry)
        self.text, self.sites, self.done = text, list(by_site.values()), 0
        self.outlets: dict[str, Outlet] = {}
        self.added: set[str] = set()

    def run(self) -> None:
        with _TURN, closing(bounded.Resident()) as process:
            for start in range(0, len(self.sites), _AT_ONCE):
                self._look(process, self.sites[start : start + _AT_ONCE])

    def _look(self, process: bounded.Resident, sites: list[list[Entry]]) -> None:
        seconds = _widened(self._allowance, max(sites, key=len)).seconds + 90
        try:
            found = process.call(seconds, _survey_all, self._home, sites, self._allowance)
        except WmspiderError as error:
            if len(sites) > 1:  # one site must not cost the others theirs
                for site in sites:
                    self._look(process, [site])
                return
            site_name = site_of(sites[0][0].url)
            found = [Outlet(site_name, site_name, faults={entry.url: str(error) for entry in sites[0]})]
        for outlet in found:
            known = self.outlets.setdefault(outlet.site, outlet)
            known.sources, known.faults = outlet.sources | known.sources, outlet.faults | known.faults
            known.samples, known.is_cut = known.samples or outlet.samples, known.is_cut or outlet.is_cut
        self.done += len(sites)


def _widened(allowance: Allowance, entries: Sequence[Entry]) -> Allowance:
    """The addresses that the user gave are all read, however many are of one site."""
    more = len(entries) - 1
    return replace(allowance, pages=allowance.pages + more, seconds=allowance.seconds + 3 * more)


def _survey_all(home: Home, sites: list[list[Entry]], allowance: Allowance) -> list[Outlet]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        surveys = pool.map(lambda entries: survey(home, entries, _widened(allowance, entries)), sites)
        return [outlet for outlets in surveys for outlet in outlets]
