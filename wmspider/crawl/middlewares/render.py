"""`render = true`: a downloaded page is run in Chromium, and the text that results is read in its place."""

from __future__ import annotations

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from wmspider.crawl.meta import context_of, fetch_of


class Rendering:
    def __init__(self, crawler: Crawler) -> None:
        from wmspider.crawl.browser.chromium import Browser

        self._browser = Browser(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = context_of(crawler).job
        if not (job.render and job.url):
            raise NotConfigured
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        if fetch_of(request).step and response.status == 200 and isinstance(response, HtmlResponse):
            return await self._browser.render(request, response)
        return response
