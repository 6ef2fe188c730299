"""The download handler: it waits its turn, guards private addresses, and gives up when the run halts."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any, Self

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet import tcp
from twisted.internet.defer import Deferred
from twisted.web.client import HTTPConnectionPool

from wmspider.crawl import compat
from wmspider.crawl.errors import Halted
from wmspider.crawl.meta import context_of, fetch_of
from wmspider.crawl.middlewares.retry import back_off
from wmspider.errors import WmspiderError
from wmspider.net import addresses
from wmspider.net.addresses import PrivateAddress, site_of
from wmspider.run.threads import in_thread

_READ_SIZE = 2**18  # bytes. Each read takes a turn of the reactor and a signal, and most pages fit in this


class _PublicEndpoint:
    """Checks the peer before a request is sent: a name may resolve differently each time it is asked."""

    def __init__(self, endpoint: Any, is_private: Callable[[str], bool]) -> None:
        self._endpoint, self._is_private = endpoint, is_private

    def connect(self, factory: Any) -> Deferred[Any]:
        connecting: Deferred[Any] = self._endpoint.connect(factory)
        return connecting.addCallback(self._check)

    def _check(self, protocol: Any) -> Any:
        address = protocol.transport.getPeer().host
        if self._is_private(address):
            protocol.transport.abortConnection()
            raise PrivateAddress(address)
        return protocol


def _public_only(crawler: Crawler, is_private: Callable[[str], bool]) -> HTTP11DownloadHandler:
    class Pool(HTTPConnectionPool):
        def getConnection(self, key: Any, endpoint: Any) -> Any:
            guarded: Any = _PublicEndpoint(endpoint, is_private)
            return super().getConnection(key, guarded)

    handler = HTTP11DownloadHandler(crawler)
    compat.use_pool_class(handler, Pool)
    return handler


class GuardedHandler:
    lazy = True
    is_private = staticmethod(addresses.is_private)
    private_address_of = staticmethod(addresses.private_address_of)

    def __init__(self, crawler: Crawler) -> None:
        self._context = context_of(crawler)
        tcp.Client.bufferSize = _READ_SIZE
        # Two pools, so that a connection made for a seed is never lent to a stranger's link.
        self._anywhere, self._public_only = (
            HTTP11DownloadHandler(crawler),
            _public_only(crawler, self.is_private),
        )
        self._lookups: dict[str, asyncio.Future[str | None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._watcher = asyncio.create_task(self._cancel_on_halt())

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def close(self) -> None:
        self._watcher.cancel()
        await asyncio.gather(self._anywhere.close(), self._public_only.close())

    async def download_request(self, request: Request) -> Response:
        task = asyncio.current_task()
        assert task is not None
        self._tasks.add(task)
        try:
            if not self._context.control.halted.is_set():
                return await self._download(request)
        except asyncio.CancelledError:
            task.uncancel()
        finally:
            self._tasks.discard(task)
        raise Halted

    async def _cancel_on_halt(self) -> None:
        await self._context.control.halted.wait()
        for task in self._tasks:
            task.cancel()

    async def _download(self, request: Request) -> Response:
        fetch, site, public_sites = fetch_of(request), site_of(request.url), self._context.public_sites
        trusted = fetch.may_go_inside and site not in public_sites
        proxied = bool(request.meta.get("proxy"))
        private = await self._private_address(request) if proxied or not trusted else None
        if private and not trusted:
            raise PrivateAddress(private)
        if fetch.tries:
            await asyncio.sleep(back_off(fetch.tries - 1))
        if not fetch.is_from_script:
            await self._wait_for_turn(site)
        request.meta["download_timeout"], fetch.is_answered = self._context.job.timeout, False
        handler = self._anywhere if trusted or proxied else self._public_only
        response = await handler.download_request(request)
        peer = None if proxied else response.ip_address
        fetch.is_inside = self.is_private(str(peer)) if peer else bool(private)
        if not fetch.is_inside:
            public_sites.add(site)
        return response

    async def _wait_for_turn(self, site: str) -> None:
        try:
            await self._context.pacer.wait(site)
        except OSError as error:
            self._context.faults.fail(
                WmspiderError(f"cannot write: {error.strerror}", path=self._context.home.var)
            )
            raise Halted from None

    async def _private_address(self, request: Request) -> str | None:
        """Asked first, so that as a rule a private address is not even connected to."""
        host = urlparse_cached(request).hostname or ""
        if host not in self._lookups:
            self._lookups[host] = in_thread(self.private_address_of, host)
        return await asyncio.shield(self._lookups[host])
