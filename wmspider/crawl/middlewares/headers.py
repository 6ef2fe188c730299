"""Gives each request the job's headers, its proxy, the cookies of this run and a page's validators."""

from __future__ import annotations

from collections import defaultdict
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached

from wmspider.crawl.meta import context_of, fetch_of
from wmspider.job import Job
from wmspider.net.credentials import Credentials, cookie_policy
from wmspider.net.proxies import Proxies


class Headers:
    def __init__(self, job: Job, user_agent: str) -> None:
        self._credentials = Credentials(job, user_agent)
        self._proxies = Proxies(job)
        # By port, since another port may be somebody else's server.
        self._jars: dict[int | None, CookieJar] = defaultdict(lambda: CookieJar(cookie_policy()))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler).job, crawler.settings["USER_AGENT"])

    def process_request(self, request: Request) -> None:
        parts = urlparse_cached(request)
        if proxy := self._proxies.of(parts.scheme, parts.netloc):
            request.meta["proxy"] = f"{proxy.scheme}://{proxy.address}"
            if proxy.authorization:
                request.headers["Proxy-Authorization"] = proxy.authorization
        fetch = fetch_of(request)
        if fetch.step:
            request.headers.update(fetch.step.validators)
            request.headers["Cache-Control"] = "max-age=0"  # a cache on the way could hide an edit
        request.headers.pop("Cookie", None)
        if fetch.is_anonymous:
            request.headers.update(self._credentials.common)
            return
        if jar := self._jars.get(parts.port):
            jar.add_cookie_header(request)
        cookies = (request.headers.get("Cookie") or b"").decode(errors="replace")
        request.headers.update(self._credentials.headers(request.url, cookies))

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers:
            self._jars[urlparse_cached(request).port].extract_cookies(response, request)
        return response
