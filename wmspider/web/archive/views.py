"""The archive's search page."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.search.usual import usual_language
from wmspider.store.archive import articles
from wmspider.store.crawling import runs
from wmspider.web import bounded, concordance
from wmspider.web.archive import searching
from wmspider.web.archive.searching import Findings, Scope
from wmspider.web.auth.access import ANALYST, allow
from wmspider.web.context import centre, require_known
from wmspider.web.editor import checks
from wmspider.web.i18n import _, cause, formatting

routes = Blueprint("archive", __name__, template_folder="templates")
_PAGE = 25
_SECONDS, _PATIENT_SECONDS = 3, 40
_MOST_EARLIER = 100  # pages that Previous leads back through
_FILTERS = ("q", "language", "job", "outlet", "since", "until")


@routes.get("/archive")
@allow(ANALYST)
def search() -> ResponseReturnValue:
    home, store = centre().home, centre().store
    given = {name: request.args.get(name, "").replace("\0", "").strip() for name in _FILTERS}
    given["language"] = given["language"] or usual_language(home)
    require_known(given["job"])
    findings, error = None, ""
    try:
        findings = _findings(given) if given["q"] else None
    except WmspiderError as fault:
        error = cause(str(fault))

    def same_search(**changes: Any) -> str:
        asked: dict[str, Any] = {name: value for name, value in (given | changes).items() if value}
        return url_for(".search", **asked)

    # Cursors lead only onwards, so the address lists those of the pages before, the latest first.
    trail = request.args.getlist("after")[:_MOST_EARLIER]
    following = findings and findings.following and "{!r}_{}".format(*findings.following)
    page = render_template(
        "archive.html",
        given=given,
        findings=findings,
        error=error,
        jobs=sorted({*home.job_files(), *runs.job_states(store)}),
        is_empty=not (findings and findings.read) and not articles.page_of(store, _read_by(given), 1),
        same_search=same_search,
        previous=trail and same_search(after=trail[1:]),
        following=following and same_search(after=[following, *trail]),
    )
    return page, 422 if error else 200


def _read_by(
    given: dict[str, str], since: float | None = None, until: float | None = None
) -> articles.Filter:
    return articles.Filter([given["job"]] if given["job"] else None, since, until, formatting.zone())


def _findings(given: dict[str, str]) -> Findings:
    since, until = concordance.requested_period()
    if since is not None and until is not None and since >= until:
        raise WmspiderError(_("From is later than To"))
    checks.require_allowed_graphs(given["q"])
    # A long count takes a process of its own, and keeps no other search waiting.
    call, seconds = (
        (bounded.call, _PATIENT_SECONDS) if "patient" in request.args else (searching.PROCESS.call, _SECONDS)
    )
    scope = Scope(_PAGE, seconds, concordance.requested_cursor(), given["outlet"])
    asked = given["q"], given["language"], _read_by(given, since, until), scope
    findings: Findings = call(searching.LONGEST_CALL, searching.of_boolean, centre().home, *asked)
    return findings
