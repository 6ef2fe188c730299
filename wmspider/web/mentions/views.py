"""The concordance of stored mentions, and each mention's saved page."""

from __future__ import annotations

import io
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from flask import Blueprint, Response, abort, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.items import Copy
from wmspider.reports import export, view
from wmspider.store.crawling import runs
from wmspider.store.findings import mentions
from wmspider.store.findings.mentions import Filter, StoredMention
from wmspider.web import concordance
from wmspider.web.arguments import back, whole_number
from wmspider.web.charts import Bar, Days
from wmspider.web.context import centre, require_known
from wmspider.web.i18n import formatting
from wmspider.web.mentions import copies

routes = Blueprint("mentions", __name__, template_folder="templates")
PAGE = 50
_CHART_DAYS = 30
_FILTERS: tuple[str, ...] = ("job", "text", "since", "until", "unread", "run", "sort")
_FILTERS += ("outlet", "author", "published_since", "published_until")


@routes.app_template_global()
def same_filter(endpoint: str = "mentions.listing", **changes: object) -> str:
    """An address with the request's filter and order, from their first page."""
    given: dict[str, object] = {name: request.args.get(name) for name in _FILTERS}
    given |= {"role": ",".join(request.args.getlist("role"))} | changes
    return url_for(endpoint, **{name: value for name, value in given.items() if value})  # type: ignore[arg-type]


@routes.get("/mentions")
def listing() -> ResponseReturnValue:
    store, wanted, order = centre().store, concordance.requested_filter(), request.args.get("sort", "")
    newest_id, sorted_count = mentions.newest_id(store), 0
    if order in concordance.ORDERS:
        page = whole_number("page", 1, concordance.MOST_SORTED) or 1
        everything = concordance.by_context(wanted, order)
        rows, sorted_count = list(everything[(page - 1) * PAGE : page * PAGE]), len(everything)
        following = same_filter(page=page + 1) if page * PAGE < sorted_count else None
    else:
        rows, cursor = concordance.newest_page(wanted, PAGE)
        order, following = "", cursor and same_filter(after=cursor)
    states = runs.job_states(store)
    totals = [state for name, state in states.items() if wanted.job in (None, name)]
    return render_template(
        "mentions.html",
        rows=rows,
        wanted=wanted,
        order=order,
        following=following,
        sort_is_cut=sorted_count == concordance.MOST_SORTED,
        most_sorted=concordance.MOST_SORTED,
        newest_id=newest_id,
        page_counts=mentions.page_counts(store, [row.id for row in rows]),
        jobs=sorted({*centre().home.job_files(), *(name for name, each in states.items() if each.mentions)}),
        roles=mentions.ROLES,
        outlets=mentions.outlets(store),
        total=sum(state.mentions for state in totals),
        unread=sum(state.unread for state in totals),
        bars=_chart(wanted),
    )


def _chart(wanted: Filter) -> list[Bar]:
    last = formatting.today() if wanted.until is None else formatting.local(wanted.until - 1).date()
    first = last - timedelta(_CHART_DAYS - 1)
    if wanted.since is not None:
        first = min(first, formatting.local(wanted.since).date())
    days = Days(first, last)
    return days.bars(mentions.over_time(centre().store, wanted.job, wanted.text, days.since, days.until))


@routes.get("/mentions/arrivals")
def arrivals() -> ResponseReturnValue:
    """The notice that mentions have come since the page was drawn."""
    job, states = request.args.get("job"), runs.job_states(centre().store)
    total = sum(state.mentions for name, state in states.items() if job in (None, name))
    return render_template("arrivals.html", count=total - (whole_number("known") or 0), job=job)


@routes.post("/mentions/mark")
def mark() -> ResponseReturnValue:
    """The mentions with the given ids or else, with `up_to`, all that the filter showed."""
    store, read = centre().store, request.form.get("as") != "unread"
    if (up_to := whole_number("up_to")) is not None:
        mentions.mark(store, replace(concordance.requested_filter(), up_to_id=up_to), read=read)
    else:
        ids = [int(text) for text in request.form.getlist("id")[:500] if text.isdecimal() and len(text) < 19]
        mentions.mark(store, ids, read=read)
    return back(url_for(".listing"))


@routes.get("/mentions.<any(csv, jsonl, html):kind>")
def download(kind: str) -> ResponseReturnValue:
    wanted, order = concordance.requested_filter(), request.args.get("sort", "")
    require_known(wanted.job)
    rows: Iterable[StoredMention] = (
        concordance.by_context(wanted, order)
        if order in concordance.ORDERS
        else mentions.every(centre().store, wanted, oldest_first=concordance.wants_oldest_first())
    )
    body = export.export(kind, rows, title=wanted.job or "wmspider", zone=formatting.zone())
    response = Response(body, content_type=export.FORMATS[kind])
    response.headers.set(
        "Content-Disposition", "attachment", filename=f"mentions-{formatting.today()}.{kind}"
    )
    return response


def _mention(mention_id: int) -> tuple[StoredMention, Copy | None]:
    store = centre().store
    mention = next(iter(mentions.by_id(store, [mention_id])), None) or abort(404)
    digest = mention.article_copy if request.args.get("of") == "article" else mention.copy
    return mention, mentions.copy(store, digest) if digest else None


@routes.get("/mentions/<id:mention_id>")
def saved(mention_id: int) -> ResponseReturnValue:
    mention, copy = _mention(mention_id)
    has_layout = bool(copy and copies.has_layout(copy))
    as_layout, paragraphs, error = has_layout and request.args.get("view") == "layout", [], None
    try:
        paragraphs = copies.paragraphs(copy, mention) if copy and not as_layout else []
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
def layout(mention_id: int) -> ResponseReturnValue:
    copy = _mention(mention_id)[1]
    if not (copy and copies.has_layout(copy)):
        abort(404)
    return copies.layout(copy), {"Content-Security-Policy": copies.POLICY}


@routes.get("/mentions/<id:mention_id>/original")
def original(mention_id: int) -> ResponseReturnValue:
    copy = _mention(mention_id)[1] or abort(404)
    name = f"mention-{mention_id}{copy.extension}"
    response = send_file(
        io.BytesIO(copy.body), "application/octet-stream", as_attachment=True, download_name=name
    )
    response.headers["Content-Security-Policy"] = "sandbox allow-downloads; default-src 'none'"
    return response
