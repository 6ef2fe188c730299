"""The gate before every route: the host name, the viewer, their role, and where a change comes from."""

from __future__ import annotations

import hmac
import os
import secrets
import socket
from contextlib import suppress
from datetime import timedelta

from flask import Flask, Response, abort, current_app, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.store import Store
from wmspider.store.accounts import users
from wmspider.store.accounts.credentials import SESSION_SECONDS
from wmspider.web.auth import access, identity
from wmspider.web.auth.hosts import host_name, ip, is_loopback
from wmspider.web.auth.throttle import Throttle
from wmspider.web.i18n import _

_SMALL_BODY = 100_000  # all that a stranger or a client has to send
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


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return is_secure()


def is_secure() -> bool:
    return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def origin() -> str:
    """The server as the viewer reaches it, also behind a proxy that adds TLS."""
    return f"{'https' if is_secure() else 'http'}://{request.host}"


def install(app: Flask, home: Home, store: Store, host: str, port: int) -> None:
    if not (home.password or is_loopback(host) or users.exist(store)):
        raise WmspiderError(f"listening on {host} needs a password: set WMSPIDER_PASSWORD, or add a user")
    names = [host, socket.gethostname(), *os.environ.get("WMSPIDER_HOSTS", "").split(",")]
    app.config.update(
        # A new password ends every session.
        SECRET_KEY=hmac.digest(_home_key(home), identity.hashed(home.password or ""), "sha256"),
        # Browsers share cookies between the ports of a host.
        SESSION_COOKIE_NAME=f"wmspider{port}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(seconds=SESSION_SECONDS),
        HOST_NAMES={host_name(name.strip()) for name in names} - {""},
    )
    app.session_interface = _Sessions()
    app.extensions["throttle"] = Throttle()
    app.jinja_env.globals.update(
        viewer=access.known_viewer, may=access.may, has_session=identity.has_session, csrf_token=csrf_token
    )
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


def _check_host() -> None:
    """Another site can point a name of its own at this machine, and so pass for the same origin."""
    name = host_name(request.headers.get("Host", ""))
    if is_loopback(name):
        return
    if identity.is_guarded():
        with suppress(ValueError):
            ip(name)
            return
        if name in current_app.config["HOST_NAMES"]:
            return
    abort(400, _("This host name is not allowed. Set WMSPIDER_PASSWORD, and list it in WMSPIDER_HOSTS."))


def is_for_programs() -> bool:
    return request.path.startswith(("/api/", "/feeds/")) or request.path == "/health"


def csrf_token() -> str:
    token: str = session.get("csrf") or session.setdefault("csrf", secrets.token_urlsafe(24))
    return token


def _check_csrf() -> None:
    elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.path.startswith("/api/") and not identity.has_session():
        # A program has no form to take a token from, and a browser names the origin of every change.
        sent = request.headers.get("Origin")
        is_ours = sent is None or sent.partition("://")[2] == request.host
    else:
        sent = request.headers.get("X-CSRF-Token") or request.form.get("csrf", "")
        is_ours = identity.is_same(sent, session.get("csrf"))
    if elsewhere or not is_ours:
        abort(403, _("This form has expired, or came from another site. Reload the page and try again."))


def _gate() -> ResponseReturnValue | None:
    _check_host()
    if request.endpoint == "static":
        return None
    role = access.needed(request.endpoint, request.method)
    user = g.viewer = identity.identify(by_password=role is not None)
    if role is None or not (user and user.is_staff):
        request.max_content_length = _SMALL_BODY
    if role and not user:
        return _turn_away()
    # Where no route fits, Flask goes on to say so.
    if role and user and request.endpoint and not user.has(role):
        if request.path == "/":
            return redirect(url_for(access.CLIENTS_PAGE), 303)
        abort(403, _("Your account may not do this."))
    if request.method not in access.READING:
        _check_csrf()
    return None


def _turn_away() -> ResponseReturnValue:
    if not (identity.is_guarded() or identity.has_token()):
        abort(403, _("Without WMSPIDER_PASSWORD, only this machine is let in, and not through a proxy."))
    # A program that fetches an export with a wrong password must not be handed the login page.
    if is_for_programs() or "Authorization" in request.headers:
        challenge = WWWAuthenticate("basic", {"realm": "wmspider", "charset": "UTF-8"})
        cause = "Send a valid token or password, by Bearer or Basic authentication."
        raise Unauthorized(cause, www_authenticate=challenge)
    wanted = request.full_path.removesuffix("?") if request.method == "GET" else None
    return redirect(url_for("session.login", next=wanted), 303)


def _with_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
