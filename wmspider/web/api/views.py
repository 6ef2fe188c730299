"""The JSON API. Its names are public: add to them, and never change one."""

from __future__ import annotations

from flask import Blueprint, abort, url_for
from flask.typing import ResponseReturnValue

from wmspider.scheduler import overview
from wmspider.store.findings import mentions
from wmspider.store.findings.mentions import StoredMention
from wmspider.web import concordance
from wmspider.web.api import clips, jobs, openapi
from wmspider.web.api.paging import Json, page, page_size
from wmspider.web.auth import identity
from wmspider.web.auth.access import ANALYST, CLIENT, allow, public, viewer
from wmspider.web.context import centre, require_known
from wmspider.web.i18n.formatting import iso

routes = Blueprint("api", __name__)
routes.register_blueprint(clips.routes)
routes.register_blueprint(jobs.routes)


def _mentions(rows: list[StoredMention]) -> list[Json]:
    pages = mentions.page_counts(centre().store, [row.id for row in rows])
    texts: tuple[str, ...] = ("url", "title", "page_url", "left", "match", "right", "sentence", "output")
    texts += ("role", "outlet", "published", "authors")
    return [
        {"id": row.id, "job": row.job, "run": row.run_id, "found_at": iso(row.found_at)}
        | {name: getattr(row, name) for name in texts}
        | {"read": row.is_read, "pages": pages.get(row.id, 0)}
        | {"copy": row.copy and url_for("mentions.original", mention_id=row.id)}
        | {"article_copy": row.article_copy and url_for("mentions.original", mention_id=row.id, of="article")}
        for row in rows
    ]


@routes.get("/api/mentions")
@allow(ANALYST)
def list_mentions() -> Json:
    wanted = concordance.requested_filter()
    require_known(wanted.job)
    rows, cursor = concordance.newest_page(wanted, page_size(), oldest_first=concordance.wants_oldest_first())
    return page(_mentions(rows), cursor)


@routes.get("/api/mentions/<id:mention_id>")
@allow(ANALYST)
def one_mention(mention_id: int) -> Json:
    store = centre().store
    (mention,) = _mentions(mentions.by_id(store, [mention_id], viewer().id)) or abort(404)
    sightings = [
        {
            "url": each.url,
            "title": each.title,
            "first_seen": iso(each.first_seen),
            "gone_at": iso(each.gone_at),
        }
        for each in mentions.sightings_of(store, mention_id)
    ]
    return mention | {"sightings": sightings}


@routes.get("/api/openapi.json")
@allow(CLIENT)
def description() -> Json:
    return openapi.document()


@routes.get("/health")
@public
def health() -> ResponseReturnValue:
    """Open to an uptime check. The details name jobs and nodes, so they are for staff."""
    report = overview.health(centre().home, centre().store)
    user = identity.identify()
    return report if user and user.is_staff else {"ok": report["ok"]}, 200 if report["ok"] else 503
