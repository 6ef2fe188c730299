"""Atom feeds: of a job's mentions, and of a topic's approved clips."""

from __future__ import annotations

import re
import uuid

from flask import Blueprint, Response, abort, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.reports import view
from wmspider.store.accounts import credentials
from wmspider.store.clips import reading
from wmspider.store.findings.mentions import Filter
from wmspider.web import concordance
from wmspider.web.auth import gate
from wmspider.web.auth.access import ANALYST, CLIENT, allow, may, public, require_topic, viewer
from wmspider.web.context import centre, require_known

routes = Blueprint("feeds", __name__, template_folder="templates")
_ENTRIES = 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _urn(*parts: object) -> str:
    """The same under whichever host name the feed is read."""
    return uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, ("wmspider", *parts)))).urn


def _address(**arguments: object) -> str:
    """This feed's own, so that a private one leads on to private pages."""
    return gate.origin() + url_for(str(request.endpoint), **(request.view_args or {}), **arguments)  # type: ignore[arg-type]


def _feed(template: str, **values: object) -> ResponseReturnValue:
    feed = render_template(
        template, urn=_urn, address=_address, origin=gate.origin(), marked=view.marked, **values
    )
    response = Response(_NOT_XML.sub("\ufffd", feed), mimetype="application/atom+xml")
    response.headers["Cache-Control"] = "private, no-cache"
    response.add_etag()
    return response.make_conditional(request)


@routes.get("/feeds/<name>.atom")
@allow(ANALYST)
def atom(name: str) -> ResponseReturnValue:
    require_known(name)
    rows, cursor = concordance.newest_page(Filter(job=name), _ENTRIES)
    return _feed("mentions.xml", name=name, rows=rows, cursor=cursor)


@routes.get("/feeds/topics/<name>.atom")
@allow(CLIENT)
def topic(name: str) -> ResponseReturnValue:
    require_topic(name)
    if name not in centre().home.topic_files():
        abort(404)
    wanted = reading.Filter([name]).within(viewer().clips)
    rows = reading.page_of(centre().store, wanted, _ENTRIES + 1, concordance.requested_cursor())
    cursor = "{!r}_{}".format(*rows[_ENTRIES - 1].cursor) if len(rows) > _ENTRIES else None
    return _feed("clips.xml", name=name, rows=rows[:_ENTRIES], cursor=cursor)


@routes.get(credentials.feed_path("<secret>"))
@public
def private(secret: str) -> ResponseReturnValue:
    """The one feed that the address was made for, as long as its user may read that."""
    g.viewer, its = credentials.use(centre().store, credentials.Kind.FEED, secret) or abort(404)
    if its.topic:
        return topic(its.topic)
    return atom(its.job) if its.job and may("feeds.atom") else abort(404)
