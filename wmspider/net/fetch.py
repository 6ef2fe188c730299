"""One blocking download, under a crawl's guards and limits, for `text`, `locate` and the workbench."""

from __future__ import annotations

import http.client
import socket
import ssl
import threading
import urllib.request
import zlib
from contextlib import suppress
from http.cookiejar import CookieJar
from typing import Any, NamedTuple
from urllib.error import URLError
from urllib.parse import quote, urljoin, urlsplit

from wmspider.errors import WmspiderError
from wmspider.job import Job
from wmspider.job.source import Limits
from wmspider.job.values import format_duration
from wmspider.net import addresses
from wmspider.net.addresses import PRINTABLE, PrivateAddress, as_written
from wmspider.net.credentials import Credentials, cookie_policy
from wmspider.net.identity import USER_AGENT
from wmspider.net.proxies import Proxies
from wmspider.text.urls import canonical_url

_MOST_REDIRECTS = 10


class FetchError(WmspiderError):
    """The page could not be downloaded."""


class Download(NamedTuple):
    body: bytes
    content_type: str | None
    url: str


def fetch(url: str, job: Job | None = None) -> Download:
    """`url` is the user's choice, like a seed, and may be private. With `job`, its reaching fields apply."""
    client = _Client(job)
    timer = threading.Timer(client.timeout, client.give_up)
    timer.daemon = True
    timer.start()
    try:
        if job and job.login and job.url and client.credentials.belong_to(canonical_url(url) or ""):
            client.log_in(job, job.login.url)
        download = client.get(url)
        if not client.gave_up:
            return download
    except (WmspiderError, OSError, http.client.HTTPException, ValueError, zlib.error) as error:
        if not client.gave_up:
            raise FetchError(_explain(error), path=url) from None
    finally:
        timer.cancel()
        client.close()
    raise FetchError(f"no whole answer within {format_duration(client.timeout)}", path=url)


def _explain(error: object) -> str:
    if isinstance(error, URLError):
        return _explain(error.reason)
    if isinstance(error, http.client.IncompleteRead):
        return "the connection broke before the page was whole"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate could not be verified ({error.verify_message})"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


class _Client(urllib.request.AbstractHTTPHandler):
    def __init__(self, job: Job | None) -> None:
        super().__init__()
        self.credentials = Credentials(job, USER_AGENT)
        self.timeout: float = (job or Limits()).timeout
        self.gave_up = False
        self._max_size: int = (job or Limits()).max_size
        self._verify = job.verify_tls if job else True
        self._jars: dict[int | None, CookieJar] = {}
        self._sockets: list[socket.socket] = []
        self._trusted = self._proxied = False
        self._proxies = Proxies(job)

    def give_up(self) -> None:
        """A socket's own timeout starts anew with every byte, so it cannot end a slow drip."""
        self.gave_up = True
        for connection in self._sockets:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def log_in(self, job: Job, url: str) -> None:
        from wmspider.net import forms

        try:
            page = self.get(url, any_status=True)
            action, body = forms.submission(job, page.url, page.body, page.content_type)
            answer = self.get(action, body, {"Content-Type": forms.FORM_TYPE, "Referer": page.url})
            forms.check_answer(job, answer.body, answer.content_type)
        except WmspiderError as error:
            raise FetchError(f"could not log in: {error}") from None

    def get(
        self,
        url: str,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        any_status: bool = False,
    ) -> Download:
        self._trusted = True
        for _ in range(_MOST_REDIRECTS + 1):
            canonical = canonical_url(url)
            if canonical is None:
                raise FetchError("it is not an http or https address, or redirects to one that is not")
            url = as_written(url, canonical)
            with self._open(url, body, headers or {}) as response:
                location = response.headers.get("Location")
                if response.status not in (301, 302, 303, 307, 308) or not location:
                    if response.status >= 300 and not any_status:
                        raise FetchError(f"HTTP {response.status} {response.reason}".strip())
                    return Download(self._body(response), response.headers.get("Content-Type"), url)
            url = urljoin(url, quote(location, safe=PRINTABLE, encoding="latin-1"))
            body = headers = None
        raise FetchError("it redirects in a loop")

    def _open(self, url: str, body: bytes | None, headers: dict[str, str]) -> http.client.HTTPResponse:
        request = urllib.request.Request(url, body, headers)
        parts = urlsplit(url)
        jar = self._jars.setdefault(parts.port, CookieJar(cookie_policy()))
        jar.add_cookie_header(request)
        for name, value in self.credentials.headers(url, request.get_header("Cookie", "")).items():
            request.add_unredirected_header(name, value.encode().decode("latin-1"))
        proxy = self._proxies.of(parts.scheme, parts.netloc)
        self._proxied = proxy is not None
        if proxy:
            request.set_proxy(proxy.address, proxy.scheme)
            if proxy.authorization:
                request.add_header("Proxy-Authorization", proxy.authorization)
        if self._proxied or not self._trusted:
            self._judge(addresses.private_address_of(parts.hostname or ""))
        opener = urllib.request.OpenerDirector()
        opener.add_handler(self)
        response: http.client.HTTPResponse = opener.open(request, timeout=self.timeout)
        jar.extract_cookies(response, urllib.request.Request(url))
        return response

    def _judge(self, private: str | None) -> None:
        """Once a public address has answered, no redirect may lead to a private one."""
        if private and not self._trusted:
            raise PrivateAddress(private)
        self._trusted = bool(private)

    def _connect(self, connection: http.client.HTTPConnection) -> http.client.HTTPConnection:
        def connect(*arguments: Any) -> socket.socket:
            made = socket.create_connection(*arguments)
            self._sockets.append(made.dup())  # TLS takes the first one over
            if not self._proxied:
                peer = made.getpeername()[0]
                self._judge(peer if addresses.is_private(peer) else None)
            return made

        connection._create_connection = connect  # type: ignore[attr-defined]
        return connection

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        make: Any = lambda *given, **named: self._connect(http.client.HTTPConnection(*given, **named))  # noqa: E731
        return self.do_open(make, request)

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        context = ssl.create_default_context()
        if not self._verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        make: Any = lambda *given, **named: self._connect(http.client.HTTPSConnection(*given, **named))  # noqa: E731
        return self.do_open(make, request, context=context)

    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def _body(self, response: http.client.HTTPResponse) -> bytes:
        too_large = FetchError(f"it is larger than max_size ({self._max_size:,} bytes)")
        if (response.length or 0) > self._max_size:
            raise too_large
        body = response.read() if response.length is not None else response.read(self._max_size + 1)
        if len(body) <= self._max_size and "gzip" in response.headers.get("Content-Encoding", ""):
            body = zlib.decompressobj(wbits=31).decompress(body, self._max_size + 1)
        if len(body) > self._max_size:
            raise too_large
        return body

    def close(self) -> None:
        for connection in self._sockets:
            connection.close()
