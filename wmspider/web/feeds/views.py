"""An Atom feed of each job's mentions."""

from __future__ import annotations

import re
import uuid

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from wmspider.reports import view
from wmspider.store.findings.mentions import Filter
from wmspider.web import concordance
from wmspider.web.context import require_known

routes = Blueprint("feeds", __name__, template_folder="templates")
_ENTRIES = 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _urn(*parts: object) -> str:
    """The same under whichever host name the feed is read."""
    return uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, ("wmspider", *parts)))).urn


@routes.get("/feeds/<name>.atom")
def atom(name: str) -> ResponseReturnValue:
    require_known(name)
    rows, cursor = concordance.newest_page(Filter(job=name), _ENTRIES)
    feed = render_template("feed.xml", name=name, rows=rows, cursor=cursor, urn=_urn, marked=view.marked)
    response = Response(_NOT_XML.sub("\ufffd", feed), mimetype="application/atom+xml")
    response.headers["Cache-Control"] = "private, no-cache"
    response.add_etag()
    return response.make_conditional(request)
