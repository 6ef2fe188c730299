"""The spider's callbacks: what each response means for the frontier, the store and the pipelines."""

from __future__ import annotations

import hashlib
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Response
from twisted.python.failure import Failure

from wmspider.crawl import faults
from wmspider.crawl.ledger import Ledger, describe
from wmspider.crawl.logs import DETAIL, logger
from wmspider.crawl.reading import read
from wmspider.crawl.responses import header, redirect_of
from wmspider.extract import Unreadable
from wmspider.frontier import revisit
from wmspider.frontier.levels import MOST_HOPS, MOST_URLS, Frontier, Node, Status
from wmspider.frontier.links import Links, Resolver
from wmspider.frontier.scope import Scope
from wmspider.job.values import DAY
from wmspider.net.addresses import as_written
from wmspider.pipelines.page import PageItem
from wmspider.store.crawling import pages, runs
from wmspider.text.urls import canonical_url

_RETURNS = 3  # how often a chain of redirects may pass one URL
_TRIES, _TRIED_WITHIN = 24, 30 * DAY  # for a page that was never read, and is no longer linked


class _Redirect(NamedTuple):
    """`trail` are the nodes that have redirected so far, and `location` is as the last one wrote it."""

    trail: tuple[Node, ...]
    location: str
    url: str


