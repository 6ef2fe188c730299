"""Chromium, with no network of its own.

Whatever a page asks for is downloaded by Scrapy, so robots.txt, the limits, the guard on private addresses
and the rule on secrets hold for scripts too.
"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

from playwright.async_api import Browser as Process
from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod
from scrapy_playwright.provider import PlaywrightBrowserProvider

from wmspider.crawl import errors
from wmspider.crawl.meta import Fetch, context_of, fetch_of
from wmspider.crawl.responses import download, header, is_inside
from wmspider.errors import WmspiderError
from wmspider.extract import decode_text
from wmspider.job.values import format_duration
from wmspider.net.addresses import site_of
from wmspider.run.log import logger
from wmspider.run.preflight import browser

_ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
_NEEDED = ("script", "xhr", "fetch")
_NOT_PASSED = ("cookie", "host", "content-length", "accept-encoding", "user-agent")
_MOST_REQUESTS = 100  # for one page
_CACHED = 30_000_000  # bytes of scripts
_SETTLING = 10.0  # seconds, for a page that never stops asking
_LEAVING = 2.0
_HTML = "text/html; charset=utf-8"


def _served(response: Response) -> str:
    return decode_text(response.body, header(response, "Content-Type"))


class _Chromium(PlaywrightBrowserProvider):  # type: ignore[misc]
    async def launch_browser(self) -> Process:
        launch = partial(self.browser_type.launch, executable_path=browser(), args=_ARGUMENTS)
        try:
            process: Process = await launch(chromium_sandbox=True)
        except BrowserError:  # as for root, and in most containers
            process = await launch(chromium_sandbox=False)
            logger.warning("Chromium's sandbox is not available to this account, so pages run without it")
        return process


class Browser:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._context = crawler, context_of(crawler)
        self._handler = handler = ScrapyPlaywrightDownloadHandler(crawler)
        handler.browser_provider_cls = _Chromium
        handler.config = replace(handler.config, max_pages_per_context=2, navigation_timeout_ms=0)
        self._scripts: dict[str, Response] = {}
        self._turns = asyncio.Semaphore(2)
        self._refused: set[str] = set()
        crawler.signals.connect(handler.close, signals.engine_stopped)

    async def render(self, request: Request, response: Response) -> Response:
        job = self._context.job
        leaving: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context_kwargs": {"service_workers": "block", "accept_downloads": False},
            "playwright_page_init_callback": partial(self._prepare, request, response, leaving),
            "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
            "playwright_page_methods": [PageMethod(self._settle)],
        }
        visit = Request(response.url, meta=meta)
        async with self._turns:
            rendering = asyncio.create_task(self._handler.download_request(visit))
            halting = asyncio.create_task(self._context.control.halted.wait())
            endings: list[asyncio.Future[Any]] = [rendering, halting, leaving]
            await asyncio.wait(endings, timeout=job.timeout, return_when="FIRST_COMPLETED")
            if leaving.done():  # if it left while it was loading, it never finishes
                await asyncio.wait([rendering], timeout=_LEAVING)
            halting.cancel()
            cut_short = rendering.cancel()
            if page := visit.meta.get("playwright_page"):
                with suppress(BrowserError):
                    await page.close()
        if cut_short and self._context.control.halted.is_set():
            raise errors.Halted
        if cut_short and not leaving.done():
            raise WmspiderError(f"it was not rendered within {format_duration(job.timeout)}")
        text = _served(response) if cut_short else rendering.result().text
        if leaving.done():  # the crawl follows it, as it does any forwarding page
            text += f'<meta http-equiv="refresh" content="0; url={escape(leaving.result())}">'
        body = text.encode(errors="replace")
        if len(body) > job.max_size:
            raise WmspiderError(f"it is larger than max_size ({job.max_size:,} bytes) when rendered")
        # The BOM overrules any <meta> that names the encoding as served, also in a saved copy.
        return response.replace(body="\ufeff".encode() + body, headers={"Content-Type": _HTML})

    async def _settle(self, page: Page) -> None:
        with suppress(BrowserError):
            seconds = min(_SETTLING, self._context.job.timeout / 2)
            await page.wait_for_load_state("networkidle", timeout=1000 * seconds)

    async def _prepare(
        self, request: Request, response: Response, leaving: asyncio.Future[str], page: Page, _: Request
    ) -> None:
        asked = 0

        async def answer(route: Route) -> None:
            nonlocal asked
            wanted = route.request
            is_needed = wanted.resource_type in _NEEDED
            is_first, asked = not asked, asked + (is_needed or not asked)
            with suppress(BrowserError):  # the page may have been closed meanwhile
                if is_first:
                    await route.fulfill(body=_served(response), content_type=_HTML)
                elif is_needed and asked <= 1 + _MOST_REQUESTS:
                    await self._relay(route, request)
                else:
                    await route.abort("aborted")
                    is_away = wanted.is_navigation_request() and wanted.frame is page.main_frame
                    if is_away and wanted.url != page.url and not leaving.done():
                        leaving.set_result(wanted.url)

        await page.route("**", answer)

    async def _relay(self, route: Route, page: Request) -> None:
        url = route.request.url
        try:
            response = self._scripts.get(url) or await self._download(route, page)
        except Exception as error:
            if site_of(url) == site_of(page.url) and url not in self._refused:
                self._refused.add(url)
                why = errors.explain(error, self._context.job)
                self._context.faults.report(page.url, f"rendered without {url}: {why}")
            await route.abort()
            return
        is_script = route.request.resource_type == "script" and response.status == 200
        if is_script and not is_inside(response) and self._has_room(response):
            self._scripts[url] = response
        passed = ("content-type", "access-control-allow-origin", "access-control-allow-credentials")
        headers = {name: value for name in passed if (value := header(response, name))}
        await route.fulfill(status=response.status, headers=headers, body=response.body)

    def _has_room(self, script: Response) -> bool:
        return sum(len(kept.body) for kept in (script, *self._scripts.values())) < _CACHED

    async def _download(self, route: Route, page: Request) -> Response:
        wanted = route.request
        headers = {name: value for name, value in wanted.headers.items() if name not in _NOT_PASSED}
        is_own = site_of(wanted.url) == site_of(page.url)
        # Under scope = "any", a stranger's script must not borrow the login to the job's own site.
        fetch = Fetch(is_trusted=fetch_of(page).is_inside, is_anonymous=not is_own, is_from_script=True)
        request = Request(wanted.url, method=wanted.method, headers=headers, body=wanted.post_data_buffer)
        return await download(self._crawler, request, fetch)
