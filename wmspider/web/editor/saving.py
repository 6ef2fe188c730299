"""The steps that the forms of jobs and of topics share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from flask import flash, request

from wmspider.alerts.channels import smtp
from wmspider.errors import WmspiderError
from wmspider.job import Job, JobError, Problem
from wmspider.job.loading import NAME
from wmspider.job.query import Query
from wmspider.web.editor import checks
from wmspider.web.editor.form import Form
from wmspider.web.i18n import _, cause


def is_saving() -> bool:
    """The action "review" only shows the form again, with what was sent."""
    return request.method == "POST" and request.form.get("action") != "review"


def saved(form: Form, path: Path, digest: str, before_writing: Callable[[], None] = lambda: None) -> bool:
    """Write the form to `path`, or else put the reasons into `form.errors`."""
    chosen = filter(None, (form.source, form.kind))
    form.blame(
        Problem(name, _("This is required."))
        for name in chosen
        if not (form.values[name] or name in form.errors)
    )
    if form.errors:
        return False
    try:
        text, typed = form.draft(path)
        if form.source == "folder" and request.form.get("make-folder"):
            checks.make_folder(text, form.original, typed, path)
        warnings = checks.save(text, form.original, typed, path, digest, form.model, before_writing)
        announce(path.stem, form.model, warnings)
    except JobError as error:
        form.blame(map(_for_analysts, error.problems))
    except WmspiderError as error:
        form.blame([Problem("", str(error))])
    return not form.errors


def no_mail_server() -> str:
    return _(
        "This server cannot send e-mail yet, so leave this empty for now. "
        "Whoever runs it must set WMSPIDER_SMTP_URL and start it again."
    )


def _for_analysts(problem: Problem) -> Problem:
    """Whoever fills in the form may have no way to set the server's environment."""
    unsendable = getattr(problem.cause, "code", None) == smtp.NO_SERVER
    return problem._replace(cause=no_mail_server()) if unsendable else problem


def announce(name: str, model: type[Query], warnings: list[str]) -> None:
    flash(_("{name} is saved.", name=name) if model is Job else _("The topic {name} is saved.", name=name))
    # They travel in the session's cookie, which holds 4 KB.
    for warning in warnings[:3]:
        flash(cause(warning)[:300], "warning")


def is_taken(name: str, names: Collection[str]) -> bool:
    """Case is ignored, as some file systems ignore it."""
    return name.casefold() in map(str.casefold, names)


def name_faults(name: str, names: Collection[str], if_taken: str) -> Iterator[Problem]:
    if not NAME.fullmatch(name) or len(name.encode()) > 200:
        yield Problem("name", _("Use up to 100 letters, digits, spaces and . _ + -"))
    elif is_taken(name, names):
        yield Problem("name", if_taken)
