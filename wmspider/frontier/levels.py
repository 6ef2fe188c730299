"""The URLs that a run has met, each on the level of its shortest path."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from wmspider.frontier.links import Links
from wmspider.frontier.scope import Scope, is_calendar_step, is_not_text
from wmspider.net.addresses import site_of
from wmspider.store.crawling.pages import PageState

MOST_URLS = 200_000
MOST_HOPS = 10
_CALENDAR_STEPS = 12


class Status(Enum):
    WAITING = auto()
    SKIPPED = auto()
    FETCHING = auto()
    MOVED = auto()
    READ = auto()
    FAILED = auto()


@dataclass(slots=True, eq=False)
class Node:
    """`trusted`: it may have a private address. `inside`: it was served from one.

    `hops` counts the steps that cost no level, and `steps` those through a calendar, that led here.
    `updated` is when a feed or sitemap says that the page changed.
    """

    url: str
    level: int
    known: PageState | None = None
    is_seed: bool = False
    trusted: bool = False
    inside: bool = False
    hops: int = 0
    steps: int = 0
    updated: float = 0
    status: Status = Status.WAITING
    links: Links | None = None
    lazy_links: Callable[[], list[str]] | None = None


class Frontier:
    """Its methods return the nodes that have become worth a request.

    With `catching_up`, a known page's stored links are followed without waiting for its turn, so that
    pages which the last run did not reach need no request to be found again.
    """

    def __init__(
        self,
        levels: int,
        scope: Scope,
        states: Callable[[Sequence[str]], Mapping[str, PageState]],
        stored_links: Callable[[str], Links],
        *,
        catching_up: bool = False,
    ) -> None:
        self.levels, self.scope, self.catching_up = levels, scope, catching_up
        self._states, self._stored_links = states, stored_links
        self.nodes: dict[str, Node] = {}
        self.not_text: set[str] = set()
        self.is_full = False
        self.open_hubs: set[Node] = set()  # above the last level, and with links still to come
        self._seed_sites: set[str] = set()

    def is_last(self, node: Node) -> bool:
        return node.level >= self.levels

    def stored(self, node: Node) -> Links:
        links = self._stored_links(node.url) if node.known and node.known.has_links else Links([])
        if node.status is Status.WAITING:  # until it answers, it is where it last was
            node.inside = links.inside
        return links

    def add_seeds(self, urls: Sequence[str]) -> list[Node]:
        known = self._states(urls)
        self._seed_sites.update(map(site_of, urls))
        return [self._add(Node(url, 1, known.get(url), is_seed=True, trusted=True)) for url in urls]

    def settle(self, node: Node, status: Status, links: Links | None = None) -> list[Node]:
        """Record what became of a node, and follow its links."""
        node.status, node.links = status, links
        self.open_hubs.discard(node)
        if status is Status.READ and not self.is_last(node) and not self._has_links_below(node):
            return [self._want(node)]
        return self.follow(node, links) if links else []

    def target(self, url: str, source: Node) -> tuple[Node, list[Node]]:
        """The node that `source` redirects to, and others that this shorter path makes wanted."""
        node = self.nodes.get(url)
        if node is None:
            node = Node(url, source.level, self._states([url]).get(url), trusted=_passes_trust(source, url))
            return self._add(node), []
        return node, self.follow(source, Links([url]))

    def retry(self, seed: Node, urls: Sequence[str]) -> list[Node]:
        """Take in pages whose links may be gone. They stay on the last level unless a link says otherwise."""
        if self.levels == 1:
            return []

        def is_its_own(site: str) -> bool:
            # A private seed would lend trust to a stranger's link; a public one would bar a private page.
            return site == site_of(seed.url) or not (seed.inside or site in self._seed_sites)

        own = [url for url in urls if url not in self.nodes and is_its_own(site_of(url))]
        return [node for node, _ in self._reach(seed, own, self.levels)]

    def follow(self, node: Node, links: Links) -> list[Node]:
        wanted: list[Node] = []
        work = [(node, links)]
        while work:
            parent, links = work.pop()
            reached = self._reach(parent, links.beside, parent.level) if parent.hops < MOST_HOPS else []
            if links.below and not self.is_last(parent):
                reached += self._reach(parent, links.below, parent.level + 1)
                wanted += self._update(links.updated)
            for child, is_new in reached:
                if is_new or self._needs_request(child):
                    wanted.append(self._want(child))
                if child.status is Status.WAITING:
                    if self.catching_up and not self.is_last(child):
                        work.append((child, self.stored(child)))
                elif child.links:
                    work.append((child, child.links))
        return wanted

    def _reach(self, parent: Node, urls: Sequence[str], level: int) -> list[tuple[Node, bool]]:
        """The nodes that are new, or nearer than they were, each with whether it is new."""
        reached, fresh = [], []
        for url in urls:
            node = self.nodes.get(url)
            if node is None:
                if new := self._admit(parent, url, level):
                    fresh.append(self._add(new))
                continue
            if not node.trusted:
                node.trusted = _passes_trust(parent, url)
            if level < node.level:
                node.level = level
                if node.status in (Status.WAITING, Status.FETCHING):
                    self.open_hubs.add(node)
                reached.append((node, False))
        known = self._states([node.url for node in fresh]) if fresh else {}
        for node in fresh:
            node.known = known.get(node.url)
        return reached + [(node, True) for node in fresh]

    def _update(self, updated: Sequence[tuple[str, float]]) -> list[Node]:
        """Gives the nodes that were passed over before their change was known of."""
        again = []
        for url, time in updated:
            node = self.nodes.get(url)
            if node and node.known and time > max(node.updated, node.known.checked_at):
                node.updated = time
                if node.status is Status.SKIPPED:
                    again.append(self._want(node))
        return again

    def _admit(self, parent: Node, url: str, level: int) -> Node | None:
        if not self.scope.admits(url, is_link=level > parent.level):
            return None
        if len(self.nodes) + len(self.not_text) >= MOST_URLS:
            self.is_full = True
            return None
        if is_not_text(url):
            self.not_text.add(url)
            return None
        steps = parent.steps + 1 if is_calendar_step(url, parent.url) else 0
        hops = parent.hops + 1 if level == parent.level else 0
        if steps > _CALENDAR_STEPS:
            return None
        return Node(url, level, trusted=_passes_trust(parent, url), hops=hops, steps=steps)

    def _needs_request(self, node: Node) -> bool:
        """For a node that has just left the last level."""
        return node.status is Status.SKIPPED or (
            node.status is Status.READ and not self._has_links_below(node)
        )

    def _has_links_below(self, node: Node) -> bool:
        if node.links and node.lazy_links:
            node.links, node.lazy_links = Links(node.links.beside, node.lazy_links()), None
        return node.links is not None and node.links.below is not None

    def _add(self, node: Node) -> Node:
        self.nodes[node.url] = node
        return self._want(node)

    def _want(self, node: Node) -> Node:
        node.status = Status.WAITING
        if not self.is_last(node):
            self.open_hubs.add(node)
        return node


def _passes_trust(parent: Node, url: str) -> bool:
    """Whether a link from `parent` may lead to a private address."""
    return parent.trusted and (parent.inside or site_of(url) == site_of(parent.url))
