"""The query workbench."""

from __future__ import annotations

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.job import JobError, Problem
from wmspider.job.fields import Section
from wmspider.web import bounded, concordance
from wmspider.web.context import centre, job_file
from wmspider.web.editor import checks
from wmspider.web.editor.fields import QUERIES, SECTIONS
from wmspider.web.editor.form import Form, with_scheme
from wmspider.web.editor.views import form_of
from wmspider.web.i18n import _, cause
from wmspider.web.workbench import trial

routes = Blueprint("workbench", __name__, template_folder="templates")
_OPTIONS = SECTIONS[Section.MATCHING]
_SELECTORS = [field for field in SECTIONS[Section.PAGES] if field.name.startswith("article.")]
_TARGETS = ("text", "address", "pages")


@routes.route("/workbench", methods=["GET", "POST"])
def workbench() -> ResponseReturnValue:
    """With `job`, the query starts as that job's, and is tried on its pages."""
    job = request.args.get("job", "")
    form = form_of(job_file(job)) if job else Form()
    seed = request.form.get("url", "").strip().partition("\n")[0].strip()  # from the job form
    given = {"text": "", "address": seed, "pages": job} | {
        name: request.form[name].strip() for name in _TARGETS if name in request.form
    }
    target = request.form.get("target", "")
    if target not in _TARGETS:
        target = "pages" if job else "address" if seed else "text"
    outcome = trial.Outcome()
    if request.method == "POST":
        form.receive((*QUERIES, "language", *(field.name for field in (*_OPTIONS, *_SELECTORS))))
        outcome = _tried(form, job, target, given[target])
    page = render_template(
        "workbench.html",
        form=form,
        options=_OPTIONS,
        selectors=_SELECTORS,
        job=job,
        jobs=list(centre().home.job_files()),
        target=target,
        given=given,
        outcome=outcome,
        lines=concordance.in_order(outcome.found, request.form.get("sort", "")),
    )
    return page, 422 if form.errors else 200


def _tried(form: Form, job: str, target: str, value: str) -> trial.Outcome:
    home, store, outcome = centre().home, centre().store, trial.Outcome()
    if not form.values[form.kind] and not (target == "address" and value):
        form.blame([Problem(form.kind, _("This is required."))])
    if len(value) > trial.LONGEST_TEXT:
        form.errors[target] = [_("The limit is 200,000 characters.")]
    if form.errors:
        return outcome
    if target == "address":
        value = with_scheme(value)
    if not job:
        # A job needs a source. This one is never read.
        form.source, form.values["url"] = "url", "http://localhost/"
    else:
        form.source = Form(form.original).source
    path = home.jobs / "workbench.toml"
    try:
        text, typed = form.draft(path)
        fresh = checks.allowed(text, form.original, typed, path)[1]
        place = trial.Target(
            target, value.replace("\0", " "), store.url.render_as_string(hide_password=False)
        )
        outcome = bounded.call(trial.SECONDS, trial.try_query, text, path, home, fresh, place)
    except JobError as error:
        outcome.problems = error.problems
    except WmspiderError as error:
        outcome.problems = [Problem("", str(error))]
    for problem in outcome.problems:
        if problem.field == target:
            form.errors[target] = [cause(problem.cause)]
        else:
            form.blame([problem])
    return outcome
