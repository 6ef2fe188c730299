"""Chromium, with no network of its own: `network` answers whatever a page asks for."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from importlib.resources import files
from typing import Any

from playwright.async_api import Browser as Process
from playwright.async_api import Error as BrowserError
from playwright.async_api import Page
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod
from scrapy_playwright.provider import PlaywrightBrowserProvider

from wmspider.crawl import errors
from wmspider.crawl.browser.network import HTML, Downloader, Network
from wmspider.crawl.meta import context_of
from wmspider.crawl.responses import header
from wmspider.errors import WmspiderError
from wmspider.extract import decode_text
from wmspider.job.values import format_duration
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
_SETTLING = 10.0  # seconds, for a page that never stops asking
_LEAVING = 2.0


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
        self._context, self._downloader = context_of(crawler), Downloader(crawler)
        self._handler = handler = ScrapyPlaywrightDownloadHandler(crawler)
        handler.browser_provider_cls = _Chromium
        handler.config = replace(handler.config, max_pages_per_context=2, navigation_timeout_ms=0)
        self._turns = asyncio.Semaphore(2)
        crawler.signals.connect(handler.close, signals.engine_stopped)

    async def render(self, request: Request, response: Response) -> Response:
        job = self._context.job
        served = decode_text(response.body, header(response, "Content-Type"))
        network = Network(self._downloader, request, response, served)
        leaving, reading = network.leaving, PageMethod(self._read)
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context_kwargs": {"service_workers": "block", "accept_downloads": False},
            "playwright_page_init_callback": partial(_prepare, network),
            "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
            "playwright_page_methods": [reading],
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
        text = served if cut_short else reading.result or rendering.result().text
        if leaving.done():  # the crawl follows it, as it does any forwarding page
            text += f'<meta http-equiv="refresh" content="0; url={escape(leaving.result())}">'
        body = text.encode(errors="replace")
        if len(body) > job.max_size:
            raise WmspiderError(f"it is larger than max_size ({job.max_size:,} bytes) when rendered")
        # The BOM overrules any <meta> that names the encoding as served, also in a saved copy.
        return response.replace(body="\ufeff".encode() + body, headers={"Content-Type": HTML})

    async def _read(self, page: Page) -> str | None:
        """Wait for the page to settle. Returns its HTML if it has shadow roots, which Playwright omits."""
        with suppress(BrowserError):
            seconds = min(_SETTLING, self._context.job.timeout / 2)
            await page.wait_for_load_state("networkidle", timeout=1000 * seconds)
        html: str | None = await page.evaluate("wmspiderFlatHtml()")
        return html


async def _prepare(network: Network, page: Page, _: Request) -> None:
    await page.add_init_script((files(__package__) / "shadow.js").read_text(encoding="utf-8"))
    await network.attach(page)
