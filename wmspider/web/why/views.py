"""The “Why not?” page."""

from __future__ import annotations

from collections.abc import Mapping

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.fst.explaining import Attempt
from wmspider.job.query import Query
from wmspider.search.article import ROLES
from wmspider.search.explanation import Hit, Question
from wmspider.search.query import tree_of
from wmspider.web import bounded, drafts
from wmspider.web.auth.access import ANALYST, allow, may
from wmspider.web.context import centre
from wmspider.web.editor import checks, inputs, rules
from wmspider.web.i18n import _
from wmspider.web.why import queries, remedies, texts

routes = Blueprint("why", __name__, url_prefix="/why", template_folder="templates")
routes.add_app_template_filter(queries.readable)
routes.add_app_template_filter(queries.label, "query_label")
_SECONDS = 120  # a large dictionary is compiled on first use
_KINDS = ("saved", "phrases", "query", "graph", "boolean")


@routes.app_template_filter()
def graph_name(path: str) -> str:
    """A graph's path from the home; empty if it is not there."""
    home = centre().home.path.resolve()
    real = (home / path).resolve()
    return real.relative_to(home).as_posix() if real.is_relative_to(home) else ""


@routes.app_template_filter()
def lit(found: Hit | Attempt) -> dict[str, object]:
    """What the editor lights for a match, or for a path that was stopped."""
    origins = [refusal.origin for refusal in found.refusals] if isinstance(found, Attempt) else []
    visits = [(graph_name(each.path), *each[1:]) for each in found.way]
    return {"visits": visits, "refused": [(graph_name(each.path), each.box) for each in origins if each.path]}


@routes.route("", methods=["GET", "POST"])
@allow(ANALYST)
def page() -> ResponseReturnValue:
    """A link may fill in `job` or `topic`, and `url`. Only the form's own button makes a request."""
    saved, given = queries.saved_queries(centre().home), request.values.to_dict()
    named = [f"{kind}:{given[kind]}" for kind in ("job", "topic") if kind in given]
    given.setdefault("saved", next(iter([*named, *saved]), ""))
    given.setdefault("language", "sr")
    given.setdefault("target", "url" if given.get("url") else "text")
    if given.get("kind") not in _KINDS:
        given["kind"] = "saved" if saved else "phrases"
    report, notes, error = None, list[str](), None
    if request.method == "POST":
        try:
            if "add" in given:
                notes.append(remedies.add_entry(given["saved"], given.get(f"entry-{given['add']}", "")))
            source = _source(given)
            report, more = bounded.call(_SECONDS, texts.answer, *_question(given), source)
            notes += more
        except WmspiderError as refusal:
            error = str(refusal)
    can_add = given["kind"] == "saved" and queries.may_change(given["saved"])
    answer = {"report": report, "notes": notes, "error": error}
    return drafts.page("why.html", 422 if error else 200, can_add=can_add, saved=saved, given=given, **answer)


def _source(given: Mapping[str, str]) -> texts.Source:
    value = given.get("url" if given["target"] == "url" else "text", "").strip()
    if not value:
        raise WmspiderError(_("Paste a sentence, or give an article's address."))
    pasted, url = ("", inputs.with_scheme(value)) if given["target"] == "url" else (value, "")
    database = centre().store.url.render_as_string(hide_password=False)
    return texts.Source(pasted, url, database, may_download=may("workbench.workbench", "POST"))


def _question(given: Mapping[str, str]) -> tuple[Question, Query | None]:
    home, kind = centre().home, given["kind"]
    if not (typed := given.get(kind, "").strip()):
        raise WmspiderError(_("Give a query."))
    if kind == "saved":
        owner = queries.load(home, typed)
        return Question.of(owner, home), owner
    if kind == "graph" and (fault := rules.path_fault(kind, home.path / typed, home, None)):
        raise WmspiderError(fault)
    if kind == "boolean":
        checks.require_allowed_graphs(typed)
    try:  # as a job's form reads them
        phrases = inputs.query(kind, typed) if kind == "phrases" else []
        unless = inputs.query("unless", given.get("unless", "").strip())
    except ValueError as question:
        raise WmspiderError(str(question)) from None
    tree = tree_of(
        typed if kind == "boolean" else None,
        home.path / typed if kind == "graph" else None,
        typed if kind == "query" else None,
        list(phrases),
    )
    language = given["language"] or ("sr" if kind in ("phrases", "boolean") else "")
    options = queries.typed_options(language) | {"unless": unless or None}
    return Question(tree, options, ROLES["article"] if kind == "boolean" else None, home.topics), None
