"""Accounts, tokens and private feed addresses."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import Message
from wmspider.store.accounts import credentials, users
from wmspider.store.accounts.credentials import Kind
from wmspider.store.accounts.roles import OWNER, Role, User
from wmspider.store.accounts.users import UserError
from wmspider.web.arguments import back, refuse
from wmspider.web.auth import gate, identity
from wmspider.web.auth.access import ADMIN, CLIENT, allow, viewer
from wmspider.web.context import centre
from wmspider.web.i18n import _, cause

routes = Blueprint("users", __name__, template_folder="templates")
_MOST_CREDENTIALS = 200  # that one user can make on the screen


def _page(template: str, error: UserError | None = None, **values: Any) -> ResponseReturnValue:
    text = cause(str(error)) if error else ""
    shown = render_template(
        template, error=text and f"{text[0].upper()}{text[1:]}.", shortest=users.SHORTEST_PASSWORD, **values
    )
    return shown, 422 if error else 200


def _feeds_of(user: User) -> dict[str, list[str]]:
    """The topics and the jobs whose feeds the user may read."""
    home = centre().home
    topics = [name for name in home.topic_files() if user.sees(name)]
    return {"topic": topics, "job": list(home.job_files()) if user.is_staff else []}


def _belongings(user: User) -> dict[str, Any]:
    return {
        "user": user,
        "credentials": credentials.listed(centre().store, user),
        "feeds": _feeds_of(user),
        "issued": session.pop("issued", None),
    }


@routes.route("/account", methods=["GET", "POST"])
@allow(CLIENT)
def account() -> ResponseReturnValue:
    """A POST changes the viewer's own password."""
    user, error = viewer(), None
    if request.method == "POST":
        try:
            if user == OWNER or not identity.with_password(user.name, request.form.get("current", "")):
                raise UserError(Message("the present password is wrong"))
            _set_password(user)
            flash(_("Your password is changed, and your other logins have ended."))
            return redirect(url_for(".account"), 303)
        except UserError as fault:
            error = fault
    return _page("account.html", error, **_belongings(user))


def _set_password(user: User) -> None:
    users.set_password(centre().store, user, request.form.get("password", ""))
    if user.id == viewer().id and identity.has_session():
        identity.log_in(user)


@routes.post("/account/credentials")
@allow(CLIENT)
def issue_own() -> ResponseReturnValue:
    _issue(viewer())
    return redirect(url_for(".account"), 303)


@routes.post("/users/<id:user_id>/credentials")
@allow(ADMIN)
def issue(user_id: int) -> ResponseReturnValue:
    _issue(users.by_id(centre().store, user_id) or abort(404))
    return redirect(url_for(".edit", user_id=user_id), 303)


def _issue(user: User) -> None:
    """`opens` is "token", or a feed's "topic/NAME" or "job/NAME". The next page shows the secret."""
    store, label = centre().store, request.form.get("label", "")
    kind, _slash, name = request.form.get("opens", "").partition("/")
    if len(credentials.listed(store, user)) >= _MOST_CREDENTIALS:
        flash(_("An account may have {most} of these. Revoke some first.", most=_MOST_CREDENTIALS), "error")
    elif kind == "token" and user != OWNER:
        session["issued"] = credentials.issue(store, user, Kind.TOKEN, label)
    elif name in _feeds_of(user).get(kind, ()):
        path = credentials.feed_path(credentials.issue(store, user, Kind.FEED, label, **{kind: name}))
        session["issued"] = gate.origin() + request.script_root + path
    else:
        refuse("opens")


@routes.post("/account/credentials/<id:credential_id>/revoke")
@allow(CLIENT)
def revoke(credential_id: int) -> ResponseReturnValue:
    """An admin may revoke anybody's. The answer does not tell whether another has one of this number."""
    credentials.revoke(centre().store, credential_id, None if viewer().is_admin else viewer())
    flash(_("It is revoked."))
    return back(url_for(".account"))


def _assigned() -> tuple[Role, list[str]]:
    role = request.form.get("role", "")
    return Role(role) if role in list(Role) else refuse("role"), request.form.getlist("topic")


def _require_an_admin(leaving: User | None = None) -> None:
    """Without one, nobody could come back to this screen."""
    others = (user for user in users.every(centre().store) if user != leaving)
    if not (centre().home.password or any(user.is_admin for user in others)):
        raise UserError(Message("there must be an admin, since the server has no password of its own"))


@routes.route("/users", methods=["GET", "POST"])
@allow(ADMIN)
def listing() -> ResponseReturnValue:
    store, was_open, error = centre().store, not identity.is_guarded(), None
    if request.method == "POST":
        role, topics = _assigned()
        try:
            if role is not Role.ADMIN:
                _require_an_admin()
            user = users.add(
                store, request.form.get("name", ""), role, topics, request.form.get("password", "")
            )
            if was_open:
                identity.log_in(user)
            flash(_("The user {name} is saved.", name=user.name))
            return redirect(url_for(".listing"), 303)
        except UserError as fault:
            error = fault
    found, everyone = credentials.listed(store), users.every(store)
    return _page(
        "users.html",
        error,
        users=everyone,
        names={user.id: user.name for user in everyone},
        credentials=found,
        topics=list(centre().home.topic_files()),
        is_open=was_open,
    )


@routes.route("/users/<id:user_id>", methods=["GET", "POST"])
@allow(ADMIN)
def edit(user_id: int) -> ResponseReturnValue:
    store, error = centre().store, None
    user = users.by_id(store, user_id) or abort(404)
    if request.method == "POST":
        try:
            _remove(user) if request.form.get("action") == "remove" else _change(user)
            is_still_admin = user.id != viewer().id or (users.by_id(store, user_id) or OWNER).is_admin
            return redirect(url_for(".listing" if is_still_admin else ".account"), 303)
        except UserError as fault:
            error = fault
    return _page(
        "user.html", error, topics=sorted({*centre().home.topic_files(), *user.topics}), **_belongings(user)
    )


def _change(user: User) -> None:
    role, topics = _assigned()
    if role is not Role.ADMIN:
        _require_an_admin(user)
    if request.form.get("password"):
        _set_password(user)
    users.assign(centre().store, user, role, topics)
    flash(_("The user {name} is saved.", name=user.name))


def _remove(user: User) -> None:
    _require_an_admin(user)
    users.remove(centre().store, user)
    flash(_("{name} is removed.", name=user.name))
