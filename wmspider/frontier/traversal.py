"""One run's way through its sites: what each answer means for the frontier, and what to fetch next."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wmspider.extract import Document
from wmspider.frontier import revisit
from wmspider.frontier.levels import MOST_HOPS, Frontier, Node, Status
from wmspider.frontier.links import LinkResolver, Links
from wmspider.items import FailureItem, Fault, RedirectItem
from wmspider.job import Job
from wmspider.net.addresses import as_written
from wmspider.text.urls import canonical_url

_RETURNS = 3  # how often a chain of redirects may pass one URL


@dataclass(slots=True, eq=False)
class Step:
    """One request for a page. `trail` holds the nodes that redirected to it.

    A step is under way once it has left the queue, and a redirect's is from the start. `stored` then
    holds the page's stored links, if what is stored can stand in for the page: only then is a 304 asked for.
    """

    node: Node
    url: str
    trail: tuple[Node, ...] = ()
    is_under_way: bool = False
    stored: Links | None = None

    @property
    def is_seed(self) -> bool:
        return (*self.trail, self.node)[0].is_seed

    @property
    def validators(self) -> dict[str, str]:
        """The headers that make the request conditional."""
        known = self.node.known if self.stored else None
        headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified} if known else {}
        return {name: value for name, value in headers.items() if value}


Output = Step | RedirectItem | FailureItem


class _Redirect(NamedTuple):
    """`location` is as the last node of `trail` wrote it, and `url` is its canonical form."""

    trail: tuple[Node, ...]
    location: str
    url: str


class Traversal:
    """The methods named after an answer return the steps and the items that follow from it.

    `unread` are the URLs that earlier runs failed on. `warn` takes a line for the log.
    """

    def __init__(
        self,
        job: Job,
        frontier: Frontier,
        revision: str,
        clock: Callable[[], float],
        unread: Sequence[str] = (),
        warn: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.job, self.frontier, self.revision, self.clock = job, frontier, revision, clock
        self._unread, self._warn = unread, warn
        self._seeds = seeds_of(job)
        self.budget = job.max_pages
        self.first_seeds: set[Node] = set()
        self.announced: set[Node] = set()  # their steps are on the way to the queue
        self.queued: set[Node] = set()
        self.not_due: set[Node] = set()
        self.has_read_any = False
        self._resolver = LinkResolver()
        self._held: dict[Node, list[_Redirect]] = defaultdict(list)  # until that node has answered
        self._cookie_setters: set[Node] = set()  # such a redirect may lead elsewhere next time

    def start(self) -> list[Step]:
        seeds = self.frontier.add_seeds(list(self._seeds))
        # Seeds go first, but must leave room for the pages that they link to.
        by_age = sorted(seeds, key=lambda seed: seed.known.checked_at if seed.known else 0)
        self.first_seeds = set(by_age[: self.budget // 2])
        wanted = list(seeds)
        if self.frontier.catching_up:
            for seed in by_age[self.budget // 2 :]:
                wanted += self.frontier.follow(seed, self.frontier.stored(seed))
        return self._steps(wanted)

    def step_for(self, url: str) -> Step:
        """The step for a request that did not come from here, as under `scrapy parse`."""
        canonical = canonical_url(url) or url
        if canonical in self._seeds and canonical not in self.frontier.nodes:
            self.frontier.add_seeds([canonical])
        node = self.frontier.nodes.setdefault(canonical, Node(canonical, self.job.levels))
        self.budget -= 1
        return self._launch(Step(node, url))

    def due_since(self, node: Node) -> float:
        if node.known is None:
            return 0
        if node.is_seed or not self.frontier.is_last(node):
            return node.known.checked_at
        return revisit.due_at(node.known, self.job, self.revision)

    def only_due(self, step: Step) -> Iterator[Step]:
        """The step if it is due. If not, those of the page's frames, or its redirect's target, that are."""
        pending = deque([step])
        while pending:
            if self._is_due(step := pending.popleft()):
                yield step
                continue
            self.announced.discard(step.node)
            self.not_due.add(step.node)
            beside = self.frontier.stored(step.node).beside
            pending += self._steps(self.frontier.settle(step.node, Status.SKIPPED, Links(beside)))

    def _is_due(self, step: Step) -> bool:
        node = step.node
        if step.is_under_way or node.status is not Status.WAITING or node.known is None:
            return True
        if node.level == 1 or not self.frontier.is_last(node):
            return True
        return revisit.is_due(node.known, self.job, self.revision, self.clock(), node.updated)

    def enqueue(self, step: Step) -> None:
        self.announced.discard(step.node)
        if step.node.status is Status.WAITING:
            self.queued.add(step.node)

    def dequeue(self, step: Step) -> None:
        self.budget -= 1
        self._launch(step)

    def _steps(self, nodes: Iterable[Node]) -> list[Step]:
        steps = [Step(node, self._seeds.get(node.url, node.url)) for node in nodes]
        self.announced.update(step.node for step in steps)
        return steps

    def _launch(self, step: Step) -> Step:
        node = step.node
        node.status, step.is_under_way = Status.FETCHING, True
        self.queued.discard(node)
        self.not_due.discard(node)  # a redirect, a shorter path or a later date has made it due after all
        known = node.known
        if known and (known.etag or known.last_modified) and known.revision == self.revision:
            stored = self.frontier.stored(node)
            if not self.job.render and (stored.below is not None or self.frontier.is_last(node)):
                step.stored = stored
        return step

    def links_of(self, step: Step, document: Document) -> Links:
        node = step.node
        links = self._resolver.links(document, below=not self.frontier.is_last(node), now=self.clock())
        if links.below is None and self.frontier.open_hubs:
            node.lazy_links = self._resolver.lazy_links(document)
        return links._replace(inside=node.inside)

    def read(self, step: Step, links: Links) -> list[Output]:
        node, wanted = step.node, []
        self.has_read_any = True
        if step.is_seed:
            self._adopt_site(node, links)
            if self.frontier.catching_up:  # links that scrolled off the page before their turn came
                wanted = self.frontier.follow(node, self.frontier.stored(node))
        wanted = self.frontier.settle(node, Status.READ, links) + wanted
        if step.is_seed:
            wanted += self.frontier.retry(node, self._unread)
        return [*self._steps(wanted), *self._moved(step.trail, node.url), *self._release(node)]

    def _adopt_site(self, seed: Node, links: Links) -> None:
        """The site is where a seed ends up, by a redirect or as a page that only frames or forwards."""
        scope = self.frontier.scope
        scope.adopt(seed.url)
        if len(links.beside) == 1 and links.below is not None and set(links.below) <= set(links.beside):
            scope.adopt(links.beside[0])
        elif links.below and not any(map(scope.covers, links.below)):
            self._warn(f'{seed.url} links only to other sites; to follow those links, set scope = "any"')

    def failed(self, step: Step, fault: Fault, cause: str) -> list[Output]:
        node = step.node
        if fault is Fault.ROBOTS and not step.trail:
            self.budget += 1  # no request was made
        self.frontier.settle(node, Status.FAILED)
        item = FailureItem(node.url, fault, cause, step.is_seed, revisit.is_final(node.known, fault))
        return [*self._moved(step.trail, node.url), *self._release(node), item]

    def redirected(self, step: Step, location: str, *, sets_cookie: bool) -> list[Output]:
        node = step.node
        node.status, node.links = Status.MOVED, None
        if sets_cookie:
            self._cookie_setters.add(node)
        redirect = _Redirect((*step.trail, node), location, canonical_url(location) or "")
        return self._follow(redirect) + self._release(node)

    def _follow(self, redirect: _Redirect) -> list[Output]:
        trail, location, url = redirect
        last = Step(trail[-1], trail[-1].url, trail)
        if not url:
            return self.failed(last, Fault.ERROR, "it redirects to something that is not a web address")
        if len(trail) > MOST_HOPS or sum(node.url == url for node in trail) >= _RETURNS:
            return self.failed(last, Fault.ERROR, "it redirects in a loop")
        if not trail[0].is_seed and not self.frontier.scope.admits(url, is_link=False):
            return self._moved(trail, url)
        target, wanted = self.frontier.target(url, trail[-1])
        output: list[Output] = [*self._steps(node for node in wanted if node is not target)]
        if target.status is Status.FETCHING:
            self._held[target].append(redirect)
            return output
        comes_back = target.status is Status.MOVED and (target in trail or target in self._cookie_setters)
        if comes_back or target.status in (Status.WAITING, Status.SKIPPED):
            return [*output, self._launch(Step(target, as_written(location, url), trail))]
        return output + self._moved(trail, url)

    def _release(self, node: Node) -> list[Output]:
        return [output for held in self._held.pop(node, ()) for output in self._follow(held)]

    def _moved(self, trail: tuple[Node, ...], url: str) -> list[Output]:
        """Record where a chain of redirects ended, so that `revisit` holds for its links too."""
        output: list[Output] = []
        for node in dict.fromkeys(trail):
            if node.url != url and node.status is Status.MOVED:
                output += self._steps(self.frontier.settle(node, Status.MOVED, Links([url], [])))
                output.append(RedirectItem(node.url, url, node.inside))
        return output

    @property
    def not_reached(self) -> int:
        return sum(node.status in (Status.WAITING, Status.FETCHING) for node in self.frontier.nodes.values())

    @property
    def has_only_caught_up(self) -> bool:
        """Whether the whole budget went to pages that earlier runs had not reached."""
        nodes = self.frontier.nodes
        return self.budget <= 0 and all(nodes[url].status is Status.WAITING for url in self._seeds)


def seeds_of(job: Job) -> dict[str, str]:
    """What to ask for, by each seed's canonical URL."""
    return {url: as_written(written, url) for written in job.url if (url := canonical_url(written))}
