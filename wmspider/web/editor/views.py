"""Creating, editing and copying jobs, in the form or as text."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from wmspider.alerts.channels import smtp
from wmspider.errors import WmspiderError
from wmspider.job import JobError, Problem, editing, parse_job, syntax
from wmspider.job.loading import NAME
from wmspider.store.crawling import runs
from wmspider.text.folding import fold
from wmspider.web.arguments import refuse
from wmspider.web.context import centre, job_file
from wmspider.web.editor import checks, source
from wmspider.web.editor.fields import SECTIONS
from wmspider.web.editor.form import DEFAULT_LANGUAGE, Form
from wmspider.web.i18n import _, cause

routes = Blueprint("editing", __name__, template_folder="templates")


@routes.app_template_global()
def language_choices() -> list[tuple[str, str]]:
    from wmspider.fst.languages.lemmas import LANGUAGES

    named = sorted(LANGUAGES.items(), key=lambda each: (each[0] != DEFAULT_LANGUAGE, fold(_(each[1]))))
    return [("", _("Serbian for phrases, otherwise none")), *named]


@routes.app_template_global()
def no_mail_server() -> str:
    return _(
        "This server cannot send e-mail yet, so leave this empty for now. "
        "Whoever runs it must set WMSPIDER_SMTP_URL and start it again."
    )


def form_of(path: Path) -> Form:
    """A broken file has no form: the user is sent to mend its text."""
    try:
        text = syntax.read_text(path)
        parse_job(text, path, centre().home)
    except JobError:
        abort(redirect(url_for("editing.text", name=path.stem), 303))
    return Form(text)


@routes.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    return _create(Form(), "")


@routes.route("/jobs/<name>/copy", methods=["GET", "POST"])
def copy(name: str) -> ResponseReturnValue:
    return _create(form_of(job_file(name)), name)


def _create(form: Form, copied: str) -> ResponseReturnValue:
    name = request.form.get("name", _free_name(copied) if copied else "").strip()
    if request.method == "POST":
        form.receive()
        form.values["paused"] = "on" if request.form.get("action") == "hold" else ""
        if request.form.get("target") == "address":  # from the workbench
            form.values["url"] = request.form.get("address", "")
        if request.form.get("action") != "review":
            chosen = name or _free_name(_name_for(form))
            form.blame(_name_faults(chosen))
            if not form.errors and _saved(form, centre().home.jobs / f"{chosen}.toml", editing.ABSENT):
                return redirect(url_for("report.report", name=chosen), 303)
    return _page(form, name=name, copied=copied, existing=False, digest="", conflict=False)


@routes.route("/jobs/<name>/edit", methods=["GET", "POST"])
def edit(name: str) -> ResponseReturnValue:
    path = job_file(name)
    digest = editing.digest(path)
    form, conflict = form_of(path), False
    if request.method == "POST":
        form.receive()
        if request.form.get("action") != "review":
            if conflict := request.form.get("digest") != digest:
                form.rebase(_shown_then())
            elif _saved(form, path, digest):
                return redirect(url_for("report.report", name=name), 303)
    return _page(form, name=name, copied="", existing=True, digest=digest, conflict=conflict)


def _shown_then() -> dict[str, object]:
    try:
        return dict(json.loads(request.form.get("shown", "{}")))
    except (ValueError, TypeError, RecursionError):
        refuse("shown")


def _page(form: Form, *, conflict: bool, **values: object) -> ResponseReturnValue:
    values |= {"sendable": bool(centre().home.smtp_url), "home_path": centre().home.path}
    page = render_template("form.html", form=form, sections=SECTIONS, conflict=conflict, **values)
    return page, 409 if conflict else 422 if form.errors else 200


def _saved(form: Form, path: Path, digest: str) -> bool:
    form.blame(
        Problem(name, _("This is required.")) for name in (form.source, form.kind) if not form.values[name]
    )
    if form.errors:
        return False
    try:
        draft, typed = form.draft(path)
        _announce(path.stem, checks.save(draft, form.original, typed, path, digest))
    except JobError as error:
        form.blame(map(_for_analysts, error.problems))
    except WmspiderError as error:
        form.blame([Problem("", str(error))])
    return not form.errors


def _for_analysts(problem: Problem) -> Problem:
    """Whoever fills in the form may have no way to set the server's environment."""
    unsendable = getattr(problem.cause, "code", None) == smtp.NO_SERVER
    return problem._replace(cause=no_mail_server()) if unsendable else problem


def _announce(name: str, warnings: list[str]) -> None:
    flash(_("{name} is saved.", name=name))
    # They travel in the session's cookie, which holds 4 KB.
    for warning in warnings[:3]:
        flash(cause(warning)[:300], "warning")


def _is_taken(name: str, names: Collection[str]) -> bool:
    """Case is ignored, as some file systems ignore it."""
    return name.casefold() in map(str.casefold, names)


def _name_faults(name: str) -> Iterator[Problem]:
    if not NAME.fullmatch(name) or len(name.encode()) > 200:
        yield Problem("name", _("Use up to 100 letters, digits, spaces and . _ + -"))
    elif _is_taken(name, centre().home.job_files()):
        yield Problem("name", _("Another job has this name."))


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


def _free_name(stem: str) -> str:
    """One that no job has had, so that the new job does not inherit a deleted one's mentions."""
    names = {*centre().home.job_files(), *runs.job_states(centre().store)}
    candidates = (stem if number == 1 else f"{stem[:90]}-{number}" for number in count(1))
    return next(name for name in candidates if not _is_taken(name, names))


@routes.route("/jobs/<name>/text", methods=["GET", "POST"])
def text(name: str) -> ResponseReturnValue:
    path = job_file(name)
    digest, original = editing.digest(path), syntax.read_text(path)
    shown = current = source.masked(original)
    problems: list[Problem] = []
    conflict = request.method == "POST" and request.form.get("digest") != digest
    try:
        if request.method != "POST":
            parse_job(original, path, centre().home)
        else:
            shown = syntax.mend(request.form.get("text", ""))
            if not conflict:
                _announce(name, _save_text(shown, original, path, digest))
                return redirect(url_for("report.report", name=name), 303)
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
    page = render_template(
        "text.html", name=name, text=shown, digest=digest, problems=problems, current=conflict and current
    )
    return page, 409 if conflict else 422 if request.method == "POST" else 200


def _save_text(typed: str, original: str, path: Path, digest: str) -> list[str]:
    secrets = {name: value for name, value in source.written(typed).items() if name in source.SECRET_FIELDS}
    return checks.save(source.unmasked(typed, original, path), original, secrets, path, digest)