class Walk:
    """A request's `meta` holds its `node` and, once it is under way, the `trail` of redirects behind it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._job = ledger, ledger.job
        job, store = ledger.job, ledger.store
        self._urls = {url: as_written(written, url) for written in job.url if (url := canonical_url(written))}
        last = runs.history(store, job.name, 1, before=ledger.run.id)
        self.frontier = Frontier(
            job.levels,
            Scope(job, list(self._urls)),
            lambda urls: pages.states(store, job.name, urls),
            lambda url: Links.from_json(pages.links(store, job.name, url)),
            catching_up=any(run.state != "done" or run.counts.waiting for run in last),
        )
        self._owed: list[str] = []
        if self.frontier.catching_up or any(run.counts.failed or run.counts.unreadable for run in last):
            since = store.clock() - _TRIED_WITHIN
            self._owed = pages.never_read(store, job.name, since=since, most_failures=_TRIES - 1)
        self.budget = job.max_pages
        self.first_seeds: set[Node] = set()
        self.announced = 0  # requests on their way to the scheduler
        self._resolver = Resolver()
        self._queued: set[Node] = set()
        self._skipped: set[Node] = set()
        self._held: dict[Node, list[_Redirect]] = defaultdict(list)  # until that node has answered
        self._gates: set[Node] = set()  # redirects that set a cookie, and so may lead elsewhere next time
        self._read_any = False
        self._first_fault: str | None = None

    def start(self) -> list[Request]:
        seeds = self.frontier.plant(list(self._urls))
        # Seeds go first, but must leave room for the pages that they link to.
        by_age = sorted(seeds, key=lambda seed: seed.known.checked_at if seed.known else 0)
        self.first_seeds = set(by_age[: self.budget // 2])
        wanted = list(seeds)
        if self.frontier.catching_up:
            for seed in by_age[self.budget // 2 :]:
                wanted += self.frontier.follow(seed, self.frontier.stored(seed))
        return self._requests(wanted)

    def due_since(self, node: Node) -> float:
        if node.known is None:
            return 0
        if node.is_seed or not self.frontier.is_last(node):
            return node.known.checked_at
        return revisit.due_at(node.known, self._job, self._ledger.revision)

    def only_due(self, requests: Iterable[Request]) -> Iterator[Request]:
        pending = deque(requests)
        while pending:
            if self._is_due(request := pending.popleft()):
                yield request
            else:
                pending += self._skip(request)

    def _is_due(self, request: Request) -> bool:
        node: Node = request.meta["node"]
        if "trail" in request.meta or node.status is not Status.WAITING or node.known is None:
            return True
        if node.level == 1 or not self.frontier.is_last(node):
            return True
        now = self._ledger.store.clock()
        return revisit.is_due(node.known, self._job, self._ledger.revision, now, node.updated)

    def _skip(self, request: Request) -> list[Request]:
        """Pass over a page that is not due. Its frames, or the target of its redirect, may be."""
        node: Node = request.meta["node"]
        self.announced -= 1
        self._ledger.counts.skipped += node not in self._skipped
        self._skipped.add(node)
        beside = self.frontier.stored(node).beside
        return self._requests(self.frontier.settle(node, Status.SKIPPED, Links(beside) if beside else None))

    def queue(self, node: Node) -> None:
        self.announced -= 1
        if node.status is Status.WAITING:
            self._queued.add(node)
            self._ledger.counts.waiting = len(self._queued)

    def depart(self, node: Node) -> Request:
        self.budget -= 1
        return self._request(node, self._urls.get(node.url, node.url), ())

    def _requests(self, nodes: Iterable[Node]) -> list[Request]:
        requests = [Request(node.url, meta={"node": node, "verbatim_url": True}) for node in nodes]
        self.announced += len(requests)
        return requests

    def _request(self, node: Node, url: str, trail: tuple[Node, ...]) -> Request:
        node.status = Status.FETCHING
        self._queued.discard(node)
        if node in self._skipped:  # a redirect, a shorter path or a later date has made it due after all
            self._skipped.remove(node)
            self._ledger.counts.skipped -= 1
        self._ledger.counts.waiting = len(self._queued)
        stored = self._stand_in(node)
        known = node.known if stored else None
        validators = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified} if known else {}
        headers = {name: value for name, value in validators.items() if value}
        headers["Cache-Control"] = "max-age=0"  # a cache on the way could hide an edit
        meta = {"node": node, "trail": trail, "stored": stored, "trusted": node.trusted, "is_page": True}
        return Request(url, self._parse, headers=headers, meta=meta, errback=self._on_error)

    def _stand_in(self, node: Node) -> Links | None:
        """The stored links, if what is stored can stand in for the page. Only then is a 304 asked for."""
        known = node.known
        if not known or not (known.etag or known.last_modified):
            return None
        if known.revision != self._ledger.revision or self._job.render:
            return None
        stored = self.frontier.stored(node)
        return stored if stored.below is not None or self.frontier.is_last(node) else None

    async def _parse(self, response: Response) -> AsyncIterator[Any]:
        node, trail = response.meta["node"], response.meta["trail"]
        node.inside = response.meta.get("inside", False)
        page = None
        if location := redirect_of(response):
            node.status, node.links = Status.MOVED, None
            if b"Set-Cookie" in response.headers:
                self._gates.add(node)
            requests = self._redirect(_Redirect((*trail, node), location, canonical_url(location) or ""))
        elif response.status == 304 and response.meta["stored"]:
            self._ledger.counts.pages += 1
            self._ledger.counts.unchanged += 1
            self._ledger.commit(pages.Unchanged(node.url))
            requests = self._arrive(node, trail, response.meta["stored"])
        elif 200 <= response.status < 300:
            page, requests = await self._read(node, trail, response)
        else:
            requests = self._fail(node, trail, faults.status(response.status))
        for request in (*requests, *self._release(node)):
            yield request
        if page:
            yield page

    async def _read(
        self, node: Node, trail: tuple[Node, ...], response: Response
    ) -> tuple[PageItem | None, list[Request]]:
        try:
            document = await read(self._job, response.body, response.url, header(response, "Content-Type"))
            now = self._ledger.store.clock()
            links = self._resolver.links(document, below=not self.frontier.is_last(node), now=now)
        except Unreadable as error:
            return None, self._unreadable(node, trail, error.cause, skipped=error.skipped)
        except Exception as error:
            logger.error("Could not read %s", node.url, exc_info=True, extra=DETAIL)
            return None, self._fail(node, trail, describe(error))
        if links.below is None and self.frontier.open_hubs:
            node.postponed = self._resolver.postponed(document)
        known = node.known if node.known and node.known.revision == self._ledger.revision else None
        to_store = links._replace(inside=node.inside).as_json()
        page = PageItem(node.url, response.body, document, known.text_hash if known else None, to_store)
        page.etag, page.last_modified = header(response, "ETag"), _last_modified(response)
        return page, self._arrive(node, trail, links)

    def _on_error(self, failure: Failure) -> Iterator[Request]:
        request: Request = failure.request  # type: ignore[attr-defined]
        node, trail, error = request.meta["node"], request.meta["trail"], failure.value
        assert error is not None
        if isinstance(error, faults.Halted):
            return
        if isinstance(error, StopDownload):
            requests = self._unreadable(node, trail, "it is not text", skipped=True)
        elif isinstance(error, faults.Disallowed):
            self.budget += not trail
            self._ledger.counts.skipped += 1
            self._note_fault(node, str(error), shown=(*trail, node)[0].is_seed)
            requests = self._requests(self.frontier.settle(node, Status.FAILED)) + self._moved(
                trail, node.url
            )
        else:
            requests = self._fail(node, trail, faults.explain(error, self._job))
        # What an errback gives passes no spider middleware.
        yield from self.only_due([*requests, *self._release(node)])

    def _arrive(self, node: Node, trail: tuple[Node, ...], links: Links) -> list[Request]:
        self._read_any = True
        wanted, is_seed = [], (*trail, node)[0].is_seed
        if is_seed:
            self._keep_to(node, links)
            if self.frontier.catching_up:  # links that scrolled off the page before their turn came
                wanted = self.frontier.follow(node, self.frontier.stored(node))
        wanted = self.frontier.settle(node, Status.READ, links) + wanted
        if is_seed:
            wanted += self.frontier.retry(node, self._owed)
        return self._requests(wanted) + self._moved(trail, node.url)

    def _keep_to(self, seed: Node, links: Links) -> None:
        """The site is where a seed ends up, by a redirect or as a page that only frames or forwards."""
        scope = self.frontier.scope
        if not scope.covers(seed.url):
            logger.info("A seed has moved to %s", seed.url)
            scope.adopt(seed.url)
        if len(links.beside) == 1 and links.below is not None and set(links.below) <= set(links.beside):
            scope.adopt(links.beside[0])
        elif links.below and not any(map(scope.covers, links.below)):
            logger.warning('%s links only to other sites; to follow those links, set scope = "any"', seed.url)

    def _unreadable(self, node: Node, trail: tuple[Node, ...], why: str, *, skipped: bool) -> list[Request]:
        """It is remembered like a page, but a damaged file only once it has stayed so for three runs."""
        self._ledger.counts.unreadable += 1
        self._note_fault(node, why, shown=not skipped)
        blank, known = self._blank(node.url, Links([])), node.known
        for_good = skipped or (known and (known.failures >= 2 or known.text_hash == blank.text_hash))
        self._ledger.commit(blank if for_good else pages.Failed(node.url))
        self.frontier.settle(node, Status.FAILED)
        return self._moved(trail, node.url)

    def _fail(self, node: Node, trail: tuple[Node, ...], why: str) -> list[Request]:
        self._ledger.counts.failed += 1
        self._note_fault(node, why, shown=True)
        self._ledger.commit(pages.Failed(node.url))
        self.frontier.settle(node, Status.FAILED)
        return self._moved(trail, node.url)

    def _note_fault(self, node: Node, why: str, *, shown: bool) -> None:
        self._first_fault = self._first_fault or f"{node.url}: {why}"
        if shown:
            self._ledger.report(node.url, why)

    def _redirect(self, redirect: _Redirect) -> list[Request]:
        trail, location, url = redirect
        if not url:
            return self._fail(trail[-1], trail, "it redirects to something that is not a web address")
        if len(trail) > MOST_HOPS or sum(node.url == url for node in trail) >= _RETURNS:
            return self._fail(trail[-1], trail, "it redirects in a loop")
        if not trail[0].is_seed and not self.frontier.scope.admits(url, is_link=False):
            return self._moved(trail, url)
        target, wanted = self.frontier.target(url, trail[-1])
        requests = self._requests(node for node in wanted if node is not target)
        if target.status is Status.FETCHING:
            self._held[target].append(redirect)
            return requests
        comes_back = target.status is Status.MOVED and (target in trail or target in self._gates)
        if comes_back or target.status in (Status.WAITING, Status.SKIPPED):
            return [*requests, self._request(target, as_written(location, url), trail)]
        return requests + self._moved(trail, url)

    def _release(self, node: Node) -> list[Request]:
        return [request for held in self._held.pop(node, ()) for request in self._redirect(held)]

    def _moved(self, trail: tuple[Node, ...], url: str) -> list[Request]:
        """Remember where a chain of redirects ended, so that `revisit` holds for its links too."""
        links, wanted = Links([url], []), []
        for node in dict.fromkeys(trail):
            if node.url != url and node.status is Status.MOVED:
                self._ledger.commit(self._blank(node.url, links._replace(inside=node.inside)))
                wanted += self.frontier.settle(node, Status.MOVED, links)
        return self._requests(wanted)

    def _blank(self, url: str, links: Links) -> pages.Read:
        digest = hashlib.blake2b(ascii(links).encode(), digest_size=20).digest()
        return pages.Read(url, "", (), digest, self._ledger.revision, links=links.as_json())

    def conclude(self) -> None:
        ledger, nodes = self._ledger, self.frontier.nodes.values()
        if not self._urls:
            return
        ledger.counts.unreadable += len(self.frontier.not_text)
        ledger.counts.waiting = sum(node.status in (Status.WAITING, Status.FETCHING) for node in nodes)
        if ledger.counts.waiting and self.budget <= 0:
            ledger.halt(f"reached max_pages ({self._job.max_pages:,})")
        elif self.frontier.is_full:
            ledger.halt(f"kept only the first {MOST_URLS:,} links")
        if not self._read_any and not ledger.stopped and not self._only_caught_up():
            ledger.fail(
                f"no seed could be read: {self._first_fault or ledger.note or 'it redirects in a loop'}"
            )

    def _only_caught_up(self) -> bool:
        """The whole budget went to pages that earlier runs had not reached."""
        return self.budget <= 0 and all(
            self.frontier.nodes[url].status is Status.WAITING for url in self._urls
        )


def _last_modified(response: Response) -> str | None:
    """A page stamped with this very second may change again within it, and keep the stamp."""
    stamp = header(response, "Last-Modified")
    return None if stamp == header(response, "Date") else stamp


def walk_of(crawler: Crawler) -> Walk:
    walk: Walk = vars(crawler.spider)["walk"]
    return walk
