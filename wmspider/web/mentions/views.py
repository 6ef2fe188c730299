"""The concordance of stored mentions, and each mention's saved page."""

from __future__ import annotations

import difflib
import io
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from flask import Blueprint, Response, abort, flash, render_template, request, send_file, session, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.items import Copy
from wmspider.reports import export, view
from wmspider.reports.about import About
from wmspider.scheduler.catalog import job_files
from wmspider.store.crawling import runs
from wmspider.store.findings import mentions
from wmspider.store.findings.mentions import Filter, StoredMention
from wmspider.web import concordance, drafts
from wmspider.web.arguments import back, whole_number
from wmspider.web.auth.access import ANALYST, allow, viewer
from wmspider.web.charts import Bar, Days
from wmspider.web.context import centre, require_known
from wmspider.web.i18n import _, formatting
from wmspider.web.mentions import copies, locating
from wmspider.web.mentions.locating import Paragraph

routes = Blueprint("mentions", __name__, template_folder="templates")
PAGE = 50
_CHART_DAYS = 30
_FILTERS: tuple[str, ...] = ("job", "text", "since", "until", "unread", "run", "sort")
_FILTERS += ("outlet", "author", "published_since", "published_until")
_MARKED = drafts.Recent[Sequence[int]](100)  # the ids that each marking of many has changed


@routes.app_template_global()
def same_filter(endpoint: str = "mentions.listing", **changes: object) -> str:
    """An address with the request's filter and order, from their first page."""
    given: dict[str, object] = {name: request.args.get(name) for name in _FILTERS}
    given |= {"role": ",".join(request.args.getlist("role"))} | changes
    return url_for(endpoint, **{name: value for name, value in given.items() if value})  # type: ignore[arg-type]


def _shown_filter() -> Filter:
    """`up_to` leaves out what has arrived since the first page was drawn."""
    up_to = whole_number("up_to")
    is_needed = up_to is not None and up_to < mentions.newest_id(centre().store)
    return replace(concordance.requested_filter(), up_to_id=up_to if is_needed else None)


def _requested_order() -> str:
    return order if (order := request.args.get("sort", "")) in concordance.ORDERS else ""


@routes.get("/mentions")
@allow(ANALYST)
def listing() -> ResponseReturnValue:
    store, order, files = centre().store, _requested_order(), centre().home.job_files()
    up_to, wanted = whole_number("up_to") or mentions.newest_id(store), _shown_filter()
    page, states = concordance.requested_page(wanted, order, PAGE), runs.job_states(store)
    jobs = sorted({*files, *(name for name, each in states.items() if each.mentions)})
    is_unknown = bool(wanted.job and wanted.job not in (*files, *states))
    shown = render_template(
        "mentions.html",
        page=page,
        wanted=wanted,
        order=order,
        up_to=up_to,
        most_sorted=concordance.MOST_SORTED,
        page_counts=mentions.page_counts(store, [row.id for row in page.rows]),
        jobs=jobs,
        is_unknown=is_unknown,
        is_deleted=wanted.job in states and wanted.job not in files,
        meant=difflib.get_close_matches((wanted.job or "").lower(), jobs, 1) if is_unknown else [],
        is_reversed=_is_reversed(wanted),
        roles=mentions.ROLES,
        outlets=mentions.outlets(store),
        stored=mentions.totals(store, Filter(wanted.job, reader=wanted.reader)),
        totals=mentions.totals(store, wanted),
        bars=_chart(wanted),
        undo=(key := session.pop("undo", None)) and (key, len(_MARKED.get(key) or ())),
    )
    return shown, 404 if is_unknown else 200


def _is_reversed(wanted: Filter) -> bool:
    found = wanted.since is not None and wanted.until is not None and wanted.since >= wanted.until
    return found or (wanted.published_from or date.min) > (wanted.published_to or date.max)


def _chart(wanted: Filter) -> list[Bar]:
    last = formatting.today() if wanted.until is None else formatting.local(wanted.until - 1).date()
    first = last - timedelta(_CHART_DAYS - 1)
    if wanted.since is not None:
        first = min(first, formatting.local(wanted.since).date())
    days = Days(first, last)
    return days.bars(mentions.over_time(centre().store, wanted, days.edges))


@routes.get("/mentions/arrivals")
@allow(ANALYST)
def arrivals() -> ResponseReturnValue:
    """The notice that mentions which pass the filter have come since the one with the id `up_to`."""
    store, up_to, count = centre().store, whole_number("up_to") or 0, 0
    if up_to < mentions.newest_id(store):
        count = mentions.totals(store, concordance.requested_filter(), up_to).mentions
    return render_template("arrivals.html", count=count)


