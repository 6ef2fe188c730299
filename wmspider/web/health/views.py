"""A job's blind spots and unread pages, for people and for programs."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.run import symptoms
from wmspider.store.crawling import unread
from wmspider.store.crawling.health import Health
from wmspider.text.times import iso
from wmspider.web.arguments import refuse, whole_number
from wmspider.web.auth.access import ANALYST, allow
from wmspider.web.context import centre, overview_of
from wmspider.web.i18n import cause

routes = Blueprint("health", __name__, template_folder="templates")
_PAGE, _LARGEST_PAGE = 100, 1000


@routes.app_template_filter()
def explained(spot: Health) -> str:
    return symptoms.explain(spot, cause)


def as_json(spot: Health) -> dict[str, Any]:
    assert spot.symptom is not None
    return {
        "subject": spot.subject,
        "symptom": spot.symptom,
        "cause": symptoms.CAUSES[spot.symptom],
        "detail": spot.detail,
        "remedy": symptoms.REMEDIES[spot.symptom],
        "since": iso(spot.since),
    }


def _requested(name: str) -> tuple[list[unread.UnreadPage], str | None]:
    """A page of the list, and the address of the next."""
    reasons, limit = request.args.getlist("reason"), whole_number("limit", 1, _LARGEST_PAGE) or _PAGE
    if set(reasons) - symptoms.REASONS.keys():
        refuse("reason")
    found = unread.listed(centre().store, name, reasons, limit + 1, whole_number("after"))
    if not found[limit:]:
        return found, None
    following = url_for(str(request.endpoint), name=name, reason=reasons, limit=limit, after=found[-2].id)
    return found[:limit], following


@routes.get("/jobs/<name>/pages")
@allow(ANALYST)
def pages(name: str) -> ResponseReturnValue:
    row = overview_of(name)
    found, following = _requested(name)
    counts = unread.counts(centre().store, name)
    return render_template(
        "pages.html", row=row, pages=found, following=following, counts=counts, reasons=symptoms.REASONS
    )


@routes.get("/api/jobs/<name>/pages")
@allow(ANALYST)
def list_pages(name: str) -> ResponseReturnValue:
    found, following = _requested(overview_of(name).name)
    counts = unread.counts(centre().store, name)
    return {"items": [page.as_json() for page in found], "next": following, "counts": counts}
