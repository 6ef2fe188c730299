"""robots.txt as RFC 9309 has it: a file that is absent allows all, and one that fails closes the host."""

from __future__ import annotations

import asyncio
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from wmspider.crawl import errors
from wmspider.crawl.meta import Fetch, context_of, fetch_of
from wmspider.crawl.responses import RedirectFault, download, header
from wmspider.errors import WmspiderError
from wmspider.net.addresses import PrivateAddress, site_of
from wmspider.net.identity import PRODUCT
from wmspider.net.pacing import Paused
from wmspider.net.robots import closes_host, read_rules

_LARGEST = 100_000_000  # bytes


class Robots:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._context = context_of(crawler)
        self._rules: dict[str, asyncio.Task[Protego | WmspiderError]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        fetch, parts = fetch_of(request), urlparse_cached(request)
        if not fetch.obeys_robots:
            return
        origin = f"{parts.scheme}://{parts.netloc}"
        if origin not in self._rules:
            self._rules[origin] = asyncio.create_task(self._fetch(origin, fetch.may_go_inside))
        rules = await self._rules[origin]
        if isinstance(rules, PrivateAddress):
            self._rules.pop(origin, None)  # a seed may go where a stranger's link may not
        if isinstance(rules, WmspiderError):
            raise rules.with_traceback(None)
        if not rules.can_fetch(request.url, PRODUCT):
            raise errors.Disallowed("robots.txt disallows it")

    async def _fetch(self, origin: str, trusted: bool) -> Protego | WmspiderError:
        request = Request(f"{origin}/robots.txt", meta={"download_maxsize": _LARGEST})
        try:
            response = await download(self._crawler, request, Fetch(is_trusted=trusted, obeys_robots=False))
        except RedirectFault:
            return Protego.parse("")
        except (errors.Halted, PrivateAddress, Paused) as error:
            return error
        except Exception as error:
            return WmspiderError(f"{errors.explain(error, self._context.job)} (when asking for robots.txt)")
        if closes_host(response.status):
            return WmspiderError(
                f"robots.txt answered {errors.status(response.status)}, which closes the host"
            )
        body = response.body if 200 <= response.status < 300 else b""
        rules = read_rules(body, header(response, "Content-Type"))
        self._context.pacer.slow_down(site_of(origin), rules.crawl_delay(PRODUCT) or 0)
        return rules
