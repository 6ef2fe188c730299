"""One blocking download, under a crawl's guards and limits, for `text`, `locate` and the workbench."""

from __future__ import annotations

import errno
import os
import socket
import ssl
import threading
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from http.cookiejar import CookieJar
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin, urlsplit

import urllib3
from urllib3.exceptions import HTTPError, InsecureRequestWarning, ProtocolError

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
    """The page could not be downloaded. `status` is that of the site's answer, if it was the cause."""

    status: int | None = None

    def with_status(self, status: int | None) -> FetchError:
        self.status = status
        return self

    @property
    def may_lack_https(self) -> bool:
        return self.cause in (addresses.NO_HTTPS, os.strerror(errno.ECONNREFUSED))


class Download(NamedTuple):
    body: bytes
    content_type: str | None
    url: str


def fetch(
    url: str,
    job: Job | None = None,
    *,
    trusted: bool = True,
    before: Callable[[str], None] = lambda _url: None,
) -> Download:
    """A `trusted` URL is the user's choice, like a seed, and may be private. `job` gives the access fields.

    `before` is called with each address that is about to be asked for, and may raise WmspiderError.
    """
    client = _Client(job, trusted, before)
    timer = threading.Timer(client.timeout, client.time_out)
    timer.daemon = True
    timer.start()
    try:
        if job and job.login and job.url and client.credentials.belong_to(canonical_url(url) or ""):
            client.log_in(job, job.login.url)
        download = client.get(url)
        if not client.timed_out:
            return download
    except (WmspiderError, OSError, HTTPError, ValueError) as error:
        if not client.timed_out:
            raise FetchError(_explain(error), path=url).with_status(getattr(error, "status", None)) from None
    finally:
        timer.cancel()
        client.close()
    raise FetchError(f"no whole answer within {format_duration(client.timeout)}", path=url)


def _explain(error: BaseException) -> str:
    if isinstance(error, ProtocolError):
        return "the connection broke before the page was whole"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate could not be verified ({error.verify_message})"
    if addresses.is_plain_http(error):
        return addresses.NO_HTTPS
    if isinstance(error, HTTPError) and (cause := error.__cause__ or error.__context__):
        return _explain(cause)
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


class _Client:
    def __init__(self, job: Job | None, trusted: bool, before: Callable[[str], None]) -> None:
        self._starts_trusted, self._before = trusted, before
        self.credentials = Credentials(job, USER_AGENT)
        self.timeout: float = (job or Limits()).timeout
        self.timed_out = False
        self._max_size: int = (job or Limits()).max_size
        self._verify = job.verify_tls if job else True
        self._jars: dict[int | None, CookieJar] = {}
        self._sockets: list[socket.socket] = []
        self._trusted = False
        self._proxies = Proxies(job)
        if not self._verify:
            urllib3.disable_warnings(InsecureRequestWarning)

    def time_out(self) -> None:
        """A socket's own timeout starts anew with every byte, so it cannot end a slow drip."""
        self.timed_out = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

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
        self._trusted = self._starts_trusted
        for _ in range(_MOST_REDIRECTS + 1):
            canonical = canonical_url(url)
            if canonical is None:
                raise FetchError("it is not an http or https address, or redirects to one that is not")
            url = as_written(url, canonical)
            self._before(url)
            with self._open(url, body, headers or {}) as response:
                location = response.headers.get("Location")
                if response.status not in (301, 302, 303, 307, 308) or not location:
                    if response.status >= 300 and not any_status:
                        raise FetchError(f"HTTP {response.status} {response.reason}".strip()).with_status(
                            response.status
                        )
                    return Download(self._body(response), response.headers.get("Content-Type"), url)
            url = urljoin(url, quote(location, safe=PRINTABLE, encoding="latin-1"))
            body = headers = None
        raise FetchError("it redirects in a loop")

    def _open(self, url: str, body: bytes | None, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        parts, request = urlsplit(url), urllib.request.Request(url)
        jar = self._jars.setdefault(parts.port, CookieJar(cookie_policy()))
        jar.add_cookie_header(request)
        headers = headers | self.credentials.headers(url, request.get_header("Cookie", ""))
        options: dict[str, Any] = {"timeout": self.timeout, "retries": False}
        options["cert_reqs"] = ssl.CERT_REQUIRED if self._verify else ssl.CERT_NONE
        manager = urllib3.PoolManager(**options)
        if proxy := self._proxies.of(parts.scheme, parts.netloc):
            options["proxy_headers"] = proxy.authorization and {"Proxy-Authorization": proxy.authorization}
            manager = urllib3.ProxyManager(f"{proxy.scheme}://{proxy.address}", **options)
        if proxy or not self._trusted:
            self._check_address(addresses.private_address_of(parts.hostname or ""))
        self._guard(manager.connection_from_url(url), direct=proxy is None)
        sent = {name: value.encode().decode("latin-1") for name, value in headers.items()}
        method = "GET" if body is None else "POST"
        response = manager.urlopen(
            method, url, redirect=False, body=body, headers=sent, preload_content=False
        )
        jar.extract_cookies(response, request)  # type: ignore[arg-type]
        return response

    def _check_address(self, private: str | None) -> None:
        """Once a public address has answered, no redirect may lead to a private one."""
        if private and not self._trusted:
            raise PrivateAddress(private)
        self._trusted = bool(private)

    def _guard(self, pool: Any, *, direct: bool) -> None:
        """Check the address that is really connected to, since a name can resolve differently each time."""

        class Connection(pool.ConnectionCls):  # type: ignore[misc]
            def _new_conn(connection) -> socket.socket:
                made: socket.socket = super()._new_conn()
                self._sockets += [made, made.dup()]  # TLS takes the first one over
                if direct:
                    peer = made.getpeername()[0]
                    self._check_address(peer if addresses.is_private(peer) else None)
                return made

        pool.ConnectionCls = Connection

    def _body(self, response: Any) -> bytes:
        body = bytearray()
        for chunk in response.stream():
            body += chunk
            if max(len(body), response.length_remaining or 0) > self._max_size:
                raise FetchError(f"it is larger than max_size ({self._max_size:,} bytes)")
        return bytes(body)

    def close(self) -> None:
        for connection in self._sockets:
            connection.close()
