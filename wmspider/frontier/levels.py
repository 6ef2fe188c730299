"""The URLs that a run has met, each on the level of its shortest path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from wmspider.extract import Metadata
from wmspider.frontier.links import Links
from wmspider.frontier.scope import Scope, is_calendar_step, is_not_text
from wmspider.frontier.stand_ins import Verdict
from wmspider.items import Fault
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
    """A URL in one run. `known` is None until an earlier run has tried it."""

    url: str
    level: int
    known: PageState | None = None
    is_seed: bool = False
    is_stored: bool = False  # an earlier run has seen it
    trusted: bool = False  # it may have a private address
    inside: bool = False  # it was served from one
    in_baseline: bool = False  # it was first reached from a seed whose baseline this is
    was_in_baseline: bool = False  # an earlier baseline saw it, and did not read it
    hops: int = 0  # the steps that cost no level, and led here
    steps: int = 0  # those through a calendar
    updated: float = 0  # when a feed or sitemap says that it changed
    backlog_date: float = 0  # since when it has waited, or its date if that is old; 0 for news
    hint: Metadata | None = None
    status: Status = Status.WAITING
    verdict: Verdict | None = None  # None after a 304
    has_failed: bool = False  # and is to be tried again
    links: Links | None = None
    lazy_links: Callable[[], list[str]] | None = None


class Frontier:
    """Its methods return the nodes that have become worth a request.

    With `catching_up`, a known page's stored links are followed without waiting for its turn. A page that
    a feed or sitemap dates before `news_since` is backlog. `unsaved` gathers the nodes that the store lacks.
    """

    def __init__(
        self,
        levels: int,
        scope: Scope,
        states: Callable[[Sequence[str]], Mapping[str, PageState]],
        stored_links: Callable[[str], Links],
        *,
        catching_up: bool = False,
        news_since: float = 0,
    ) -> None:
        self.levels, self.scope, self.catching_up = levels, scope, catching_up
        self._states, self._stored_links, self._news_since = states, stored_links, news_since
        self.nodes: dict[str, Node] = {}
        self.unsaved: list[Node] = []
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

    def may_hide_news(self, links: Links) -> bool:
        """Whether to read a feed's older page: this one is all new, or a run may have missed that one."""
        if not links.older:
            return False
        oldest = next(filter(None, map(self.nodes.get, reversed(links.below or ()))), None)
        if self.catching_up or (oldest and not oldest.is_stored):
            return True
        older = self._states([links.older]).get(links.older)
        return older is not None and older.failures > 0 and older.fault != Fault.GONE

    def add_seeds(self, urls: Sequence[str]) -> list[Node]:
        self._seed_sites.update(map(site_of, urls))
        return self._look_up(
            [self._add(Node(url, 1, is_seed=True, trusted=True)) for url in urls], save=False
        )

    def settle(self, node: Node, status: Status, links: Links | None = None) -> list[Node]:
        """Record what became of a node, and follow its links."""
        node.status, node.links = status, links
        self.open_hubs.discard(node)
        if status is Status.READ and not self.is_last(node) and not self._has_links_below(node):
            return [self._want(node)]
        return self.follow(node, links) if links else []

    def target(self, url: str, source: Node) -> tuple[Node, list[Node]]:
        """The node that `source` redirects to, and others that this shorter path makes wanted."""
        if node := self.nodes.get(url):
            node.hint = node.hint or source.hint
            return node, self.follow(source, Links([url]))
        node = self._add(_child(source, url, source.level))
        node.hint, node.was_in_baseline = source.hint, source.was_in_baseline
        # Where a seed leads is as good as a seed: it is not to outlast the seed's removal from the job.
        return self._look_up([node], save=source.level > 1)[0], []

    def restore(self, seed: Node, pages: Iterable[PageState], most: int) -> list[Node]:
        """Take in up to `most` stored pages that are still wanted, though their links may be gone."""
        by_level: dict[int, list[str]] = defaultdict(list)
        strangers = set()
        for page in pages:
            # A page that has been read is only checked, so it goes on the last level, where `revisit` holds.
            level = min(page.level or 1, self.levels) if page.revision is None else self.levels
            site = site_of(page.url)
            is_its_own = site == site_of(seed.url)
            if not is_its_own and site not in self._seed_sites:
                # A public seed would bar a private page, and a private one lends a stranger's link no trust.
                is_its_own = page.is_trusted is False or bool(page.is_trusted) == seed.inside
                strangers.update([] if page.is_trusted else [page.url])
            fits = self.levels > 1 or page.level == 1
            if (
                is_its_own
                and fits
                and page.url not in self.nodes
                and self.scope.admits(page.url, is_link=level > 1)
            ):
                by_level[level].append(page.url)
                if (most := most - 1) <= 0:
                    break
        nodes = [node for level, urls in by_level.items() for node, _ in self._reach(seed, urls, level)]
        for node in nodes:
            node.in_baseline, node.trusted = False, node.trusted and node.url not in strangers
        return nodes

    def follow(self, node: Node, links: Links) -> list[Node]:
        wanted: list[Node] = []
        work = [(node, links)]
        while work:
            parent, links = work.pop()
            reached = self._reach(parent, links.beside, parent.level) if parent.hops < MOST_HOPS else []
            if links.below and not self.is_last(parent):
                reached += self._reach(parent, links.below, parent.level + 1)
            wanted += self._apply_entries(links)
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
        return reached + [(node, True) for node in self._look_up(fresh, save=True)]

    def _look_up(self, nodes: list[Node], *, save: bool) -> list[Node]:
        """Give new nodes what the store knows of them."""
        states = self._states([node.url for node in nodes]) if nodes else {}
        for node in nodes:
            if (state := states.get(node.url)) is None:
                self.unsaved += [node] if save else []
                continue
            node.is_stored, node.was_in_baseline = True, state.in_baseline and state.revision is None
            is_unread = state.fault == Fault.NOT_REACHED
            node.known, node.backlog_date = (None, state.changed_at) if is_unread else (state, 0)
        return nodes

    def _apply_entries(self, links: Links) -> list[Node]:
        """Note what a feed or sitemap says. Returns the skipped nodes that prove to have changed."""
        for url, said in links.entries.items():
            if node := self.nodes.get(url):
                node.hint = node.hint or said
        again = []
        for url, time in links.updated:
            node = self.nodes.get(url)
            if node is None or time <= node.updated:
                continue
            node.updated = time
            if node.known or not node.is_stored:
                node.backlog_date = max(time, 1) if time < self._news_since else 0
            if node.status is Status.SKIPPED and node.known and time > node.known.checked_at:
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
        node = _child(parent, url, level)
        node.steps = parent.steps + 1 if is_calendar_step(url, parent.url) else 0
        node.hops = parent.hops + 1 if level == parent.level else 0
        return node if node.steps <= _CALENDAR_STEPS else None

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


def _child(parent: Node, url: str, level: int) -> Node:
    """What an archive links to is backlog too, so that an endless site cannot keep news waiting."""
    trusted = _passes_trust(parent, url)
    return Node(url, level, trusted=trusted, in_baseline=parent.in_baseline, backlog_date=parent.backlog_date)


def _passes_trust(parent: Node, url: str) -> bool:
    """Whether a link from `parent` may lead to a private address."""
    return parent.trusted and (parent.inside or site_of(url) == site_of(parent.url))
