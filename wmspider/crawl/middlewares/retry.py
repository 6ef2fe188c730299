"""Trying again, a little later each time, and never before a site's Retry-After."""

from __future__ import annotations

import time
from typing import Self

from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.error import ConnectError

from wmspider.crawl.errors import is_certificate_fault
from wmspider.crawl.meta import context_of, fetch_of
from wmspider.crawl.responses import header
from wmspider.frontier.revisit import http_time
from wmspider.net.addresses import site_of

_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504, 522, 524)
_TRANSIENT_ERRORS = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
    ConnectError,
    TunnelError,
)
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 8.0


class Retries:
    def __init__(self, crawler: Crawler) -> None:
        self._retries = context_of(crawler).job.retries
        self._pacer = context_of(crawler).pacer

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in _TRANSIENT_STATUSES:
            return response
        if response.status in (429, 503):
            asked = retry_after(header(response, "Retry-After"), header(response, "Date"))
            if asked or response.status == 429:
                self._pacer.pause(site_of(request.url), asked or 4 * back_off(fetch_of(request).tries))
        return self._again(request) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, exceptions.DownloadTimeoutError) and fetch_of(request).is_answered:
            return None  # a slow drip would only cost as much again
        is_transient = isinstance(exception, _TRANSIENT_ERRORS) and not is_certificate_fault(exception)
        return self._again(request) if is_transient else None

    def _again(self, request: Request) -> Request | None:
        fetch = fetch_of(request)
        if fetch.tries >= self._retries or request.method != "GET" or fetch.is_from_script:
            return None
        fetch.tries += 1
        return request.copy()


def back_off(retries: int) -> float:
    """The seconds to wait before a retry, when there have been this many."""
    return float(min(_FIRST_WAIT * 2**retries, _LONGEST_WAIT))


def retry_after(value: str | None, date: str | None) -> float | None:
    """Seconds. A date is counted from the server's own clock."""
    if value and value.strip().isdecimal():
        return float(value)
    then = http_time(value)
    return None if then is None else max(0.0, then - (http_time(date) or time.time()))
