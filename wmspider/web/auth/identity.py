"""Finding out who is asking: by a token, a session, a password, or by being on this machine."""

from __future__ import annotations

import hashlib
import hmac
from collections.abc import Callable

from flask import current_app, g, request, session

from wmspider.store.accounts import credentials, users
from wmspider.store.accounts.credentials import Kind
from wmspider.store.accounts.roles import OWNER, User
from wmspider.web.auth.hosts import is_loopback
from wmspider.web.auth.throttle import Throttle
from wmspider.web.context import centre

_FORWARDED = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def hashed(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def is_same(given: str, secret: str | None) -> bool:
    return bool(secret) and hmac.compare_digest(hashed(given), hashed(secret or ""))


def is_guarded() -> bool:
    """Whether everybody must log in."""
    return bool(centre().home.password) or users.exist(centre().store)


def identify(*, by_password: bool = True) -> User | None:
    """Raises TooManyRequests for a password from an address that is shut out."""
    name, secret = _sent()
    # A token that was revoked is refused even where no login is needed, as after the last user is gone.
    if has_token():
        return _holder(Kind.TOKEN, secret)
    if user := _holder(Kind.SESSION, session.get("secret")):
        g.has_session = True
        return user
    if not is_guarded():
        is_here = is_loopback(request.remote_addr or "")
        return None if not is_here or any(each in request.headers for each in _FORWARDED) else OWNER
    if not (by_password and "Authorization" in request.headers):
        return None
    # The owner's password goes with any name, so these guesses are not counted by name.
    way = "feeds" if request.path.startswith("/feeds/") else "programs"
    return _throttled(way, "", lambda: _owner(secret) or (_user(name, secret) if name else None))


def has_token() -> bool:
    return credentials.is_secret(_sent()[1])


def has_session() -> bool:
    """Whether the viewer was known by their cookie, and so can log out."""
    return bool(g.get("has_session"))


def _sent() -> tuple[str, str]:
    """The name and the secret of Basic or Bearer authentication."""
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return "", token.strip().encode("latin-1", "replace").decode(errors="replace")
    basic = request.authorization
    return (basic.username or "", basic.password or "") if basic else ("", "")


def _holder(kind: Kind, secret: str | None) -> User | None:
    found = credentials.use(centre().store, kind, secret) if secret else None
    return found[0] if found else None


def _owner(password: str) -> User | None:
    return OWNER if is_same(password, centre().home.password) else None


def _user(name: str, password: str) -> User | None:
    return users.with_password(centre().store, name, password)


def _throttled(way: str, name: str, check: Callable[[], User | None]) -> User | None:
    throttle: Throttle = current_app.extensions["throttle"]
    return throttle.attempt(request.remote_addr or "", way, name, check)


def with_password(name: str, password: str) -> User | None:
    """Whose they are, as typed into a form. The owner gives no name. Raises TooManyRequests."""
    name = users.folded(name)
    if name in ("", OWNER.name) or not users.exist(centre().store):
        return _throttled("login", "", lambda: _owner(password))
    return _throttled("login", name, lambda: _user(name, password))


def log_in(user: User) -> None:
    log_out()
    session.permanent = True
    session["secret"] = credentials.issue(centre().store, user, Kind.SESSION)


def log_out() -> None:
    if "secret" in session:
        credentials.end_session(centre().store, session["secret"])
    session.clear()
