"""Forms that survive Back, a reload and a double click. What they need is kept in the server's memory."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Generic, TypeVar

from flask import flash, make_response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from wmspider.web.i18n import _

T = TypeVar("T")


def new_key() -> str:
    return secrets.token_hex(16)


class Recent(Generic[T]):
    """The last `most` values that were kept."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._values: dict[object, T] = {}

    def keep(self, key: object, value: T) -> T:
        """Returns the key's value, which is the earlier one if it had any."""
        with self._lock:
            value = self._values.setdefault(key, value)
            if len(self._values) > self._most:
                del self._values[next(iter(self._values))]
        return value

    def get(self, key: object) -> T | None:
        return self._values.get(key)


_PAGES = Recent[tuple[str, int, dict[str, Any]]](200)


def page(template: str, status: int = 200, **values: Any) -> ResponseReturnValue:
    """Render a view's form. After a POST the page gets an address of its own, and the browser goes there."""
    if request.method == "POST":
        arguments: dict[str, Any] = request.args.to_dict() | {"draft": new_key()} | (request.view_args or {})
        _PAGES.keep((request.path, arguments["draft"]), (template, status, values))
        return redirect(url_for(request.endpoint or "", **arguments), 303)
    if kept := _PAGES.get((request.path, request.args.get("draft"))):
        template, status, values = kept
    elif "draft" in request.args:
        flash(_("What was typed on this page is no longer kept."), "warning")
    return render_template(template, **values), status


@dataclass(slots=True)
class _Answer:
    lock: threading.Lock = field(default_factory=threading.Lock)
    location: str | None = None
    flashes: list[object] = field(default_factory=list)


_ANSWERS = Recent[_Answer](500)


def once(view: Callable[..., ResponseReturnValue]) -> Callable[..., ResponseReturnValue]:
    """A form that is sent again unchanged gets the first redirect again. It must hold the macro `once()`."""

    @wraps(view)
    def guarded(**arguments: Any) -> ResponseReturnValue:
        if not request.form.get("once"):
            return view(**arguments)
        files = [(name, file.filename) for name, file in request.files.items(multi=True)]
        sent = hash((request.full_path, *request.form.items(multi=True), *files))
        answer = _ANSWERS.keep(sent, _Answer())
        with answer.lock:
            if answer.location:
                # The browser dropped the first answer, and with it the cookie that held these.
                session["_flashes"] = list(answer.flashes)
                return redirect(answer.location, 303)
            response = make_response(view(**arguments))
            answer.location, answer.flashes = response.location, list(session.get("_flashes", ()))
            return response

    return guarded
