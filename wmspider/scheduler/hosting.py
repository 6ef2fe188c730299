"""HTTP listeners, signals and the reactor's life."""

from __future__ import annotations

import logging
import signal
import socket
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from twisted import logger
from twisted.internet import defer, task
from twisted.internet.error import CannotListenError
from twisted.python.threadpool import ThreadPool
from twisted.web import server, wsgi

from wmspider.errors import WmspiderError

_log = logging.getLogger(__name__)
_IDLE_TIMEOUT = 120
_WEB_THREADS = 10
_TOO_LARGE = b"HTTP/1.1 413 Content Too Large\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n"


def the_reactor() -> Any:
    from twisted.internet import reactor

    return reactor


class _BoundedRequest(server.Request):
    """Twisted takes in a whole body before any resource, or any password check, sees the request."""

    _received = 0
    _refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length if self._admits(length or 0) else 0)  # type: ignore[no-untyped-call]

    def handleContentChunk(self, data: bytes) -> None:
        self._received += len(data)
        if self._admits(self._received):
            super().handleContentChunk(data)  # type: ignore[no-untyped-call]

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        if not self._refused:
            super().requestReceived(command, path, version)  # type: ignore[no-untyped-call]

    def _admits(self, size: int) -> bool:
        channel: Any = self.channel
        if size > channel.site.max_body and not self._refused:
            self._refused = True
            channel.transport.write(_TOO_LARGE + f"The limit is {channel.site.max_body:,} bytes.\n".encode())
            channel.loseConnection()
        return not self._refused


class _Site(server.Site):
    requestFactory = _BoundedRequest
    noisy = False
    max_body = 0

    def log(self, request: object) -> None:
        pass


def listen(resource: object, host: str, port: int, max_body: int, option: str = "--port") -> Any:
    """Serve `resource`, and return the listening port. Port 0 picks a free one; `option` sets it."""
    # A WSGI application reads forms itself, off the reactor's thread.
    forms = not isinstance(resource, wsgi.WSGIResource)
    site = _Site(resource, timeout=_IDLE_TIMEOUT, parsePOSTFormSubmission=forms)  # type: ignore[no-untyped-call]
    site.max_body = max_body
    try:
        address = "127.0.0.1" if host == "localhost" else socket.getaddrinfo(host, port)[0][4][0]
        return the_reactor().listenTCP(port, site, interface=address)
    except CannotListenError as error:
        cause = getattr(error.socketError, "strerror", error.socketError)
        raise WmspiderError(f"cannot listen on {host}:{port}: {cause}; change {option}") from None
    except (OSError, UnicodeError):
        raise WmspiderError(f"cannot listen on {host!r}: it is not an address of this machine") from None


def url_of(host: str, listener: Any) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getHost().port}"


def wsgi_resource(application: Any) -> wsgi.WSGIResource:
    pool = ThreadPool(0, _WEB_THREADS, "web")
    # A request that is still being answered must not keep the process from ending.
    pool.threadFactory = partial(threading.Thread, daemon=True)  # type: ignore[assignment]
    pool.start()
    return wsgi.WSGIResource(the_reactor(), pool, application)  # type: ignore[no-untyped-call]


async def until(condition: Callable[[], bool], seconds: float) -> None:
    """Let the reactor run until `condition()` holds, or for `seconds` at most."""
    for _ in range(int(seconds * 20)):
        if condition():
            return
        await task.deferLater(the_reactor(), 0.05)


def run_until_signalled(
    start: Callable[[], None], stop: Callable[[], Awaitable[None]], kill: Callable[[], None]
) -> None:
    """Run the reactor. The first SIGTERM or Ctrl-C awaits `stop`; any later one calls `kill`."""
    reactor, signalled = the_reactor(), threading.Event()

    async def end() -> None:
        try:
            await stop()
        finally:
            reactor.stop()

    def on_signal(*_: object) -> None:
        reactor.callFromThread(kill if signalled.is_set() else lambda: defer.ensureDeferred(end()))
        signalled.set()

    def begin() -> None:
        # Only now: the reactor sets handlers of its own as it starts.
        signal.signal(signal.SIGTERM, on_signal)
        signal.signal(signal.SIGINT, on_signal)
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
            signal.signal(signal.SIGHUP, on_signal)
        start()

    observers: Any = [_log_faults]
    logger.globalLogBeginner.beginLoggingTo(observers, discardBuffer=True, redirectStandardIO=False)
    reactor.callWhenRunning(begin)
    reactor.run()


def _log_faults(event: dict[str, Any]) -> None:
    if "log_failure" in event and not event.get("log_namespace", "").startswith("scrapyd"):
        _log.error("%s\n%s", logger.formatEvent(event), event["log_failure"].getTraceback())
