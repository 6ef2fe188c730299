"""The views that create, edit and copy a topic, and try its query on the archive."""

from __future__ import annotations

import math
from itertools import count
from pathlib import Path
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.alerts.topics import register
from wmspider.errors import WmspiderError
from wmspider.job import JobError, Problem, editing
from wmspider.job.fields import settings
from wmspider.job.query import Query
from wmspider.job.topic import Topic
from wmspider.job.values import DAY
from wmspider.search.usual import usual_language
from wmspider.store.archive import articles
from wmspider.store.clips import reading
from wmspider.store.clips.reading import Filter, State
from wmspider.web import drafts
from wmspider.web.archive import searching
from wmspider.web.archive.searching import Findings, Scope
from wmspider.web.arguments import whole_number
from wmspider.web.context import centre, topic_file
from wmspider.web.editor import checks, inputs, saving
from wmspider.web.editor.form import Form
from wmspider.web.editor.views import edit_text, form_of
from wmspider.web.i18n import _
from wmspider.web.topics import backfills

_TRIED = (*settings(Query), "boolean", "jobs", "within")  # the fields that decide what is a clip
_PREVIEW = Scope(size=8, seconds=1.5)


def new() -> ResponseReturnValue:
    """It takes the arguments of a search of the archive."""
    form, search = Form("", Topic), request.args
    form.values["language"] = search.get("language") or usual_language(centre().home)
    form.values |= {"boolean": search.get("q", ""), "jobs": search.get("job", "")}
    return _create(form, "")


def copy(name: str) -> ResponseReturnValue:
    form = form_of(topic_file(name), Topic).copied()
    form.values["alarm.report_title"] = ""  # it may name the other client
    return _create(form, name)


def _create(form: Form, copied: str) -> ResponseReturnValue:
    home, files = centre().home, centre().home.topic_files()
    names = (f"{copied[:90]}-{number}" for number in count(2))
    proposed = copied and next(each for each in names if not saving.is_taken(each, files))
    name = request.form.get("name", proposed).strip()
    left = 0 if name in files else clips_under(name)
    _receive(form)
    form.values["paused"] = ""
    if _is_saving():
        taken = saving.name_faults(name, files, _("Another topic has this name."))
        form.blame(taken if name else [Problem("name", _("This is required."))])
        if left and not request.form.get("reuse"):
            form.blame(
                [Problem("name", _("A deleted topic had this name. Choose another, or answer below."))]
            )
        if _saved(form, home.topics / f"{name}.toml", editing.ABSENT):
            return redirect(url_for("topics.page", name=name), 303)
    return _page(form, name=name, copied=copied, existing=False, digest="", conflict=False, left=left)


def edit(name: str) -> ResponseReturnValue:
    path = topic_file(name)
    digest, form = editing.digest(path), form_of(path, Topic)
    _receive(form)
    conflict = _is_saving() and request.form.get("digest") != digest
    if _is_saving() and not conflict and _saved(form, path, digest):
        return redirect(url_for("topics.page", name=name), 303)
    return _page(form, name=name, copied="", existing=True, digest=digest, conflict=conflict, left=0)


def text(name: str) -> ResponseReturnValue:
    register(centre().store, centre().home)
    reply = edit_text(topic_file(name), Topic, url_for("topics.page", name=name))
    register(centre().store, centre().home)
    return reply


def preview() -> ResponseReturnValue:
    """Only the part of the form's page that shows the trial. `of` names the topic that the form began as."""
    origin = request.args.get("of")
    form = form_of(topic_file(origin), Topic) if origin else Form("", Topic)
    _receive(form)
    return render_template("topic_preview.html", form=form, trial=_trial(form))


def clips_under(name: str) -> int:
    name = name.replace("\0", "")
    return sum(reading.counts(centre().store, Filter([name], tuple(State))).get(name, {}).values())


def requested_backfill() -> float | None:
    """How many days back."""
    return math.inf if request.form.get("backfill") == "all" else whole_number("backfill", 1, 36_500)


def start_backfill(name: str, days: float) -> None:
    backfills.start(centre().home, name, None if days == math.inf else centre().store.clock() - days * DAY)


def _is_saving() -> bool:
    return saving.is_saving() and request.form.get("action") != "try"


def _receive(form: Form) -> None:
    """The jobs come as ticked boxes, beside the field `jobs` with what was ticked at first."""
    if request.method == "POST":
        form.receive()
        ticked = list(filter(None, request.form.getlist("job")))
        if "job" in request.form and set(ticked) != set(inputs.lines(request.form.get("jobs", ""))):
            form.values["jobs"] = "\n".join(ticked)


def _saved(form: Form, path: Path, digest: str) -> bool:
    home, store, days = centre().home, centre().store, requested_backfill()
    register(store, home)  # first, so that a topic deleted by hand is not taken for this one renamed
    if not saving.saved(form, path, digest):
        return False
    register(store, home)
    if digest == editing.ABSENT:
        backfills.forget(home, path.stem)
    if days:
        start_backfill(path.stem, days)
    return True


def _page(form: Form, *, existing: bool, conflict: bool, **values: Any) -> ResponseReturnValue:
    return drafts.page(
        "topic_form.html",
        409 if conflict else 422 if form.errors else 200,
        form=form,
        existing=existing,
        conflict=conflict,
        trial=_trial(form) if request.form.get("action") == "try" else None,
        jobs=sorted({*centre().home.job_files(), *inputs.lines(form.values["jobs"])}),
        backfill=request.form.get("backfill", "" if existing else "30"),
        reuse=request.form.get("reuse"),
        **values,
    )


def _trial(whole: Form) -> dict[str, Any] | None:
    """None while there is no query. A fault in a field that does not bear on the clips is left for saving."""
    if not whole.values[whole.kind]:
        return None
    home, form, findings = centre().home, whole.only(_TRIED), Findings()
    path, jobs = home.topics / "trial.toml", inputs.lines(form.values["jobs"])
    try:
        draft, typed = form.draft(path)
        _topic, fresh = checks.allowed(draft, form.original, typed, path, Topic)
        asked = home, draft, path, fresh, _PREVIEW
        findings = searching.PROCESS.call(searching.LONGEST_CALL, searching.of_topic, *asked)
        form.blame(findings.problems)
    except JobError as error:
        form.blame(error.problems)
    except WmspiderError as error:
        form.blame([Problem("", str(error))])
    is_empty = not (findings.read or articles.page_of(centre().store, articles.Filter(jobs or None), 1))
    return {"findings": findings, "errors": form.errors, "is_empty": is_empty}
