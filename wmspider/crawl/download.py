"""The download handler: it waits its turn, guards private addresses, and gives up at once when the run halts.

In a request's `meta`, `trusted` allows a private address, `unpaced` skips the site's delay, and `is_page`
ends the download of what is not text. `answered` is set once headers have come, and `inside` if they came
from a private address.
"""

from __future__ import annotations

import asyncio
from typing import Any, Self

from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.defer import Deferred
from twisted.web.client import HTTPConnectionPool

from wmspider.crawl.faults import Halted
from wmspider.crawl.ledger import ledger_of
from wmspider.errors import WmspiderError
from wmspider.extract import is_unreadable_type
from wmspider.net import addresses
from wmspider.net.addresses import PrivateAddress, site_of
from wmspider.net.pacing import Pacer
from wmspider.run.threads import in_thread

_SNIFFED = 2048
_MEDIA = ("image/", "video/", "audio/", "application/zip", "application/octet-stream")


class _PublicEndpoint:
    """Judges the peer before a request is sent: a name may resolve differently each time it is asked."""

    def __init__(self, endpoint: Any) -> None:
        self._endpoint = endpoint

    def connect(self, factory: Any) -> Deferred[Any]:
        connecting: Deferred[Any] = self._endpoint.connect(factory)
        return connecting.addCallback(self._judge)

    @staticmethod
    def _judge(protocol: Any) -> Any:
        address = protocol.transport.getPeer().host
        if addresses.is_private(address):
            protocol.transport.abortConnection()
            raise PrivateAddress(address)
        return protocol


class _PublicPool(HTTPConnectionPool):
    def getConnection(self, key: Any, endpoint: Any) -> Any:
        guarded: Any = _PublicEndpoint(endpoint)
        return super().getConnection(key, guarded)


class _PublicHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.__class__ = _PublicPool  # Scrapy offers no way to choose the pool


class Downloads:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._ledger = ledger = ledger_of(crawler)
        self.pacer = Pacer(ledger.home, ledger.job.delay)
        # Two pools, so that a connection made for a seed is never lent to a stranger's link.
        self._anywhere, self._public_only = HTTP11DownloadHandler(crawler), _PublicHandler(crawler)
        self._public_sites: set[str] = set()
        self._lookups: dict[str, asyncio.Future[str | None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._watcher = asyncio.create_task(self._cancel_on_halt())
        crawler.signals.connect(self._note_type, signals.headers_received)
        crawler.signals.connect(self._sniff, signals.bytes_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """One handler serves http and https, since a site's delay holds for both."""
        if "downloads" not in vars(crawler.spider):
            vars(crawler.spider)["downloads"] = cls(crawler)
        handler: Self = vars(crawler.spider)["downloads"]
        return handler

    async def close(self) -> None:
        if self._watcher.cancel() or not self._watcher.cancelled():
            await asyncio.gather(self._anywhere.close(), self._public_only.close())

    async def download_request(self, request: Request) -> Response:
        task = asyncio.current_task()
        assert task is not None
        self._tasks.add(task)
        try:
            if not self._ledger.halted.is_set():
                return await self._download(request)
        except asyncio.CancelledError:
            task.uncancel()
        finally:
            self._tasks.discard(task)
        raise Halted("the run is ending")

    async def _cancel_on_halt(self) -> None:
        await self._ledger.halted.wait()
        for task in self._tasks:
            task.cancel()

    async def _download(self, request: Request) -> Response:
        meta, site = request.meta, site_of(request.url)
        trusted = meta.get("trusted", False) and site not in self._public_sites
        proxied = bool(meta.get("proxy"))
        private = await self._private_address(request) if proxied or not trusted else None
        if private and not trusted:
            raise PrivateAddress(private)
        if meta.get("back_off"):
            await asyncio.sleep(meta["back_off"])
        if not meta.get("unpaced"):
            await self._take_turn(site)
        meta["download_timeout"], meta["answered"] = self._ledger.job.timeout, False
        response = await (self._anywhere if trusted or proxied else self._public_only).download_request(
            request
        )
        peer = None if proxied else response.ip_address
        meta["inside"] = addresses.is_private(str(peer)) if peer else bool(private)
        if not meta["inside"]:
            self._public_sites.add(site)
        return response

    async def _take_turn(self, site: str) -> None:
        try:
            await self.pacer.wait(site)
        except OSError as error:
            self._ledger.fail(WmspiderError(f"cannot write: {error.strerror}", path=self._ledger.home.var))
            raise Halted("the run is ending") from None

    async def _private_address(self, request: Request) -> str | None:
        """Asked first, so that as a rule a private address is not even connected to."""
        host = urlparse_cached(request).hostname or ""
        if host not in self._lookups:
            self._lookups[host] = in_thread(addresses.private_address_of, host)
        return await asyncio.shield(self._lookups[host])

    def _note_type(self, headers: Headers, body_length: int | str, request: Request) -> None:
        # Packed bytes tell nothing, and servers do not pack pictures or archives.
        is_plain = headers.get("Content-Encoding") in (None, b"identity")
        declared = (headers.get("Content-Type") or b"").decode("latin-1")
        too_large = isinstance(body_length, int) and body_length > self._ledger.job.max_size
        if too_large and request.meta.get("is_page") and declared.lower().startswith(_MEDIA):
            raise StopDownload(fail=True)  # not a failure to try again on every run
        request.meta["answered"] = True
        request.meta["sniffing"] = (declared, b"") if is_plain and request.meta.get("is_page") else None

    def _sniff(self, data: bytes, request: Request) -> None:
        if request.meta["sniffing"] is None:
            return
        declared, start = request.meta["sniffing"]
        start += data[:4096]
        request.meta["sniffing"] = (declared, start) if len(start) < _SNIFFED else None
        if len(start) >= _SNIFFED and is_unreadable_type(declared or None, start):
            raise StopDownload(fail=True)
