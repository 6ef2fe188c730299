"""Logging in and out, and each browser's language and colours."""

from __future__ import annotations

from urllib.parse import quote

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.store.accounts import users
from wmspider.web.arguments import back
from wmspider.web.auth import identity
from wmspider.web.auth.access import CLIENT, allow, known_viewer, public
from wmspider.web.auth.gate import csrf_token
from wmspider.web.context import centre
from wmspider.web.i18n import LANGUAGES, _

routes = Blueprint("session", __name__, template_folder="templates")
_PREFERENCES = {"language": tuple(LANGUAGES), "theme": ("auto", "light", "dark")}
_YEAR = 365 * 86400


@routes.app_template_global()
def this_page() -> str:
    """Where a form on the page returns to."""
    query = request.query_string.decode("latin-1")
    path = quote(request.script_root + request.path)
    return f"{path}?{query}" if query else path


@routes.route("/login", methods=["GET", "POST"])
@public
def login() -> ResponseReturnValue:
    if known_viewer() or not identity.is_guarded():
        return _admitted()
    has_users, error = users.exist(centre().store), None
    if request.method == "POST":
        if user := identity.with_password(request.form.get("name", ""), request.form.get("password", "")):
            identity.log_in(user)
            return _admitted()
        error = _("The name or the password is wrong.") if has_users else _("That is not the password.")
    page = render_template(
        "login.html", error=error, has_users=has_users, has_owner=bool(centre().home.password)
    )
    return page, 403 if error else 200


def _admitted() -> ResponseReturnValue:
    """A script stays on its page, and needs only the token that the page's forms must now send."""
    return f'<input id="admitted" value="{csrf_token()}">' if "X-Live" in request.headers else back()


@routes.post("/logout")
@allow(CLIENT)
def logout() -> ResponseReturnValue:
    identity.log_out()
    return redirect(url_for(".login"), 303)


@routes.post("/preferences")
@public
def preferences() -> ResponseReturnValue:
    response = back()
    for name, choices in _PREFERENCES.items():
        if request.form.get(name) in choices:
            response.set_cookie(name, request.form[name], max_age=_YEAR, samesite="Lax", httponly=True)
    return response
