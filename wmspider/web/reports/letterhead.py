"""The agency's name and logo, as an admin sets them."""

from __future__ import annotations

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.job import editing, syntax
from wmspider.reports.client import agency
from wmspider.web.auth.access import ADMIN, allow
from wmspider.web.context import centre
from wmspider.web.i18n import _, cause

routes = Blueprint("agency", __name__)


@routes.route("/reports/agency", methods=["GET", "POST"])
@allow(ADMIN)
def edit() -> ResponseReturnValue:
    home, fields, has_logo, error = centre().home, {}, False, None
    try:
        fields = agency.written(home)
        has_logo = bool(agency.load(home).logo)
    except WmspiderError as fault:
        error = cause(str(fault))
    if request.method == "POST":
        fields = {name: " ".join(request.form.get(name, "").split()) for name in ("name", "contact")}
        try:
            _save({name: text[: agency.LONGEST_TEXT] or None for name, text in fields.items()})
        except WmspiderError as fault:
            error = cause(str(fault))
        else:
            flash(_("Saved. Reports that were already sent stay as they are."))
            return redirect(url_for(".edit"), 303)
    page = render_template(
        "agency.html", fields=fields, has_logo=has_logo, error=error, longest=agency.LONGEST_TEXT
    )
    return page, 422 if request.method == "POST" else 200


def _save(changes: dict[str, str | None]) -> None:
    home, upload = centre().home, request.files.get("logo")
    path = agency.file_of(home)
    text = syntax.read_text(path) if path.exists() else ""
    editing.edited(text, path, changes)  # a file that is not TOML is refused before the logo is replaced
    if upload and upload.filename:
        logo = agency.logo_of(upload.read(agency.LARGEST_LOGO + 1))
        changes["logo"] = name = f"agency-logo.{logo.kind}"
        editing.write_bytes(home.path / name, logo.body)
    elif "no_logo" in request.form:
        changes["logo"] = None
    editing.write_text(path, editing.edited(text, path, changes))


@routes.get("/reports/agency/logo")
@allow(ADMIN)
def logo() -> Response:
    found = agency.load(centre().home).logo or abort(404)
    return Response(found.body, mimetype=f"image/{found.kind}")
