"""Creating, editing and copying jobs, in the form or as text."""

from __future__ import annotations

import re
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.errors import WmspiderError
from wmspider.job import Job, JobError, Problem, editing, syntax
from wmspider.job.loading import parse
from wmspider.job.query import Query
from wmspider.scheduler import control
from wmspider.store.crawling import runs
from wmspider.text.folding import fold
from wmspider.web import drafts
from wmspider.web.auth.access import ADMIN, allow, viewer
from wmspider.web.context import centre, erase_job, job_file
from wmspider.web.editor import checks, rules, saving, source
from wmspider.web.editor.form import DEFAULT_LANGUAGE, Form
from wmspider.web.i18n import _

routes = Blueprint("editing", __name__, template_folder="templates")


@routes.app_template_global()
def language_choices() -> list[tuple[str, str]]:
    from wmspider.fst.languages.lemmas import LANGUAGES

    named = sorted(LANGUAGES.items(), key=lambda each: (each[0] != DEFAULT_LANGUAGE, fold(_(each[1]))))
    return [*named, ("", _("None: exact forms, in one script"))]


@routes.app_template_global()
def mail_advice() -> str | None:
    return None if centre().home.smtp_url else saving.no_mail_server()


@routes.app_template_global()
def is_locked(field: str) -> bool:
    return field in rules.ADMINS_FIELDS and not viewer().is_admin


def form_of(path: Path, model: type[Query] = Job) -> Form:
    """A broken file has no form: the user is sent to mend its text."""
    try:
        text = syntax.read_text(path)
        parse(model, text, path, centre().home)
    except JobError:
        abort(redirect(url_for("editing.text" if model is Job else "topics.text", name=path.stem), 303))
    return Form(text, model)


@routes.route("/new", methods=["GET", "POST"])
@allow(ADMIN)
@drafts.once
def new() -> ResponseReturnValue:
    return _create(Form(), "")


@routes.route("/jobs/<name>/copy", methods=["GET", "POST"])
@allow(ADMIN)
@drafts.once
def copy(name: str) -> ResponseReturnValue:
    return _create(form_of(job_file(name)).copied(), name)


def _create(form: Form, copied: str) -> ResponseReturnValue:
    home, store = centre().home, centre().store
    name = request.form.get("name", free_name(copied) if copied else "").strip()
    deleted = None if name in home.job_files() else runs.job_states(store).get(name)
    if request.method == "POST":
        form.receive()
        form.values["paused"] = "on" if request.form.get("action") == "hold" else ""
        if request.form.get("target") == "address" and not form.values["url"]:  # from the workbench
            form.values["url"] = request.form.get("address", "")
    if saving.is_saving():
        chosen, leftovers = name or free_name(_name_for(form)), request.form.get("leftovers")
        form.blame(saving.name_faults(chosen, home.job_files(), _("Another job has this name.")))
        if deleted and leftovers not in ("erase", "keep"):
            form.blame([Problem("name", _("A deleted job had this name. Choose another, or answer below."))])
        prepare = partial(erase_job, chosen) if deleted and leftovers == "erase" else lambda: None
        if saving.saved(form, home.jobs / f"{chosen}.toml", editing.ABSENT, prepare):
            if deleted and not form.values["paused"]:  # or it would wait out the deleted job's interval
                control.run_now(store, chosen)
            return redirect(url_for("report.report", name=chosen), 303)
    return _page(form, name=name, copied=copied, existing=False, digest="", conflict=False, deleted=deleted)


@routes.route("/jobs/<name>/edit", methods=["GET", "POST"])
@allow(ADMIN)
@drafts.once
def edit(name: str) -> ResponseReturnValue:
    path = job_file(name)
    digest, form = editing.digest(path), form_of(path)
    if request.method == "POST":
        form.receive()
    conflict = saving.is_saving() and request.form.get("digest") != digest
    if saving.is_saving() and not conflict and saving.saved(form, path, digest):
        return redirect(url_for("report.report", name=name), 303)
    return _page(form, name=name, copied="", existing=True, digest=digest, conflict=conflict, deleted=None)


def _page(form: Form, *, conflict: bool, **values: Any) -> ResponseReturnValue:
    values["ticked"] = {name: request.form.get(name) for name in ("make-folder", "leftovers")}
    status = 409 if conflict else 422 if form.errors else 200
    return drafts.page("form.html", status, form=form, conflict=conflict, home=centre().home.path, **values)


def _name_for(form: Form) -> str:
    """Such as "blic-boris-tadic"."""
    place = form.values[form.source].partition("\n")[0]
    if form.source == "url" or "://" in place:
        try:
            host = urlsplit(place if "://" in place else f"//{place}").hostname or ""
        except ValueError:
            host = ""
        place = "" if re.fullmatch(r"[\d.]+|.*:.*", host) else host.removeprefix("www.")
    words = fold(Path(place).stem).split()[:2]
    if form.kind == "phrases":
        words += fold(form.values["phrases"].partition("\n")[0]).split()[:3]
    elif form.kind == "graph":
        words += fold(Path(form.values["graph"]).stem).split()[:3]
    return re.sub(r"[^\w-]", "", "-".join(words))[:40].strip("-") or "job"


def free_name(stem: str) -> str:
    """One that no job has had, so that the new job does not inherit a deleted one's mentions."""
    names = {*centre().home.job_files(), *runs.job_states(centre().store)}
    candidates = (stem if number == 1 else f"{stem[:90]}-{number}" for number in count(1))
    return next(name for name in candidates if not saving.is_taken(name, names))


@routes.route("/jobs/<name>/text", methods=["GET", "POST"])
@allow(ADMIN)
@drafts.once
def text(name: str) -> ResponseReturnValue:
    return edit_text(job_file(name), Job, url_for("report.report", name=name))


def edit_text(path: Path, model: type[Query], its_page: str) -> ResponseReturnValue:
    digest, original = editing.digest(path), syntax.read_text(path)
    shown = current = source.masked(original)
    problems: list[Problem] = []
    conflict = request.method == "POST" and request.form.get("digest") != digest
    try:
        if request.method != "POST":
            parse(model, original, path, centre().home)
        else:
            shown = syntax.mend(request.form.get("text", ""))
            if saving.is_saving() and not conflict:
                saving.announce(path.stem, model, _save_text(shown, original, path, digest, model))
                return redirect(its_page, 303)
    except JobError as error:
        for each in error.problems:
            line = (
                each.line
                if request.method == "POST"
                else each.line and source.masked_line(original, each.line)
            )
            problems.append(each._replace(line=syntax.line_of(shown, each.field) or line))
    except WmspiderError as error:
        problems = [Problem("", str(error))]
    status = 409 if conflict else 422 if saving.is_saving() else 200
    return drafts.page(
        "text.html",
        status,
        name=path.stem,
        is_job=model is Job,
        its_page=its_page,
        text=shown,
        digest=digest,
        problems=problems,
        current=conflict and current,
    )


def _save_text(typed: str, original: str, path: Path, digest: str, model: type[Query]) -> list[str]:
    written = source.written(typed, model)
    secrets = {name: value for name, value in written.items() if name in source.SECRET_FIELDS}
    return checks.save(source.unmasked(typed, original, path), original, secrets, path, digest, model)
