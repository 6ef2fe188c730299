"""All that a job's new text must pass before it is tried or saved."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Any

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, JobError, Problem, editing, matcher_options, parse_job, syntax
from wmspider.job.query import MATCHER_OPTIONS
from wmspider.web import bounded
from wmspider.web.context import centre
from wmspider.web.editor import rules, source, uploads
from wmspider.web.editor.fields import PATHS
from wmspider.web.i18n import _

_SECONDS = 120  # a large dictionary is compiled on first use
_CALLERS = ("graph", "query", "unless")  # each can call subgraphs
_RESOURCES = [name for name in MATCHER_OPTIONS if name in PATHS and name != "repository"]


def allowed(text: str, original: str, typed: rules.Written, path: Path) -> tuple[Job, set[str]]:
    """The job, and the fields that may name new files. Raises JobError. No file is opened."""
    home, store = centre().home, centre().store
    if len(text.encode(errors="replace")) > syntax.MAX_BYTES:
        raise JobError(path, [Problem("", _("A job file may be 1 MB at most."))])
    job = parse_job(text, path, home)
    before, after = source.written(original), source.written(text)
    paths = list(rules.new_paths(job, before, after))
    database = Path(store.name) if store.is_sqlite else None
    faults = [(field, rules.path_fault(field, each, home, database)) for field, each in paths]
    problems = [Problem(field, fault) for field, fault in faults if fault]
    if problems := [*problems, *rules.secret_faults(job, before, after, typed)]:
        raise JobError(path, problems)
    changed = {field for field in _CALLERS if after.get(field) != before.get(field)}
    return job, changed | {field for field, _each in paths}


def save(text: str, original: str, typed: rules.Written, path: Path, expected_digest: str) -> list[str]:
    """Write the job if a run of it could start. Returns warnings; raises JobError or EditConflict."""
    job, fresh = allowed(text, original, typed, path)
    try:
        problems, warnings = bounded.call(_SECONDS, _rehearse, text, path, centre().home, fresh)
    except WmspiderError as error:
        raise JobError(path, [Problem("", str(error))]) from None
    if problems:
        raise JobError(path, problems)
    uploads.sweep(centre().home)
    # A file that holds secrets already keeps the permissions that its owner gave it.
    first_secrets = any(source.MASK not in str(each) for each in typed.values()) or not path.exists()
    editing.write_text(path, text, expected_digest, private=first_secrets and rules.holds_plain_secrets(job))
    return warnings


def _rehearse(text: str, path: Path, home: Home, fresh: Collection[str]) -> tuple[list[Problem], list[str]]:
    from wmspider.run.preflight import prepare

    try:
        job = parse_job(text, path, home)
        require_confined(job, home, fresh)
        return [], list(prepare(job, home)[1])
    except JobError as error:
        return error.problems, []


def require_confined(job: Job, home: Home, fresh: Collection[str]) -> None:
    """Raise JobError if what is new to the job leads out of the home, as a subgraph call can.

    Each new part is loaded by itself, because the others may have a right to be outside.
    """
    from wmspider.fst import Matcher

    root = home.path.resolve()
    options: dict[str, Any] = {"confine": root, "cache_dir": matcher_options(job, home)["cache_dir"]}
    if job.repository and job.repository.resolve().is_relative_to(root):
        options["repository"] = job.repository
    for field in (*_CALLERS, *_RESOURCES):
        value = getattr(job, field)
        if not (value and (field in fresh or (field in _CALLERS and "repository" in fresh))):
            continue
        try:
            if field == "graph":
                Matcher.from_file(value, **options, language=job.language)
            elif field in _CALLERS:
                Matcher.from_expression(value, **options, language=job.language)
            else:
                if isinstance(value, tuple):
                    value = [path for path in value if path.resolve().is_relative_to(root)]
                Matcher.from_expression("a", **(options | {field: value}))
        except WmspiderError as error:
            raise JobError(job.path, [Problem(field, str(error))]) from None
