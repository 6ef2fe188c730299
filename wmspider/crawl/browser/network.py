"""Answers a page's requests through Scrapy, so that robots.txt, the limits and the guards hold for them.

It speaks the DevTools protocol itself: Playwright's routes let the request that follows a redirect escape.
"""

from __future__ import annotations

import asyncio
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from wmspider.crawl import errors
from wmspider.crawl.meta import FETCH, Fetch, context_of, fetch_of
from wmspider.crawl.responses import is_inside
from wmspider.errors import WmspiderError
from wmspider.net.addresses import site_of

HTML = "text/html; charset=utf-8"
_MOST_REQUESTS = 100  # for one page
_NEEDED = ("Script", "XHR", "Fetch", "Preflight", "Other")  # a worker's script is "Other", and so is an icon
_OUR_OWN = ("cookie", "host", "content-length", "accept-encoding", "user-agent")
_OF_THE_TRANSFER = ("content-length", "content-encoding", "transfer-encoding", "content-disposition")
_ABORTED = {"errorReason": "Aborted"}
_CACHED_BYTES = 30_000_000
_CLOSED_ROOT = re.compile(r"""(shadowrootmode\s*=\s*["']?)closed""", re.IGNORECASE)

Headers = Iterable[tuple[str, str]]


class Downloader:
    """Downloads for all the pages of a run, and keeps their scripts."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._context = crawler, context_of(crawler)
        self._scripts: dict[tuple[str, str | None], Response] = {}
        self._reported: set[str] = set()

    async def download(self, wanted: dict[str, Any], fetch: Fetch, *, is_script: bool) -> Response:
        """One request. A redirect is not followed."""
        key = wanted["url"], wanted["headers"].get("Origin")
        if is_script and key in self._scripts:
            return self._scripts[key]
        request = Request(
            wanted["url"],
            method=wanted["method"],
            headers={
                name: value for name, value in wanted["headers"].items() if name.lower() not in _OUR_OWN
            },
            body=b"".join(b64decode(part.get("bytes", "")) for part in wanted.get("postDataEntries", ())),
            meta={FETCH: replace(fetch)},
        )
        response = await self._crawler.engine.download_async(request)
        size = sum(len(kept.body) for kept in (response, *self._scripts.values()))
        if is_script and response.status == 200 and not is_inside(response) and size < _CACHED_BYTES:
            self._scripts[key] = response
        return response

    def report(self, page: str, url: str, error: Exception) -> None:
        """Say, once, that a part of the site's own is missing. Other sites' parts are mostly advertising."""
        if site_of(url) == site_of(page) and url not in self._reported:
            self._reported.add(url)
            why = errors.explain(error, self._context.job)
            self._context.faults.report(page, f"rendered without {url}: {why}")


class Network:
    """The requests of one page. `leaving` gets the address if a script sends the browser elsewhere."""

    def __init__(self, downloader: Downloader, request: Request, response: Response, html: str) -> None:
        self.leaving: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._downloader, self._request, self._response, self._html = downloader, request, response, html
        self._main_frame: str | None = None
        self._count = 0
        # By request's id: how its redirect, if it has one, may be fetched.
        self._earlier: dict[str, Fetch] = {}

    async def attach(self, page: Page) -> None:
        await page.unroute("**")
        self._page, self._session = page, await page.context.new_cdp_session(page)
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")

    async def _on_request(self, event: dict[str, Any]) -> None:
        with suppress(BrowserError):  # the page may have been closed meanwhile
            answer = await self._answer(event)
            command = "Fetch.fulfillRequest" if answer else "Fetch.failRequest"
            await self._session.send(command, {"requestId": event["requestId"], **(answer or _ABORTED)})

    async def _answer(self, event: dict[str, Any]) -> dict[str, Any] | None:
        kind, wanted = event["resourceType"], event["request"]
        if self._main_frame is None:
            self._main_frame = event["frameId"]
            headers = [pair for pair in _headers(self._response) if pair[0] != "content-type"]
            html = _CLOSED_ROOT.sub(r"\1open", self._html).encode(errors="replace")
            return _reply(200, [*headers, ("content-type", HTML)], html)
        if kind == "Stylesheet":
            # Bundlers wait for a module's styles before they load it, and give up if those fail.
            origin = wanted["headers"].get("Origin", "*")
            allowed = {"access-control-allow-origin": origin, "access-control-allow-credentials": "true"}
            return _reply(200, [("content-type", "text/css"), *allowed.items()], b"")
        if kind in _NEEDED and not wanted["headers"].get("Accept", "").startswith("image/"):
            return await self._relay(event)
        is_away = kind == "Document" and event["frameId"] == self._main_frame
        if is_away and wanted["url"] != self._page.url.partition("#")[0] and not self.leaving.done():
            self.leaving.set_result(wanted["url"])
        return None

    async def _relay(self, event: dict[str, Any]) -> dict[str, Any] | None:
        url, page = event["request"]["url"], self._request
        first = Fetch(is_trusted=fetch_of(page).is_inside, is_from_script=True)
        fetch = self._earlier.get(event.get("redirectedRequestId", ""), first)
        self._count += 1
        if self._count > _MOST_REQUESTS:
            if self._count == _MOST_REQUESTS + 1:
                self._downloader.report(
                    page.url, url, WmspiderError(f"it made more than {_MOST_REQUESTS} requests")
                )
            return None
        try:
            # Under scope = "any", a stranger's script or redirect must not borrow the job's login.
            fetch = replace(fetch, is_anonymous=fetch.is_anonymous or site_of(url) != site_of(page.url))
            is_script = event["resourceType"] == "Script"
            response = await self._downloader.download(event["request"], fetch, is_script=is_script)
        except Exception as error:
            self._downloader.report(page.url, url, error)
            return None
        self._earlier[event["requestId"]] = replace(fetch, is_trusted=is_inside(response))
        return _reply(response.status, _headers(response), response.body)


def _headers(response: Response) -> Headers:
    for name, values in response.headers.items():
        if (plain := name.decode("latin-1").lower()) not in _OF_THE_TRANSFER:
            yield from ((plain, value.decode(errors="replace")) for value in values)


def _reply(status: int, headers: Headers, body: bytes) -> dict[str, Any]:
    return {
        "responseCode": status,
        "responsePhrase": "-",  # Chromium refuses a status that it has no words for
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": b64encode(body).decode(),
    }
