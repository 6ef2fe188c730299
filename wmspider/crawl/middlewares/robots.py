"""robots.txt as RFC 9309 has it: a file that is absent allows all, and one that fails closes the host."""

from __future__ import annotations

import asyncio
import re
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from wmspider.crawl import errors
from wmspider.crawl.meta import Fetch, context_of, fetch_of
from wmspider.crawl.responses import RedirectFault, download, header
from wmspider.errors import WmspiderError
from wmspider.extract import decode_text
from wmspider.net.addresses import PrivateAddress, site_of
from wmspider.net.identity import PRODUCT
from wmspider.net.pacing import Paused

_READ, _LARGEST = 512 * 1024, 100_000_000  # bytes
_AGENT = re.compile(r"^([ \t]*user[ -]?agent[ \t]*:?[ \t]*)([^#\r\n]*)", re.IGNORECASE | re.MULTILINE)
_OUR_NAME = re.compile(
    rf"{PRODUCT}(?![\w-])", re.IGNORECASE
)  # site owners copy it from logs, version and all


def parse_rules(text: str) -> Protego:
    """Protego takes a group to be ours if its name is any part of ours, so the others are renamed first."""

    def renamed(line: re.Match[str]) -> str:
        name = line[2].strip()
        return line[1] + (PRODUCT if _OUR_NAME.match(name) else "*" if name.startswith("*") else "other")

    return Protego.parse(_AGENT.sub(renamed, text.replace("\r", "\n")))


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
        if response.status >= 500 or response.status == 429:
            return WmspiderError(
                f"robots.txt answered {errors.status(response.status)}, which closes the host"
            )
        body = response.body[:_READ] if 200 <= response.status < 300 else b""
        if len(body) == _READ:
            body = body.rpartition(b"\n")[0]  # half a path would close more than the whole one
        text = decode_text(body, header(response, "Content-Type")) if body else ""
        rules = parse_rules(text)
        self._context.pacer.slow_down(site_of(origin), rules.crawl_delay(PRODUCT) or 0)
        return rules
