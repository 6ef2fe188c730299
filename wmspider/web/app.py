"""Assembles the application."""

from __future__ import annotations

from importlib import import_module

from flask import Flask, Response, current_app, jsonify, make_response, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from wmspider import __version__
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.reports import view
from wmspider.store import Store
from wmspider.web import drafts, i18n
from wmspider.web.arguments import LARGEST_ID
from wmspider.web.auth import access, gate
from wmspider.web.concordance import cut_ends
from wmspider.web.context import Centre
from wmspider.web.editor import fields, uploads
from wmspider.web.i18n import _, formatting

# Each is a package with a `views.routes`, and its own templates. `templates/` here holds the shared ones.
_BLUEPRINTS = (
    "api",
    "archive",
    "auth",
    "desk",
    "editor",
    "feeds",
    "graphs",
    "health",
    "jobs",
    "mentions",
    "outlets",
    "phrases",
    "report",
    "reports",
    "topics",
    "users",
    "why",
    "workbench",
)


class _Id(IntegerConverter):
    """No larger than the databases' integers."""

    regex = f"[0-9]{{1,{len(str(LARGEST_ID)) - 1}}}"


def create_app(home: Home, store: Store, *, host: str, port: int) -> Flask:
    """`host` and `port` are where it will listen. Beyond loopback, the home must have a password or users."""
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=uploads.MAX_BYTES,
        MAX_FORM_MEMORY_SIZE=5_000_000,
        MAX_FORM_PARTS=2 * uploads.MAX_FILES + 3 * len(fields.FIELDS),
    )
    app.extensions["wmspider"] = Centre(home, store)
    app.url_map.converters["id"] = _Id
    app.json.ensure_ascii = app.json.sort_keys = False  # type: ignore[attr-defined]
    gate.install(app, home, store, host, port)
    _equip_templates(app)
    for name in _BLUEPRINTS:
        app.register_blueprint(import_module(f"wmspider.web.{name}.views").routes)
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(WmspiderError, _failed)
    return app


def _equip_templates(app: Flask) -> None:
    templates = app.jinja_env
    templates.undefined = StrictUndefined
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.globals.update(
        _=i18n._,
        _n=i18n._n,
        language=i18n.language,
        LANGUAGES=i18n.LANGUAGES,
        RECIPIENTS=fields.RECIPIENTS,
        TITLES=fields.TITLES,
        UPLOADS=fields.UPLOADS,
        cut_ends=cut_ends,
        endings=uploads.endings,
        new_key=drafts.new_key,
        zone=formatting.zone,
        version=__version__,
    )
    readable = (
        "clock",
        "day_heading",
        "day_name",
        "iso",
        "moment",
        "publication",
        "relative",
        "site",
        "span",
    )
    templates.filters.update({name: getattr(formatting, name) for name in readable})
    templates.filters.update(number=i18n.number, cause=i18n.cause, link=view.link, place=view.place)


def _refused(error: HTTPException) -> Response:
    ours = {
        404: _("There is nothing at this address. It may have been deleted."),
        405: _("This address does not take that kind of request."),
        413: _("That is too much to send. An upload may hold 100 MB and 5,000 files."),
        500: _("Something went wrong. The server's log says what."),
    }
    standard = error.description == type(error).description
    response = _explained(
        error.code or 500, (standard and ours.get(error.code or 500)) or str(error.description)
    )
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _failed(error: WmspiderError) -> Response:
    if (user := access.known_viewer()) and user.is_staff:
        return _explained(503, i18n.cause(str(error)))
    # The cause may name a file, a job or another client's topic.
    current_app.logger.error("%s", error)
    return _explained(503, _("The server cannot answer now. Try again later."))


def _explained(status: int, text: str) -> Response:
    if gate.is_for_programs():
        return make_response(jsonify(error=text), status)
    return make_response(render_template("error.html", status=status, text=text), status)
