"""The query workbench."""

from __future__ import annotations

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.job import Job, JobError, Problem
from wmspider.job.fields import Section
from wmspider.web import bounded, concordance, drafts
from wmspider.web.auth.access import ADMIN, allow
from wmspider.web.context import centre, job_file
from wmspider.web.editor import checks, inputs, saving
from wmspider.web.editor.fields import sections
from wmspider.web.editor.form import Form
from wmspider.web.editor.views import form_of
from wmspider.web.i18n import _, cause
from wmspider.web.workbench import trial

routes = Blueprint("workbench", __name__, template_folder="templates")
_OPTIONS = sections(Job)[Section.MATCHING]
_SELECTORS = [
    field
    for field in sections(Job)[Section.PAGES]
    if field.name in ("select", "remove", "encoding") or field.name.startswith("article.")
]
_TRIED = [*Form().queries, "unless", "language", *(field.name for field in (*_OPTIONS, *_SELECTORS))]
_TARGETS = ("text", "address", "pages")
_ABOUT_THE_JOB = ("name", "make-folder", "leftovers")  # the job form's inputs that are no fields


@routes.route("/workbench", methods=["GET", "POST"])
@allow(ADMIN)
def workbench() -> ResponseReturnValue:
    """With `job` or `copy`, the query starts as that job's, and is tried on its pages.

    All else that a job form sends is carried along, so that the way back to it loses nothing.
    """
    job, copied = request.args.get("job", ""), request.args.get("copy", "")
    form = form_of(job_file(job)) if job else form_of(job_file(copied)).copied() if copied else Form()
    if request.method == "POST":
        form.receive()
    seed = next(iter(inputs.lines(form.values["url"])), "") if form.source == "url" else ""
    given = {"text": "", "address": seed, "pages": job or copied} | {
        name: request.form[name].strip() for name in _TARGETS if name in request.form
    }
    reads_otherwise = any(form.values[each.name] != form.shown[each.name] for each in _SELECTORS)
    target = request.form.get("target", "")
    if target not in _TARGETS:
        is_same = not reads_otherwise and form.values["url"] == form.shown["url"]
        target = "pages" if given["pages"] and (is_same or not seed) else "address" if seed else "text"
    outcome = _tried(form, target, given[target]) if saving.is_saving() else trial.Outcome()
    if target == "pages" and reads_otherwise:
        warning = _("Stored text was read with the job's saved selectors. To try yours, use a web page.")
        outcome.warnings.insert(0, warning)
    if outcome.address:
        given["address"] = outcome.address
    carried = {name: text for name, text in form.values.items() if text != form.shown[name]}
    carried |= {name: request.form[name] for name in _ABOUT_THE_JOB if name in request.form}
    return drafts.page(
        "workbench.html",
        422 if form.errors else 200,
        form=form,
        options=_OPTIONS,
        selectors=_SELECTORS,
        carried={name: text for name, text in carried.items() if name not in _TRIED},
        absent=[name for name in form.fields if name not in _TRIED],
        job=job,
        copied=copied,
        jobs=list(centre().home.job_files()),
        target=target,
        given=given,
        outcome=outcome,
        order=request.form.get("sort", ""),
        lines=concordance.in_order(outcome.found, request.form.get("sort", "")),
    )


def _tried(form: Form, target: str, value: str) -> trial.Outcome:
    home, store, outcome = centre().home, centre().store, trial.Outcome()
    if not (form.values[form.kind] or form.errors) and not (target == "address" and value):
        form.blame([Problem(form.kind, _("This is required."))])
    if len(value) > trial.LONGEST_TEXT:
        form.errors[target] = [_("The limit is 200,000 characters.")]
    if form.errors:
        return outcome
    tried = form.only(_TRIED)
    if not form.original:
        tried.values["url"] = "http://localhost/"  # A job needs a source. This one is never read.
    path = home.jobs / "workbench.toml"
    try:
        text, typed = tried.draft(path)
        fresh = checks.allowed(text, form.original, typed, path, Job)[1]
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
