"""Who is asking, and whom each route is for. A route that declares nothing is an admin's alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from flask import abort, current_app, g

from wmspider.store.accounts.roles import Role, User

View = TypeVar("View", bound=Callable[..., Any])

CLIENT, ANALYST, ADMIN = Role.CLIENT, Role.ANALYST, Role.ADMIN
CLIENTS_PAGE = "desk.queue"  # in place of the table of jobs
READING = ("GET", "HEAD", "OPTIONS")


class Access(NamedTuple):
    """The lowest role that may read at a route, and that may change something there. None is anybody."""

    reads: Role | None
    changes: Role | None


def _declare(access: Access) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.access = access  # type: ignore[attr-defined]
        return view

    return mark


def allow(role: Role, *, changes: Role | None = None) -> Callable[[View], View]:
    """Open a route to this role and those above it. `changes` asks for a higher one than GET does.

    A route that is open to clients must read within `viewer().clips`.
    """
    return _declare(Access(role, changes or role))


def public(view: View) -> View:
    """Open a route to those who have not logged in. The Host and CSRF checks still apply."""
    return _declare(Access(None, None))(view)


def declared(endpoint: str | None) -> Access | None:
    if endpoint == "static":
        return Access(None, None)
    return getattr(current_app.view_functions.get(endpoint or ""), "access", None)


def needed(endpoint: str | None, method: str) -> Role | None:
    access = declared(endpoint) or Access(ADMIN, ADMIN)
    return access.reads if method in READING else access.changes


def known_viewer() -> User | None:
    """Who is asking, or None for a stranger on a public route or an error page."""
    user: User | None = g.get("viewer")
    return user


def viewer() -> User:
    """Who is asking. On a route that is not public, there always is somebody."""
    return known_viewer() or abort(403)


def may(endpoint: str, method: str = "GET") -> bool:
    """Whether the viewer is let through there: a page shows no link or button that would be refused."""
    role, user = needed(endpoint, method), known_viewer()
    return role is None or bool(user and user.has(role))


def require_topic(name: str) -> None:
    """Another client's topic is answered exactly as one that does not exist."""
    if not viewer().sees(name):
        abort(404)
