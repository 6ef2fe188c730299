"""Logging in and out, and each browser's language and colours."""

from __future__ import annotations

from urllib.parse import quote

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from wmspider.web.arguments import back
from wmspider.web.auth import gate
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
@gate.public
def login() -> ResponseReturnValue:
    if not centre().home.password or gate.is_let_in():
        return back()
    if request.method != "POST":
        return render_template("login.html", error=None)
    if not gate.is_password(request.form.get("password", "")):
        return render_template("login.html", error=_("That is not the password.")), 403
    session.clear()
    session.permanent = session["let_in"] = True
    return back()


@routes.post("/logout")
def logout() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for(".login"), 303)


@routes.post("/preferences")
@gate.public
def preferences() -> ResponseReturnValue:
    response = back()
    for name, choices in _PREFERENCES.items():
        if request.form.get(name) in choices:
            response.set_cookie(name, request.form[name], max_age=_YEAR, samesite="Lax", httponly=True)
    return response