@routes.post("/mentions/mark")
@allow(ANALYST)
@drafts.once
def mark() -> ResponseReturnValue:
    """The mentions with the given ids or else, with `up_to`, all that the filter showed."""
    store, read = centre().store, request.form.get("as") != "unread"
    reader = viewer().id
    if (up_to := whole_number("up_to")) is not None:
        shown = replace(concordance.requested_filter(), up_to_id=up_to)
        changed = mentions.mark(store, shown, read=read, reader=reader)
    else:
        ids = [int(text) for text in request.form.getlist("id")[:500] if text.isdecimal() and len(text) < 19]
        changed = mentions.mark(store, ids, read=read, reader=reader)
    if changed and "undoable" in request.form:
        session["undo"] = drafts.new_key()
        _MARKED.keep(session["undo"], array("q", changed))
    return back(url_for(".listing"))


@routes.post("/mentions/undo")
@allow(ANALYST)
def undo() -> ResponseReturnValue:
    if ids := _MARKED.get(request.form.get("key")):
        mentions.mark(centre().store, list(ids), read=False, reader=viewer().id)
    else:
        flash(_("This can no longer be undone."), "warning")
    return back(url_for(".listing"))


@routes.get("/mentions.<any(csv, xlsx, jsonl, html):kind>")
@allow(ANALYST)
def download(kind: str) -> ResponseReturnValue:
    store, wanted, order = centre().store, _shown_filter(), _requested_order()
    require_known(wanted.job)
    rows = (
        concordance.every_sorted(store, wanted, order)
        if order
        else mentions.every(store, wanted, oldest_first=concordance.wants_oldest_first())
    )
    about = About(wanted, [file.job for file in job_files(centre().home).values() if file.job], order)
    title = f"Mentions: {wanted.job}" if wanted.job else "Mentions"
    body = export.export(kind, rows, title=title, zone=formatting.zone(), about=about)
    response = Response(body, content_type=export.FORMATS[kind])
    response.headers.set(
        "Content-Disposition", "attachment", filename=f"mentions-{formatting.today()}.{kind}"
    )
    return response


def _mention(mention_id: int) -> tuple[StoredMention, Copy | None]:
    store = centre().store
    mention = next(iter(mentions.by_id(store, [mention_id], viewer().id)), None) or abort(404)
    digest = mention.article_copy if request.args.get("of") == "article" else mention.copy
    return mention, mentions.copy(store, digest) if digest else None


def _paragraphs(copy: Copy, mention: StoredMention) -> list[Paragraph]:
    return locating.marked(copies.texts(copy), mention, mentions.block_of(centre().store, mention.id))


@routes.get("/mentions/<id:mention_id>")
@allow(ANALYST)
def saved(mention_id: int) -> ResponseReturnValue:
    mention, copy = _mention(mention_id)
    has_layout = bool(copy and copies.has_layout(copy))
    as_layout, paragraphs, error = has_layout and request.args.get("view") == "layout", [], None
    try:
        paragraphs = _paragraphs(copy, mention) if copy and not as_layout else []
    except WmspiderError as fault:
        error = str(fault)
    return render_template(
        "saved.html",
        mention=mention,
        sentence=view.marked(mention),
        copy=copy,
        has_layout=has_layout,
        as_layout=as_layout,
        paragraphs=paragraphs,
        error=error,
        seen_on=mentions.page_counts(centre().store, [mention.id]).get(mention.id, 0),
        sightings=mentions.sightings_of(centre().store, mention.id),
    )


@routes.get("/mentions/<id:mention_id>/layout")
@allow(ANALYST)
def layout(mention_id: int) -> ResponseReturnValue:
    mention, copy = _mention(mention_id)
    if not (copy and copies.has_layout(copy)):
        abort(404)
    page = copies.layout(copy)
    with suppress(WmspiderError):
        page = locating.marked_layout(page, _paragraphs(copy, mention))
    return page, {"Content-Security-Policy": copies.POLICY}


@routes.get("/mentions/<id:mention_id>/original")
@allow(ANALYST)
def original(mention_id: int) -> ResponseReturnValue:
    copy = _mention(mention_id)[1] or abort(404)
    name = f"mention-{mention_id}{copy.extension}"
    response = send_file(
        io.BytesIO(copy.body), "application/octet-stream", as_attachment=True, download_name=name
    )
    response.headers["Content-Security-Policy"] = "sandbox allow-downloads; default-src 'none'"
    return response
