"""The forms of the phrases that are being typed, and their other spellings in the archive."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.store import Store
from wmspider.store.archive import articles
from wmspider.web import bounded
from wmspider.web.auth.access import ANALYST, allow
from wmspider.web.context import centre
from wmspider.web.editor.form import DEFAULT_LANGUAGE

if TYPE_CHECKING:
    from wmspider.fst.forms import Forms
    from wmspider.fst.spellings import Spelling

routes = Blueprint("phrases", __name__, template_folder="templates")
MOST_PHRASES, MOST_ARTICLES = 50, 5000
_SECONDS = 60


@routes.post("/phrases/forms")
@allow(ANALYST)
def forms() -> ResponseReturnValue:
    typed = list(dict.fromkeys(filter(None, map(str.strip, request.form.get("phrases", "").splitlines()))))
    language = request.form.get("language") or DEFAULT_LANGUAGE
    unaccented = any(request.form.getlist("unaccented") or ["on"])
    listed: dict[str, list[Forms]] = {}
    spellings: list[Spelling] = []
    error = ""
    try:
        if typed:
            listed, spellings = bounded.call(_SECONDS, _examine, typed, language, unaccented, centre().home)
    except WmspiderError as fault:
        error = str(fault)
    page = render_template(
        "phrase_list.html",
        listed=listed,
        spellings=spellings,
        error=error,
        unlisted=max(len(typed) - MOST_PHRASES, 0),
        most_articles=MOST_ARTICLES,
    )
    return page, 422 if error else 200


def _examine(
    phrases: list[str], language: str, unaccented: bool, home: Home
) -> tuple[dict[str, list[Forms]], list[Spelling]]:
    from wmspider.fst.forms import phrase_forms
    from wmspider.fst.resources import Resources
    from wmspider.fst.spellings import suggest_spellings
    from wmspider.search.piecewise import without_tags

    resources = Resources(language=language, unaccented=unaccented)
    listed = {phrase: phrase_forms(phrase, resources) for phrase in phrases[-MOST_PHRASES:]}
    with Store.open(home) as store:
        newest = islice(articles.every(store, articles.Filter()), MOST_ARTICLES)
        texts = (without_tags(text) for _, version in newest for text in version.content.texts())
        return listed, suggest_spellings(phrases, texts, language)
