"""Gives up the download of a page as soon as it proves to be a picture, a film or an archive."""

from __future__ import annotations

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from wmspider.crawl.meta import context_of, fetch_of
from wmspider.extract import is_unreadable_type

_SNIFFED = 2048  # bytes
_MEDIA = ("image/", "video/", "audio/", "application/zip", "application/octet-stream")


class Sniffing:
    def __init__(self, max_size: int) -> None:
        self._max_size = max_size

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        self = cls(context_of(crawler).job.max_size)
        crawler.signals.connect(self.headers_received, signals.headers_received)
        crawler.signals.connect(self.bytes_received, signals.bytes_received)
        return self

    def headers_received(self, headers: Headers, body_length: int | str, request: Request) -> None:
        fetch, declared = fetch_of(request), (headers.get("Content-Type") or b"").decode("latin-1")
        too_large = isinstance(body_length, int) and body_length > self._max_size
        if too_large and fetch.step and declared.lower().startswith(_MEDIA):
            raise StopDownload(fail=True)  # not a failure to try again on every run
        # Packed bytes tell nothing, and servers do not pack pictures or archives.
        is_plain = headers.get("Content-Encoding") in (None, b"identity")
        fetch.is_answered, fetch.sniffed = True, (declared, b"") if is_plain and fetch.step else None

    def bytes_received(self, data: bytes, request: Request) -> None:
        fetch = fetch_of(request)
        if fetch.sniffed:
            declared, start = fetch.sniffed[0], fetch.sniffed[1] + data[:4096]
            fetch.sniffed = (declared, start) if len(start) < _SNIFFED else None
            if len(start) >= _SNIFFED and is_unreadable_type(declared or None, start):
                raise StopDownload(fail=True)
