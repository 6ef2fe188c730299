"""Who is let in. One gate stands before every route, and a route is closed unless marked `public`."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import math
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from flask import Flask, Response, abort, current_app, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import TooManyRequests, Unauthorized

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.store.accounts.roles import OWNER
from wmspider.web.auth import access
from wmspider.web.auth.access import public as public
from wmspider.web.context import centre
from wmspider.web.i18n import _

ATTEMPTS = 5
ATTEMPT_WINDOW = 300.0
_ADDRESSES_KEPT = 10_000
_PUBLIC_BODY = 10_000
_FORWARDED = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


class Throttle:
    """Counts wrong passwords by address. While an address is shut out, the right one fails too."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self._failures: dict[str, list[float]] = {}
        self._lock = threading.Lock()

    def attempt(self, address: str, right: bool) -> None:
        with suppress(ValueError):
            # One IPv6 client has a whole /64 to choose from.
            if (ip := _ip(address)).version == 6:
                address = str(ipaddress.ip_network((ip, 64), strict=False))
        now = self.clock()
        with self._lock:
            recent = [at for at in self._failures.get(address, ()) if at > now - ATTEMPT_WINDOW]
            if len(recent) >= ATTEMPTS:
                cause = _("Too many wrong passwords. Try again in five minutes.")
                raise TooManyRequests(cause, retry_after=math.ceil(recent[0] + ATTEMPT_WINDOW - now))
            if not right:
                self._failures[address] = [*recent, now]
                if len(self._failures) > _ADDRESSES_KEPT:
                    del self._failures[next(iter(self._failures))]


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def install(app: Flask, home: Home, host: str, port: int) -> None:
    if not (home.password or is_loopback(host)):
        raise WmspiderError(f"listening on {host} needs a password: set WMSPIDER_PASSWORD")
    names = [host, socket.gethostname(), *os.environ.get("WMSPIDER_HOSTS", "").split(",")]
    app.config.update(
        # A new password ends every session.
        SECRET_KEY=hmac.digest(_home_key(home), _hashed(home.password or ""), "sha256"),
        # Browsers share cookies between the ports of a host.
        SESSION_COOKIE_NAME=f"wmspider{port}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        HOST_NAMES={_host_name(name.strip()) for name in names} - {""},
    )
    app.session_interface = _Sessions()
    app.extensions["throttle"] = Throttle()
    app.jinja_env.globals.update(viewer=access.known_viewer, may=access.may)
    app.before_request(_gate)
    app.after_request(_with_headers)


def _home_key(home: Home) -> bytes:
    path = home.var / "web.key"
    try:
        if not path.exists() or path.stat().st_size < 32:
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w", encoding="ascii") as file:
                file.write(secrets.token_hex(32))
        return path.read_bytes()
    except OSError as error:
        raise WmspiderError(f"cannot keep the sessions' key: {error.strerror}", path=path) from None


def _ip(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    ip = ipaddress.ip_address(address.strip("[]"))
    return getattr(ip, "ipv4_mapped", None) or ip


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or _ip(host).is_loopback
    except ValueError:
        return False


def _host_name(host: str) -> str:
    try:
        return (urlsplit(f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _check_host() -> None:
    """Another site can point a name of its own at this machine, and so pass for the same origin."""
    name = _host_name(request.headers.get("Host", ""))
    if is_loopback(name):
        return
    if centre().home.password:
        with suppress(ValueError):
            _ip(name)
            return
        if name in current_app.config["HOST_NAMES"]:
            return
    abort(400, _("This host name is not allowed. Set WMSPIDER_PASSWORD, and list it in WMSPIDER_HOSTS."))


def _hashed(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def is_password(given: str) -> bool:
    """Raises TooManyRequests while the client's address is shut out."""
    right = hmac.compare_digest(_hashed(given), _hashed(centre().home.password or secrets.token_hex()))
    current_app.extensions["throttle"].attempt(request.remote_addr or "", right)
    return right


def is_let_in() -> bool:
    """By a session or, with no password set, by being on this machine."""
    if centre().home.password:
        return bool(session.get("let_in"))
    return is_loopback(request.remote_addr or "") and not any(name in request.headers for name in _FORWARDED)


def has_credentials() -> bool:
    """Whether a program sent the password, as Basic with any user name or as a Bearer token."""
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    if not (scheme and centre().home.password):
        return False
    if scheme.lower() == "bearer":
        return is_password(token.strip().encode("latin-1", "replace").decode(errors="replace"))
    return is_password((request.authorization and request.authorization.password) or "")


def is_for_programs() -> bool:
    return request.path.startswith(("/api/", "/feeds/")) or request.path == "/health"


def csrf_token() -> str:
    token: str = session.get("csrf") or session.setdefault("csrf", secrets.token_urlsafe(24))
    return token


def _check_csrf() -> None:
    elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    expected = session.get("csrf") or secrets.token_hex()
    if elsewhere or not hmac.compare_digest(_hashed(request.form.get("csrf", "")), _hashed(expected)):
        abort(403, _("This form has expired, or came from another site. Reload the page and try again."))


def _gate() -> ResponseReturnValue | None:
    _check_host()
    role = access.needed(request.endpoint, request.method)
    g.viewer = OWNER if is_let_in() or (role and has_credentials()) else None
    if role is None:
        request.max_content_length = _PUBLIC_BODY
    elif not g.viewer:
        return _turn_away()
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        _check_csrf()
    return None


def _turn_away() -> ResponseReturnValue:
    if not centre().home.password:
        abort(403, _("Without WMSPIDER_PASSWORD, only this machine is let in, and not through a proxy."))
    # A program that fetches an export with a wrong password must not be handed the login page.
    if is_for_programs() or "Authorization" in request.headers:
        challenge = WWWAuthenticate("basic", {"realm": "wmspider", "charset": "UTF-8"})
        raise Unauthorized("Send the password by Basic or Bearer authentication.", www_authenticate=challenge)
    wanted = request.full_path.removesuffix("?") if request.method == "GET" else None
    return redirect(url_for("session.login", next=wanted), 303)


def _with_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
