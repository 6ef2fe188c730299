"""How a component finds the run, and what a request carries."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

if TYPE_CHECKING:
    from wmspider.frontier.traversal import Step
    from wmspider.run.context import RunContext
    from wmspider.run.supervisor import Supervisor

FETCH = "wmspider"  # the one key of ours in `meta`


@dataclass(slots=True)
class Fetch:
    """How a request is made, and what has come of it. `step` is None for all but the pages of the crawl."""

    step: Step | None = None
    is_trusted: bool = False  # it may go to a private address; for a page, its node says
    is_anonymous: bool = False  # it gets no cookie and no secret
    is_from_script: bool = False  # it is neither paced nor tried again
    obeys_robots: bool = True

    tries: int = 0  # that have failed
    is_answered: bool = False  # the headers have come
    is_inside: bool = False  # from a private address
    sniffed: tuple[str, bytes] | None = None  # the declared type and the first bytes, until they are judged

    @property
    def may_go_inside(self) -> bool:
        return self.step.node.trusted if self.step else self.is_trusted


def fetch_of(request: Request) -> Fetch:
    """A request that someone else made is treated like a stranger's link."""
    fetch: Fetch = request.meta.get(FETCH) or request.meta.setdefault(FETCH, Fetch())
    return fetch


@runtime_checkable
class RunningSpider(Protocol):
    context: RunContext
    supervisor: Supervisor

    def request(self, step: Step) -> Request: ...


def spider_of(crawler: Crawler) -> RunningSpider:
    """Raises NotConfigured, which switches a component off, under a spider that runs no job."""
    if not isinstance(crawler.spider, RunningSpider):
        raise NotConfigured
    return crawler.spider


def context_of(crawler: Crawler) -> RunContext:
    return spider_of(crawler).context
