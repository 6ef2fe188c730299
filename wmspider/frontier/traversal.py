"""One run's way through its sites: what each answer means for the frontier, and what to fetch next."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wmspider.extract import Document
from wmspider.frontier import revisit, stand_ins
from wmspider.frontier.health import SeedVisit, Survey
from wmspider.frontier.levels import MOST_HOPS, Frontier, Node, Status
from wmspider.frontier.links import LinkResolver, Links
from wmspider.frontier.stand_ins import Verdict
from wmspider.items import FailureItem, Fault, RedirectItem
from wmspider.job import Job
from wmspider.net.addresses import as_written, site_of
from wmspider.store.crawling.pages import Link, PageState
from wmspider.text.urls import canonical_url

_RESTORED_RUNS = 4  # a run takes in as many unlinked pages as so many runs could read
_RETURNS = 3  # how often a chain of redirects may pass one URL


@dataclass(slots=True, eq=False)
class Step:
    """One request for a page. `trail` holds the nodes that redirected to it.

    A step is under way once it has left the queue, and a redirect's is from the start. It then has
    `validators` and the page's `stored` links, if what is stored can stand in for the page.
    """

    node: Node
    url: str
    trail: tuple[Node, ...] = ()
    is_under_way: bool = False
    stored: Links | None = None
    validators: dict[str, str] = field(default_factory=dict)

    @property
    def asked(self) -> Node:
        """The node before any redirect."""
        return self.trail[0] if self.trail else self.node


@dataclass(frozen=True, slots=True)
class Past:
    """From earlier runs: the pages that are due with no link to them, and the seeds with no baseline."""

    unlinked: Sequence[PageState] = ()
    new_seeds: frozenset[str] = frozenset()


Output = Step | RedirectItem | FailureItem


class _Redirect(NamedTuple):
    """`location` is as the last node of `trail` wrote it, and `url` is its canonical form."""

    trail: tuple[Node, ...]
    location: str
    url: str


class Traversal:
    """The methods named after an answer return the steps and the items that follow from it.

    `survey` gathers what the answers say of the health of the seeds and sites.
    """

    def __init__(
        self, job: Job, frontier: Frontier, revision: str, clock: Callable[[], float], past: Past
    ) -> None:
        self.job, self.frontier, self.revision, self.clock = job, frontier, revision, clock
        self._past, self._began = past, clock()
        self._seeds = seeds_of(job)
        self.budget = job.max_pages
        self.first_seeds: set[Node] = set()
        self.announced: set[Node] = set()  # their steps are on the way to the queue
        self.queued: set[Node] = set()
        self.not_due: set[Node] = set()
        self.has_read_any = False
        self.survey = Survey()
        self.baselined_seeds = set(self._seeds) - past.new_seeds
        self._restored: set[str] = set()  # sites
        self._saved_not_text: set[str] = set()
        self._temporary: set[Node] = set()  # redirects that the site may take back
        self._resolver = LinkResolver()
        self._held: dict[Node, list[_Redirect]] = defaultdict(list)  # until that node has answered
        self._cookie_setters: set[Node] = set()  # such a redirect may lead elsewhere next time

    def start(self) -> list[Step]:
        seeds = self.frontier.add_seeds(list(self._seeds))
        for seed in seeds:
            seed.in_baseline = seed.url in self._past.new_seeds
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

    @property
    def is_all_baseline(self) -> bool:
        return len(self._past.new_seeds) == len(self._seeds)

    @property
    def has_new_seeds(self) -> bool:
        return bool(self._past.new_seeds)

    def is_silent(self, node: Node) -> bool:
        """Whether the page's mentions were there before the job, or one of its seeds, was set up.

        A page above the last level that a baseline left unread may list real news by now.
        """
        is_unread = node.known is None or node.known.revision is None
        if self.is_all_baseline or (node.in_baseline and (is_unread or node.is_seed)):
            return True
        return node.was_in_baseline and self.frontier.is_last(node)

    def take_links(self) -> list[Link]:
        """The pages that have been seen since the last call, and that the store lacks."""
        nodes, self.frontier.unsaved = self.frontier.unsaved, []
        links = [
            Link(
                node.url,
                node.level,
                node.backlog_date or self._began,
                node.in_baseline,
                is_trusted=node.trusted,
            )
            for node in nodes
        ]
        if len(self.frontier.not_text) > len(self._saved_not_text):
            files = self.frontier.not_text - self._saved_not_text
            self._saved_not_text |= files
            links += [Link(url, None, self._began, False, Fault.NOT_TEXT, "it is not text") for url in files]
        return links

    def due_since(self, node: Node) -> float:
        if node.known is None:
            return 0
        if node.is_seed or not self.frontier.is_last(node):
            return node.known.checked_at
        return revisit.due_at(node.known, self.job, self.revision)

    def only_due(self, step: Step) -> Iterator[Step]:
        """The step if it is due. If not, those that are due among the page's stored links."""
        pending = deque([step])
        while pending:
            if self._is_due(step := pending.popleft()):
                yield step
                continue
            self.announced.discard(step.node)
            self.not_due.add(step.node)
            pending += self._steps(
                self.frontier.settle(step.node, Status.SKIPPED, self.frontier.stored(step.node))
            )

    def _is_due(self, step: Step) -> bool:
        node = step.node
        if step.is_under_way or node.status is not Status.WAITING or node.known is None:
            return True
        if node.level == 1 and node.updated and not node.is_seed:
            # One that listed news when it was last read is not old, whatever its index says.
            stored = self.frontier.stored(node)
            is_due = revisit.is_sitemap_due(node.known, self.revision, self.clock(), node.updated)
            return is_due or stored.below is None or bool(stored.updated)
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
        known, is_last = node.known, self.frontier.is_last(node)
        if known and known.revision == self.revision and not self.job.render:
            validators = revisit.validators(known, self.clock(), level=node.level, is_last=is_last)
            if validators and ((stored := self.frontier.stored(node)).below is not None or is_last):
                step.stored, step.validators = stored, validators
        return step

    def links_of(self, step: Step, document: Document, beside: Sequence[str] = ()) -> Links:
        node = step.node
        links = self._resolver.links(document, beside, below=not self.frontier.is_last(node))
        if links.below is None and self.frontier.open_hubs:
            node.lazy_links = self._resolver.lazy_links(document)
        return links._replace(inside=node.inside)

    def read(self, step: Step, links: Links, verdict: Verdict | None) -> list[Output]:
        """`verdict` is None after a 304."""
        node, frontier, wanted = step.node, self.frontier, []
        self.has_read_any = True
        node.verdict, node.has_failed = verdict, verdict is not None and verdict.fault is Fault.WALL
        if step.asked.is_seed and not node.has_failed:
            self._adopt_site(node, links)
            self.baselined_seeds.add(step.asked.url)
            if frontier.catching_up:  # links that scrolled off the page before their turn came
                wanted = frontier.follow(node, frontier.stored(node))
        wanted = frontier.settle(node, Status.READ, links) + wanted
        if links.older and frontier.may_hide_news(links):
            wanted += frontier.follow(node, Links([links.older]))
        self._note(step, verdict, links)
        return [
            *self._steps(wanted + self._restore(step)),
            *self._ended_at(step.trail, node),
            *self._release(node),
        ]

    def _adopt_site(self, seed: Node, links: Links) -> None:
        """The site is where a seed ends up, by a redirect or as a page that only frames or forwards."""
        self.frontier.scope.adopt(seed.url)
        if len(links.beside) == 1 and links.below is not None and set(links.below) <= set(links.beside):
            self.frontier.scope.adopt(links.beside[0])

    def _restore(self, step: Step) -> list[Node]:
        """Once a seed has shown that its site is up, the site's unlinked pages are wanted."""
        site = site_of(step.node.url)
        if not step.asked.is_seed or site in self._restored:
            return []
        self._restored.add(site)
        return self.frontier.restore(step.node, self._past.unlinked, _RESTORED_RUNS * self.job.max_pages)

    def _note(self, step: Step, verdict: Verdict | None, links: Links | None = None) -> None:
        asked, known = step.asked, step.asked.known
        if asked.is_seed:
            self.survey.seeds[asked.url] = self._seed_visit(step.node, verdict, links)
            return
        if not (verdict and verdict.fault):
            verdict = stand_ins.of_redirect(asked.url, step.node.url) or verdict
        if verdict is None:
            return
        # A notice that is still there, or a redirect that still works, is no sign of recovery.
        is_as_before = known and known.fault == Fault.DOUBTFUL and (verdict.fault or step.trail)
        if known is None or known.revision is None or (known.fault and not is_as_before):
            self.survey.sites[site_of(asked.url)].add(verdict, is_first_try=known is None)

    def _seed_visit(self, page: Node, verdict: Verdict | None, links: Links | None) -> SeedVisit:
        if links is None or links.below is None:
            return SeedVisit(verdict)
        # A logo and a menu lead to the seeds, however blind the job is.
        every = {*links.beside, *links.below}
        urls = every.difference(self._seeds, [page.url])
        followed = sum(url in self.frontier.nodes for url in urls)
        links_to_site = any(map(self.frontier.scope.covers, urls))
        return SeedVisit(verdict, len(urls), followed, links_to_site, has_menu=urls != every)

    def failed(self, step: Step, fault: Fault, cause: str) -> list[Output]:
        node = step.node
        if fault is Fault.ROBOTS and not step.trail:
            self.budget += 1  # no request was made
        self.frontier.settle(node, Status.FAILED)
        is_final = revisit.is_final(node.known, fault)
        node.verdict, node.has_failed = Verdict(fault, cause), not is_final
        self._note(step, node.verdict)
        restored = self._steps(self._restore(step) if fault in (Fault.GONE, Fault.DAMAGED) else ())
        item = FailureItem(node.url, fault, cause, step.asked.is_seed, is_final)
        return [*restored, *self._ended_at(step.trail, node), *self._release(node), item]

    def redirected(self, step: Step, location: str, *, is_temporary: bool, sets_cookie: bool) -> list[Output]:
        node = step.node
        node.status, node.links = Status.MOVED, None
        if is_temporary:
            self._temporary.add(node)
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
            if stand_ins.is_gate(trail[0].url, url):
                return self.failed(last, Fault.WALL, stand_ins.gate_cause(url))
            verdict = Verdict(Fault.OUT_OF_SCOPE, f"it redirects out of scope, to {url}")
            self._note(last, verdict)
            return self._moved(trail, url, verdict)
        target, wanted = self.frontier.target(url, trail[-1])
        output: list[Output] = [*self._steps(node for node in wanted if node is not target)]
        if target.status is Status.FETCHING:
            self._held[target].append(redirect)
            return output
        comes_back = target.status is Status.MOVED and (target in trail or target in self._cookie_setters)
        if comes_back or target.status in (Status.WAITING, Status.SKIPPED):
            return [*output, self._launch(Step(target, as_written(location, url), trail))]
        if trail[0].is_seed and target.status is Status.READ and not target.has_failed:
            self.baselined_seeds.add(trail[0].url)
        self._note(Step(target, url, trail), target.verdict, target.links)
        return output + self._ended_at(trail, target)

    def _release(self, node: Node) -> list[Output]:
        return [output for held in self._held.pop(node, ()) for output in self._follow(held)]

    def _ended_at(self, trail: tuple[Node, ...], end: Node) -> list[Output]:
        """A redirect to an error or to a wall is not the page: that is still to be read."""
        if not (end.has_failed and end.verdict and end.verdict.fault):
            return self._moved(trail, end.url)
        output: list[Output] = []
        for node in dict.fromkeys(trail):
            if node is not end and node.status is Status.MOVED:
                self.frontier.settle(node, Status.MOVED)
                node.verdict, node.has_failed = end.verdict, True
                cause = f"it redirects to {end.url}: {end.verdict.cause}"
                output.append(FailureItem(node.url, end.verdict.fault, cause, is_echo=True))
        return output

    def _moved(self, trail: tuple[Node, ...], url: str, verdict: Verdict | None = None) -> list[Output]:
        """Record where a chain of redirects ended, so that `revisit` holds for its links too."""
        output: list[Output] = []
        for node in dict.fromkeys(trail):
            if node.url != url and node.status is Status.MOVED:
                doubt = Verdict(Fault.DOUBTFUL, f"it redirects for the time being, to {url}")
                to_front = None if node.is_seed else stand_ins.of_redirect(node.url, url)
                fault, cause, *_ = verdict or to_front or (doubt if node in self._temporary else Verdict())
                output += self._steps(self.frontier.settle(node, Status.MOVED, Links([url], [])))
                output.append(RedirectItem(node.url, url, node.inside, fault, cause))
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
